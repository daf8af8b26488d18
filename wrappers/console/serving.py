"""`margent serve`"""

from typing import Annotated

import typer

from ...pipeline import MargentError
from ..application.pools import core_count
from ..web import Limits, require_libraries
from ..web.limits import MEBIBYTE
from .arguments import Settings, WorkerCount, pairs
from .terminal import announce_compiling


def serve(
    pipelines: Annotated[list[str], typer.Argument(metavar="PIPELINE...", help="The first is the default.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs an API key or --no-auth.")] = "127.0.0.1",
    api_key: Annotated[
        str | None, typer.Option(envvar="MARGENT_API_KEY", metavar="KEY", help="Callers must send this key.")
    ] = None,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Listen beyond loopback without a key.")] = False,
    trust_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which a proxy or browser reaches the server.")
    ] = None,
    workers: WorkerCount = 1,
    settings: Settings = None,
    max_body: Annotated[int, typer.Option(min=1, help="MiB in a request.")] = Limits.body_bytes // MEBIBYTE,
    max_characters: Annotated[int, typer.Option(min=1, help="Characters of text in a request.")] = Limits.characters,
    max_batch: Annotated[int, typer.Option(min=1, help="Documents in a request.")] = Limits.documents,
    max_queue: Annotated[int, typer.Option(min=0, help="Requests that may wait, per worker.")] = Limits.queue,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log each request's route and status.")] = False,
) -> None:
    """Serve pipelines over HTTP, with a page that shows their annotations."""
    require_libraries()
    from ..web.server import Plan, is_loopback_host, run_server

    if api_key and no_auth:
        raise MargentError("give either an API key or --no-auth, not both")
    if not (api_key or no_auth or is_loopback_host(host)):
        raise MargentError(
            f"--host '{host}' would let other machines in; set MARGENT_API_KEY or --api-key, or go without by --no-auth"
        )
    announce_compiling()
    limits = Limits(max_body * MEBIBYTE, max_characters, max_batch, max_queue)
    plan = Plan(pipelines, pairs("--set", settings), api_key, [host, *(trust_host or ())], limits, access_log)
    run_server(plan, host, port, workers or core_count())
