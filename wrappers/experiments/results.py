"""What an experiment hands back, and the files that it leaves."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...modules.formats.files.output import replacing
from . import plot, tables
from .outcomes import Findings


@dataclass
class Results(Findings):
    record: dict[str, Any]
    """Versions, seeds and hashes."""
    notes: Counter[str]
    folder: Path

    def __str__(self) -> str:
        return tables.as_text(self)

    def save(self) -> None:
        record = {"name": self.plan.name, **self.record, "rows": [outcome.as_dict() for outcome in self.tried]}
        for name, text in {
            "results.json": json.dumps(record, indent=1, ensure_ascii=False),
            "results.csv": tables.as_csv(self),
            "comparisons.csv": tables.comparisons_as_csv(self),
            "results.md": tables.as_markdown(self),
            "results.tex": tables.as_latex(self),
            "results.svg": plot.as_svg(self),
        }.items():
            with replacing(self.folder / name) as stream:
                stream.write(text.encode(errors="replace"))
