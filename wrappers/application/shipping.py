"""Takes a pipeline with its resources to workers that may lack this machine's files."""

import weakref
from hashlib import sha256
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from ...pipeline.saving import save_pipeline
from .annotator import REGISTRY, Annotator
from .executors import Shared, Workers


class Shipper:
    """A file that several pipelines use is sent once. Bundled files come with each worker's Margent."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._files: dict[bytes, Shared[bytes]] = {}

    def packed(self, app: Annotator) -> Any:
        with TemporaryDirectory() as name:
            save_pipeline(app.pipeline, folder := Path(name), REGISTRY.bundled, {})
            files = (file for file in folder.rglob("*") if file.is_file())
            return _Parcel({file.relative_to(folder).as_posix(): self._shared(file.read_bytes()) for file in files})

    def _shared(self, content: bytes) -> Shared[bytes]:
        if (digest := sha256(content).digest()) not in self._files:
            self._files[digest] = self._workers.share(content)
        return self._files[digest]


class _Parcel:
    def __init__(self, files: dict[str, Shared[bytes]]) -> None:
        self._files = files

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._files,)


def _unpack(files: dict[str, Shared[bytes]]) -> Annotator:
    folder = Path(mkdtemp(prefix="margent-"))
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.value)
        app = Annotator(folder, models="existing")
    except BaseException:
        rmtree(folder)
        raise
    weakref.finalize(app, rmtree, folder, ignore_errors=True)
    return app
