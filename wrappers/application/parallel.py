"""Annotates a stream of documents on workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ...pipeline import Document
from .annotator import Annotator
from .executors import Shared, WorkerDied, sendable
from .pools import open_workers

OnFailure = Callable[[Document, Exception], None]
_Result = Document | tuple[Document, Exception]


def annotate_on_workers(
    app: Annotator, texts: Iterable[str | Document], workers: int, cluster: str | None, on_failure: OnFailure | None
) -> Iterator[Document]:
    docs = (text if isinstance(text, Document) else Document(text) for text in texts)
    with open_workers(workers, cluster) as pool:
        annotate = partial(_annotate, pool.share(pool.packed(app)))

        def isolate(batch: list[Document], death: WorkerDied) -> list[_Result]:
            if len(batch) == 1:
                death.add_note(f"on the document {batch[0].name or batch[0].text[:40]!r}")
                return [(batch[0], death)]
            return [result for (result,) in pool.bisected(annotate, [[doc] for doc in batch], isolate)]

        batches = in_batches(docs) if cluster or pool.size > 1 else ([doc] for doc in docs)
        for results in pool.each(annotate, batches, isolate):
            for result in results:
                if isinstance(result, Document):
                    yield result
                elif on_failure:
                    on_failure(*result)
                else:
                    raise result[1]


def in_batches(docs: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for doc in docs:
        batch.append(doc)
        if (size := size + len(doc.text) + 200) >= 100_000:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _annotate(shared: Shared[Annotator], docs: list[Document]) -> list[_Result]:
    app, results = shared.value, list[Any]()
    for doc in docs:
        try:
            results.append(app.annotate(doc))
        except Exception as error:
            results.append((doc, sendable(error)))
    return results
