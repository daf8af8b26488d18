"""Finds, opens and decodes inputs, and writes outputs safely. It knows no format."""
