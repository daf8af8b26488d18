import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from margent.pipeline import Document, ModelError, OutputError
from margent.wrappers import Application
from support import labelled

MARKER = '''
from pathlib import Path
from typing import Annotated
from margent.pipeline import Module

class Marker(Module):
    """Copies a file's text into a document feature."""
    file: Annotated[Path, "The file."]

    def process(self, doc):
        doc.features["mark"] = self.file.read_text()
'''


def test_english_finds_names(english):
    doc = english.annotate("😀\r\nAda Lovelace visited Prague.")
    assert labelled(doc.entities) == [("Ada Lovelace", "Person"), ("Prague", "Location")]
    assert all(0.5 < entity.features["confidence"] <= 1 for entity in doc.entities)


def test_annotating_twice_adds_nothing(english):
    doc = english.annotate("Ada Lovelace paid $5 in Prague on 3 May 2020.")
    once = labelled(doc.entities)
    assert labelled(english.annotate(doc).entities) == once


def test_annotate_all_is_lazy_and_in_order(english):
    docs = english.annotate_all(f"Text {n}" for n in itertools.count())
    assert [doc.text for doc in itertools.islice(docs, 2)] == ["Text 0", "Text 1"]


def test_threads_get_the_results_of_a_single_thread(english):
    texts = [f"Mr. Novak{n} of Acme{n} Corp. flew from Prague to Paris{n % 7}. " * 30 for n in range(300)]

    def result(text):
        return [(e.start, e.end, e.type, e.features) for e in english.annotate(text).entities]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(result, texts)) == list(map(result, texts))


def test_a_trained_folder_can_be_moved_away_from_its_sources(write, corpus, tmp_path):
    write("source/marker.py", MARKER)
    write("source/data/mark.txt", "here")
    body = '<param name="language" value="en"/><include pipeline="crf"/>'
    body += '<module class="marker.py:Marker" file="data/mark.txt"/>'
    app = Application.load(write("source/p.xml", f"<pipeline>{body}</pipeline>"), language="nl")
    app.train(corpus, tmp_path / "trained", labels={"PER": "Person", "ORG": ""})
    shutil.rmtree(tmp_path / "source")
    moved = Application.load(shutil.move(tmp_path / "trained", tmp_path / "moved"))
    doc = moved.annotate("Alan Turing left New York for Acme.")
    assert labelled(doc.entities) == [("Alan Turing", "Person"), ("New York", "LOC")]
    assert (doc.features["mark"], moved.pipeline.modules[0].language) == ("here", "nl")


def test_training_from_raw_documents_leaves_them_unchanged(tmp_path):
    doc = Document("We sell Zork here. They sell Quux there. " * 20)
    for start in range(0, len(doc.text), 41):
        doc.add_layer("Product", [start + 8, start + 29], [start + 12, start + 33], set="Key")
    trained = Application.load("crf").train([doc], tmp_path)
    assert trained.evaluate([doc]).strict.f1 == 100
    assert doc.annotations() == []


def test_a_model_stays_unless_retraining_is_asked_for(corpus, tmp_path):
    trained = Application.load("crf").train(corpus, tmp_path / "a")
    with pytest.raises(ModelError, match="--retrain"):
        trained.train(corpus, tmp_path / "b")
    again = trained.train(corpus, tmp_path / "a", retrain=True, labels={"LOC": "Place"})
    assert again.pipeline.modules[2].outputs == ("ORG", "PER", "Place")


def test_training_never_overwrites_a_handwritten_pipeline(write, corpus, tmp_path):
    file = write("pipeline.xml", '<pipeline><include pipeline="crf"/></pipeline>')
    with pytest.raises(OutputError, match="would overwrite"):
        Application.load(file).train(corpus, tmp_path)


def test_an_untrained_pipeline_says_how_to_train_it():
    with pytest.raises(ModelError, match="margent train"):
        Application.load("crf").annotate("text")


def test_run_writes_the_types_asked_for_even_with_a_space_in_their_name(write, tmp_path):
    rules = '<regex type="Job title" pattern="judge"/><regex type="Other" pattern="The"/>'
    app = Application.load(write("p.xml", f"<pipeline>{rules}</pipeline>"))
    app.run(write("a.txt", "The judge"), tmp_path / "out.csv", types="Job title")
    assert [line.split(",")[3] for line in (tmp_path / "out.csv").read_text().splitlines()] == ["type", "Job title"]
