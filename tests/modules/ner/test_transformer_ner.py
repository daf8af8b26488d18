import os
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.ner.transformer_ner import TransformerNer, windows
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, ModelError, Pipeline, PipelineError
from margent.pipeline.contract import check_module
from support import labelled

needs_torch = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")), reason="the extra 'transformers' is not installed"
)
SEGMENTERS = [Tokenizer(), SentenceSplitter()]


@given(st.integers(0, 50), st.integers(0, 300), st.integers(8, 64))
def test_windows_keep_each_subword_once(start, length, size):
    parts = list(windows(start, start + length, size))
    assert [at for part in parts for at in range(part.kept_start, part.kept_stop)] == list(range(start, start + length))
    assert all(start <= p.start <= p.kept_start < p.kept_stop <= p.stop <= p.start + size for p in parts)


def test_one_model_must_be_named():
    with pytest.raises(PipelineError, match="either 'name'"):
        TransformerNer()


@needs_torch
def test_a_model_in_a_folder_keeps_the_contract(tmp_path):
    import torch
    import transformers

    torch.manual_seed(0)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "word", "a", "##a", "."]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=9, id2label={0: "O", 1: "B-X", 2: "I-X", 3: "Y"}, **sizes)
    transformers.BertTokenizer({piece: number for number, piece in enumerate(vocabulary)}).save_pretrained(tmp_path)
    transformers.BertModel(config).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="not trained for token classification"):
        TransformerNer(folder=tmp_path)
    transformers.BertForTokenClassification(config).save_pretrained(tmp_path)
    module = TransformerNer(folder=tmp_path)
    assert module.outputs == ("X", "Y")
    check_module(module, SEGMENTERS, ["a [SEP] word"])
    Pipeline([*SEGMENTERS, module]).process(Document("a lone \ud800"))


@needs_torch
@pytest.mark.skipif(not os.environ.get("MARGENT_DOWNLOADS"), reason="set MARGENT_DOWNLOADS=1 to fetch a 430 MB model")
def test_a_real_model_gives_exact_offsets_in_a_long_sentence():
    pipeline = Pipeline([*SEGMENTERS, TransformerNer(name="dslim/bert-base-NER", max_length=32)])
    doc = pipeline.process(Document("👩‍👩‍👧\r\n" + "then Angela Merkel flew to New York with Lufthansa, and " * 8))
    assert len(doc.layer("Sentence")) <= 2
    after_emoji = [entity for entity in doc.entities if entity.start]
    assert labelled(after_emoji) == [("Angela Merkel", "PER"), ("New York", "LOC"), ("Lufthansa", "ORG")] * 8
