"""NameTag from raw text to entities. As a script it does the job of `margent run --from paragraphs --to jsonl`."""

import json
import sys

from ufal import nametag


class NameTag:
    def __init__(self, model: str) -> None:
        self.ner = nametag.Ner.load(model)
        self.tokenizer = self.ner.newTokenizer()
        self.forms, self.tokens, self.found = nametag.Forms(), nametag.TokenRanges(), nametag.NamedEntities()

    def entities(self, text: str) -> list[tuple[int, int, str]]:
        entities = []
        self.tokenizer.setText(text)
        while self.tokenizer.nextSentence(self.forms, self.tokens):
            self.ner.recognize(self.forms, self.found)
            for entity in self.found:
                last = self.tokens[entity.start + entity.length - 1]
                entities.append((self.tokens[entity.start].start, last.start + last.length, entity.type))
        return entities

    def record(self, text: str) -> dict:
        found = [{"start": s, "end": e, "type": type, "text": text[s:e]} for s, e, type in self.entities(text)]
        return {"text": text, "entities": found}


if __name__ == "__main__":
    tagger = NameTag(sys.argv[1])
    with open(sys.argv[2], encoding="utf-8") as file:
        for text in file.read().split("\n\n"):
            print(json.dumps(tagger.record(text)))
