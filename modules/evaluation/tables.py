"""An evaluation as tables of text cells, for the terminal and the report."""

from collections.abc import Iterator, Mapping
from typing import Any

Table = list[list[str]]
"""The first row is the header."""

_TITLES = {"f1": "F1", "predicted": "Found"}
_COEFFICIENTS = ("kappa", "pi")


def score_tables(evaluation: Mapping[str, Any]) -> Iterator[Table]:
    """One for each metric, whose name is in the corner."""
    for metric, scores in evaluation.items():
        rows = dict(sorted(scores.get("types", {}).items()))
        lines = [*rows.items(), (f"All ({metric}{', micro' if 'macro' in scores else ''})", scores)]
        lines += [
            (f"All ({metric}, {name})", part)
            for name, part in scores.items()
            if isinstance(part, dict) and name != "types"
        ]
        columns = list({name: None for _, row in lines for name, value in row.items() if not isinstance(value, dict)})
        header = [metric, *(_TITLES.get(name) or name.replace("_", " ").capitalize() for name in columns)]
        yield [header, *([title, *(_cell(name, row.get(name)) for name in columns)] for title, row in lines)]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if name in _COEFFICIENTS else f"{value:.2f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def aligned(table: Table, text_columns: int = 1) -> str:
    """The first columns go to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in table
    )
