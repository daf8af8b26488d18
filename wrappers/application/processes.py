"""Workers on this machine.

`ProcessPoolExecutor` will not do: one dead worker breaks all of its tasks, and hangs it if the death comes while a
result is being sent. Here each worker has its own pipe and its own thread, and is replaced when it dies.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import get_context, parent_process
from queue import SimpleQueue
from typing import Any

from ...pipeline import MargentError
from .executors import VALUES, Pickled, Value, WorkerDied, Workers, sendable

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_NOT_FORKABLE = ("torch", "onnxruntime")
"""They keep threads of their own."""


class Processes(Workers):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self._tasks: SimpleQueue[Any] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._threads: list[threading.Thread] = []
        self._starting = threading.Lock()
        self._is_closed = False

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        if not self._workers:
            self._start()
        future: Future[Value] = Future()
        self._tasks.put((future, pickle.dumps((fn, args, kwargs), pickle.HIGHEST_PROTOCOL)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._starting:
            self._is_closed = True
        for worker in self._workers:
            self._tasks.put(None)
            worker.process.kill()
        for thread in self._threads:
            thread.join()
        super().shutdown()

    def _start(self) -> None:
        """A forked worker has the loaded pipeline at once, but forking is safe only without other threads."""
        forks = sys.platform == "linux" and threading.active_count() == 1 and not sys.modules.keys() & _NOT_FORKABLE
        self._workers = [_Worker(len(self.shared) if forks else None) for _ in range(self.size)]
        self._threads = [threading.Thread(target=self._feed, args=[n], daemon=True) for n in range(self.size)]
        for thread in self._threads:
            thread.start()

    def _feed(self, number: int) -> None:
        while task := self._tasks.get():
            future, message = task
            try:
                with self._starting:
                    if self._is_closed:
                        future.cancel()
                    if not future.set_running_or_notify_cancel():
                        continue
                    if not self._workers[number].process.is_alive():
                        self._workers[number].close()
                        self._workers[number] = _Worker(None)
                future.set_result(self._workers[number].run(message, self.shared))
            except Exception as error:
                future.set_exception(error)
        self._workers[number].close()


class _Worker:
    def __init__(self, inherited: int | None) -> None:
        """`inherited` counts the shared values that a fork brings along; None starts a new interpreter."""
        context: Any = get_context("spawn" if inherited is None else "fork")
        self._pipe, theirs = context.Pipe()
        self._known, self._is_ready = inherited or 0, False
        self.process = context.Process(target=_serve, args=[theirs], daemon=True)
        self.process.start()
        theirs.close()

    def run(self, message: bytes, shared: list[str]) -> Any:
        try:
            self._is_ready = self._is_ready or self._pipe.recv()
            new = shared[self._known :]
            self._pipe.send({key: pickle.dumps(VALUES[key], pickle.HIGHEST_PROTOCOL) for key in new})
            self._known += len(new)
            self._pipe.send_bytes(message)
            answer = self._pipe.recv_bytes()
        except (EOFError, OSError):
            self.close()
            code = self.process.exitcode
            if code == 1 and not self._is_ready:
                cause = 'a worker could not start; a script that uses workers needs: if __name__ == "__main__":'
                raise MargentError(cause) from None
            raise WorkerDied(f"its worker died ({signal.strsignal(-code) if code < 0 else f'status {code}'})") from None
        result, error = pickle.loads(answer)
        if error:
            raise error
        return result

    def close(self) -> None:
        self._pipe.close()
        self.process.join(1)
        self.process.kill()
        self.process.join()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches all of a terminal's processes; the parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            VALUES.update({key: Pickled(value) for key, value in pipe.recv().items()})
            message = pipe.recv_bytes()
            try:
                function, args, kwargs = pickle.loads(message)
                answer = pickle.dumps((function(*args, **kwargs), None), pickle.HIGHEST_PROTOCOL)
            except Exception as error:
                answer = pickle.dumps((None, sendable(error)))
            pipe.send_bytes(answer)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
