import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Pipeline

LANGUAGES = ["en", "cs", "es", "nl", "de", "fi"]


def tokens(text, language="en", **settings):
    return Pipeline([Tokenizer(language=language, **settings)]).process(Document(text)).layer("Token").texts()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Apple|'s chief does|n't know|, I|’m told|. We ca|n't and can|not|."),
        ("en", "Dr. J. R. O'Neill of AT&T left the U.S. at 5|pm|, e.g. on Jan. 3|."),
        ("en", "It costs $|1,250.50 (|or 3.5|%|) for a well|-|known e-mail on COVID-19|..."),
        ("en", "See (|https://example.org/a_(b)?c=1&d=2|)|, www.example.org|. Write to a.b-c+d@example.co.uk|!"),
        ("en", "It|'s on Amazon.com|, in notes.pdf|. I went home|.|It rained|."),
        ("en", "Hi @ada_l #NER :-) 👩‍👩‍👧|👍🏽|🇨🇿|🇩🇪 cafe\u0301|!?! “|Yes|” -- C++ in the '90s"),
        ("en", "No|. It is No. 5|, and so did I|. Then he sat|."),
        ("cs", "Prof|. Novák přijel 3|. května|, např|. z Frýdku|-|Místku za 1,5 mil|. Kč|."),
        ("es", "¿|Vive el Sr. García del Río en EE.UU.|? Sí|, el 60% de 1.000,5|."),
        ("nl", "'s Avonds rijden auto's o.a. naar Noord-Holland voor land- en tuinbouw|."),
        ("nl", "De (her)opbouw door schilder(s) in St.-Jan en 's-Hertogenbosch (|2003-|) voor CD&V|. In 50 v.Chr."),
        ("de", "Am 3. Mai geht|'s z.B. um die Ein- und Ausfuhr|. Er wurde 30|. Das war 1990|."),
        ("fi", "Helsinki|–|東|京|。"),
    ],
)
def test_tokens_are_split_at_spaces_and_bars(language, marked):
    assert tokens(marked.replace("|", ""), language) == marked.replace("|", " ").split()


def test_users_can_add_abbreviations():
    assert tokens("Ask Xyz. now", abbreviations="Xyz.") == ["Ask", "Xyz.", "now"]


def test_token_features_follow_from_the_text():
    doc = Pipeline([Tokenizer()]).process(Document("Ada NATO iPod 12 $ ."))
    assert doc.annotations("Token")[0].features == {
        "string": "Ada",
        "length": 3,
        "kind": "word",
        "orth": "upperInitial",
    }
    assert [(t.features["kind"], t.features.get("orth")) for t in doc.annotations("Token")[1:]] == [
        ("word", "allCaps"),
        ("word", "mixedCaps"),
        ("number", None),
        ("symbol", None),
        ("punctuation", None),
    ]


def test_existing_tokens_stay_and_existing_sentences_are_not_crossed():
    doc = Document("New York")
    doc.add("Token", 0, 8)
    Tokenizer().process(doc)
    assert doc.layer("Token").texts() == ["New York"]
    doc = Document("onetwo three")
    doc.add_layer("Sentence", [0, 3], [3, 12])
    Tokenizer().process(doc)
    assert doc.layer("Token").texts() == ["one", "two", "three"]


@given(st.text("aAbI1 .,'’-_@:/()§!?\"\n\r\u0301😀東", max_size=60), st.sampled_from(LANGUAGES))
def test_tokens_cover_all_but_white_space_and_sentences_cover_the_tokens(text, language):
    doc = Pipeline([Tokenizer(language=language), SentenceSplitter(language=language)]).process(Document(text))
    words = doc.layer("Token").texts()
    assert all(words) and "".join(words) == "".join(text.split())
    assert [t for s in doc.annotations("Sentence") for t in doc.within(s.start, s.end, "Token")] == doc.annotations(
        "Token"
    )
