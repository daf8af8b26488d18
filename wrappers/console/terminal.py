"""What the console shows people. Results go to standard output, and everything else to standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from zlib import crc32

from ...modules.entities.labels import canonical
from ...modules.formats import Format, Options
from ...pipeline import Document
from ...pipeline.module import Progress

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = {"person": "magenta", "organization": "cyan", "location": "green", "misc": "yellow"}
_OTHER_COLOURS = ("blue", "red", "dark_orange", "medium_purple", "dark_cyan", "hot_pink")


def printable(text: str) -> str:
    """Text that cannot steer the terminal."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def report_notes(notes: Mapping[str, int]) -> None:
    for what, count in notes.items():
        say(f"note: {what}: {count:,}")


@cache
def announce_compiling() -> None:
    """Says so, once, if numba has to compile."""
    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, event: Any) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                say("Compiling for this machine. This happens once and can take half a minute.")

        def on_end(self, event: Any) -> None:
            pass

    event.register("numba:compile", Announcer())


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """Shown only in a terminal. A total of 0 means that it is not known."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich import progress

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=console(True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total or None)


def counted(items: Iterable[Item], what: str, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        if done < 1000 or done % 100 == 0:
            progress(what, done, 0)
        yield item


class Coloured(Format):
    """The text with each entity in colour, followed by its type."""

    holds = ("entity features", "document features")

    def __init__(self, options: Options, with_names: bool) -> None:
        super().__init__(options)
        self._with_names = with_names

    def encode(self, doc: Document) -> bytes:
        with console().capture() as capture:
            _show_entities(doc, self._with_names)
        return capture.get().encode(sys.stdout.encoding, "backslashreplace")


def _show_entities(doc: Document, with_name: bool) -> None:
    from rich.text import Text

    shown = Text(f"{printable(doc.name)}\n" if with_name else "")
    shown.stylize("bold underline")
    entities = sorted(doc.entities, key=lambda entity: (entity.end, -entity.start))
    done = 0
    for entity in entities:
        name = canonical(entity.type)
        colour = _COLOURS.get(name) or _OTHER_COLOURS[crc32(name.encode()) % len(_OTHER_COLOURS)]
        start = max(entity.start, done)
        shown.append(printable(doc.text[done:start]))
        shown.append(printable(doc.text[start : entity.end]), f"bold {colour}")
        shown.append(f" [{printable(entity.type)}]", f"dim {colour}")
        done = entity.end
    shown.append(printable(doc.text[done:].rstrip()))
    console().print(shown, soft_wrap=True, end="\n\n" if with_name else "\n")
