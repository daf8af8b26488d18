"""Puts the endpoints together as one app, and holds those that only inform."""

from functools import partial
from pathlib import Path

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ...modules.formats.viewer.page import page_around
from . import annotating, elg, gate_cloud, metrics, nametag
from .access import Access
from .exchange import JSON, PLAIN_TEXT, Call, Reply, json_reply
from .gateway import Endpoint, Gateway
from .openapi import TEXT, describe, operation
from .service import Served, Service

_FOLDER = Path(__file__).parent


class _Route:
    """A class, as Starlette then calls it as plain ASGI and leaves the reading of the body to the gateway."""

    def __init__(self, gateway: Gateway, endpoint: Endpoint) -> None:
        self._serve = partial(gateway.serve, endpoint, partial(endpoint.handle, gateway.service))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._serve(scope, receive, send)


def build_app(service: Service, access: Access) -> FastAPI:
    def openapi(service: Service, call: Call) -> Reply:
        """This description."""
        return json_reply(description | {"servers": [{"url": call.scope.get("root_path") or "/"}]})

    returns_object = {"GET": operation({JSON: {"type": "object"}})}
    endpoints = [
        *annotating.ENDPOINTS,
        Endpoint("/", page, {"GET": operation({"text/html": TEXT})}, is_public=True),
        Endpoint("/health", health, returns_object, is_public=True),
        Endpoint("/pipelines", pipelines, returns_object),
        Endpoint("/pipelines/{pipeline}", pipeline, returns_object),
        Endpoint("/metrics", prometheus, {"GET": operation({PLAIN_TEXT: TEXT})}),
        Endpoint("/openapi.json", openapi, returns_object),
        *nametag.ENDPOINTS,
        *gate_cloud.ENDPOINTS,
        *elg.ENDPOINTS,
    ]
    description = describe(endpoints, list(service.pipelines), access.key is not None)
    gateway = Gateway(service, access)
    app = FastAPI(title="Margent", openapi_url=None)  # FastAPI's documentation pages would load scripts from a CDN.
    app.router.routes += [Route(e.path, _Route(gateway, e), methods=list(e.operations)) for e in endpoints]
    return app


def page(service: Service, call: Call) -> Reply:
    """A page that annotates pasted text or dropped files, and draws the result."""
    form, script, style = ((_FOLDER / f"form.{kind}").read_text("utf-8") for kind in ("html", "js", "css"))
    before, after = page_around(script, style, may_fetch=True)
    return Reply(before + form.encode() + after, "text/html", headers=((b"x-frame-options", b"SAMEORIGIN"),))


def health(service: Service, call: Call) -> Reply:
    """Answers once the pipelines are loaded and warm."""
    return json_reply({"status": "ready"})


def pipelines(service: Service, call: Call) -> Reply:
    """Lists the pipelines with their modules, the formats and the limits."""
    return json_reply(
        {
            "default": service.default.name,
            "pipelines": [_description(served) for served in service.pipelines.values()],
            "formats": {"input": annotating.INPUT_FORMATS, "output": annotating.OUTPUT_FORMATS},
            "limits": service.limits,
        }
    )


def pipeline(service: Service, call: Call) -> Reply:
    """Lists one pipeline's modules and annotation types."""
    return json_reply(_description(service.pipeline(call.scope["path_params"]["pipeline"])))


def prometheus(service: Service, call: Call) -> Reply:
    """Metrics for Prometheus."""
    return Reply(service.metrics.exposition(), metrics.MEDIA_TYPE)


def _description(served: Served) -> dict[str, object]:
    """Without the modules' settings, which may hold paths and secrets."""
    modules = [{"name": name, "inputs": module.inputs, "outputs": module.outputs} for name, module in served.steps]
    return {"name": served.name, "modules": modules, "types": [type for type in served.types if type != "*"]}
