"""The error report: one self-contained page with the scores, a confusion matrix and every mistake."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import BinaryIO

from ..formats.common.json_records import to_json
from ..formats.viewer.page import embedded, page_around
from .mistakes import Findings, summary
from .scoring import Evaluation
from .tables import Table, score_tables


def write_report(title: str, evaluation: Evaluation, findings: Sequence[Findings], stream: BinaryIO) -> None:
    script, style = (Path(__file__).with_name(name).read_text("utf-8") for name in ("report.js", "report.css"))
    before, after = page_around(script, style)
    tables = [
        f'<details class="card"{" open" * (not place)}><summary><b>{escape(metric)}</b> '
        f"{_headline(evaluation, metric)}</summary>{_table(table)}</details>"
        for place, (metric, table) in enumerate(zip(evaluation, score_tables(evaluation), strict=True))
    ]
    if evaluation.unscored:
        tables.append(f"<p>Not scored, as the corpus has none: {escape(', '.join(evaluation.unscored))}</p>")
    content = (
        f'<h1>{escape(title)}</h1>\n<main id="report"><section><h2>Scores</h2>{"".join(tables)}</section></main>\n'
    )
    stream.write(before + content.encode(errors="replace"))
    stream.write(embedded(to_json(summary(findings, evaluation.unscored)), "mistakes"))
    for own in findings:
        if own.mistakes:
            stream.write(embedded(own.shown, "document"))
    stream.write(after)


def _headline(evaluation: Evaluation, metric: str) -> str:
    figure = evaluation.headlines[metric]
    value = evaluation[metric].get(figure)
    return "" if value is None else f"{escape(figure.replace('f1', 'F1').replace('_', ' '))} {value:.2f}"


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        others = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells[1:])
        return f"<tr><th>{escape(cells[0])}</th>{others}</tr>"

    totals_first = sorted(table[1:], key=lambda cells: not cells[0].startswith("All ("))
    body = "".join(row(cells, "td") for cells in totals_first)
    return (
        f'<div class="wide"><table><thead>{row(["", *table[0][1:]], "th")}</thead><tbody>{body}</tbody></table></div>'
    )
