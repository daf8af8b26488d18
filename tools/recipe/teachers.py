"""Larger models that label raw text for the bundled ones to learn from."""

import random
from collections import Counter
from pathlib import Path

from margent.modules.entities.alignment import align
from margent.modules.entities.tags import Labels, encode
from margent.modules.ner.transformer_ner import TransformerNer
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import GOLD

from .examples import TYPES, Example, append_examples, document_of, examples_of, load_examples

ENGLISH_TEACHER = "dslim/distilbert-NER"
ENCODER = "FacebookAI/xlm-roberta-base"
_LAYERS, _FROZEN_LAYERS = 8, 2
_BATCH = 16
_SPELLED_OUT = {"PER": "Person", "ORG": "Organization", "LOC": "Location", "MISC": "Misc"}


def label(texts: list[str], language: str, file: Path, **model: str | Path) -> None:
    """Appends to `file` the texts that it does not have yet, so an interrupted run goes on."""
    done = {example.text for example in load_examples(file)} if file.exists() else set()
    texts = [text for text in texts if text not in done]
    if not texts:
        return
    tokenizer, teacher = Tokenizer(language=language), TransformerNer(precision="bfloat16", **model)
    for first in range(0, len(texts), 1000):
        doc = teacher.run(tokenizer.run(document_of(Example(text, []) for text in texts[first : first + 1000])))
        append_examples(
            file,
            (
                Example(text, [name._replace(type=_SPELLED_OUT.get(name.type, name.type)) for name in names])
                for text, names in examples_of(doc, "")
            ),
        )


def fine_tune(examples: dict[str, list[Example]], folder: Path) -> None:
    """One pass of the multilingual encoder's lower layers, which carry over between languages best, on a CPU."""
    import torch
    import transformers

    torch.manual_seed(0)
    labels = Labels(TYPES, "BIO")
    splitter = transformers.AutoTokenizer.from_pretrained(ENCODER, add_prefix_space=True)
    network = transformers.AutoModelForTokenClassification.from_pretrained(
        ENCODER,
        num_hidden_layers=_LAYERS,
        id2label=dict(enumerate(labels.tags)),
        label2id=labels.numbers,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    for part in (network.roberta.embeddings, *network.roberta.encoder.layer[:_FROZEN_LAYERS]):
        part.requires_grad_(False)
    rows = []
    for language, own in examples.items():
        tokenizer = Tokenizer(language=language)
        for example in own:
            doc = tokenizer.run(document_of([example]))
            tokens = doc.layer("Token")
            tags = encode(align(doc.entities_in(GOLD), tokens, Counter()), len(tokens), "BIO")
            pieces = splitter(tokens.texts(), is_split_into_words=True, truncation=True, max_length=96)
            words = pieces.word_ids()
            targets = [
                -100 if word is None or word == before else labels.numbers[tags[word]]
                for before, word in zip([None, *words], words, strict=False)
            ]
            rows.append((pieces["input_ids"], targets))
    shuffler = random.Random(0)
    shuffler.shuffle(rows)
    rows.sort(key=lambda row: len(row[0]))
    batches = [rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH)]
    shuffler.shuffle(batches)
    body = [weights for weights in network.roberta.parameters() if weights.requires_grad]
    groups = [{"params": body, "lr": 1e-4}, {"params": network.classifier.parameters(), "lr": 1e-3}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 15, len(batches))
    network.train()
    for step, batch in enumerate(batches):
        ids, targets = (
            torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in column], True, padding)
            for column, padding in zip(zip(*batch, strict=True), (splitter.pad_token_id, -100), strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            loss = network(input_ids=ids, attention_mask=ids != splitter.pad_token_id, labels=targets).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(body, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 25 == 0:
            print(f"fine-tuning: batch {step} of {len(batches)}, loss {loss.item():.3f}", flush=True)
    network.save_pretrained(folder)
    splitter.save_pretrained(folder)
