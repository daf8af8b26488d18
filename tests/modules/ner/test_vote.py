import pytest
from margent.modules.ner.vote import Vote
from margent.pipeline import Document, Module, PipelineError
from margent.wrappers import Application
from support import labelled

TEXT = "Bank of New York"


class Says(Module):
    """Finds what it is told to."""

    found: str = ""
    knows: str = "ORG LOC"

    def process(self, doc):
        doc.entity_types.update(self.knows.split())
        for type, _, text in (item.partition(":") for item in self.found.split(",") if item):
            doc.add(type, TEXT.index(text), TEXT.index(text) + len(text))


def elected(*voters, **settings):
    parts = (Says(found=voter) if isinstance(voter, str) else voter for voter in voters)
    doc = Vote(*parts, **settings).run(Document(TEXT))
    return [(entity.text, entity.type, entity.features["confidence"]) for entity in doc.entities]


def test_the_majority_wins_against_rivals_and_silence():
    assert elected("ORG:York", "LOC:New York", "LOC:New York") == [("New York", "LOC", 0.6667)]
    assert elected("ORG:Bank", "", "") == []


def test_weights_and_ties():
    assert elected("ORG:Bank", "", "", weights="3 1 1") == [("Bank", "ORG", 0.6)]
    assert elected("ORG:York", "LOC:York") == [("York", "ORG", 0.5)]
    assert elected("", "LOC:York") == []


def test_a_voter_abstains_on_a_type_it_does_not_know_and_spellings_agree():
    others = Says(found="Location:York", knows="Location"), Says(knows="PER"), Says(knows="PER")
    assert elected("ORG:Bank,LOC:York", *others) == [("Bank", "ORG", 1.0), ("York", "LOC", 1.0)]


def test_entities_that_voters_nest_are_no_rivals():
    nested = f"ORG:{TEXT},LOC:New York"
    assert elected(nested, nested, "ORG:Bank") == [(TEXT, "ORG", 0.6667), ("New York", "LOC", 0.6667)]


def test_mistakes():
    with pytest.raises(PipelineError, match="at least two"):
        Vote(Says())
    with pytest.raises(PipelineError, match="3 weights for 2 voters"):
        Vote(Says(), Says(), weights="1 2 3")


def test_includes_vote_as_wholes_and_survive_saving(corpus, write, tmp_path):
    Application.load("crf").train(corpus, tmp_path / "small")
    includes = "".join(f'<include pipeline="{name}"/>' for name in ("small", "small", "english"))
    voters = f'<vote weights="1 1 0.5">{includes}</vote>'
    app = Application.load(write("vote.xml", f"<pipeline>{voters}</pipeline>"))
    doc = app.annotate("Ada Lovelace visited Prague.")
    assert labelled(doc.entities) == [("Ada Lovelace", "PER"), ("Prague", "LOC")]
    assert len(doc.layer("Token")) == 5
    assert len({annotation.id for annotation in doc.annotations()}) == len(doc.annotations())

    stacked = Application.load(write("more.xml", f"<pipeline>{voters}<sequence-ner/></pipeline>"))
    assert len(stacked.train(corpus, tmp_path / "saved").pipeline.modules[0].parts) == 3
