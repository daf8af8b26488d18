"""What every request goes through: access, the limits on its body, scheduling, errors, metrics and the log."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.types import Receive, Scope, Send

from ...pipeline import InputError, OutputError
from .access import Access
from .exchange import Call, Headers, Refusal, Reply, json_reply
from .scheduler import Handler, Scheduler, overloaded
from .service import Job, Service

LOG = logging.getLogger("margent.web")

_BODIES_HELD = 16
"""Unanswered requests may together hold this many bodies of the largest size."""
_SILENCE_SECONDS = 30
_REFUSAL_HEADERS = {401: ((b"www-authenticate", b"Bearer"),), 503: ((b"retry-after", b"1"),)}


def detail_reply(refusal: Refusal) -> Reply:
    return json_reply({"detail": refusal.cause}, refusal.status)


@dataclass(frozen=True)
class Endpoint:
    path: str
    handle: Callable[[Service, Call], Job | Reply]
    """Its docstring describes it in OpenAPI."""
    operations: Mapping[str, Mapping[str, Any]]
    """By method, the rest of its OpenAPI description."""
    refuse: Callable[[Refusal], Reply] = detail_reply
    is_public: bool = False
    """Whether it needs no key, and other sites may link to it."""


class Gateway:
    def __init__(self, service: Service, access: Access) -> None:
        self.service = service
        self._access = access
        self._scheduler = Scheduler(service.limits.queue)
        self._max_body = service.limits.body_bytes
        self._free_bytes = _BODIES_HELD * self._max_body

    async def serve(self, endpoint: Endpoint, handler: Handler, scope: Scope, receive: Receive, send: Send) -> None:
        started, headers = time.perf_counter(), dict(scope["headers"])
        chunks: list[bytes] = []
        try:
            self._access.check(scope, headers, endpoint.is_public)
            body = await self._read_body(headers, receive, chunks) if scope["method"] == "POST" else b""
            reply = await self._scheduler.answer(handler, Call(scope, headers, body))
        except Exception as error:
            reply = endpoint.refuse(_as_refusal(error, endpoint.path))
            reply.headers += _REFUSAL_HEADERS.get(reply.status, ())
        finally:
            self._free_bytes += sum(map(len, chunks))
        seconds = time.perf_counter() - started
        self.service.metrics.record(endpoint.path, reply.status, seconds)
        LOG.debug("%s %s %d %.1f ms", scope["method"], endpoint.path, reply.status, 1000 * seconds)
        media_type = reply.media_type + "; charset=utf-8" * reply.media_type.startswith("text/")
        reply_headers = [
            (b"content-type", media_type.encode()),
            (b"content-length", b"%d" % len(reply.body)),
            (b"x-content-type-options", b"nosniff"),
            *reply.headers,
        ]
        await send({"type": "http.response.start", "status": reply.status, "headers": reply_headers})
        await send({"type": "http.response.body", "body": reply.body})

    async def _read_body(self, headers: Headers, receive: Receive, chunks: list[bytes]) -> bytes:
        """What it adds to `chunks` counts as held until the caller gives it back."""
        declared = headers.get(b"content-length", b"")
        if declared.isdigit():
            self._check_size(int(declared))
        if headers.get(b"content-encoding", b"identity") != b"identity":
            raise Refusal(415, "Content-Encoding is not supported; upload a .gz file instead")
        size, message = 0, await receive()
        while message["type"] == "http.request":
            chunk = message.get("body", b"")
            size += len(chunk)
            self._check_size(size)
            if len(chunk) > self._free_bytes:
                raise overloaded()
            self._free_bytes -= len(chunk)
            chunks.append(chunk)
            if not message.get("more_body"):
                return b"".join(chunks)
            try:
                async with asyncio.timeout(_SILENCE_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise Refusal(408, f"no more of the body arrived for {_SILENCE_SECONDS} seconds") from None
        raise Refusal(400, "the connection closed before the body ended")

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            raise Refusal(413, f"the body is larger than {self._max_body:,} bytes")


def _as_refusal(error: Exception, route: str) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError | OutputError):
        return Refusal(400, error.cause)
    # The message and the notes stay out of the log, as they may quote the document.
    LOG.error("%s in %s\n%s", type(error).__name__, route, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return Refusal(500, "the pipeline failed; the server's log shows where")
