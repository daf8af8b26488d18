"""What the modules that read lists, grammars and patterns share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from ...pipeline import PipelineError
from ..formats.files.sources import Source

REGEX_SECONDS = 2
"""How long a user's regular expression may take on one value."""

EntityTypes = Annotated[
    tuple[str, ...], "Which of the types that it adds are entities. These get the feature `source`."
]
ResourceEncoding = Annotated[str | None, "Of the files. By default it is detected."]


@contextmanager
def open_resource(file: Path, encoding: str | None) -> Iterator[Source]:
    try:
        with file.open("rb") as stream:
            yield Source(str(file), stream, encoding)
    except OSError as error:
        raise PipelineError(error.strerror or str(error), file) from error


def read_resource(file: Path, encoding: str | None) -> str:
    with open_resource(file, encoding) as source:
        return source.text()
