"""NameTag's REST API."""

import re
from collections.abc import Iterable
from itertools import groupby

from ...pipeline import Document
from ...pipeline.errors import unknown
from .exchange import JSON, MULTIPART, PLAIN_TEXT, URL_ENCODED, Call, Refusal, Reply, decode_text, json_reply
from .gateway import Endpoint
from .nametag_output import as_conll, as_conllu, as_entity_lines, as_token_lines, as_xml, sentences_of
from .openapi import TEXT, operation
from .service import Job, Served, Service

_INPUTS = ("untokenized", "vertical", "conllu")
_RECOGNIZE_OUTPUTS = {"xml": as_xml, "vertical": as_entity_lines, "conll": as_conll, "conllu-ne": as_conllu}
_TOKENIZE_OUTPUTS = {"xml": as_xml, "vertical": as_token_lines}
_LINE_END = re.compile(r"\r\n?|\n")


def models(service: Service, call: Call) -> Reply:
    """NameTag: lists the pipelines as models."""
    abilities = {name: ["tokenize", "recognize"] for name in service.pipelines}
    return json_reply({"models": abilities, "default_model": service.default.name})


def recognize(service: Service, call: Call) -> Job:
    """NameTag: finds the entities in `data`."""
    served, given = _parameters(service, call)
    input, output = _choice(given, "input", _INPUTS), _choice(given, "output", _RECOGNIZE_OUTPUTS)

    def run() -> Reply:
        data = given["data"]
        service.check_amount(1, len(data))
        lines = [] if input == "untokenized" else _LINE_END.split(data)
        doc = Document(data) if input == "untokenized" else _tokenized(lines, input == "conllu")
        sentences = sentences_of(service.annotate(served, doc), doc.entities)
        if (input, output) == ("conllu", "conllu-ne"):
            return _reply(served, as_conllu(doc.text, sentences, lines))
        return _reply(served, _RECOGNIZE_OUTPUTS[output](doc.text, sentences))

    return Job(served, run, len(given["data"]))


def tokenize(service: Service, call: Call) -> Job:
    """NameTag: splits `data` into sentences and tokens."""
    served, given = _parameters(service, call)
    write = _TOKENIZE_OUTPUTS[_choice(given, "output", _TOKENIZE_OUTPUTS)]

    def run() -> Reply:
        doc = service.annotate(served, Document(given["data"]))
        return _reply(served, write(doc.text, sentences_of(doc, [])))

    return Job(served, run, len(given["data"]))


def _parameters(service: Service, call: Call) -> tuple[Served, dict[str, str]]:
    if call.body and call.media_type not in (MULTIPART, URL_ENCODED):
        raise Refusal(400, f"the body must be {URL_ENCODED} or {MULTIPART}")
    fields, files = call.form()
    given = dict(call.query() + fields) | {file.field: decode_text(file.content, file.name) for file in files}
    if "data" not in given:
        raise Refusal(400, "the parameter 'data' is required")
    return service.pipeline(given.get("model"), 400), given


def _choice(given: dict[str, str], name: str, choices: Iterable[str]) -> str:
    choice = given.get(name, next(iter(choices)))
    if choice not in choices:
        raise Refusal(400, unknown(name, choice[:100], choices))
    return choice


def _tokenized(lines: list[str], is_conllu: bool) -> Document:
    """From a token per line, with a blank line after each sentence."""
    sentences = []
    for is_filled, block in groupby(enumerate(lines, 1), lambda numbered: bool(numbered[1].strip())):
        words = [_conllu_word(*numbered) if is_conllu else numbered[1] for numbered in block] if is_filled else []
        if words := list(filter(None, words)):
            sentences.append(words)
    doc, at = Document("".join(" ".join(words) + "\n" for words in sentences)), 0
    for words in sentences:
        doc.add("Sentence", at, at + len(" ".join(words)))
        for word in words:
            at = doc.add("Token", at, at + len(word)).end + 1
    return doc


def _conllu_word(number: int, line: str) -> str | None:
    """None for a comment, a multi-word token or an empty node."""
    if line.startswith("#"):
        return None
    cells = line.split("\t")
    if len(cells) != 10 or not cells[1]:
        raise Refusal(400, f"line {number} of 'data' is not CoNLL-U, which has 10 filled columns separated by tabs")
    return cells[1] if cells[0].isdigit() else None


def _reply(served: Served, result: str) -> Reply:
    return json_reply({"model": served.name, "acknowledgements": [], "result": result})


def _refuse(refusal: Refusal) -> Reply:
    return Reply(f"{refusal.cause}\n".encode(errors="replace"), PLAIN_TEXT, refusal.status)


def _operations(**choices: Iterable[str]) -> dict[str, dict]:
    fields = {"data": TEXT, "model": TEXT} | {name: TEXT | {"enum": list(own)} for name, own in choices.items()}
    form = {"type": "object", "properties": fields, "required": ["data"]}
    replies = {JSON: {"type": "object", "properties": {"result": TEXT}, "required": ["model", "result"]}}
    return {"GET": operation(replies, query=fields), "POST": operation(replies, {URL_ENCODED: form, MULTIPART: form})}


ENDPOINTS = [
    Endpoint("/models", models, dict.fromkeys(("GET", "POST"), operation({JSON: {"type": "object"}})), _refuse),
    Endpoint("/recognize", recognize, _operations(input=_INPUTS, output=_RECOGNIZE_OUTPUTS), _refuse),
    Endpoint("/tokenize", tokenize, _operations(output=_TOKENIZE_OUTPUTS), _refuse),
]
