"""Trains the modules of a pipeline that have no model, and saves the result as a folder."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from .document import Document
from .errors import ModelError, OutputError
from .module import Module, Progress, Trainable
from .pipeline import Pipeline, Step
from .registry import PIPELINE_FILE
from .saving import save_pipeline

SUMMARY_FILE = "training.json"


def train_pipeline(
    pipeline: Pipeline, read_corpus: Callable[[], Sequence[Document]], folder: Path, bundled: Path, progress: Progress
) -> Counter[str]:
    """Each module is fitted on what the earlier ones produce. `folder` changes only once all has gone well."""
    waiting = _steps_to_fit(pipeline)
    _check_target(folder)
    docs = read_corpus()
    counts = Counter({"documents": len(docs)})
    new_models: dict[int, str] = {}
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".training-", dir=folder if folder.is_dir() else folder.absolute().parent) as name:
        staging = Path(name)
        numbers = {
            id(step): n for n, step in enumerate((s for s in pipeline.walk() if isinstance(s.module, Module)), 1)
        }

        def fit_all(steps: Sequence[Step], docs: Sequence[Document]) -> list[Module]:
            modules = []
            for step in steps:
                module, is_fitted = step.module, bool(waiting) and step is waiting[0]
                assert isinstance(module, Module)
                if is_fitted and isinstance(module, Trainable):
                    model = staging / f"{numbers[id(step)]}-{step.name}{module.model_suffix}"
                    counts.update(module.fit(docs, model, progress) - counts)  # Each module counts the same corpus.
                    new_models[id(waiting.pop(0))] = model.name
                    module = module.replace(model=model) if waiting else module
                elif waiting and any(inner is waiting[0] for inner in step.walk()):
                    module = type(module)(*fit_all(step.parts, [doc.copy() for doc in docs]), **module.given)
                modules.append(module)
                if waiting and is_fitted and isinstance(module, Trainable):
                    docs = module.run_after_fitting(docs, progress)
                elif waiting:
                    docs = list(map(module.run, docs))
            return modules

        fit_all(pipeline.steps, docs)
        save_pipeline(pipeline, staging, bundled, new_models)
        (staging / SUMMARY_FILE).write_text(json.dumps(counts, indent=2) + "\n", encoding="utf-8")
        _publish(staging, folder)
    return counts


def _publish(staging: Path, folder: Path) -> None:
    """Wherever this is cut off, the folder is the whole old pipeline or the whole new one.

    Files are replaced one at a time, so meanwhile its pipeline file only includes a complete copy.
    """
    files = sorted((file for file in staging.rglob("*") if file.is_file()), key=lambda f: f == staging / PIPELINE_FILE)
    for file in files:
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
    if (folder / PIPELINE_FILE).exists():
        copy = shutil.copytree(staging, folder / staging.name.replace(".training-", ".trained-"))
        (stand_in := staging / ".stand-in").write_text(f'<pipeline><include pipeline="{copy.name}"/></pipeline>')
        stand_in.replace(folder / PIPELINE_FILE)
    for file in files:
        target = folder / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    for copy in folder.glob(".trained-*"):
        shutil.rmtree(copy, ignore_errors=True)


def _steps_to_fit(pipeline: Pipeline) -> list[Step]:
    steps = pipeline.untrained or [s for s in pipeline.walk() if isinstance(s.module, Trainable) and s.module.can_train]
    if not steps:
        if any(isinstance(step.module, Trainable) for step in pipeline.walk()):
            remedy = "--retrain starts from nothing; to build on it, see: margent init FOLDER --template correcting"
            raise ModelError(f"every module of '{pipeline.name}' has its model already; {remedy}")
        raise ModelError(f"'{pipeline.name}' has no module that can be trained; start from the pipeline 'crf'")
    return list(steps)


def _check_target(folder: Path) -> None:
    if folder.is_file():
        raise OutputError("this is a file, but training writes a folder", folder)
    if (folder / PIPELINE_FILE).exists() and not (folder / SUMMARY_FILE).exists():
        raise OutputError(f"training would overwrite the {PIPELINE_FILE} in this folder; choose another", folder)
