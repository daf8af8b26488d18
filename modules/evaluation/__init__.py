"""Scores of a pipeline against gold annotations."""
