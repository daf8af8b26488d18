"""The part of `Application` that workers need."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ... import pipelines_xml
from ...modules import BUILT_IN
from ...modules.formats.common.blocks import remove_entities_across_blocks
from ...modules.formats.common.rows import MARKUP
from ...pipeline import Document, Pipeline
from ...pipeline.loading import Models, load_pipeline
from ...pipeline.pipeline import Profile
from ...pipeline.registry import Registry

REGISTRY = Registry(BUILT_IN, pipelines_xml.FOLDER)


class Annotator:
    """A loaded pipeline that pickles as the way to load it again."""

    def __init__(
        self,
        pipeline: str | Path,
        params: Mapping[str, Any] | None = None,
        models: Models = "all",
        folder: Path = Path(),
    ) -> None:
        """`models="existing"` or `"none"` leaves named models out, for `train` to fit.

        Paths in the first two arguments are relative to `folder`.
        """
        self.pipeline = load_pipeline(pipeline, params or {}, REGISTRY, models, folder)
        file = REGISTRY.pipeline_file(pipeline, folder).absolute()
        self._recipe = (file, dict(params or {}), models, folder.absolute())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.pipeline.name!r}: {', '.join(step.name for step in self.pipeline.steps)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._recipe

    def annotate(self, text: str | Document) -> Document:
        """A Document is annotated in place, unless a module such as `redact` hands on a new one."""
        if not isinstance(text, Document):
            return self.pipeline.process(Document(text))
        return annotate_document(self.pipeline, text)


def annotate_document(pipeline: Pipeline, doc: Document, profile: Profile | None = None) -> Document:
    doc = pipeline.process(doc, profile)
    if MARKUP in doc.set_names:
        remove_entities_across_blocks(doc)
    return doc
