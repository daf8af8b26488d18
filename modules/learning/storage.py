"""Model files: arrays and a JSON description in one safetensors file, with a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...pipeline import ModelError
from ..kernels.compiler import Array

FORMAT_VERSION = 1


def save_model(file: Path, kind: str, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    # One metadata key, as safetensors writes several in a different order each time.
    description = {"format": FORMAT_VERSION, "kind": kind, **description}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    metadata = {"margent": json.dumps(description | {"crc32": _checksum(description, arrays)})}
    file.write_bytes(save(arrays, metadata))


def load_model(file: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        with safe_open(file, "numpy") as content:
            description = json.loads((content.metadata() or {})["margent"])
            arrays = {name: content.get_tensor(name) for name in content.keys()}  # noqa: SIM118 (not a dict)
        version, found_kind = description["format"], description["kind"]
    except (SafetensorError, OSError, ValueError, TypeError) as error:
        raise ModelError(f"this is not a model, or it is damaged ({error})", file) from error
    except KeyError:
        raise ModelError("this safetensors file is not a Margent model", file) from None
    if version != FORMAT_VERSION:
        raise ModelError(f"the model has format {version}, but this Margent reads {FORMAT_VERSION}; upgrade it", file)
    if description.pop("crc32", None) != _checksum(description, arrays):
        raise ModelError("the model is damaged: its checksum is wrong; copy or train it again", file)
    if found_kind != kind:
        raise ModelError(f"this is a model for {found_kind}, not for {kind}", file)
    return description, arrays


def _checksum(description: Mapping[str, Any], arrays: Mapping[str, Array]) -> int:
    """Kernels check no bounds, so one changed byte could crash them."""
    layout = [(name, array.dtype.name, array.shape) for name, array in sorted(arrays.items())]
    checksum = crc32(json.dumps([description, layout]).encode())
    for name in sorted(arrays):
        checksum = crc32(arrays[name], checksum)
    return checksum
