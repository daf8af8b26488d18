"""The bundled pipelines: one folder each, holding `pipeline.xml` and its resources."""

from pathlib import Path

FOLDER = Path(__file__).parent
