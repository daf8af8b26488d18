"""The files that a user's arguments stand for."""

import os
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ....pipeline import InputError

STANDARD_INPUT = "-"

_SETTINGS = re.compile(
    r"(?i)(^|[/\\])((annotation|visual|tools|kb_shortcuts)\.conf|typesystem\.xml|thumbs\.db|desktop\.ini|~\$[^/\\]*x)$"
)
_PAGE_FOLDER = re.compile(r"(.+)(?:_files|_soubory|_archivos|_bestanden|-Dateien)")
"""Where a browser saves a page's pictures, styles and scripts, in the five bundled languages."""
_OTHER_HALF = {".txt": ".ann", ".ann": ".txt"}


class Listing:
    """The files that hold documents, as they were at the start: output may go to an input's folder.

    Many names are kept compressed, at a few bytes each.
    """

    def __init__(self, inputs: Iterable[str | Path]) -> None:
        given = [str(name if isinstance(name, Path) else Path(name)) for name in inputs]
        wanted = {*(documents_among(given) if len(given) > 1 else given)}
        names = (own for name in given if name in wanted for own in _files_at(name, documents_among))
        self._chunks, self._count = [], 0
        while chunk := list(islice(names, 10_000)):
            self._chunks.append(zlib.compress(os.fsencode("\0".join(chunk)), 1) if len(chunk) > 100 else chunk)
            self._count += len(chunk)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        for chunk in self._chunks:
            yield from chunk if isinstance(chunk, list) else os.fsdecode(zlib.decompress(chunk)).split("\0")


def input_files(inputs: Iterable[str | Path]) -> list[Path]:
    return [Path(own) for name in inputs for own in _files_at(str(Path(name)), list)]


def with_siblings(files: Iterable[str | Path]) -> Iterator[str]:
    """The files, and the other halves of brat's pairs."""
    for file in files:
        yield (name := str(file))
        if extension := _OTHER_HALF.get(name[-4:].lower()):
            yield from siblings(name, extension)


def siblings(name: str, extension: str) -> tuple[str, str]:
    """The names that the file may have which differs only by its extension."""
    stem = os.path.splitext(name)[0]
    return stem + extension, stem + extension.upper()


def documents_among(names: Collection[str]) -> list[str]:
    """Without tools' settings, and without each `.ann` that is read along with its `.txt`."""
    standoff = {name for name in names if name.endswith((".ann", ".ANN"))}
    if standoff:
        standoff &= {other for name in names if name.endswith((".txt", ".TXT")) for other in siblings(name, ".ann")}
    return [name for name in names if name.endswith(".txt") or not (name in standoff or _SETTINGS.search(name))]


def without_page_folders(folders: Iterable[str], files: Iterable[str]) -> set[str]:
    pages = {name.rpartition(".")[0] for name in files if name.endswith((".html", ".htm"))}
    return {name for name in folders if not ((match := _PAGE_FOLDER.fullmatch(name)) and match[1] in pages)}


def _files_at(name: str, keep: Callable[[list[str]], list[str]]) -> Iterator[str]:
    """Sorted, and without hidden files and the folders of saved pages. Links to folders are not followed."""
    if name == STANDARD_INPUT or not os.path.isdir(name):
        if name != STANDARD_INPUT and not os.path.exists(name):
            raise InputError("there is no such file or folder", name)
        yield name
        return
    files, folders = [], set()
    try:
        with os.scandir(name) as entries:
            for entry in entries:
                if entry.name[0] == ".":
                    continue
                if entry.is_file():
                    files.append(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    folders.add(entry.name)
    except OSError as error:
        raise InputError(error.strerror or str(error), name) from error
    folders = folders and without_page_folders(folders, files)
    prefix = "" if name == "." else os.path.join(name, "")
    for own in sorted([*keep(files), *folders]):
        path = os.path.join(name, own) if own == STANDARD_INPUT else prefix + own
        if own in folders:
            yield from _files_at(path, keep)
        else:
            yield path
