import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from margent.modules.morphology.normalizer import Normalizer
from margent.modules.morphology.scores import NormalScore
from margent.pipeline import GOLD, Document, PipelineError
from margent.pipeline.contract import check_module

NORMALIZERS = {language: Normalizer(language=language) for language in ("cs", "de", "en", "es", "nl")}
TYPES = {"P": "Person", "O": "Organization", "L": "Location", "D": "Date"}


def marked(text):
    """From `o [P Janu Husovi]`."""
    doc = Document(re.sub(r"\[\w |\]", "", text))
    for count, match in enumerate(re.finditer(r"\[(\w) (.*?)\]", text, re.DOTALL)):
        start = match.start() - 4 * count
        doc.add(TYPES[match[1]], start, start + len(match[2]))
        doc.entity_types.add(TYPES[match[1]])
    return doc


def normals(language, text):
    return "; ".join(entity.features["normal"] for entity in NORMALIZERS[language].run(marked(text)).entities)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dal to [P Václavu Havlovi].", "Václav Havel"),
        ("prezident [L České republiky]", "Česká republika"),
        ("na [O Ministerstvu financí]", "Ministerstvo financí"),
        ("na [O Ministerstvu práce a sociálních věcí]", "Ministerstvo práce a sociálních věcí"),
        ("na [O Karlově univerzitě v Praze]", "Karlova univerzita v Praze"),
        ("s [P Janou Novákovou] a [P Petrem Novákem]", "Jana Nováková; Petr Novák"),
        ("o [P Martině Navrátilové]", "Martina Navrátilová"),
        ("podle [P Miloše Zemana] a [P Jiřího Černého]", "Miloš Zeman; Jiří Černý"),
        ("v [L Českých Budějovicích], z [L Karlových Varů]", "České Budějovice; Karlovy Vary"),
        ("ve [L Spojených státech amerických]", "Spojené státy americké"),
        ("v [L Ústí nad Labem], v [L Hradci Králové]", "Ústí nad Labem; Hradec Králové"),
        ("do [L Bosny a Hercegoviny]", "Bosna a Hercegovina"),
        ("s [P Barackem Obamou] v [L New Yorku]", "Barack Obama; New York"),
        ("od [P Angely Merkelové], s [P Hillary Clintonovou]", "Angela Merkelová; Hillary Clintonová"),
        ("s [P T. G. Masarykem]", "T. G. Masaryk"),
        ("do [O NATO], z [O ODS] a [O The New York Times]", "NATO; ODS; The New York Times"),
        ("V [L PRAZE]", "PRAHA"),
        ("s [P Václavem\r\n  Klausem] [D 3. května]", "Václav Klaus; 3. května"),
        ("[P Václav Havel] a [L Praha] a [O Česká národní banka]", "Václav Havel; Praha; Česká národní banka"),
    ],
)
def test_czech(text, expected):
    assert normals("cs", text) == expected


def test_other_mentions_decide_between_lemmas():
    assert normals("cs", "[P Zvorpal] přišel. Šel k [P Zvorpalovi].") == "Zvorpal; Zvorpal"
    assert normals("cs", "Bez [P Zvorpaly], se [P Zvorpalou] i k [P Zvorpalovi]") == "Zvorpala; Zvorpala; Zvorpala"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "[P Ada Lovelace's] notes, [L Texas’] oil, [P James]", "Ada Lovelace; Texas; James"),
        ("en", "[O McDonald's] and [O APPLE'S]", "McDonald's; APPLE"),
        ("es", "en [L Buenos  Aires] y [O McDonald's]", "Buenos Aires; McDonald's"),
        ("nl", "[P Anna's] boek, [P Max'] fiets, [L Nederlands]", "Anna; Max; Nederlands"),
        ("nl", "[P Mark Rutte] sprak. [P Ruttes] plan en [P Wilders]", "Mark Rutte; Rutte; Wilders"),
        ("de", "[P Angela Merkels] Rede, [L Deutschlands] Rolle", "Angela Merkel; Deutschland"),
        ("de", "[L Paris], [O Siemens] und [P Thomas]", "Paris; Siemens; Thomas"),
        (
            "de",
            "in der [O Europäischen Union], des [O Deutschen Bundestages]",
            "Europäische Union; Deutscher Bundestag",
        ),
        ("de", "[O Bank des Saarlandes], [O San Antonio Spurs]", "Bank des Saarlandes; San Antonio Spurs"),
        ("de", "im [L Weißen Haus], den [O Vereinten Nationen]", "Weißes Haus; Vereinte Nationen"),
        ("de", "der [O Frankfurter Rundschau], des [O Bundesrates]", "Frankfurter Rundschau; Bundesrat"),
    ],
)
def test_other_languages(language, text, expected):
    assert normals(language, text) == expected


def test_types_chooses_other_annotations():
    doc = marked("o [L Praze] v Brně")
    doc.add("Town", 10, 14)
    Normalizer(language="cs-CZ", types="Town").process(doc)
    assert [annotation.features for annotation in doc.annotations()] == [{}, {"normal": "Brno"}]


def test_an_unknown_language_is_refused():
    with pytest.raises(PipelineError, match="choose from: cs, de, en, es, nl"):
        Normalizer(language="fi")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["Praze", "ého", "A", " ", "\n", "-", ".", "'s", "s", "\ud800", "ě" * 70, "en "])),
    st.data(),
)
def test_any_spans_get_a_tidy_base_form(pieces, data):
    text = "".join(pieces)
    spans = data.draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2).map(sorted), max_size=4))
    for normalizer in NORMALIZERS.values():
        doc = Document(text)
        for start, end in spans:
            doc.entity_types.add(doc.add("Person" if start % 2 else "Misc", start, end).type)
        for entity in normalizer.run(doc).entities:
            normal = entity.features["normal"]
            assert normal == " ".join(normal.split())
            assert bool(normal) == bool(entity.text.strip())


def test_more_names_than_one_batch():
    assert set(normals("cs", "v [L Praze] " * 2500).split("; ")) == {"Praha"}


def test_czech_keeps_the_contract(english):
    check_module(NORMALIZERS["cs"], english.pipeline.modules[:3], ["Mluvil s Václavem Havlem v Praze."])


def test_the_score_needs_the_span_and_the_base_form():
    doc = NORMALIZERS["cs"].run(marked("v [L Praze] a [L Brně] a Plzni"))
    for start, end, normal in ((2, 7, "praha"), (10, 14, "Brna"), (17, 22, "Plzeň")):
        doc.add("Location", start, end, {"normal": normal}, GOLD)
    for score, right in ((NormalScore(), 1), (NormalScore(case_sensitive=True), 0)):
        assert score.scores(score.count(doc)) == {"accuracy": 100 * right / 3, "gold": 3}
