"""Grammars and lists, against GATE (by its yardstick), spaCy, gatenlp and a bare Aho-Corasick automaton."""

import random
import re
import subprocess
import sys
from functools import partial

import ahocorasick_rs
import gatenlp
from gatenlp.processing.gazetteer import StringGazetteer
from margent.modules.rules.gazetteer import Gazetteer
from margent.modules.rules.jape import Jape
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Module, Pipeline
from spacy.matcher import Matcher

from .harness import SCRATCH, SHARED, Job, count_tokens, cpu_seconds, documents, race, report, report_speed
from .segmentation import spacy_pipeline

GATE_TO_YARDSTICK = 1.14
"""GATE's speed on the benchmark grammar over that of spaCy's tokenizer and sentencizer, both warm."""

DIGITS, CAPITALISED = {"IS_DIGIT": True}, {"IS_TITLE": True}
TEN_RULES = [
    ["$", DIGITS],
    [DIGITS, "%"],
    [DIGITS, "million"],
    [DIGITS, "years"],
    ["Mr", CAPITALISED],
    ["President", CAPITALISED, CAPITALISED],
    [CAPITALISED, "said"],
    ["in", CAPITALISED, ","],
    ["University", "of", CAPITALISED],
    ["the", CAPITALISED, "government"],
]
LOAD = """
import sys, time
from margent.modules.rules.gazetteer import Gazetteer
Gazetteer(lists=sys.argv[2])
start = time.process_time()
Gazetteer(lists=sys.argv[1])
seconds = time.process_time() - start
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(f"{seconds:.2f} s, {peak >> 10} MB in all")
"""


def _stage(module: Module, before: list[Module], texts: list[str]) -> Job:
    """Times one module alone, on documents that the earlier ones have prepared."""
    docs = [Document(text) for text in texts]
    for earlier in before:
        docs = list(map(earlier.run, docs))
    return lambda: list(map(module.process, docs))


def _token_rules(rules: list[list]) -> Jape:
    def element(test: object) -> str:
        if isinstance(test, str):
            return f'{{Token.string == "{test}"}}'
        return "{Token.kind == number}" if test is DIGITS else "{Token.orth == upperInitial}"

    body = (f"Rule: R{n} ({' '.join(map(element, rule))}):m --> :m.M = {{rule = {n}}}" for n, rule in enumerate(rules))
    (SCRATCH / "rules.jape").write_text("Phase: P Input: Token Options: control = all\n" + "\n".join(body))
    return Jape(grammar=SCRATCH / "rules.jape")


def _names(count: int) -> list[str]:
    words = sorted(set(re.findall(r"\b[A-Z][a-z]+\b", " ".join(documents()))))
    chance, names = random.Random(0), set(words[::4])
    while len(names) < count:
        names.add(" ".join(chance.choices(words, k=chance.choice((2, 2, 3)))))
    return sorted(names)


def _grammars() -> None:
    texts, nlp, folder = documents()[:850], spacy_pipeline("en"), SHARED / "conformance/benchmark"
    tokens = count_tokens(texts)
    before = [Tokenizer(style="annie"), Gazetteer(lists=folder / "lists.def"), SentenceSplitter()]
    grammar = Jape(grammar=folder / "grammar.jape")
    whole = Pipeline([*before, grammar])
    spacy_docs = [nlp(text) for text in texts]
    whole.process(Document(texts[0]))
    warm, cold, together, yardstick = race(
        partial(_stage, grammar, before, texts),
        lambda: _stage(grammar.replace(), before, texts),
        lambda: lambda: [whole.process(Document(text)) for text in texts],
        lambda: lambda: [nlp(text) for text in texts],
    )
    report_speed("The 30-rule benchmark grammar, warm", tokens, warm, "GATE, estimated,", yardstick / GATE_TO_YARDSTICK)
    report_speed("The same on its first pass", tokens, cold, "GATE, estimated,", yardstick / GATE_TO_YARDSTICK)
    report_speed(
        "The same with ANNIE's tokens, lists and splits", tokens, together, "GATE, estimated,", yardstick / 0.33
    )

    matcher = Matcher(nlp.vocab)
    for number, rule in enumerate(TEN_RULES):
        matcher.add(str(number), [[{"ORTH": test} if isinstance(test, str) else test for test in rule]])
    words = sorted(set(re.findall(r"\b[a-z]{6,}\b", " ".join(texts))))
    more = [
        [CAPITALISED, word] if n % 2 else [word, DIGITS] for n, word in enumerate(random.Random(0).sample(words, 990))
    ]
    ten, thousand, theirs = race(
        partial(_stage, _token_rules(TEN_RULES), [Tokenizer()], texts),
        partial(_stage, _token_rules(TEN_RULES + more), [Tokenizer()], texts),
        lambda: lambda: [matcher(doc) for doc in spacy_docs],
    )
    report_speed("Ten token rules", tokens, ten, "spaCy Matcher", theirs)
    report("1,000 token rules", f"{thousand / ten:.1f} times the time of ten")


def _lists() -> None:
    texts, names, small = documents(), _names(100_000), SCRATCH / "small.lst"
    small.write_text("Prague")
    for count, file in ((100_000, SCRATCH / "names.lst"), (1_000_000, SCRATCH / "million.lst")):
        file.write_text("\n".join(_names(count)))
        report(
            f"Loading {count:,} names",
            subprocess.check_output([sys.executable, "-c", LOAD, file, small], text=True).strip(),
        )
    pipeline = Pipeline([Gazetteer(lists=SCRATCH / "names.lst")])
    automaton = ahocorasick_rs.AhoCorasick(names, matchkind=ahocorasick_rs.MatchKind.LeftmostLongest)

    def whole_words(text: str) -> list[tuple[int, int, int]]:
        found = automaton.find_matches_as_indexes(text)
        return [m for m in found if not (text[m[1] - 1 : m[1]].isalpha() or text[m[2] : m[2] + 1].isalpha())]

    ours, bare = race(
        lambda: lambda: sum(len(pipeline.process(Document(text)).layer("Lookup")) for text in texts),
        lambda: lambda: sum(len(whole_words(text)) for text in texts),
    )
    peer = StringGazetteer(source=[(name, {}) for name in names], source_fmt="gazlist")
    theirs = cpu_seconds(lambda: [peer(gatenlp.Document(text)) for text in texts])
    report_speed("100,000 names", count_tokens(texts), ours, "gatenlp", theirs)
    report_speed("100,000 names", count_tokens(texts), ours, "ahocorasick-rs", bare)


def run() -> None:
    _grammars()
    _lists()
