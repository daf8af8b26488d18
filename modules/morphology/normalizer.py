"""The `normalizer` module."""

from typing import Annotated

from ...pipeline import Document, Module, PipelineError
from ...pipeline.errors import unknown
from ..segmentation.language import primary_code
from .archive import bundled_model
from .name_endings import LANGUAGES, NameEndings

_PERSONS = ("Person", "PERSON", "person", "PER", "Per", "per", "PERS", "pers", "P", "p", "pf", "ps", "pm", "pp", "p_")
_AMOUNTS = frozenset(("Date", "Time", "Money", "Percent", "Number", "Address", "Email", "Url"))


class Normalizer(Module):
    """Gives each entity the feature `normal`, its base form: `Václavu Havlovi` becomes `Václav Havel`.

    Dates, amounts and addresses keep their text, unless `types` names them.
    """

    language: Annotated[str, "`cs`, `de`, `en`, `es` or `nl`."] = "en"
    types: Annotated[tuple[str, ...], "The annotation types. By default the document's entities."] = ()
    persons: Annotated[tuple[str, ...], "The types that are names of people, if not the usual labels."] = ()

    def load(self) -> None:
        language = primary_code(self.language)
        model = bundled_model(language, "names")
        if language == "cs" and model:
            from .czech_names import CzechNames

            self._names = CzechNames(model)
        elif (LANGUAGES / f"{language}.toml").exists():
            self._names = NameEndings(language, model)
        else:
            raise PipelineError(unknown("language", self.language, ["cs", *(f.stem for f in LANGUAGES.iterdir())]))
        self._persons = frozenset(self.persons or _PERSONS)
        self.outputs = tuple(f"{type}.normal" for type in self.types or ["*"])

    def process(self, doc: Document) -> None:
        types, layers = self.types or doc.entity_types, []
        starts, ends, is_person = [], [], []
        for layer in doc.layers():
            if layer.type not in types:
                continue
            own_starts, own_ends, _ = layer.lists()
            if layer.type in _AMOUNTS and not self.types:
                texts = (doc.text[start:end] for start, end in zip(own_starts, own_ends, strict=True))
                layer.set_column("normal", [" ".join(text.split()) for text in texts])
            else:
                layers.append((layer, len(starts)))
                starts += own_starts
                ends += own_ends
                is_person += [layer.type in self._persons] * len(own_starts)
        if layers:
            forms = self._names.base_forms(doc, starts, ends, is_person)
            for layer, first in layers:
                layer.set_column("normal", forms[first : first + len(layer)])
