"""An experiment's results as tables: for the terminal, CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from ...modules.evaluation.tables import Table, aligned
from ...modules.formats.own.tables import inert
from .outcomes import Column, Findings, Outcome
from .plan import OVERALL, Published

_MAX_COMPARED = 12
"""More rows are compared with each other only in the CSV."""
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--", "|": "$|$"}
_LATEX |= {"<": "$<$", ">": "$>$", "≤": r"$\leq$", "≥": r"$\geq$", "±": r"$\pm$", "[": "{[}", "*": "{*}"}


class Section(NamedTuple):
    title: str
    table: Table
    text_columns: int
    legend: str


def heading(results: Findings, column: Column) -> str:
    is_plain = column[0] == OVERALL or sum(own[0] == column[0] for own in results.columns) == 1
    return column[0] if is_plain else " ".join(column)


def label(outcome: Outcome) -> str:
    return ", ".join(outcome.labels.values()) or next(iter(outcome.setups.values()))[0]["pipeline"]


def published_for(results: Findings, outcome: Outcome, metric: str) -> list[Published]:
    return [own for own in results.plan.published if own.metric == metric and _names(own, outcome)]


def _names(published: Published, outcome: Outcome) -> bool:
    return bool(published.labels) and published.labels.items() <= outcome.labels.items()


def sections(results: Findings) -> Iterator[Section]:
    plan, rows, columns = results.plan, results.rows, results.columns
    names = list(rows[0].labels) or ["pipeline"]
    header = [*names, *(heading(results, column) for column in columns)]
    for metric in plan.metrics:
        yield _scores(results, metric, header, len(names))

    def spread(row: Outcome, column: Column) -> str:
        deviation = row.seed_deviation(column)
        return "{:.2f}–{:.2f}".format(*row.interval(column)) + ("" if deviation is None else f" ±{deviation:.2f}")

    table = [header, *([*_labels(row), *(spread(row, column) for column in columns)] for row in rows)]
    legend = "± is the standard deviation over seeds." * (len(plan.seeds) > 1)
    yield Section(f"95 % bootstrap intervals of {plan.metrics[0]}", table, len(names), legend)
    if len(rows) == 2:
        table = [["corpus", "test", "difference", "p", "significant"]]
        for column in columns:
            difference, p_value = rows[1].score(column) - rows[0].score(column), rows[1].p_value(rows[0], column)
            shown = f"{difference:+.2f}", f"{p_value:.4f}" if p_value >= 1e-4 else "<0.0001"
            table.append([heading(results, column), _test_of(column), *shown, "yes" if p_value < 0.05 else "no"])
        yield Section(f"Paired test of {label(rows[1])} against {label(rows[0])}", table, 2, "Significant is p < 0.05.")
    elif 2 < len(rows) <= _MAX_COMPARED:
        final = [(corpus.name, corpus.parts_scored[-1]) for corpus in plan.corpora]
        table = [["", *(str(number) for number in range(1, len(rows) + 1))]]
        for number, row in enumerate(rows, 1):
            signs = ("".join(_sign(row, other, c) for c in final) * (row is not other) for other in rows)
            table.append([f"{number}: {label(row)}", *signs])
        legend = f"A sign for each of {', '.join(name for name, _ in final)}: the row is better (>) or worse (<) than "
        yield Section("Paired tests", table, 1, legend + "the column at p < 0.05; ≥ and ≤ at p < 0.1.")


def _test_of(column: Column) -> str:
    return "t" if column[1] == "folds" else "bootstrap"


def _labels(row: Outcome) -> list[str]:
    return list(row.labels.values()) or [label(row)]


def _scores(results: Findings, metric: str, header: list[str], text_columns: int) -> Section:
    plan, rows, columns = results.plan, results.rows, results.columns
    is_first, sources = metric == plan.metrics[0], {}
    is_timed = is_first and any(row.seconds() for row in rows)
    table = [header + ["training s"] * is_timed]
    for row in rows:
        cells, published = _labels(row), published_for(results, row, metric)
        sources |= dict.fromkeys(own.source for own in published)
        for column in columns:
            differs = is_first and row is not rows[0] and row.p_value(rows[0], column) < 0.05
            theirs = "; ".join(own.figures[column] for own in published if column in own.figures)
            cells.append(f"{'*' * differs}{row.score(column, metric):.2f}" + f" ({theirs})" * bool(theirs))
        table.append(cells + [f"{row.seconds():.1f}"] * is_timed)
    for own in plan.published:
        if own.metric == metric and not any(_names(own, row) for row in rows):
            title = [", ".join([own.source, *own.labels.values()])] + [""] * (text_columns - 1)
            figures = (f"({own.figures[column]})" if column in own.figures else "" for column in columns)
            table.append([*title, *figures] + [""] * is_timed)
            sources[own.source] = None
    folds = [f"{corpus.name}: {corpus.folds} folds" for corpus in plan.corpora if corpus.folds]
    legend = [
        f"Means of {len(plan.seeds)} seeds." * (len(plan.seeds) > 1),
        f"{'; '.join(folds)}." * bool(folds),
        "Overall is the harmonic mean." * (len(plan.corpora) > 1),
        "* differs from the first row at p < 0.05." * (is_first and len(rows) > 1),
        f"In brackets: {'; '.join(sources)}." * bool(sources),
    ]
    return Section(f"{plan.name}: {metric}", table, text_columns, " ".join(filter(None, legend)))


def _sign(row: Outcome, other: Outcome, column: Column) -> str:
    p_value, is_better = row.p_value(other, column), row.score(column) > other.score(column)
    return "=" if p_value >= 0.1 else ("≤≥" if p_value >= 0.05 else "<>")[is_better]


def as_text(results: Findings) -> str:
    parts = ([own.title, aligned(own.table, own.text_columns), own.legend] for own in sections(results))
    return "\n\n".join("\n".join(filter(None, part)) for part in parts)


def as_markdown(results: Findings) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\|*_`<\[&]", r"\\\g<0>", text)

    lines = []
    for title, table, text_columns, legend in sections(results):
        rule = ["---"] * text_columns + ["---:"] * (len(table[0]) - text_columns)
        header, *rows = (list(map(plain, row)) for row in table)
        lines += [f"## {plain(title)}", "", *(f"| {' | '.join(row)} |" for row in (header, rule, *rows)), ""]
        lines += [plain(legend), ""] * bool(legend)
    return "\n".join(lines)


def as_latex(results: Findings) -> str:
    def plain(text: str) -> str:
        return "".join(_LATEX.get(sign) or ("\\" * (sign in "&%$#_{}") + sign) for sign in text)

    lines = []
    for title, table, text_columns, legend in sections(results):
        header, *rows = (" & ".join(map(plain, row)) + r" \\" for row in table)
        layout = "l" * text_columns + "r" * (len(table[0]) - text_columns)
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{{layout}}}",
            r"\hline",
            header,
            r"\hline",
            *rows,
        ]
        lines += [
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{plain(f'{title}. {legend}'.strip())}}}",
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)


def as_csv(results: Findings) -> str:
    """A line for each row that was tried, corpus, part and metric."""
    first = results.rows[0]
    names = list(first.labels) or ["pipeline"]
    lines: list[list[Any]] = [[*names, "corpus", "part", "metric", "score", "published", "training_seconds"]]
    lines[0] += ["low", "high", "seed_deviation", "p_against_first"]
    for row in results.tried:
        for column in results.columns:
            for place, metric in enumerate(results.plan.metrics):
                theirs = [own.figures[column] for own in published_for(results, row, metric) if column in own.figures]
                seconds = row.seconds(None if column[0] == OVERALL else column[0])
                p_value = None if place or row is first else row.p_value(first, column)
                spread = [None] * 3 if place else [*row.interval(column), row.seed_deviation(column)]
                lines.append(
                    [
                        *_labels(row),
                        *column,
                        metric,
                        row.score(column, metric),
                        "; ".join(theirs),
                        seconds,
                        *spread,
                        p_value,
                    ]
                )
    return _csv(lines)


def comparisons_as_csv(results: Findings) -> str:
    lines: list[list[Any]] = [["row", "other", "corpus", "part", "difference", "p", "test"]]
    rows = results.rows
    for other, row in combinations(rows, 2) if len(rows) <= 100 else ((rows[0], row) for row in rows[1:]):
        for column in results.columns:
            figures = row.score(column) - other.score(column), row.p_value(other, column)
            lines.append([label(row), label(other), *column, *figures, _test_of(column)])
    return _csv(lines)


def _csv(lines: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([f"{c:.4f}" if isinstance(c, float) else inert(c or "") for c in line] for line in lines)
    return text.getvalue()
