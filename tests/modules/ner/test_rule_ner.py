import random
from functools import cache

import pytest
from margent.modules.ner import rule_ner
from margent.modules.ner.rule_ner import RuleNer
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Pipeline


@cache
def pipeline(language):
    return Pipeline([Tokenizer(language=language), RuleNer(language=language)])


@pytest.mark.parametrize(
    ("language", "marked", "type", "value"),
    [
        ("en", "on |3 May 2020|.", "Date", "2020-05-03"),
        ("en", "on |Sept. 21st, 1999| we", "Date", "1999-09-21"),
        ("en", "the |4th of July|", "Date", "--07-04"),
        ("en", "in |March 2021|", "Date", "2021-03"),
        ("en", "since |1843|,", "Date", "1843"),
        ("en", "in |2020-05-03|", "Date", "2020-05-03"),
        ("en", "by |12/31/2020|", "Date", "2020-12-31"),
        ("en", "by |03/04/2020|", "Date", None),
        ("en", "at |10:30 p.m.| on", "Date", "22:30"),
        ("en", "at |12am|", "Date", "00:00"),
        ("en", "paid |$1,250.50| for", "Money", 1250.5),
        ("en", "a |£2.3bn| deal", "Money", 2_300_000_000),
        ("en", "|twenty-five million euros|", "Money", 25_000_000),
        ("en", "fell to |-3.5%|", "Percent", -3.5),
        ("en", "some |40 per cent|", "Percent", 40),
        ("en", "ask |Ada@Example.org|.", "Address", "ada@example.org"),
        ("en", "see |https://example.org/a?b=1|.", "Address", "https://example.org/a?b=1"),
        ("en", "met Prof. Dr. |J. van der Berg| there", "Person", None),
        ("en", "The |Smith & Wesson Holding Corp.| said", "Organization", None),
        ("cs", "dne |3. května 2020|", "Date", "2020-05-03"),
        ("cs", "dne |3. 5. 2020|", "Date", "2020-05-03"),
        ("cs", "ve |14:30 hod.| a", "Date", "14:30"),
        ("cs", "stojí |1 250,50 Kč|", "Money", 1250.5),
        ("cs", "za |2,5 mil. korun|", "Money", 2_500_000),
        ("cs", "o |5 %|", "Percent", 5),
        ("cs", "firma |Alfa Beta, s.r.o.| má", "Organization", None),
        ("cs", "řekl pan |Jan Novák|.", "Person", None),
        ("es", "el |3 de mayo de 2020|", "Date", "2020-05-03"),
        ("es", "unos |1.500 millones de euros|", "Money", 1_500_000_000),
        ("es", "el |60,5%| de", "Percent", 60.5),
        ("nl", "op |3-5-2020|", "Date", "2020-05-03"),
        ("nl", "om |14.30 uur|", "Date", "14:30"),
        ("nl", "voor |€ 1.250,-| per", "Money", 1250),
        ("de", "am |3. Mai 2020|", "Date", "2020-05-03"),
        ("de", "am |03.05.2020|.", "Date", "2020-05-03"),
        ("de", "um |8 Uhr|", "Date", "08:00"),
        ("de", "rund |3 Mrd. Euro|", "Money", 3_000_000_000),
        ("de", "Die |Müller GmbH| baut", "Organization", None),
    ],
)
def test_the_marked_entity_is_found_with_its_value(language, marked, type, value):
    entities = pipeline(language).process(Document(marked.replace("|", ""))).entities
    assert [(e.text, e.type, e.features.get("value")) for e in entities] == [(marked.split("|")[1], type, value)]


@pytest.mark.parametrize(
    "text", ["It may 5 be", "version 1.2.10", "on 31 February 2020", "I am 5", "rows 1 2 2020", "5\n\n%"]
)
def test_look_alikes_are_not_entities(text):
    assert pipeline("en").process(Document(text)).entities == []


def test_english_has_the_numeric_kinds(english):
    entities = english.annotate("Ada Lovelace paid $5 million, or 3%, on 3 May 2020.").entities
    assert [e.type for e in entities] == ["Person", "Money", "Percent", "Date"]
    expected = {"kind": "money", "value": 5_000_000, "currency": "USD", "source": "rule-ner", "normal": "$5 million"}
    assert entities[1].features == expected


@pytest.mark.parametrize("language", ["en", "cs", "es", "nl", "de"])
def test_the_grammar_finds_as_much_in_the_runs_as_in_the_whole_text(language, monkeypatch):
    lists = (rule_ner._RULES / name for name in (f"{language}.lst", "common.lst"))
    by_kind = {line.partition(":kind=")[2].partition(":")[0]: line.partition(":kind=")[0] for file in lists
               for line in file.read_text("utf-8").splitlines()}  # fmt: skip
    figures = ["3", "12", "3.", "2020", "1,5", "250", "9:30", "5%", "3rd", "2020-05-03", "-", ",", ":", ".", "word"]
    words, chance = [*by_kind.values(), *figures], random.Random(0)
    text = "".join(chance.choice(words) + chance.choice(["", " ", " ", " "]) for _ in range(20_000))
    modules = Pipeline([Tokenizer(language=language), RuleNer(language=language, kinds="date time money percent")])

    def found():
        return [(e.start, e.end, e.type, dict(e.features)) for e in modules.process(Document(text)).entities]

    in_runs = found()
    monkeypatch.setattr(rule_ner, "number_runs", lambda codes, tokens, lookups, roles: (tokens, lookups))
    assert len(in_runs) > 500
    assert in_runs == found()
