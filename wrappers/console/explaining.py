"""`margent explain`"""

from typing import TYPE_CHECKING, Annotated

import typer

from ...pipeline import Annotation
from .arguments import (
    Encoding,
    InputFormat,
    OneInput,
    PipelineName,
    Settings,
    Text,
    TextColumn,
    documents_from,
    format_options,
    load_application,
)
from .terminal import printable

if TYPE_CHECKING:
    from ...modules.ner.explanation import Explanation


def explain(
    pipeline: PipelineName,
    file: OneInput = None,
    text: Text = None,
    entity: Annotated[str, typer.Option(metavar="TEXT", help="Only entities that hold this text.")] = "",
    top: Annotated[int, typer.Option(min=1, help="How many features to show for each.")] = 8,
    settings: Settings = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
) -> None:
    """Show which features decided each entity."""
    from ...modules.ner.explanation import Explainer
    from ...modules.ner.recogniser import Recogniser

    docs = documents_from(file, text, input_format, format_options(encoding, "", text_column))
    app = load_application(pipeline, settings)
    app.pipeline.require_trained()
    explainers = {id(m): Explainer(m) for m in app.pipeline.modules if isinstance(m, Recogniser) and not m.tags_to}
    for doc in docs:
        explanations = {}
        for module in app.pipeline.modules:
            if id(module) in explainers:
                explanations |= {found[:3]: found for found in explainers[id(module)].explain(doc)}
            doc = module.run(doc)
        shown = [found for found in doc.entities if entity in found.text]
        for found in shown:
            print(printable(_table(found, explanations.get((found.start, found.end, found.type)), top)))
        if not shown:
            print(printable(f"No {'such ' if entity else ''}entity was found{f' in {doc.name}' if doc.name else ''}."))


def _table(entity: Annotation, explanation: "Explanation | None", top: int) -> str:
    confidence = f", confidence {entity.features['confidence']}" if "confidence" in entity.features else ""
    head = f"{entity.text!r} at {entity.start}:{entity.end} is {entity.type}{confidence}"
    if explanation is None:
        return f"{head}\n  It comes from {entity.features.get('source', 'the input or another module')}.\n"
    reasons, rest = explanation.reasons[:top], explanation.reasons[top:]
    rows = [("Feature", "Read at", "Over none", f"Over {explanation.rival or 'none'}")]
    if rest:
        sums = (sum(reason[column] for reason in rest) for column in (2, 3))  # pyright: ignore[reportArgumentType, reportCallIssue]
        reasons.append(rest[0]._make([f"{len(rest)} others", "", *sums]))
    rows += [(r.feature, r.words, f"{r.over_none:+.2f}", f"{r.over_rival:+.2f}") for r in reasons]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    shown = widths[: 4 if explanation.rival else 3]
    lines = (
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>", shown, strict=False))
        for row in rows
    )
    return "\n  ".join([head, *lines]) + "\n"
