"""What Prometheus can scrape. Labels hold only routes, statuses and pipeline names, never a caller's words."""

import os
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The environment variable that has several processes add up their counts."""
MEDIA_TYPE = "text/plain; version=0.0.4"

_SECONDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()  # Our own, as a host application may have the global one.
        ProcessCollector(registry=registry)
        self.characters = Counter("margent_characters", "Characters annotated.", ["pipeline"], registry=registry)
        labels = ["route", "status"]
        self._requests = Counter("margent_requests", "Requests answered.", labels, registry=registry)
        self._seconds = Histogram(
            "margent_request_duration_seconds", "Time to answer.", labels, buckets=_SECONDS, registry=registry
        )
        self._labelled: dict[tuple[str, int], tuple[Any, Any]] = {}  # labels() costs more than the counting.

    def record(self, route: str, status: int, seconds: float) -> None:
        labels = route, status
        if labels not in self._labelled:
            self._labelled[labels] = self._requests.labels(*labels).inc, self._seconds.labels(*labels).observe
        count, observe = self._labelled[labels]
        count()
        observe(seconds)

    def exposition(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        all_workers = CollectorRegistry()
        MultiProcessCollector(all_workers)
        return generate_latest(all_workers)
