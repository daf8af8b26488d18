"""The ways to run a pipeline: inside a program, and from the console."""

from .application import Application

__all__ = ["Application"]
