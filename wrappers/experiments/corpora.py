"""Finds, hashes and reads an experiment's corpora."""

import pickle
from collections import Counter
from glob import glob
from pathlib import Path

from ...modules.entities.labels import relabel_gold
from ...modules.evaluation.excerpts import fold
from ...modules.formats import Options
from ...modules.formats.corpus import read_corpus
from ...modules.formats.files.listing import input_files, with_siblings
from ...pipeline import InputError
from ...pipeline.fingerprint import file_fingerprint, fingerprint
from .plan import PARTS, Corpus


class Data:
    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self.corpus = corpus
        self._files = {part: _files(getattr(corpus, part), folder) for part in PARTS}
        self.hashes = {
            part: {
                (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix(): file_fingerprint(file)
                for file in map(Path, with_siblings(files))
                if file.is_file()
            }
            for part, files in self._files.items()
            if files
        }
        settings = {name: value for name, value in corpus.settings().items() if name not in ("name", *PARTS)}
        self.fingerprint = fingerprint(settings, {part: list(own.values()) for part, own in self.hashes.items()})

    def read(self, notes: Counter[str]) -> dict[str, bytes]:
        """Each part's documents, pickled, since every run needs a copy of its own to annotate."""
        corpus = self.corpus
        options = Options(corpus.file_encoding, corpus.columns, notes, corpus.text_column, corpus.entity_set)
        parts = {part: list(read_corpus(files, corpus.from_, options)) for part, files in self._files.items()}
        for doc in (doc for docs in parts.values() for doc in docs):
            relabel_gold(doc, corpus.labels)
        if corpus.folds:
            parts = {"folds": [doc for docs in parts.values() for doc in docs]}
            if not all(fold(parts["folds"], corpus.folds - 1, corpus.folds, corpus.fold_by == "sentence")):
                raise InputError(f"the corpus '{corpus.name}' has too few {corpus.fold_by}s for {corpus.folds} folds")
        return {part: pickle.dumps(docs, pickle.HIGHEST_PROTOCOL) for part, docs in parts.items()}


def _files(names: str, folder: Path) -> list[Path]:
    """One name may hold spaces; several are parted by them, and may be patterns."""
    found: list[Path] = []
    names = names.replace("${data}/", "")
    for name in [names] if names and len(names) < 255 and (folder / names).exists() else names.split():
        matches = [name] if (folder / name).exists() else sorted(glob(name, root_dir=folder, recursive=True))
        if not matches:
            raise InputError("there is no such file; --data names the folder that holds the corpora", folder / name)
        found += input_files(folder / match for match in matches)
    return found
