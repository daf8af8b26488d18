"""The built-in modules, by their names in XML. Each is imported only when a pipeline uses it."""

BUILT_IN = {
    name: f"{__name__}.{reference}"
    for name, reference in {
        "tokenizer": "segmentation.tokenizer:Tokenizer",
        "sentence-splitter": "segmentation.sentence_splitter:SentenceSplitter",
        "sequence-ner": "ner.sequence_ner:SequenceNer",
    }.items()
}
