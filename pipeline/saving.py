"""Writes a pipeline into a folder that can be moved: its XML and a copy of every resource that is not bundled."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from .loading import escape
from .module import Module
from .parameters import parameters_of
from .pipeline import Pipeline, Step
from .registry import BUNDLED, PIPELINE_FILE, local_file
from .safe_xml import Element


def save_pipeline(pipeline: Pipeline, folder: Path, bundled: Path, new_models: Mapping[int, str]) -> None:
    """Includes are written out in place. `new_models` names files already in `folder`, by the `id` of their step."""
    root = etree.Element("pipeline")
    if not (bundled / pipeline.name / PIPELINE_FILE).is_file():  # Or every model trained from `crf` would be called so.
        root.set("name", pipeline.name)
    if pipeline.expects:
        root.set("expects", " ".join(pipeline.expects))
    for name, value in pipeline.params.items():
        etree.SubElement(root, "param", name=name, value=escape(value))

    def write(parent: Element, step: Step) -> None:
        element = etree.SubElement(parent, step.name, dict(step.attributes))
        target = Path("resources", f"{sum(1 for _ in root.iter()) - len(pipeline.params) - 1}-{step.name}")
        for name, text in _copy_resources(step, folder, target, bundled).items():
            element.set(name, escape(text))
        if id(step) in new_models:
            element.set("model", new_models[id(step)])
        for part in step.parts:
            write(element, part)

    for step in pipeline.steps:
        write(root, step)
    (folder / PIPELINE_FILE).write_bytes(etree.tostring(root, encoding="utf-8", pretty_print=True))


def _copy_resources(step: Step, folder: Path, target: Path, bundled: Path) -> dict[str, str]:
    """Copies a step's files, keeping their places relative to each other, and returns its changed attributes."""
    parameters = parameters_of(type(step.module))
    named = {
        name: [_plain(path) for path in (value if parameters[name].many else [value])]
        for name, value in step.module.given.items()
        if parameters[name].kind is Path and value
    }
    source = local_file(step.attributes.get("class", ""), Path())
    files = [path for paths in named.values() for path in paths] + ([_plain(source)] if source else [])
    if isinstance(step.module, Module):
        files += map(_plain, step.module.resources())
    own = [file for file in files if not file.is_relative_to(_plain(bundled))]
    common = Path(os.path.commonpath([file.parent for file in own])) if own else Path()
    for file in own:
        copy = folder / target / file.relative_to(common)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.is_dir():
            shutil.copytree(file, copy, dirs_exist_ok=True)
        else:
            shutil.copyfile(file, copy)

    def new_name(file: Path) -> str:
        if file in own:
            return (target / file.relative_to(common)).as_posix()
        return BUNDLED + file.relative_to(_plain(bundled)).as_posix()

    changed = {name: " ".join(map(new_name, paths)) for name, paths in named.items()}
    if source:
        changed["class"] = f"{new_name(_plain(source))}:{step.attributes['class'].rpartition(':')[2]}"
    return changed


def _plain(path: Path) -> Path:
    return Path(os.path.abspath(path))  # Unlike resolve(), keeps a linked file under the name that others use.
