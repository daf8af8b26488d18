"""An experiment's first metric as a dot plot: a panel for each corpus, with intervals and published figures."""

from math import ceil, floor, log10
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker  # pyright: ignore[reportMissingImports]

from .outcomes import Column, Findings
from .plan import OVERALL
from .tables import heading, label, published_for

_SVG = "http://www.w3.org/2000/svg"
_svg: Any = ElementMaker(namespace=_SVG, nsmap={None: _SVG})
_TOP, _ROW, _PANEL, _GAP, _LETTER = 64, 22, 190, 26, 7.2
_OURS, _THEIRS, _FAINT = "#2457d6", "#c2571a", "#596273"


def as_svg(results: Findings) -> str:
    columns = [(corpus.name, corpus.parts_scored[-1]) for corpus in results.plan.corpora]
    columns += [column for column in results.columns if column[0] == OVERALL]
    left = 30 + _LETTER * max(len(label(row)) for row in results.rows)
    title, bottom = f"{results.plan.name}: {results.plan.metrics[0]}", _TOP + _ROW * len(results.rows)
    width, height = max(left + len(columns) * (_PANEL + _GAP), 30 + 9 * len(title), 420), bottom + 54
    root = _shape(
        "svg", width=width, height=height, viewBox=f"0 0 {width} {height}", font_family="sans-serif", font_size=12
    )
    root.extend([_shape("title", title), _shape("rect", width="100%", height="100%", fill="white")])
    root.append(_shape("text", title, x=14, y=24, font_size=14, font_weight="bold"))
    for place, row in enumerate(results.rows):
        root.append(_shape("text", label(row), x=left - 12, y=_TOP + _ROW * (place + 0.5) + 4, text_anchor="end"))
    for place, column in enumerate(columns):
        root.extend(_panel(results, column, left + place * (_PANEL + _GAP), bottom))
    root.append(_shape("text", "● mean and 95 % bootstrap interval", x=14, y=bottom + 42, fill=_OURS))
    if any(published_for(results, row, results.plan.metrics[0]) for row in results.rows):
        root.append(_shape("text", "○ published", x=260, y=bottom + 42, fill=_THEIRS))
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _panel(results: Findings, column: Column, left: float, bottom: float) -> list[Any]:
    rows = []
    for row in results.rows:
        published = published_for(results, row, results.plan.metrics[0])
        theirs = [float(own.figures[column]) for own in published if column in own.figures]
        rows.append((row.score(column), *row.interval(column), *theirs))
    ticks = _ticks(min(map(min, rows)), max(map(max, rows)))

    def at(figure: float) -> float:
        return left + _PANEL * (figure - ticks[0]) / (ticks[-1] - ticks[0])

    middle = {"x": left + _PANEL / 2, "y": _TOP - 10, "text_anchor": "middle"}
    shapes = [_shape("text", heading(results, column), font_weight="bold", **middle)]
    shapes.append(_shape("rect", x=left, y=_TOP, width=_PANEL, height=bottom - _TOP, fill="#f5f6f8"))
    for tick in ticks:
        shapes.append(_shape("line", x1=at(tick), x2=at(tick), y1=_TOP, y2=bottom, stroke="#dcdfe6"))
        shapes.append(
            _shape("text", f"{tick:g}", x=at(tick), y=bottom + 15, text_anchor="middle", fill=_FAINT, font_size=11)
        )
    for place, (score, low, high, *theirs) in enumerate(rows):
        y = _TOP + _ROW * (place + 0.5)
        shapes.append(_shape("line", x1=at(low), x2=at(high), y1=y, y2=y, stroke=_OURS, stroke_width=1.5))
        shapes += (
            _shape("circle", cx=at(own), cy=y, r=3.5, fill="white", stroke=_THEIRS, stroke_width=1.5) for own in theirs
        )
        shapes.append(_shape("circle", _shape("title", f"{score:.2f}"), cx=at(score), cy=y, r=4, fill=_OURS))
    return shapes


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    low, high = (low, high) if high - low > 1e-6 else (low - 1, high + 1)
    power = 10.0 ** floor(log10((high - low) / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= (high - low) / 4)
    return [step * number for number in range(floor(low / step), ceil(high / step) + 1)]


def _shape(tag: str, *content: Any, **attributes: Any) -> Any:
    written = {name.replace("_", "-"): f"{v:.1f}" if isinstance(v, float) else str(v) for name, v in attributes.items()}
    return _svg(tag, written, *content)
