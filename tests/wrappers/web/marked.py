"""A module with known results, which a text can also make wait or fail."""

import re
import time
from pathlib import Path

from margent.pipeline import Module

NAMES = {"Ada Lovelace": "Person", "Bank of New York": "Bank", "New York": "City", "York Times": "Paper"}


class Marked(Module):
    outputs = ("Bank", "City", "Paper", "Person")

    def process(self, doc):
        if doc.text.startswith("FAIL"):
            raise ValueError(f"cannot cope with {doc.text}")
        if doc.text.startswith("WAIT"):
            Path(f"started-{doc.name}").touch()
            deadline = time.monotonic() + 60
            while not Path("release").exists() and time.monotonic() < deadline:
                time.sleep(0.01)
        doc.entity_types.update(self.outputs)
        for name, type in NAMES.items():
            for match in re.finditer(name, doc.text):
                doc.add(type, *match.span(), {"confidence": 0.75})
