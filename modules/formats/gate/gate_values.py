"""Feature values as GATE XML types them. No Java class is ever instantiated: an unknown one stays text."""

from collections.abc import Callable
from functools import lru_cache
from math import isfinite
from typing import Any

from ....pipeline import InputError
from ....pipeline.safe_xml import Element, parse_xml
from ..common.json_records import as_text, from_json, to_json
from ..common.xml_text import escape

STRING = "java.lang.String"
_WRAPPER = "gate.corpora.ObjectWrapper"
_MAX_ITEMS = 1_000_000
"""In one value. References let a short one stand for a huge one."""


def _boolean(text: str) -> bool:
    return text.strip().lower() == "true"


SCALARS: dict[str, Callable[[str], Any]] = {
    STRING: str,
    "java.lang.Boolean": _boolean,
    **dict.fromkeys(("java.lang.Integer", "java.lang.Long", "java.lang.Short", "java.math.BigInteger"), int),
    **dict.fromkeys(("java.lang.Double", "java.lang.Float", "java.math.BigDecimal"), float),
}
_XSTREAM_SCALARS: dict[str, Callable[[str], Any]] = {
    "boolean": _boolean,
    "null": lambda _: None,
    **dict.fromkeys(("string", "char", "date"), str),
    **dict.fromkeys(("int", "long", "short", "byte", "big-int"), int),
    **dict.fromkeys(("double", "float", "big-decimal"), float),
}


def read_features(parent: Element) -> dict[str, Any]:
    features = {}
    for feature in parent.iterchildren("Feature"):
        name, value = feature.find("Name"), feature.find("Value")
        if name is not None and value is not None:
            features[name.text or ""] = read_value(value)
    return features


def read_value(element: Element) -> Any:
    text, kind = element.text or "", element.get("className", STRING)
    try:
        if kind == _WRAPPER:
            wrapper = parse_xml(text.strip().encode(), None, InputError, "utf-8")
            return _from_xstream(wrapper[0], [_MAX_ITEMS])
        if (item_kind := element.get("itemClassName")) is not None:
            return [SCALARS.get(item_kind, str)(item) for item in text.split(";") if item]
        return SCALARS.get(kind, str)(text)
    except (ValueError, LookupError, SyntaxError, InputError, RecursionError):
        return text


def _from_xstream(element: Element, left: list[int]) -> Any:
    left[0] -= 1
    if left[0] < 0:
        raise ValueError("too many items")
    if reference := element.get("reference"):
        if (target := element.find(reference)) is None:
            raise LookupError(reference)
        return _from_xstream(target, left)
    kind = element.get("class") or element.tag
    if kind in _XSTREAM_SCALARS:
        return _XSTREAM_SCALARS[kind](element.text or "")
    if kind.endswith(("list", "set", "-array", "vector")):
        return [_from_xstream(item, left) for item in element]
    if kind.endswith("map"):
        return {as_text(_from_xstream(key, left)): _from_xstream(value, left) for key, value in element}
    raise LookupError(kind)


def features_xml(features: dict[str, Any]) -> str:
    return "".join([feature_xml(name, value) for name, value in features.items()])


def feature_xml(name: str, value: Any) -> str:
    """May hold characters that XML forbids."""
    if type(value) is str:
        return f'{_name_xml(name)}<Value className="{STRING}">{escape(value)}</Value></Feature>\n'
    return f"{_name_xml(name)}{value_xml('Value', value)}</Feature>\n"


@lru_cache(256)
def _name_xml(name: str) -> str:
    return f'<Feature><Name className="{STRING}">{escape(name)}</Name>'


def value_xml(tag: str, value: Any) -> str:
    if isinstance(value, str):
        kind, text = STRING, escape(value)
    elif isinstance(value, bool | int | float):
        kind, _, text = _number(value)
    elif value is None or isinstance(value, list | dict):
        inner_kind, content = _to_xstream(value)
        kind = _WRAPPER
        text = escape(f'<{_WRAPPER}><value class="{inner_kind}">{content}</value></{_WRAPPER}>')
    else:
        return value_xml(tag, from_json(to_json(value)))
    return f'<{tag} className="{kind}">{text}</{tag}>'


def _number(value: float) -> tuple[str, str, str]:
    """Its Java class, its XStream name and its text. gatenlp reads a BigDecimal but no Double."""
    if isinstance(value, bool):
        return "java.lang.Boolean", "boolean", str(value).lower()
    if isinstance(value, int):
        if -(1 << 31) <= value < 1 << 31:
            return "java.lang.Integer", "int", str(value)
        is_long = -(1 << 63) <= value < 1 << 63
        return ("java.lang.Long", "long", str(value)) if is_long else ("java.math.BigInteger", "big-int", str(value))
    if isfinite(value):
        return "java.math.BigDecimal", "big-decimal", repr(float(value))
    return "java.lang.Double", "double", repr(float(value)).replace("nan", "NaN").replace("inf", "Infinity")


def _to_xstream(value: Any) -> tuple[str, str]:
    if value is None:
        return "null", ""
    if isinstance(value, str):
        return "string", escape(value)
    if isinstance(value, bool | int | float):
        return _number(value)[1:]
    if isinstance(value, dict):
        return "linked-hash-map", "".join(f"<entry>{_item(key)}{_item(item)}</entry>" for key, item in value.items())
    if isinstance(value, list):
        return "list", "".join(map(_item, value))
    return _to_xstream(from_json(to_json(value)))


def _item(value: Any) -> str:
    kind, content = _to_xstream(value)
    return f"<{kind}>{content}</{kind}>"
