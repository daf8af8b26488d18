"""Builds the OpenAPI description from the endpoints, and from the same classes that decode the requests."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from inspect import getdoc
from typing import Any

import msgspec

from .gateway import Endpoint

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FILE: Schema = {"type": "string", "format": "binary"}

_COMPONENTS: dict[str, Schema] = {}
_ERRORS = {
    "4XX": {"description": "The request is wrong, not allowed or too large. The body gives the cause."},
    "503": {"description": "The server is overloaded. Try again after Retry-After seconds."},
}


def schema(shape: Any) -> Schema:
    """A type's JSON Schema. The classes that it refers to become components of the description."""
    (own,), components = msgspec.json.schema_components([shape], ref_template="#/components/schemas/{name}")
    _COMPONENTS.update(components)
    return own


def fields_of(shape: type[msgspec.Struct]) -> dict[str, Schema]:
    return _COMPONENTS[schema(shape)["$ref"].rpartition("/")[2]]["properties"]


def operation(
    replies: Mapping[str, Schema], bodies: Mapping[str, Schema] | None = None, query: Mapping[str, Schema] | None = None
) -> Schema:
    """`replies` and `bodies` give a schema for each media type, and `query` one for each parameter."""
    described: Schema = {
        "parameters": [{"name": name, "in": "query", "schema": own} for name, own in (query or {}).items()],
        "responses": {"200": {"description": "Success.", "content": _content(replies)}, **_ERRORS},
    }
    return described | ({"requestBody": {"required": True, "content": _content(bodies)}} if bodies else {})


def describe(endpoints: Iterable[Endpoint], pipelines: list[str], needs_key: bool) -> Schema:
    paths: dict[str, Schema] = {}
    pipeline = {"name": "pipeline", "in": "path", "required": True, "schema": TEXT | {"enum": pipelines}}
    for endpoint in endpoints:
        summary, _, description = (getdoc(endpoint.handle) or "").partition("\n\n")
        shared: Schema = {"summary": summary, "description": description}
        if needs_key and not endpoint.is_public:
            shared["security"] = [{"bearer": []}, {"basic": []}]
        paths[endpoint.path] = {method.lower(): shared | dict(own) for method, own in endpoint.operations.items()}
        if "{pipeline}" in endpoint.path:
            paths[endpoint.path]["parameters"] = [pipeline]
    schemes = {scheme: {"type": "http", "scheme": scheme} for scheme in ("bearer", "basic")}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Margent", "version": version("margent")},
        "paths": paths,
        "components": {"schemas": dict(_COMPONENTS), "securitySchemes": schemes},
    }


def _content(schemas: Mapping[str, Schema]) -> Schema:
    return {media_type: {"schema": own} for media_type, own in schemas.items()}
