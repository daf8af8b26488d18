"""Chooses the workers that the user asks for."""

import os

from .executors import Workers


def open_workers(workers: int = 1, cluster: str | None = None) -> Workers:
    """`workers=0` is one for each core. `cluster` is a Dask scheduler's address or its scheduler file."""
    if cluster:
        from .cluster import Cluster

        return Cluster(cluster)
    if workers < 0:
        raise ValueError(f"workers is {workers}; it must be at least 1, or 0 for one on each core")
    if (workers := workers or core_count()) == 1:
        return Workers()
    from .processes import Processes

    return Processes(workers)


def core_count() -> int:
    """Those that this process may use, which on a batch node are not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
