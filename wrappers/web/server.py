"""Runs the app on uvicorn, in one process or in several."""

import gc
import logging
import os
import signal
import socket
import sys
from copy import deepcopy
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import LOGGING_CONFIG

from ...pipeline import MargentError
from ..application import Application
from . import create_app
from .access import is_loopback
from .gateway import LOG
from .limits import Limits
from .metrics import SHARED_FOLDER

_PLAN = "MARGENT_SERVE_PLAN"
"""The environment variable by which workers learn what to serve."""
_GRACE_SECONDS = 120
_GIL_SECONDS = 0.0002
"""How long the event loop waits for a busy thread, several times in each request. Python's own value is 5 ms."""


class Plan(msgspec.Struct):
    pipelines: list[str]
    params: dict[str, str]
    api_key: str | None
    trusted_hosts: list[str]
    limits: Limits
    access_log: bool


def is_loopback_host(host: str) -> bool:
    if not host:  # It means every address.
        return False
    try:
        return all(is_loopback(str(found[4][0])) for found in socket.getaddrinfo(host, None))
    except (OSError, UnicodeError):
        raise MargentError(f"--host '{host}' is neither an address nor a known name") from None


def run_server(plan: Plan, host: str, port: int, workers: int) -> None:
    # With several workers this load only finds mistakes early, and compiles the kernels once for all.
    app = _make_app(plan)
    # uvicorn finishes the running requests, and then passes the signal on to this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    settings = uvicorn_settings() | {"host": host, "port": port}
    if workers == 1:
        uvicorn.run(app, workers=1, **settings)
        return
    del app
    gc.unfreeze()
    gc.collect()
    with TemporaryDirectory(prefix="margent-metrics-") as folder:
        os.environ.update({SHARED_FOLDER: folder, _PLAN: msgspec.json.encode(plan).decode()})
        uvicorn.run(f"{__name__}:{worker_app.__name__}", factory=True, workers=workers, **settings)


def uvicorn_settings() -> dict[str, Any]:
    log_config = deepcopy(LOGGING_CONFIG)
    log_config["loggers"][LOG.name] = {"handlers": ["default"], "propagate": False}
    log_config["loggers"]["python_multipart"] = {"level": "CRITICAL"}  # Its warnings quote the body.
    return {
        "log_config": log_config,
        "access_log": False,  # It shows the query, where NameTag's clients put their text.
        "proxy_headers": False,
        "server_header": False,
        "ws": "none",
        "timeout_graceful_shutdown": _GRACE_SECONDS,
        "timeout_worker_healthcheck": _GRACE_SECONDS,
    }


def worker_app() -> ASGIApp:
    return _make_app(msgspec.json.decode(os.environ[_PLAN], type=Plan))


def _make_app(plan: Plan) -> ASGIApp:
    apps = [Application(pipeline, plan.params) for pipeline in plan.pipelines]
    app = create_app(*apps, api_key=plan.api_key, trusted_hosts=plan.trusted_hosts, limits=plan.limits)
    LOG.setLevel(logging.DEBUG if plan.access_log else logging.INFO)
    sys.setswitchinterval(_GIL_SECONDS)
    gc.freeze()  # A full collection would otherwise walk all of numba, while every request waits.
    return app.router  # The gateway handles errors itself, and FastAPI's middleware costs as much as a sentence.
