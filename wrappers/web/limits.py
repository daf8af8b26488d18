"""How much the service takes on."""

from dataclasses import dataclass

MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Limits:
    """The first three hold for each request, and the queue for each process."""

    body_bytes: int = 32 * MEBIBYTE
    """Also of an uploaded file after decompression."""
    characters: int = 10_000_000
    documents: int = 10_000
    queue: int = 64
    """Requests that may wait for a thread."""
