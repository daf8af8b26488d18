"""Stems, tags, lemmas and the base forms of names."""
