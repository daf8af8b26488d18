"""Decides where a request's work is done, and refuses work that would only wait.

A sentence is annotated faster than it can be handed to a thread, so work that is sure to be brief runs on the event
loop. The rest goes to threads, and large requests have their own, so that small ones never wait behind them.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .exchange import Call, Refusal, Reply
from .service import DOCUMENT_COST, Job

Handler = Callable[[Call], Job | Reply]

LARGE = 64_000
"""In bytes of a body, or characters of a job."""
_BRIEF_SECONDS = 0.002
_SMALL_THREADS, _LARGE_THREADS = 4, 2
_NEWEST_WEIGHT = 0.2


def overloaded() -> Refusal:
    return Refusal(503, "the server is overloaded; try again shortly")


class _Lane:
    def __init__(self, threads: int, queue: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "margent")
        self._places = threads + queue

    async def run(self, work: Callable[[], Reply]) -> Reply:
        if not self._places:
            raise overloaded()
        self._places -= 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self._places += 1


class Scheduler:
    def __init__(self, queue: int) -> None:
        self._small, self._large = _Lane(_SMALL_THREADS, queue), _Lane(_LARGE_THREADS, queue)

    async def answer(self, handler: Handler, call: Call) -> Reply:
        if len(call.body) > LARGE:  # Even parsing it takes too long for the loop.
            return await self._large.run(lambda: _finish(handler(call)))
        job = handler(call)
        if isinstance(job, Reply):
            return job
        served = job.served
        if job.is_predictable and served.is_predictable and job.size * served.seconds_per_character < _BRIEF_SECONDS:
            # Yielding has concurrent requests annotate back to back, with the model still in the processor's cache.
            await asyncio.sleep(0)
            reply = _finish(job)
            await asyncio.sleep(0)
            return reply
        return await (self._large if job.size > LARGE else self._small).run(lambda: _finish(job))


def _finish(job: Job | Reply) -> Reply:
    if isinstance(job, Reply):
        return job
    started = time.thread_time()  # Unlike the wall clock, it leaves out waiting for the GIL.
    reply = job.run()
    if job.is_predictable:
        newest = (time.thread_time() - started) / (job.size + DOCUMENT_COST)
        job.served.seconds_per_character += _NEWEST_WEIGHT * (newest - job.served.seconds_per_character)
    return reply
