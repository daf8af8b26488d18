"""Serves pipelines over HTTP. Its libraries are the `web` extra, and are imported only when an app is made."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ...pipeline.extras import require_extra
from ..application import Application
from .limits import Limits

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["Limits", "create_app"]


def create_app(
    *pipelines: str | Path | Application,
    api_key: str | None = None,
    trusted_hosts: Iterable[str] = (),
    limits: Limits | None = None,
) -> "FastAPI":
    """An ASGI app, to run or to mount, with its pipelines loaded and warm. The first is the default."""
    require_libraries()
    from .access import Access
    from .routes import build_app
    from .service import Service

    access = Access(api_key, trusted_hosts)
    apps = [pipeline if isinstance(pipeline, Application) else Application.load(pipeline) for pipeline in pipelines]
    return build_app(Service(apps, limits or Limits()), access)


def require_libraries() -> None:
    libraries = 'fastapi prometheus-client python-multipart "uvicorn[standard]"'
    for module in ("fastapi", "prometheus_client", "python_multipart", "uvicorn"):
        require_extra(module, libraries, "The web service")
