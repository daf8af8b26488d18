"""The `transformer-ner` module."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from ...pipeline import Document, ModelError, Module, PipelineError, Range
from ...pipeline.extras import import_extra
from ..entities.tags import OUTSIDE, decode
from ..kernels.compiler import Array
from .entities import add_entities

_PIECES_PER_WORD = 12
_PIECES_PER_BATCH = 1024
_SURROGATES = re.compile("[\ud800-\udfff]")


class Window(NamedTuple):
    """A run of subwords that the model reads at once, and the part of it whose labels count."""

    start: int
    stop: int
    kept_start: int
    kept_stop: int


def windows(start: int, stop: int, size: int) -> Iterator[Window]:
    """The kept parts cover `start..stop` once. Each has an eighth of a window as context, wherever there is more."""
    margin, kept_start = size // 8, start
    while kept_start < stop:
        first = max(start, kept_start - margin)
        last = min(stop, first + size)
        kept_stop = stop if last == stop else last - margin
        yield Window(first, last, kept_start, kept_stop)
        kept_start = kept_stop


class TransformerNer(Module):
    """Finds entities with a Hugging Face token-classification model: more accurate than a CRF, and far slower.

    It needs the extra `transformers`. Entities start and end at token edges, and their type is the
    model's label. `confidence` is the lowest probability among the labels of an entity's tokens.
    """

    name: Annotated[str | None, "The model's name on the Hugging Face hub, such as `dslim/bert-base-NER`."] = None
    folder: Annotated[Path | None, "A folder with the model, in place of `name`."] = None
    precision: Annotated[
        Literal["float32", "bfloat16"], "`bfloat16` is faster on processors that have it, and slower on others."
    ] = "float32"
    max_length: Annotated[int, "A sentence with more subwords is read in overlapping windows.", Range(16)] = 256

    inputs = ("Token", "Sentence")

    def load(self) -> None:
        source = self.name or self.folder
        if source is None or (self.name and self.folder):
            raise PipelineError("give either 'name', a model on the Hugging Face hub, or 'folder'")
        self._torch, transformers = (
            import_extra(library, "torch transformers", "transformer-ner") for library in ("torch", "transformers")
        )
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                source, add_prefix_space=True, trust_remote_code=False
            )
            self._network, report = transformers.AutoModelForTokenClassification.from_pretrained(
                source, dtype=getattr(self._torch, self.precision), trust_remote_code=False, output_loading_info=True
            )
            self._splitter = tokenizer.backend_tokenizer
        except (OSError, ValueError, AttributeError) as error:
            raise ModelError(f"cannot load the model '{source}': {error}") from error
        if report["missing_keys"]:
            raise ModelError(f"'{source}' was not trained for token classification; choose a model fine-tuned for NER")
        self._splitter.no_truncation()
        self._splitter.no_padding()
        self._splitter.encode_special_tokens = True  # So that "[SEP]" in a user's text is text.
        sample = self._splitter.encode("a")
        plain = [at for at, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: plain[0]], sample.ids[plain[-1] + 1 :]
        self._padding, self._unknown = tokenizer.pad_token_id or 0, tokenizer.unk_token_id or 0
        config = self._network.config
        # RoBERTa's positions start at 2.
        limit = min(self.max_length, tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514) - 2)
        self._window = limit - len(self._opening) - len(self._closing)
        labels = [config.id2label[number] for number in range(config.num_labels)]
        self._tags = [tag if tag == OUTSIDE or re.match("[BILUES][-_].", tag) else f"I-{tag}" for tag in labels]
        self.outputs = tuple(sorted({tag[2:] for tag in self._tags if tag != OUTSIDE}))

    def process(self, doc: Document) -> None:
        doc.entity_types.update(self.outputs)
        tokens = doc.layer("Token")
        if not len(tokens):
            return
        starts, ends = tokens.spans
        bounds = sorted({0, len(starts), *np.searchsorted(starts, np.ravel(doc.layer("Sentence").spans)).tolist()})
        probabilities = self._probabilities(tokens.texts(), bounds)
        tags, best = [self._tags[number] for number in probabilities.argmax(1)], probabilities.max(1)
        found: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for offset, limit in pairwise(bounds):
            for first, stop, type in decode(tags[offset:limit]):
                first, stop = first + offset, stop + offset
                found[type].append((int(starts[first]), int(ends[stop - 1]), round(float(best[first:stop].min()), 4)))
        for type, rows in found.items():
            own_starts, own_ends, confidences = map(list, zip(*rows, strict=True))
            columns = {"confidence": confidences, "source": ["transformer-ner"] * len(rows)}
            add_entities(doc, type, own_starts, own_ends, columns)

    def _probabilities(self, words: list[str], bounds: list[int]) -> Array:
        """Of each label, at each word's first subword."""
        distinct = list(dict.fromkeys(words))
        readable = [[_SURROGATES.sub("\ufffd", word[:100])] for word in distinct]
        encoded = self._splitter.encode_batch(readable, is_pretokenized=True, add_special_tokens=False)
        pieces_of = {w: e.ids[:_PIECES_PER_WORD] or [self._unknown] for w, e in zip(distinct, encoded, strict=True)}
        pieces = [piece for word in words for piece in pieces_of[word]]
        firsts = np.cumsum([0, *(len(pieces_of[word]) for word in words)])
        parts = [part for span in pairwise(firsts[bounds].tolist()) for part in windows(*span, self._window)]
        parts.sort(key=lambda part: part.start - part.stop)
        probabilities, done = np.empty((len(pieces), len(self._tags)), np.float32), 0
        while done < len(parts):
            batch = parts[done : done + max(1, _PIECES_PER_BATCH // (parts[done].stop - parts[done].start))]
            scores = self._classify([pieces[part.start : part.stop] for part in batch])
            for (start, _, kept_start, kept_stop), rows in zip(batch, scores, strict=True):
                probabilities[kept_start:kept_stop] = rows[kept_start - start : kept_stop - start]
            done += len(batch)
        return probabilities[firsts[:-1]]

    def _classify(self, runs: Sequence[list[int]]) -> Any:
        torch = self._torch
        rows = [[*self._opening, *run, *self._closing] for run in runs]
        width = max(map(len, rows))
        ids = torch.tensor([row + [self._padding] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        with torch.inference_mode():
            logits = self._network(input_ids=ids, attention_mask=mask.long()).logits
            return logits[:, len(self._opening) :].float().softmax(-1).numpy()
