"""Workers on a Dask cluster."""

import logging
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from time import monotonic
from typing import Any
from uuid import uuid4

from ...pipeline import MargentError
from ...pipeline.extras import import_extra
from ...pipeline.version import VERSION
from .executors import VALUES, Pickled, Shared, Value, WorkerDied, Workers
from .shipping import Shipper

distributed = import_extra("distributed", "distributed", "A cluster")
CONNECT_SECONDS = 10
_CLIENT_LOG = logging.getLogger("distributed.client")


class Cluster(Workers):
    task_seconds = 0.8
    is_remote = True

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address, self._size, self._counted_at = address, 0, 0.0
        self._shipper = Shipper(self)
        place = {"scheduler_file" if address.endswith(".json") else "address": address}
        try:
            if "scheduler_file" in place:
                open(address).close()  # Dask would wait for it for ever.
            self._client = distributed.Client(**place, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MargentError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        _CLIENT_LOG.addFilter(self._is_news)
        self._executor = self._client.get_executor(pure=False)
        if not self._client.nthreads():
            logging.getLogger("margent").warning("The cluster has no workers yet. Waiting for one.")

    @property
    def size(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Workers come and go."""
        if not self._size or monotonic() - self._counted_at > 2:
            with suppress(Exception):  # A lost scheduler is reported by the tasks.
                self._size, self._counted_at = max(sum(self._client.nthreads().values()), 1), monotonic()
        return self._size

    def share(self, value: Value) -> Shared[Value]:
        """As a plug-in, which the scheduler also gives to the workers that join later."""
        shared = super().share(value)
        plugin = _Sharing(shared.key, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        self._client.register_plugin(plugin, name=shared.key)
        return shared

    def packed(self, app: Any) -> Any:
        return self._shipper.packed(app)

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        future: Future[Value] = Future()
        future.set_running_or_notify_cancel()
        try:
            # Pickled here, as Dask would search the arguments for its own objects.
            task = self._executor.submit(_run, VERSION, f"margent-{uuid4()}", pickle.dumps((fn, args, kwargs)))
        except Exception as error:
            raise self._lost() from error

        def finish(task: Future[bytes]) -> None:
            try:
                future.set_result(pickle.loads(task.result()))
            except distributed.KilledWorker:
                future.set_exception(WorkerDied("its worker died"))
            except (CancelledError, distributed.comm.CommClosedError):
                future.set_exception(self._lost())
            except BaseException as error:
                future.set_exception(error)

        task.add_done_callback(finish)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with suppress(Exception), self._client:
            for key in self.shared if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(key)
        _CLIENT_LOG.removeFilter(self._is_news)
        super().shutdown()

    def _is_news(self, record: logging.LogRecord) -> bool:
        """A lost scheduler gets one message from us, and not pages of Dask's tracebacks."""
        return not record.exc_info

    def _lost(self) -> MargentError:
        return MargentError(f"the Dask scheduler at {self._address} is gone or gave up the work")


class _Sharing(distributed.WorkerPlugin):
    def __init__(self, key: str, pickled: bytes) -> None:
        self._key, self._pickled = key, pickled

    def setup(self, worker: Any) -> None:
        VALUES.setdefault(self._key, Pickled(self._pickled))

    def teardown(self, worker: Any) -> None:
        VALUES.pop(self._key, None)


def _run(version: str, name: str, message: bytes) -> bytes:
    if version != VERSION:
        raise MargentError(f"a worker has Margent {VERSION}, but the job was started with {version}")
    # Dask gives a dead worker's task to others until four have died. One is enough for us to look for the cause.
    started = distributed.Event(name, distributed.get_client())
    try:
        if started.is_set():
            raise WorkerDied("its worker died")
        started.set()
        function, args, kwargs = pickle.loads(message)
        return pickle.dumps(function(*args, **kwargs), pickle.HIGHEST_PROTOCOL)
    finally:
        started.clear()
