"""The `regex` module."""

from typing import Annotated, Any

import regex

from ...pipeline import ABSENT, Document, Module, PipelineError
from .resources import REGEX_SECONDS

_CHARACTERS_PER_SECOND = 100_000


class Regex(Module):
    """Annotates each match of a regular expression. Its named groups become features."""

    pattern: Annotated[str, "In Python's syntax, with Unicode classes such as `\\p{Lu}`."]
    type: Annotated[str, "The annotation type."]
    entity: Annotated[bool, "Whether the matches are entities. These get the feature `source`."] = True
    case_sensitive: Annotated[bool, "Whether letter case must agree."] = True

    def load(self) -> None:
        try:
            self._pattern = regex.compile(self.pattern, 0 if self.case_sensitive else regex.IGNORECASE)
        except regex.error as error:
            raise PipelineError(f"the pattern is not valid: {error}") from None
        self.outputs = (self.type,)

    def process(self, doc: Document) -> None:
        seconds = REGEX_SECONDS + len(doc.text) / _CHARACTERS_PER_SECOND
        try:
            matches = [match for match in self._pattern.finditer(doc.text, timeout=seconds) if match[0]]
        except TimeoutError:
            cause = (
                f"the pattern {self.pattern!r} ran for over {seconds:.0f} s on {doc.name or 'one text'}; simplify it"
            )
            raise PipelineError(cause) from None
        matches.sort(key=regex.Match.span)  # (?r) searches backwards.
        columns: dict[str, Any] = {
            name: [ABSENT if match[name] is None else match[name] for match in matches]
            for name in self._pattern.groupindex
        }
        if self.entity:
            doc.entity_types.add(self.type)
            columns["source"] = ["regex"] * len(matches)
        if matches:
            doc.adopt_layer(self.type, [m.start() for m in matches], [m.end() for m in matches], columns)
