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
            if (type := layer.type) in types:
                own_starts, own_ends, _ = layer.lists()
                if type in _AMOUNTS and not self.types:
                    text, spans = doc.text, zip(own_starts, own_ends, strict=False)
                    layer.set_column("normal", [" ".join(text[start:end].split()) for start, end in spans])
                else:
                    starts += own_starts
                    ends += own_ends
                    is_person += [type in self._persons] * len(own_starts)
                    layers.append((layer, len(starts)))
        if layers:
            forms, first = self._names.base_forms(doc, starts, ends, is_person), 0
            for layer, stop in layers:
                layer.set_column("normal", forms[first:stop])
                first = stop
