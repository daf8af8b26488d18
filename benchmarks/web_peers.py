"""Other handlers on the same libraries and settings.

python -m benchmarks.web_peers fastapi|gateway|spacy|MODEL.ner PORT
"""

import sys
from dataclasses import replace

import msgspec
import uvicorn
from fastapi import FastAPI, Request, Response
from margent.wrappers.web import annotating, create_app
from margent.wrappers.web.exchange import Reply
from margent.wrappers.web.server import uvicorn_settings

from .nametag_peer import NameTag


async def do_nothing() -> Response:
    return Response(b"{}", media_type="application/json")


def spacy_handler():
    import spacy

    nlp = spacy.load("en_core_web_sm", enable=["ner"])  # Its recogniser has its own embedding, and needs no other part.

    async def annotate(request: Request) -> Response:
        text = msgspec.json.decode(await request.body())["text"]
        entities = [
            {"start": e.start_char, "end": e.end_char, "type": e.label_, "text": e.text} for e in nlp(text).ents
        ]
        return Response(msgspec.json.encode({"text": text, "entities": entities}), media_type="application/json")

    return annotate


def nametag_handler(model: str):
    tagger = NameTag(model)

    async def annotate(request: Request) -> Response:
        body = msgspec.json.decode(await request.body())
        records = [tagger.record(text) for text in body.get("texts") or [body["text"]]]
        return Response(msgspec.json.encode({"documents": records}), media_type="application/json")

    return annotate


def make_app(peer: str):
    if peer == "gateway":  # Our own routing, checks and metrics, around no work.
        annotating.ENDPOINTS[0] = replace(annotating.ENDPOINTS[0], handle=lambda service, call: Reply(b"{}"))
        return create_app("english").router
    app = FastAPI(openapi_url=None)
    app.post("/annotate")(
        do_nothing if peer == "fastapi" else spacy_handler() if peer == "spacy" else nametag_handler(peer)
    )
    return app


if __name__ == "__main__":
    uvicorn.run(make_app(sys.argv[1]), host="127.0.0.1", port=int(sys.argv[2]), **uvicorn_settings())
