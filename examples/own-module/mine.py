from itertools import pairwise
from typing import Annotated

from margent.pipeline import Document, Module


class Measures(Module):
    """Marks a whole number that is followed by a unit."""

    units: Annotated[tuple[str, ...], "The units to look for."] = ("kg",)

    inputs = ("Token",)
    outputs = ("Measure",)

    def process(self, doc: Document) -> None:
        doc.entity_types.add("Measure")  # Entities are what `margent run` shows.
        for number, unit in pairwise(doc.annotations("Token")):
            if number.text.isdecimal() and unit.text in self.units:
                doc.add("Measure", number.start, unit.end, {"value": int(number.text), "unit": unit.text})
