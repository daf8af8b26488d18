import textwrap

import pytest
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Pipeline


def sentences(text, language="en", **settings):
    pipeline = Pipeline([Tokenizer(language=language), SentenceSplitter(language=language, **settings)])
    return pipeline.process(Document(text)).layer("Sentence").texts()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Mr. J. K. Smith of Acme Inc. lives in the U.S. |He pays 3.5 dollars. |Really?! |Yes."),
        ("en", '"Why?" he asked. |"Because." |(She left.) |It was late... and dark.[3] |Good. 😀 |Bye.'),
        ("en", "The U.S. Senate met at 5 p.m. on Monday. |So did I. |We read The Times."),
        ("en", "Markets Fall As Oil Rises Again\n|Traders sold shares on Monday."),
        ("en", "Terms:\r\n|- first item\r\n|- second item\r\n\r\n|1. Scope of the work"),
        ("en", "Ada Lovelace visited the Bank of\nEngland and then New\nYork last week."),
        ("cs", "Přijel 3. května s prof. J. Novákem, tj. včas atd. |Bylo to v roce 1990. |„Ano,“ řekl."),
        ("es", "El Sr. García llegó. |¿Vino Ud. solo? |¡No!"),
        ("nl", "Dhr. Jansen kwam o.a. uit Gent. |,,Ik weet het. '' |Dat zei hij."),
        ("de", "Am 3. Mai kam Dr. Weber, z. B. mit ca. 20 Leuten. |Er wurde 30. |Das war 1990. |Berlin feierte."),
        ("ja", "今日は晴れ。|明日は雨。"),
    ],
)
def test_sentences_are_split_at_bars(language, marked):
    assert sentences(marked.replace("|", ""), language) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("width", range(40, 101, 6))
def test_hard_wrapping_changes_nothing(width):
    text = (
        "On Monday, Prime Minister Justin Trudeau met Angela Merkel and Emmanuel Macron in New York City to discuss "
        "the North Atlantic Treaty Organization. Afterwards, Mr. Trudeau flew to Los Angeles with 20 reporters."
    )
    assert [s.replace("\n", " ") for s in sentences(textwrap.fill(text, width))] == sentences(text)


def test_line_breaks_can_always_or_never_split():
    assert sentences("one\ntwo", line_breaks="always") == ["one", "two"]
    assert sentences("Big News\nAda came\n\nEnd", line_breaks="never") == ["Big News\nAda came", "End"]


def test_endless_text_is_cut():
    assert sentences("a b c d e", max_tokens=2) == ["a b", "c d", "e"]


def test_existing_sentences_stay():
    doc = Document("One. Two.")
    doc.add("Sentence", 0, 9)
    assert Pipeline([Tokenizer(), SentenceSplitter()]).process(doc).layer("Sentence").texts() == ["One. Two."]
