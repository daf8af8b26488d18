"""Describes modules from their declarations: as Markdown for people, and as an XML Schema for editors."""

from collections.abc import Mapping

from lxml import etree
from lxml.builder import ElementMaker  # pyright: ignore[reportMissingImports] (lxml-stubs lacks it)

from .module import Module
from .parameters import REQUIRED, Configurable, Parameter, parameters_of
from .safe_xml import Element

_XS = "http://www.w3.org/2001/XMLSchema"
_xs = ElementMaker(namespace=_XS, nsmap={"xs": _XS})
_SCHEMA_TYPES = {int: "xs:integer", float: "xs:double", bool: "xs:boolean"}


def markdown(name: str, kind: type[Configurable], level: int = 2) -> str:
    blocks = [f"{'#' * level} `<{name}>`", kind.description()]
    if issubclass(kind, Module):
        sides = (("Needs", kind.inputs), ("Writes", [o.removeprefix("*.") for o in kind.outputs if o != "*"]))
        blocks.append(" ".join(f"{verb} {', '.join(f'`{n}`' for n in names)}." for verb, names in sides if names))
    if parameters := parameters_of(kind).values():
        rows = [("Parameter", "Value", "Default", "Meaning"), ("---",) * 4]
        rows += [(f"`{p.name}`", p.accepts, _default(p), p.help) for p in parameters]
        blocks.append("\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows))
    blocks += [markdown(part, part_type, level + 1) for part, part_type in kind.part_types.items()]
    return "\n\n".join(filter(None, blocks))


def reference_page(modules: Mapping[str, type[Module]]) -> str:
    head = "# Module reference\n\nWritten by `margent modules --markdown`. Lists are separated by spaces."
    return "\n\n".join([head, *(markdown(name, kind) for name, kind in modules.items())]) + "\n"


def xml_schema(modules: Mapping[str, type[Module]]) -> str:
    def open_element(name: str, attribute: str) -> Element:
        anything = _xs.sequence(_xs.any(minOccurs="0", maxOccurs="unbounded", processContents="skip"))
        required = _xs.attribute(name=attribute, use="required")
        return _xs.element(_xs.complexType(anything, required, _xs.anyAttribute(processContents="skip")), name=name)

    steps = [open_element("include", "pipeline"), open_element("module", "class")]
    steps += [_element(name, kind) for name, kind in modules.items()]
    param = _xs.complexType(_xs.attribute(name="name", use="required"), _xs.attribute(name="value"))
    content = _any_of(_xs.element(param, name="param"), _xs.group(ref="step"))
    root = _xs.complexType(content, _xs.attribute(name="name"), _xs.attribute(name="expects"))
    reference = _xs.simpleType(_xs.restriction(_xs.pattern(value=r".*$\{.+\}.*"), base="xs:string"), name="reference")
    empty = _xs.simpleType(_xs.restriction(_xs.length(value="0"), base="xs:string"), name="empty")
    group = _xs.group(_xs.choice(*steps), name="step")
    schema = _xs.schema(_xs.element(root, name="pipeline"), group, reference, empty)
    return etree.tostring(schema, encoding="unicode", pretty_print=True)


def _default(parameter: Parameter) -> str:
    if parameter.default is REQUIRED:
        return "required"
    text = parameter.format(parameter.default)
    return f"`{text}`" if text else ""


def _when() -> Element:
    return _xs.attribute(_xs.annotation(_xs.documentation("${flag} or WORD in ${list}: off unless true.")), name="when")


def _any_of(*choices: Element) -> Element:
    return _xs.choice(*choices, minOccurs="0", maxOccurs="unbounded")


def _element(name: str, kind: type[Configurable]) -> Element:
    children = [_element(part, part_type) for part, part_type in kind.part_types.items()]
    if issubclass(kind, Module) and kind.takes_modules:
        children = [_xs.group(ref="step")]
    content = _xs.complexType(_any_of(*children), *map(_attribute, parameters_of(kind).values()), _when())
    return _xs.element(_xs.annotation(_xs.documentation(kind.description())), content, name=name)


def _attribute(parameter: Parameter) -> Element:
    facets = [_xs.enumeration(value=choice) for choice in parameter.choices]
    if bounds := parameter.range:
        limits = (("minInclusive", bounds.minimum), ("maxInclusive", bounds.maximum))
        facets += [_xs(facet, value=str(limit)) for facet, limit in limits if abs(limit) != float("inf")]
    value = _xs.simpleType(_xs.restriction(*facets, base=_SCHEMA_TYPES.get(parameter.kind, "xs:string")))
    if parameter.many:
        value = _xs.simpleType(_xs.list(value))
    return _xs.attribute(
        _xs.annotation(_xs.documentation(parameter.help)),
        _xs.simpleType(_xs.union(value, memberTypes="reference empty" if parameter.default is None else "reference")),
        name=parameter.name,
        use="required" if parameter.default is REQUIRED else "optional",
    )
