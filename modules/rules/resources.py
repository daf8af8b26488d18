"""What the modules that read lists, grammars and patterns share."""

from pathlib import Path
from typing import Annotated

from ...pipeline import PipelineError
from ..formats.sources import Source

REGEX_SECONDS = 2
"""How long a user's regular expression may take on one value."""

EntityTypes = Annotated[
    tuple[str, ...], "Which of the types that it adds are entities. These get the feature `source`."
]
ResourceEncoding = Annotated[str | None, "Of the files. By default it is detected."]


def read_resource(file: Path, encoding: str | None) -> str:
    try:
        with file.open("rb") as stream:
            return Source(str(file), stream, encoding).text()
    except OSError as error:
        raise PipelineError(error.strerror or str(error), file) from error


def read_table(file: Path, encoding: str | None) -> tuple[list[str], list[list[str]]]:
    import csv
    import io

    text = read_resource(file, encoding)
    header, *rows = [
        r for r in csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=text[:2000].count)) if any(r)
    ]
    return header, rows
