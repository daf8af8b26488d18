"""Model files: arrays and a JSON description in one safetensors file, with a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...pipeline import ModelError
from ..kernels.compiler import Array

FORMAT_VERSION = 1


def save_model(file: Path, kind: str, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    # One metadata key, as safetensors writes several in a different order each time.
    metadata = {"margent": json.dumps({"format": FORMAT_VERSION, "kind": kind, **description})}
    file.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, metadata))


def load_model(file: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        with safe_open(file, "numpy") as content:
            description = json.loads((content.metadata() or {})["margent"])
            arrays = {name: content.get_tensor(name) for name in content.keys()}  # noqa: SIM118 (not a dict)
        version, found_kind = description["format"], description["kind"]
    except (SafetensorError, OSError, ValueError) as error:
        raise ModelError(f"this is not a model, or it is damaged ({error})", file) from error
    except KeyError:
        raise ModelError("this safetensors file is not a Margent model", file) from None
    if version != FORMAT_VERSION:
        raise ModelError(f"the model has format {version}, but this Margent reads {FORMAT_VERSION}; upgrade it", file)
    if found_kind != kind:
        raise ModelError(f"this is a model for {found_kind}, not for {kind}", file)
    return description, arrays
