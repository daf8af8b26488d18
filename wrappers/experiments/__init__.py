"""Runs the grid of trainings and evaluations that an experiment file describes."""

from .results import Results
from .study import run_experiment

__all__ = ["Results", "run_experiment"]
