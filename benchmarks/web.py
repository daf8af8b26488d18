"""The web service on loopback, beside other handlers behind the same stack. Needs Linux, wrk and en_core_web_sm."""

import asyncio
import json
import random
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from margent.modules.formats import Options, make_format
from margent.wrappers import Application

from .harness import MARGENT, SCRATCH, documents, report

PEER = [sys.executable, "-m", "benchmarks.web_peers"]
_SOAK_REQUESTS, _SOAK_WARM_UP, _CONNECTIONS = 100_000, 30_000, 64


class Server(NamedTuple):
    port: int
    pid: int

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1000


@contextmanager
def serving(*command: str) -> Iterator[Server]:
    """The port becomes the command's last argument."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen([*command, str(port)], stderr=subprocess.DEVNULL, cwd=Path(__file__).parents[1])
    try:
        deadline = time.monotonic() + 180
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"this did not start: {' '.join(command)} {port}")
            time.sleep(0.1)
        yield Server(port, process.pid)
    finally:
        process.terminate()
        process.wait()


def request_body(*texts: str) -> bytes:
    return json.dumps({"text": texts[0]} if len(texts) == 1 else {"texts": texts}).encode()


def post(connection: HTTPConnection, body: bytes, query: str = "") -> None:
    """With a query, the body is a file."""
    kind = "application/octet-stream" if query else "application/json"
    connection.request("POST", f"/annotate?{query}".rstrip("?"), body, {"Content-Type": kind})
    response = connection.getresponse()
    reply = response.read()
    assert response.status == 200, (query, reply)


def _requests_per_second(texts: list[str], *servers: Server, connections: int, rounds: int) -> list[float]:
    """Each server's median. They take turns."""
    bodies = SCRATCH / "bodies.jsonl"
    bodies.write_bytes(b"\n".join(map(request_body, texts)))

    def load(server: Server) -> float:
        wrk = ["wrk", "-t1", f"-c{connections}", "-d2s", "-s", Path(__file__).with_suffix(".lua")]
        printed = subprocess.check_output([*wrk, f"http://127.0.0.1:{server.port}/annotate", "--", bodies], text=True)
        requests, microseconds, failures = map(int, printed.split()[-3:])
        assert not failures, printed
        return requests / microseconds * 1e6

    rates = [[load(server) for server in servers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*rates, strict=True)]


def _seconds_to_answer(connection: HTTPConnection, body: bytes) -> float:
    started = time.perf_counter()
    post(connection, body)
    return time.perf_counter() - started


def _small_beside_large(server: Server, sentence: str, text: str) -> None:
    small, large = (HTTPConnection("127.0.0.1", server.port, timeout=60) for _ in range(2))
    times = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(_seconds_to_answer, large, request_body(text))
        while not running.done():
            times.append(1000 * _seconds_to_answer(small, request_body(sentence)))
    job = f"Web: sentences during one request of {len(text) / 1e6:.0f}M characters ({running.result():.1f} s)"
    report(job, f"{len(times):,} answered, median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms")


async def _converse(server: Server, texts: list[str]) -> list[bytes]:
    """Each text's reply, over many connections at once."""
    replies, waiting = [b""] * len(texts), iter(enumerate(texts))
    head = b"POST /annotate HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        for number, text in waiting:
            body = request_body(text)
            writer.write(head % len(body) + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            replies[number] = await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0]))
        writer.close()

    await asyncio.wait_for(asyncio.gather(*(connection() for _ in range(_CONNECTIONS))), 300)
    return replies


def _soak(server: Server) -> None:
    """The warm-up fills the caches, which are bounded. Every reply must equal what `Application` gives."""
    letters, app = random.Random(0), Application.load("english")
    words = ("".join(letters.choices(ascii_lowercase, k=9)).title() for _ in range(sys.maxsize))
    template = "Mr {} {} of {} Ltd flew to {} to meet {}."
    texts = [template.format(*(next(words) for _ in range(5))) for _ in range(_SOAK_WARM_UP + _SOAK_REQUESTS)]
    asyncio.run(_converse(server, texts[:_SOAK_WARM_UP]))
    before, texts = server.megabytes(), texts[_SOAK_WARM_UP:]
    replies = asyncio.run(_converse(server, texts))
    expected = map(make_format("jsonl", Options(), writing=True).encode, app.annotate_all(texts))
    wrong = sum(reply != line for reply, line in zip(replies, expected, strict=True))
    job = f"Web: {len(texts):,} requests with new words from {_CONNECTIONS} connections"
    report(job, f"{wrong} failed or wrong, memory from {before:.0f} to {server.megabytes():.0f} MB")


def run() -> None:
    news = "\n".join(documents())
    sentences, words = news.splitlines(), news.split(" ")
    pages = [" ".join(words[first : first + 500]) for first in range(0, len(words) - 500, 500)]
    with serving(*MARGENT, "serve", "english", "--port") as ours:
        for job, texts, peer, name, connections, rounds in (
            ("single sentences", sentences, "fastapi", "an empty FastAPI handler", _CONNECTIONS, 2),
            ("single sentences", sentences, "gateway", "an empty handler in our gateway", _CONNECTIONS, 2),
            ("500-word documents", pages, "spacy", "spaCy's small model, NER only", 4, 2),
        ):
            with serving(*PEER, peer) as theirs:
                own, other = _requests_per_second(texts, ours, theirs, connections=connections, rounds=rounds)
            share = f" (we reach {own / other:.0%})" * (own < other)
            report(f"Web: `english`, {job}", f"{own:,.0f} requests/s", f"{name} {other:,.0f}{share}", own / other)
        _soak(ours)
        _small_beside_large(ours, sentences[0], (news * (1 + 5_000_000 // len(news)))[:5_000_000])
