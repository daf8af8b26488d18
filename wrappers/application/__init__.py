"""Runs pipelines inside a program."""

from .application import REGISTRY, Application

__all__ = ["REGISTRY", "Application"]
