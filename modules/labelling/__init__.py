"""Learns to give each token a label, and does so fast. Entity recognisers and the tagger are built on it."""
