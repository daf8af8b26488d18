"""For the formats that list tokens."""

from functools import cache

from ....pipeline import Document, Module


@cache
def _segmenters(language: str) -> tuple[Module, Module]:
    from ...segmentation.sentence_splitter import SentenceSplitter
    from ...segmentation.tokenizer import Tokenizer

    return Tokenizer(language=language), SentenceSplitter(language=language)


def segment(doc: Document, language: str) -> None:
    """Adds the tokens and sentences that the document lacks."""
    if not (doc.has("Token") and doc.has("Sentence")):
        for module in _segmenters(language):
            module.process(doc)
        doc.drop_codes()
