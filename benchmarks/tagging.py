"""Raw text to entities, against NameTag."""

import sys
import tracemalloc
from functools import partial

from margent.wrappers import Application

from . import nametag_peer
from .harness import (
    MARGENT,
    SCRATCH,
    SHARED,
    Job,
    command,
    count_tokens,
    documents,
    race,
    report,
    report_speed,
    trained,
)


def ours(pipeline: object, texts: list[str]) -> Job:
    app = Application.load(str(pipeline))  # A new one has an empty type cache.
    app.annotate("Ada Novák paid $5 in Praha on 3. 5. 2020.")  # Loads every kernel.
    return lambda: sum(len(app.annotate(text).entities) for text in texts)


def nametag(language: str, texts: list[str]) -> Job:
    tagger = nametag_peer.NameTag(str(SHARED / f"peers/nametag/{language}.ner"))
    return lambda: sum(len(tagger.entities(text)) for text in texts)


def run() -> None:
    news = documents()
    sentences = [line for text in news for line in text.splitlines()]
    for job, pipeline, language, texts in (
        ("`crf`, English news", trained(), "en", news),
        ("`crf`, single sentences", trained(), "en", sentences),
        ("`crf`, Spanish news", trained("crf", "es"), "es", documents("es/wmt_news")),
        ("`crf`, Czech news", trained("crf", "cs"), "cs", documents("cs/wmt_news")),
        ("`crf-semantic`, English news", trained("crf-semantic"), "en", news),
        ("`crf-semantic`, Czech news", trained("crf-semantic", "cs"), "cs", documents("cs/wmt_news")),
        ("`english`, news", "english", "en", news),
        ("`english`, single sentences", "english", "en", sentences),
        ("`spanish`, news", "spanish", "es", documents("es/wmt_news")),
        ("`dutch`, news", "dutch", "nl", documents("nl/eindhoven")),
        ("`czech`, news", "czech", "cs", documents("cs/wmt_news")),
    ):
        own, theirs = race(partial(ours, pipeline, texts), partial(nametag, language, texts))
        report_speed(f"Application: {job}", count_tokens(texts), own, "NameTag", theirs)

    for job, texts in (("news", news), ("Wikipedia", documents("en/wikipedia"))):
        file = SCRATCH / "input.txt"
        file.write_text("\n\n".join(texts), encoding="utf-8")
        own, theirs = race(
            partial(command, *MARGENT, "run", trained(), file, "--from", "paragraphs", "--to", "jsonl"),
            partial(command, sys.executable, nametag_peer.__file__, SHARED / "peers/nametag/en.ner", file),
            rounds=3 if texts is news else 1,
        )
        tokens = count_tokens(texts)
        report_speed(
            f"`margent run` with start-up: `crf`, {tokens / 1e6:.1f}M tokens of {job}", tokens, own, "NameTag", theirs
        )

    app = Application.load(trained())
    app.annotate("Warm")
    tracemalloc.start()
    docs = [app.annotate(text.encode().decode()) for text in news]
    size = tracemalloc.get_traced_memory()[0] / sum(len(doc.layer("Token")) for doc in docs)
    tracemalloc.stop()
    report("Memory of tagged documents, text included", f"{size:.0f} bytes a token")
