"""JSON in whichever format its keys show."""

import re

from ...pipeline import Document
from .base import Options
from .common.json_records import TEXT_NAMES, JsonFormat, Record
from .editors.doccano import Doccano
from .editors.label_studio import LabelStudio
from .editors.uima import UimaJson
from .files.sources import Source
from .gate.bdocjs import Bdocjs
from .own.jsonl import Jsonl

_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_KNOWN_KEY = re.compile(rf'(?i)"({"|".join(TEXT_NAMES)}|annotation_sets|%FEATURE_STRUCTURES)"\s*:')


class AnyJson(JsonFormat):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._formats = [kind(options) for kind in (Bdocjs, UimaJson, LabelStudio, Doccano, Jsonl)]

    def recognises(self, source: Source) -> bool:
        head = source.head_text()
        return bool(_START.match(head) and (self.options.text_column or _KNOWN_KEY.search(head)))

    def document(self, record: Record, name: str) -> Document | None:
        for format in self._formats:
            if format.accepts(record):
                return format.document(record, name)
        return None
