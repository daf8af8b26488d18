"""brat's standoff pairs: `name.txt` and `name.ann`."""

import re
from collections.abc import Iterator
from typing import Any

from ....pipeline import GOLD, Annotation, Document
from ..base import SingleDocumentFormat
from ..common.json_records import as_text
from ..common.offsets import settle_offsets
from ..common.rows import RELATIONS, Relation, Row, add_gold, relations_of
from ..files.output import Files
from ..files.sources import Source

_SPAN = re.compile(r"(\S+) (\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*) *")
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_ROLES = ["Arg1", "Arg2"]
_TRIGGER = "Trigger"


class Brat(SingleDocumentFormat):
    """Events are relations whose first member is the trigger. Attributes, notes and references are features."""

    media_type = "application/zip"
    holds = ("entity features", "relations")

    def recognises(self, source: Source) -> bool:
        return source.sibling(".ann") is not None

    def read(self, source: Source) -> Iterator[Document]:
        is_ann = source.suffix == ".ann"
        if (other := source.sibling(".txt" if is_ann else ".ann")) is None:
            raise source.error(f"brat needs the {'.txt' if is_ann else '.ann'} file of the same name beside this one")
        text, standoff = (other, source) if is_ann else (source, other)
        yield self._document(Document(text.text(), text.name), standoff)

    def _document(self, doc: Document, source: Source) -> Document:
        lines = [
            (number, *[*line.rstrip("\r\n").split("\t", 2), "", ""][:3])
            for number, line in enumerate(source.lines(), 1)
            if line.strip()
        ]
        ids = {name: id for id, (_, name, _, _) in enumerate(lines) if name[:1] in "TRE"}
        features: dict[str, dict[str, Any]] = {name: {} for name in ids}
        rows, quotes, relations = [], [], []
        for id, (number, name, fields, free_text) in enumerate(lines):
            type, *arguments = fields.split() or [""]
            try:
                if name.startswith("T") and (span := _SPAN.fullmatch(fields)):
                    pieces = sorted([int(at) for at in piece.split()] for piece in span[2].split(";"))
                    rows.append(row := Row(type, pieces[0][0], max(end for _, end in pieces), id, features[name]))
                    has_gaps = (
                        " ".join(doc.text[a:b] for a, b in pieces).split() != doc.text[row.start : row.end].split()
                    )
                    if len(pieces) > 1 and has_gaps:
                        features[name]["fragments"] = pieces
                    quotes.append(doc.text[row.start : row.end] if len(pieces) > 1 and has_gaps else free_text or None)
                elif name[:1] in ("R", "E", "*") and type:
                    relations.append(_relation(name, type, arguments, ids, features.get(name, {})) | {"id": id})
                elif name[:1] in ("A", "M") and arguments:
                    features[arguments[0]][type] = " ".join(arguments[1:]) or True
                elif name.startswith("#") and arguments:
                    features[arguments[0]]["note" if type == "AnnotatorNotes" else type] = free_text
                elif name.startswith("N") and len(arguments) == 2:
                    features[arguments[0]].setdefault("references", []).append({"id": arguments[1], "text": free_text})
                else:
                    raise source.error(
                        f"this is no line of brat's, such as 'T1<tab>Person 0 3<tab>Ada': {name[:40]!r}", number
                    )
            except KeyError as error:
                raise source.error(f"{name} refers to {error}, which the file does not define", number) from None
        if wrong := settle_offsets(doc.text, rows, quotes, self):
            number, name, _, quote = lines[wrong.id]
            found = doc.text[wrong.start : wrong.end][:60]
            raise source.error(
                f"{name} quotes {quote[:60]!r}, but the text at {wrong.start}..{wrong.end} is {found!r}", number
            )
        add_gold(doc, rows)
        doc.next_id = len(lines)
        if relations:
            doc.features[RELATIONS] = [{key: value for key, value in r.items() if value != {}} for r in relations]
        return doc

    def encode(self, doc: Document) -> Files:
        names: dict[int, str] = {}
        lines: list[str] = []
        described: list[tuple[str, dict[str, Any]]] = []
        for entity in doc.entities:
            features = dict(entity.features)
            pieces = _pieces(entity, features.pop("fragments", None))
            names[entity.id] = name = f"T{len(described) + 1}"
            spans, quote = ";".join(f"{a} {b}" for a, b in pieces), " ".join(doc.text[a:b] for a, b in pieces)
            lines.append(f"{name}\t{self._word(entity.type)} {spans}\t{quote}")
            described.append((name, features))
            if (pieces[0][0], pieces[-1][1]) != (entity.start, entity.end):
                self.note("entities shortened by the line breaks at their edges")
        relations = _complete(relations_of(doc), set(names))
        self.note("relations left out as a member is not an entity", len(relations_of(doc)) - len(relations))
        names |= {r.id: f"{'E' if _roles(r)[:1] == [_TRIGGER] else 'R'}{n}" for n, r in enumerate(relations, 1)}
        for relation in relations:
            name, roles, members = names[relation.id], _roles(relation), [names[id] for id in relation.members]
            arguments = [f"{self._word(role)}:{member}" for role, member in zip(roles, members, strict=True)]
            if relation.features.get("symmetric") is True or (name[0] == "R" and len(members) != 2):
                lines.append(f"*\t{self._word(relation.type)} {' '.join(members)}")
                continue
            opening = (
                [f"{self._word(relation.type)}:{members[0]}", *arguments[1:]]
                if name[0] == "E"
                else [self._word(relation.type), *arguments]
            )
            lines.append(f"{name}\t{' '.join(opening)}")
            described.append((name, {key: value for key, value in relation.features.items() if key != "roles"}))
        for name, features in described:
            for key, value in features.items():
                for kind, rest in self._feature_lines(name, key, value):
                    lines.append(f"{kind}{len(lines) + 1}\t{rest}")
        standoff = "".join(f"{line}\n" for line in lines)
        return Files(doc.name, {".txt": doc.text.encode(errors="replace"), ".ann": standoff.encode(errors="replace")})

    def _feature_lines(self, name: str, key: str, value: Any) -> list[tuple[str, str]]:
        if key == "references" and isinstance(value, list) and all(isinstance(v, dict) and "id" in v for v in value):
            return [("N", f"Reference {name} {self._word(v['id'])}\t{_one_line(v.get('text', ''))}") for v in value]
        if key == "note" or (value is not True and as_text(value).split() != [as_text(value)]):
            return [("#", f"{'AnnotatorNotes' if key == 'note' else self._word(key)} {name}\t{_one_line(value)}")]
        return [("A", f"{self._word(key)} {name}" + ("" if value is True else f" {as_text(value)}"))]

    def _word(self, name: Any) -> str:
        word = "_".join(as_text(name).split()) or "_"
        self.note(f"names written with '_' for their spaces, as in '{word}'", word != name)
        return word


def _relation(
    name: str, type: str, arguments: list[str], ids: dict[str, int], features: dict[str, Any]
) -> dict[str, Any]:
    pairs = [argument.rpartition(":")[::2] for argument in arguments]
    if name[0] == "E":
        type, _, trigger = type.rpartition(":")
        pairs.insert(0, (_TRIGGER, trigger))
    if name[0] == "*":
        features["symmetric"] = True
    elif (roles := [role for role, _ in pairs]) != _ROLES:
        features["roles"] = roles
    return {"type": type, "members": [ids[member] for _, member in pairs], "set": GOLD, "features": features}


def _roles(relation: Relation) -> list[str]:
    roles = relation.features.get("roles")
    fits = isinstance(roles, list) and len(roles) == len(relation.members)
    return roles if fits else [f"Arg{number + 1}" for number in range(len(relation.members))]  # pyright: ignore[reportReturnType]


def _complete(relations: list[Relation], entity_ids: set[int]) -> list[Relation]:
    """The relations whose members will all be written."""
    while True:
        known = entity_ids | {relation.id for relation in relations}
        kept = [r for r in relations if r.members and r.id not in entity_ids and known.issuperset(r.members)]
        if len(kept) == len(relations):
            return kept
        relations = kept


def _pieces(entity: Annotation, fragments: Any) -> list[tuple[int, int]]:
    """A span cannot hold a line break, so it is cut there."""
    try:
        spans = [(int(start), int(end)) for start, end in fragments]
    except (TypeError, ValueError):
        spans = [(entity.start, entity.end)]
    pieces = [match.span() for start, end in spans for match in _LINE.finditer(entity.layer.text, start, end)]
    return pieces or [(entity.start, entity.start)]


def _one_line(value: Any) -> str:
    return " ".join(_LINE.findall(as_text(value)))
