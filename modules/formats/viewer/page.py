"""The viewer as one self-contained page."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from ....pipeline import ABSENT, Document
from ...entities.labels import canonical
from ..base import Format, Options
from ..common.json_records import to_json


class HtmlPage(Format):
    """One page for all documents. It loads nothing, so it works offline and can be sent by mail."""

    media_type = "text/html"

    def encode(self, doc: Document) -> bytes:
        return embedded(viewer_json(doc), "document")

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        before, after = page_around("showEmbeddedDocuments();")
        stream.write(before)
        stream.write(b'<main id="viewer"></main>\n')
        super().write(parts, stream)
        stream.write(after)


def embedded(json: bytes, kind: str) -> bytes:
    # Without a "<", nothing in the data can end its element.
    return b'<script type="application/json" class="%b">%b</script>\n' % (kind.encode(), json.replace(b"<", rb"\u003c"))


def notebook_view(doc: Document) -> str:
    """The page in a frame, which keeps it apart from the notebook's styles, shortcuts and formula rendering."""
    writer, page = HtmlPage(Options()), BytesIO()
    writer.write([writer.encode(doc)], page)
    source = escape(page.getvalue().decode())
    return f'<iframe title="Annotations" style="width:100%;height:320px;border:0" srcdoc="{source}"></iframe>'


def viewer_json(doc: Document) -> bytes:
    """A document as viewer.js takes it: layers of columns, with offsets in code points.

    Feature values stay JSON text, as JavaScript would round long integers and turn 4.0 into 4.
    """
    layers = [
        {
            "set": set_name,
            "type": layer.type,
            "kind": canonical(layer.type),
            "isEntity": layer.type in doc.entity_types,
            "starts": layer.spans[0].tolist(),
            "ends": layer.spans[1].tolist(),
            "features": [_coded_column(name, layer.column(name)) for name in layer.feature_names],
        }
        for set_name in doc.set_names
        for layer in doc.layers(set_name)
    ]
    features = [[name, to_json(value).decode()] for name, value in doc.features.items()]
    return to_json({"name": doc.name, "text": doc.text, "features": features, "layers": layers})


@cache
def page_around(script: str, style: str = "", may_fetch: bool = False) -> tuple[bytes, bytes]:
    """The HTML before and after a page's content. Its policy lets only the viewer and the given additions run."""
    script = Path(__file__).with_name("viewer.js").read_text("utf-8") + script
    style = Path(__file__).with_name("viewer.css").read_text("utf-8") + style
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
    policy += "base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * may_fetch
    before = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Margent</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw the annotations.</noscript>
"""
    return before.encode(), f"<script>{script}</script>\n</body>\n</html>\n".encode()


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _coded_column(name: str, column: list[Any]) -> dict[str, Any]:
    values: dict[bytes, int] = {}
    codes = [-1 if value is ABSENT else values.setdefault(to_json(value), len(values)) for value in column]
    return {"name": name, "values": [value.decode() for value in values], "codes": codes}
