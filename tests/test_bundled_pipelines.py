import pytest
from margent.wrappers import Application
from support import SHARED, labelled, needs_shared

SENTENCES = {
    "english": "Karen Whitfield of Norbury Steel Ltd paid $40 in Manchester.",
    "czech": "Jana Doležalová z Evropské komise zaplatila 40 Kč v Olomouci.",
    "spanish": "Marta Quiroga, del Banco Sabadell, pagó 40 euros en Sevilla.",
    "dutch": "Pieter Verhoeven van de Europese Commissie betaalde 40 euro in Utrecht.",
    "german": "Sabine Krüger von der Siemens AG zahlte 40 Euro in Leipzig.",
}


@pytest.mark.parametrize("name", SENTENCES)
def test_each_finds_names_and_amounts(name):
    entities = Application.load(name).annotate(SENTENCES[name]).entities
    assert [type for _, type in labelled(entities)] == ["Person", "Organization", "Money", "Location"]
    assert entities[0].text == " ".join(SENTENCES[name].split()[:2]).rstrip(",")
    assert {"confidence", "normal", "chain"} <= entities[0].features.keys()


def test_a_list_links_the_names(write):
    customers = write("customers.csv", "id,name\nC1,Norbury Steel Limited\nC2,Acme\n")
    doc = Application.load("english", entities=customers).annotate(SENTENCES["english"])
    assert doc.annotations("Organization")[0].features["link"] == "C1"


@needs_shared
@pytest.mark.parametrize(
    ("name", "corpus", "least"),
    [
        ("english", "conll2003/eng.testb", 75),
        ("spanish", "conll2002/esp.testb", 72),
        ("dutch", "conll2002/ned.testb", 68),
    ],
)
def test_accuracy_on_news_that_they_never_saw(name, corpus, least):
    assert (
        Application.load(name).evaluate(SHARED / "data/ner" / corpus, labels={"Misc": "", "MISC": ""}).strict.f1 > least
    )
