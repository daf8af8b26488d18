"""The one executor behind batch runs, evaluation and experiments: this process, local processes, or a cluster."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import islice
from time import perf_counter
from typing import Any, Generic, TypeVar

from ...pipeline import MargentError

Value = TypeVar("Value")
Item = TypeVar("Item")

VALUES: dict[str, Any] = {}
"""What is shared in this process, by key."""

_unpacking = threading.RLock()


class WorkerDied(MargentError):
    """A worker process ended in the middle of a task."""


class Pickled(bytes):
    """A shared value that is not unpacked yet."""


class Shared(Generic[Value]):
    """Stands in a task for a value that each worker gets only once."""

    def __init__(self) -> None:
        self.key = f"margent-{os.urandom(8).hex()}"

    @property
    def value(self) -> Value:
        with _unpacking:
            if isinstance(VALUES[self.key], Pickled):
                VALUES[self.key] = pickle.loads(VALUES[self.key])
            return VALUES[self.key]


class Workers(Executor):
    """Runs each task at once, in this process. Subclasses run them elsewhere, and may raise `WorkerDied`."""

    size = 1
    """How many tasks can run at a time."""
    task_seconds = 0.2
    """Items are grouped into tasks of about this length: long beside a task's overhead, short beside a job."""
    is_remote = False
    """Whether the workers may lack this machine's files."""

    def __init__(self) -> None:
        self.shared: list[str] = []

    def share(self, value: Value) -> Shared[Value]:
        shared = Shared[Value]()
        VALUES[shared.key] = value
        self.shared.append(shared.key)
        return shared

    def packed(self, app: Any) -> Any:
        """What becomes the application again when a worker unpickles it."""
        return app

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        future: Future[Value] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Abandons the tasks that are not done."""
        for key in self.shared:
            VALUES.pop(key, None)

    def each(
        self,
        function: Callable[[Item], Value],
        items: Iterable[Item],
        if_fatal: Callable[[Item, WorkerDied], Value] | None = None,
    ) -> Iterator[Value]:
        """A lazy `map`, in order, that takes items only a few tasks ahead and repeats those whose worker died.

        An item that kills two workers by itself goes to `if_fatal`.
        """
        if type(self) is Workers:
            yield from map(function, items)
            return
        items, group_size = iter(items), 1
        running: deque[tuple[list[Item], Future[Any]]] = deque()
        while True:
            while len(running) < 3 * self.size and (group := list(islice(items, group_size))):
                running.append((group, self.submit(_timed_map, function, group)))
            if not running:
                return
            group, future = running.popleft()
            try:
                results, error, seconds = future.result()
                group_size = max(1, min(4 * len(group), int(len(group) * self.task_seconds / (seconds + 1e-6)), 4096))
            except WorkerDied:
                for _, other in running:
                    other.exception()  # Waits for it.
                results, error = self.bisected(function, group, if_fatal), None
            yield from results
            if error:
                raise error

    def bisected(self, function: Callable[[Any], Any], group: list[Any], if_fatal: Any) -> Iterator[Any]:
        """`each` for items that were with a worker when it died. One task runs at a time, so the blame is clear."""
        for half in filter(None, (group[: len(group) // 2], group[len(group) // 2 :])):
            try:
                results, error, _ = self.submit(_timed_map, function, half).result()
            except WorkerDied as death:
                if len(group) == 1 and if_fatal is None:
                    raise
                yield from self.bisected(function, half, if_fatal) if len(group) > 1 else [if_fatal(half[0], death)]
                continue
            yield from results
            if error:
                raise error


def sendable(error: Exception) -> Exception:
    """The error, or one that says the same if it would not survive the way to another process."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        stand_in = RuntimeError(f"{type(error).__name__}: {error}")
        stand_in.__notes__ = list(getattr(error, "__notes__", ()))
        return stand_in
    return error


def _timed_map(function: Callable[[Any], Any], items: list[Any]) -> tuple[list[Any], Exception | None, float]:
    started, results = perf_counter(), []
    try:
        for item in items:
            results.append(function(item))
    except Exception as error:
        return results, sendable(error), 0
    return results, None, perf_counter() - started
