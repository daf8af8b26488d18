"""The built-in modules, by their names in XML. Each is imported only when a pipeline uses it."""

BUILT_IN = {
    name: f"{__name__}.{reference}"
    for name, reference in {
        "tokenizer": "segmentation.tokenizer:Tokenizer",
        "sentence-splitter": "segmentation.sentence_splitter:SentenceSplitter",
        "stemmer": "morphology.stemmer:Stemmer",
        "gazetteer": "rules.gazetteer:Gazetteer",
        "jape": "rules.jape:Jape",
        "regex": "rules.patterns:Regex",
        "rule-ner": "ner.rule_ner:RuleNer",
        "sequence-ner": "ner.sequence_ner:SequenceNer",
        "transformer-ner": "ner.transformer_ner:TransformerNer",
        "classifier-ner": "ner.classifier_ner:ClassifierNer",
        "interpolate": "ner.interpolate:Interpolate",
        "merge": "ner.merge:Merge",
        "topics": "semantics.topics:Topics",
        "filter": "utilities.editing:Filter",
        "delete": "utilities.editing:Delete",
        "copy": "utilities.editing:Copy",
        "rename": "utilities.editing:Rename",
        "if": "utilities.conditional:If",
        "redact": "utilities.redact:Redact",
        "strict-score": "evaluation.spans:StrictScore",
        "lenient-score": "evaluation.spans:LenientScore",
        "muc-score": "evaluation.muc:MucScore",
        "ace-score": "evaluation.ace:AceScore",
        "diff-score": "evaluation.diff:DiffScore",
        "agreement-score": "evaluation.agreement:AgreementScore",
        "word-score": "evaluation.spans:WordScore",
    }.items()
}
