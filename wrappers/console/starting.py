"""`margent init`"""

from pathlib import Path
from typing import Annotated

import typer

from ... import pipelines_xml
from ...pipeline import OutputError
from ...pipeline.errors import MargentError, unknown
from ..application import REGISTRY
from .terminal import printable

TEMPLATES = pipelines_xml.FOLDER.parent / "examples"
SCHEMA_FILE = "margent.xsd"
_SCHEMA_LINK = f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="{SCHEMA_FILE}"'


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]", help="Without it, lists the templates.")] = None,
    template: Annotated[str, typer.Option(metavar="NAME", help="The example to start from.")] = "products",
) -> None:
    """Start a project: a working example to change, with an XML Schema for your editor."""
    from ...pipeline.reference import xml_schema

    titles = {readme.parent.name: _title(readme) for readme in sorted(TEMPLATES.glob("*/README.md"))}
    if folder is None:
        print(
            "margent init FOLDER --template NAME\n", *(f"{name:14}{title}" for name, title in titles.items()), sep="\n"
        )
        return
    if template not in titles:
        raise MargentError(unknown("template", template, titles))
    sources = (file for file in (TEMPLATES / template).rglob("*") if file.is_file() and file.suffix != ".pyc")
    files = {folder / file.relative_to(TEMPLATES / template): _content(file) for file in sorted(sources)}
    files[folder / SCHEMA_FILE] = xml_schema({name: REGISTRY.module(name) for name in REGISTRY.module_names()}).encode()
    for file in files:
        if file.exists() or file.is_symlink():
            raise OutputError("this exists already, so nothing was written; choose a new folder", file)
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    print(
        printable(f"Made {folder}. Go there and follow its README.md:\n\n{files[folder / 'README.md'].decode()}"),
        end="",
    )


def _title(readme: Path) -> str:
    return readme.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def _content(file: Path) -> bytes:
    content = file.read_bytes()
    return (
        content.replace(b"<pipeline ", f"<pipeline {_SCHEMA_LINK}\n          ".encode(), 1)
        if file.suffix == ".xml"
        else content
    )
