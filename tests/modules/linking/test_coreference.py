import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.linking.coreference import Coreference
from margent.pipeline import Document

TYPES = {"P": "Person", "O": "Organization", "L": "Location", "D": "Date"}


def marked(text):
    """`[P1 Ada]` is a Person of the first entity. Returns the document and the spans of each entity."""
    plain, entities, rows = "", defaultdict(set), []
    for before, type, number, name in re.findall(r"([^\[]*)(?:\[(\w)(\d) ([^\]]*)\])?", text):
        plain += before + name
        if name:
            rows.append((TYPES[type], len(plain) - len(name), len(plain)))
            entities[number].add(rows[-1][1:])
    doc = Document(plain)
    doc.entity_types.update(TYPES.values())
    for row in rows:
        doc.add(*row)
    return doc, sorted(map(sorted, entities.values()))


def chains(doc):
    Coreference().process(doc)
    found = defaultdict(list)
    for entity in doc.entities:
        found[entity.features["chain"]].append((entity.start, entity.end))
    return sorted(found.values())


@pytest.mark.parametrize(
    "text",
    [
        "[P1 Angela Merkel], [P1 Mrs Merkel], [P1 Merkelová], [P1 Merkelové], [P1 A. Merkel], [P1 MERKEL]",
        "[P1 Merkel] spoke before [P1 Merkel, Angela] was named",
        "The [O1 European Central Bank] met. The [O1 ECB] and the [O1 E.C.B.], not the [O2 EBC]",
        "[O1 Bank of America], [O1 BOA], [O2 Federal Bureau of Investigation], [O2 FBI], [O3 America]",
        "[O1 Světová zdravotnická organizace] ([O1 WHO]) a [P2 Jan Novák] ([O3 ODS]); [O1 WHO]",
        "[P1 Bill Clinton], [P2 Hillary Clinton], [P3 Clinton], Mrs [P2 Clinton], Mr. [P1 Clinton], [P3 Clinton]",
        "[P1 John Smith], [P2 Jane Smith], [P3 J. Smith], [P1 John], [P2 Ms Smith]",
        "[P1 Mr Okafor] and [P2 Mrs Okafor]",
        "[P1 Chris Okafor], [P1 Mr Okafor] and [P2 Mrs Okafor]",
        "[P1 Petr Novák], [P2 Petra Nováková], [P1 Petra Nováka], [P1 Novákovi], [P2 Novákovou]",
        "[P1 Novák] a [P2 Nováková]",
        "[P1 Daniel Smith] and [P2 Daniela Smith], [P3 Mario Rossi] and [P4 Maria Rossi]",
        "[P1 Martin Luther King Jr.] and [P2 Martin Luther King], [P3 Henry VII] and [P4 Henry VIII]",
        "[P1 Karel Čapek], [P1 Karla Čapka], [P1 Capek], [L2 Praha], [L2 Praze], [L2 Prahou]",
        "[O1 Acme Widgets, s. r. o.], [O1 Acme Widgets], [O1 Acme], [O1 Acme's], [O2 Widgets]",
        "[O1 Evropská komise], [O1 Evropské komisi], [O1 Komise], [O1 EK]",
        "[L1 Northern Ireland], [L2 Ireland], [L3 Iran], [L4 Iraq], [L5 Austria], [L6 Australia]",
        "[P1 George Washington] left [L2 Washington]",
        "[P1 José Luis Rodríguez Zapatero], [P1 Rodríguez Zapatero], [P1 Zapatero]",
    ],
)
def test_chains(text):
    doc, expected = marked(text)
    assert chains(doc) == expected


def test_dates_get_no_chain_and_types_chooses():
    doc, _ = marked("[D1 May], [P2 May], [O3 Acme]")
    Coreference(types="Person").process(doc)
    assert ["chain" in entity.features for entity in doc.entities] == [False, True, False]
    Coreference().process(doc)
    assert ["chain" in entity.features for entity in doc.entities] == [False, True, True]


def test_a_document_with_thousands_of_mentions():
    names = [f"{a}{b}{c}ton".title() for a in "bcdfghjklm" for b in "aeiou" for c in "bcdfghjklmnprstvwxyz"]
    doc, _ = marked(" ".join(f"[P1 Quincy {name}], [P1 {name}]," for name in names))
    assert [len(chain) for chain in chains(doc)] == [2] * len(names)


@given(st.lists(st.tuples(st.sampled_from("POL"), st.text("aAbß1 .'(é東𝔘", max_size=150)), max_size=6))
def test_any_text_gets_chains_numbered_from_one(mentions):
    doc = Document("".join(text for _, text in mentions))
    start = 0
    for type, text in mentions:
        doc.entity_types.add(TYPES[type])
        doc.add(TYPES[type], start, start := start + len(text))
    count = len(chains(doc))
    assert {entity.features["chain"] for entity in doc.entities} == set(range(1, count + 1))
