"""The one door to a pipeline. The other wrappers go through it too."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...modules.formats import Options, make_format
from ...modules.formats.catalogue import require_readers
from ...modules.formats.files.listing import Listing
from ...pipeline import Document
from ...pipeline.module import Progress
from .annotator import REGISTRY, Annotator
from .selection import split_types

if TYPE_CHECKING:
    from ...modules.evaluation.evaluator import Evaluator
    from ...modules.evaluation.scoring import Evaluation
    from .evaluating import Given
    from .job import Summary

Corpus = str | Path | Iterable[str | Path | Document]
"""A file or folder, several of them, or documents with their gold entities in the set `Key`."""


class Application(Annotator):
    """A loaded pipeline. Several threads may use one at once, and it can be sent to another process."""

    @classmethod
    def load(cls, pipeline: str | Path, /, **params: Any) -> "Application":
        """Loads an XML file, a trained folder or a bundled name. Keyword arguments set its params."""
        return cls(pipeline, params)

    def annotate_all(
        self,
        texts: Iterable[str | Document],
        *,
        workers: int = 1,
        cluster: str | None = None,
        on_failure: Callable[[Document, Exception], None] | None = None,
    ) -> Iterator[Document]:
        """Lazy, and in order. Workers annotate copies. With `on_failure`, a document that fails is left out."""
        if isinstance(texts, str):
            raise TypeError("annotate_all takes several texts; for one, call annotate")
        if workers == 1 and not (cluster or on_failure):
            return map(self.annotate, texts)
        from .parallel import annotate_on_workers

        return annotate_on_workers(self, texts, workers, cluster, on_failure)

    def run(
        self,
        inputs: str | Path | Iterable[str | Path],
        output: str | Path,
        *,
        input_format: str | None = None,
        output_format: str | None = None,
        types: Iterable[str] = (),
        options: Options | None = None,
        workers: int = 1,
        cluster: str | None = None,
        resume: bool = False,
        profile: bool = False,
        on_failure: Callable[[str], None] | None = None,
    ) -> "Summary":
        """As `margent run` does. Each failure is counted, and logged unless `on_failure` takes its message."""
        import logging

        from .job import Job, output_format_of
        from .pools import open_workers

        files = Listing([inputs] if isinstance(inputs, str | Path) else inputs)
        require_readers(files, input_format)
        format = output_format_of(output, output_format)
        writer = make_format(format, options or Options(), writing=True)
        report = on_failure or logging.getLogger("margent").error
        wanted = split_types(types)
        job = Job(self, files, writer, format, input_format, on_failure=report, profile=profile, types=wanted)
        with open_workers(workers, cluster) as pool:
            return job.run(output, pool, resume)

    def train(
        self,
        corpus: Corpus,
        output: str | Path,
        *,
        labels: Mapping[str, str] | None = None,
        retrain: bool = False,
        progress: Progress | None = None,
        counts: Counter[str] | None = None,
    ) -> "Application":
        """Fits the modules that have no model (with `retrain`, all), saves the pipeline to `output` and returns it.

        `labels` renames the corpus's types. `counts` receives the corpus's size and what had to be aligned.
        """
        from ...modules.entities.labels import relabel_gold
        from ...pipeline.training import train_pipeline

        def read_corpus() -> list[Document]:
            docs = list(gold_documents(corpus, counts))
            for doc in docs:
                relabel_gold(doc, labels or {})
            return docs

        pipeline = Application(*self._recipe[:2], "none", self._recipe[3]).pipeline if retrain else self.pipeline
        seen = train_pipeline(pipeline, read_corpus, Path(output), REGISTRY.bundled, progress or (lambda *_: None))
        if counts is not None:
            counts.update(seen)
        return Application(Path(output).absolute())

    def evaluate(
        self,
        corpus: Corpus,
        *,
        labels: Mapping[str, str] | None = None,
        metrics: "Iterable[str | Evaluator] | None" = None,
        given: "Given" = "tokens",
        report: str | Path | None = None,
        workers: int = 1,
        cluster: str | None = None,
    ) -> "Evaluation":
        """Scores what the pipeline writes against the gold in `Key`. `labels` renames types on both sides.

        By default the `metrics` are those that fit the pipeline and the corpus. `report` is an HTML file to
        write the scores and every mistake to.
        """
        from ...modules.evaluation.report import write_report
        from ...modules.formats.files.output import replacing
        from .evaluating import Examiner
        from .pools import open_workers

        examiner = Examiner(self.pipeline, labels, metrics, given)
        with open_workers(workers, cluster) as pool:
            findings = examiner.score(self, gold_documents(corpus), pool, bool(report) and given != "entities")
        evaluation = examiner.evaluation()
        if report:
            with replacing(Path(report)) as stream:
                write_report(f"Evaluation of {self.pipeline.name}", evaluation, findings, stream)
        return evaluation


def gold_documents(corpus: Corpus, notes: Counter[str] | None = None) -> Iterator[Document]:
    """Copies, without entities in the default set, so that a corpus can be used again and cannot score itself."""
    from ...modules.formats.corpus import prepare_gold, read_corpus

    options = Options(notes=Counter() if notes is None else notes)
    for item in [corpus] if isinstance(corpus, str | Path | Document) else corpus:
        if isinstance(item, Document):
            prepare_gold(doc := item.copy(), options)
            yield doc
        else:
            yield from read_corpus([item], None, options)
