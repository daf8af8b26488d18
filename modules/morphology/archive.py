"""Morphology's model files. Their arrays are compressed, and unpacked only when an algorithm asks for them."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...pipeline import ModelError
from ..kernels.compiler import Array
from ..learning.storage import load_model, save_model
from ..segmentation.language import primary_code

MODELS = Path(__file__).parent / "models"

Record = TypeVar("Record", bound=tuple)


def bundled_model(language: str, name: str) -> Path | None:
    file = MODELS / f"{primary_code(language)}-{name}.safetensors"
    return file if file.exists() else None


def save_archive(file: Path, kind: str, content: Mapping[str, Any]) -> None:
    """A value is an array, a named tuple of values, or JSON data."""
    flat: dict[str, Any] = {}
    for name, value in content.items():
        flat |= _flattened(name, value)
    layouts, packed = {}, {}
    for name, value in flat.items():
        if isinstance(value, np.ndarray):
            layouts[name] = [value.dtype.str, value.shape]
            # The first bytes of all numbers, then the second: that compresses better.
            raw = np.ascontiguousarray(value).reshape(-1).view(np.uint8).reshape(-1, value.itemsize).T.tobytes()
        else:
            raw = json.dumps(value).encode()
        packed[name] = np.frombuffer(zlib.compress(raw, 9), np.uint8)
    save_model(file, kind, {"arrays": layouts}, packed)


def _flattened(name: str, value: Any) -> dict[str, Any]:
    if not hasattr(value, "_asdict"):
        return {name: value}
    return {k: v for field, own in value._asdict().items() for k, v in _flattened(f"{name}.{field}", own).items()}


class Archive:
    def __init__(self, file: Path, kind: str) -> None:
        self.file = file
        description, self._packed = load_model(file, kind)
        self._layouts = description["arrays"]

    def __contains__(self, name: str) -> bool:
        return any(key.partition(".")[0] == name for key in self._packed)

    def __getitem__(self, name: str) -> Array:
        try:
            raw = zlib.decompress(self._packed[name])
            if name not in self._layouts:
                return json.loads(raw)
            dtype, shape = self._layouts[name]
            planes = np.frombuffer(raw, np.uint8).reshape(np.dtype(dtype).itemsize, -1)
            return np.stack(list(planes), axis=1).view(dtype).reshape(shape)
        except (KeyError, ValueError, zlib.error) as error:
            raise ModelError(f"the model is damaged: its part '{name}' cannot be read", self.file) from error

    def record(self, name: str, kind: type[Record]) -> Record:
        fields = ((f"{name}.{field}", own) for field, own in kind.__annotations__.items())
        return kind(*(self.record(part, own) if hasattr(own, "_fields") else self[part] for part, own in fields))
