"""The document model, the module contract and the pipeline file."""

from .columns import ABSENT, Coded
from .document import GOLD, Document
from .errors import DocumentError, InputError, MargentError, ModelError, OutputError, PipelineError
from .layer import Annotation, Layer
from .module import Module, Rewriting, Trainable
from .parameters import Configurable, Range
from .pipeline import Pipeline

__all__ = [
    "ABSENT",
    "GOLD",
    "Annotation",
    "Coded",
    "Configurable",
    "Document",
    "DocumentError",
    "InputError",
    "Layer",
    "MargentError",
    "ModelError",
    "Module",
    "OutputError",
    "Pipeline",
    "PipelineError",
    "Range",
    "Rewriting",
    "Trainable",
]
