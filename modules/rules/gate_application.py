"""Turns a saved GATE application (`.gapp`, `.xgapp`) into a pipeline file."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

from lxml import etree

from ...pipeline import InputError, MargentError
from ...pipeline.loading import escape
from ...pipeline.safe_xml import Element, read_xml
from .jape import Jape

_NEVER, _WHEN_FEATURE = "2", "4"
_GAZETTEER = {
    "caseSensitive": "case-sensitive",
    "wholeWordsOnly": "whole-words-only",
    "longestMatchOnly": "longest-match-only",
    "gazetteerFeatureSeparator": "feature-separator",
    "annotationSetName": "output-set",
    "encoding": "encoding",
}
_TRANSDUCER = {"inputASName": "input-set", "outputASName": "output-set", "encoding": "encoding"}
_NEAREST = {
    "POSTagger": "<tagger/>, whose tags are those of Universal Dependencies",
    "Morph": "<lemmatizer/>",
    "SnowballStemmer": "<stemmer/>",
    "OrthoMatcher": "<coreference/>",
}
_ENTITIES = ("Person", "Organization", "Location", "Date", "Money", "Percent", "Address")
_MAX_DEPTH = 50


def convert_application(file: Path, output_folder: Path) -> tuple[bytes, list[str]]:
    """The pipeline's XML, with paths relative to `output_folder`, and a line for each thing that did not carry over."""
    root = read_xml(file, InputError)
    application = root if root.find("prList") is not None else root.find("application")
    if application is None or application.find("prList") is None:
        raise InputError(f"this is not a saved GATE application: <{root.tag}> holds no list of resources", file)
    pipeline = etree.Element("pipeline", name=application.findtext("resourceName") or file.stem)
    converter = _Converter(file, output_folder)
    converter.controller(application, pipeline, 0)
    if pipeline.find(".//tokenizer") is None and pipeline.find(".//sentence-splitter") is not None:
        pipeline.set("expects", "Token")
    return etree.tostring(pipeline, encoding="utf-8", pretty_print=True), converter.notes


class _Converter:
    def __init__(self, file: Path, output_folder: Path) -> None:
        self._file, self._output_folder = file, output_folder
        self.notes: list[str] = []

    def controller(self, controller: Element, parent: Element, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise InputError("the application contains itself", self._file, controller.sourceline)
        strategies = {self._target(s.find("pr")): s for s in controller.iterfind("strategiesList/localList/*[pr]")}
        for resource in map(self._target, controller.iterfind("prList/localList/*")):
            strategy, holder = strategies.get(resource), parent
            mode = None if strategy is None else strategy.findtext("runMode")
            if mode == _NEVER:
                self._note(parent, resource, "is switched off, and was left out")
                continue
            if strategy is not None and mode == _WHEN_FEATURE:
                feature, value = (escape(strategy.findtext(tag) or "") for tag in ("featureName", "featureValue"))
                holder = etree.SubElement(parent, "if", {"feature": feature, "equals": value})
            if resource.find("prList") is not None:
                self.controller(resource, holder, depth + 1)
            else:
                self._resource(resource, holder)

    def _resource(self, resource: Element, parent: Element) -> None:
        kind = (resource.findtext("resourceType") or "").rpartition(".")[2]
        entries = (
            entry for tag in ("initParams", "runtimeParams") for entry in resource.iterfind(f"{tag}/localMap/entry")
        )
        params = {self._target(entry[0]).text: self._target(entry[1]) for entry in entries if len(entry) == 2}
        texts = {name: "" if value.tag == "null" else value.text or "" for name, value in params.items()}
        if kind in ("DefaultTokeniser", "SimpleTokeniser"):
            etree.SubElement(parent, "tokenizer", language="en" if kind == "DefaultTokeniser" else "und", style="annie")
            self._note_differences(parent, resource, params)
        elif kind in ("SentenceSplitter", "RegexSentenceSplitter"):
            etree.SubElement(parent, "sentence-splitter", splits="always")
            self._note_differences(parent, resource, params)
        elif kind == "DefaultGazetteer":
            self._with_file(
                parent, resource, "gazetteer", "lists", params.get("listsURL"), _attributes(texts, _GAZETTEER)
            )
        elif kind in ("Transducer", "ANNIETransducer"):
            self._with_file(
                parent, resource, "jape", "grammar", params.get("grammarURL"), _attributes(texts, _TRANSDUCER)
            )
        elif kind == "AnnotationDeletePR":
            self._reset(parent, resource, params)
        elif kind == "AnnotationSetTransfer" and not texts.get("textTagName"):
            types = " ".join(_strings(params.get("annotationTypes"))) or "*"
            sets = {"set": texts.get("inputASName", ""), "to-set": texts.get("outputASName", "")}
            etree.SubElement(parent, "copy" if texts.get("copyAnnotations") == "true" else "rename", sets, types=types)
        elif kind in _NEAREST:
            self._note(parent, resource, f"was left out; the nearest module is {_NEAREST[kind]}")
        else:
            self._note(parent, resource, "has no counterpart")

    def _reset(self, parent: Element, resource: Element, params: dict[str, Element]) -> None:
        types, to_remove = (
            " ".join(_strings(params.get("annotationTypes"))) or "*",
            _strings(params.get("setsToRemove")),
        )
        for name in to_remove or ([] if "" in _strings(params.get("setsToKeep")) else [""]):
            etree.SubElement(parent, "delete", {"types": types} | ({"set": escape(name)} if name else {}))
        if not to_remove:
            self._note(parent, resource, "now clears only the default set")

    def _with_file(
        self, parent: Element, resource: Element, module: str, name: str, url: Element, attributes: dict[str, str]
    ) -> None:
        address = "" if url is None else "".join(url.itertext()).strip()
        if address.startswith("$relpath$"):
            file = self._file.parent / unquote(address.removeprefix("$relpath$"))
        elif address.startswith("file:"):
            file = Path(url2pathname(urlparse(address).path))
        else:
            remedy = f'copy the files out of it and add <{module} {name}="..."/>, or use <include pipeline="english"/>'
            self._note(parent, resource, f"reads {address or 'its default files'} from a GATE plug-in; {remedy}")
            return
        relative = Path(os.path.relpath(file, self._output_folder)).as_posix()
        element = etree.SubElement(parent, module, {name: escape(relative)} | attributes)
        if not file.is_file():
            self._note(parent, resource, f"needs {relative}, which does not exist")
        elif module == "jape":
            try:
                grammar = Jape(grammar=file, encoding=attributes.get("encoding"))
            except MargentError as error:
                self.notes.append(str(error))
            else:  # GATE has no notion of entities, and `margent run` would show nothing.
                if "output-set" not in attributes and (
                    usual := [type for type in grammar.outputs if type in _ENTITIES]
                ):
                    element.set("entities", " ".join(usual))

    def _note_differences(self, parent: Element, resource: Element, params: dict[str, Element]) -> None:
        for name, value in params.items():
            text = "".join(value.itertext()).strip()
            if text and (name.endswith("Name") or text.startswith(("$relpath$", "file:"))):
                self._note(parent, resource, f"sets {name} to {text}, which has no counterpart")

    def _note(self, parent: Element, resource: Element, remark: str) -> None:
        self.notes.append(f"{resource.findtext('resourceName')} ({resource.findtext('resourceType')}) {remark}")
        parent.append(etree.Comment(f" {re.sub('-+', '-', self.notes[-1])} "))

    def _target(self, element: Element) -> Element:
        """XStream writes a repeated object as a relative path to its first occurrence."""
        if (reference := element.get("reference")) is None:
            return element
        found = element.xpath(reference) if re.fullmatch(r"(\.\./|[\w.-]+(\[\d+\])?(/|$))+", reference) else None
        if not found:
            raise InputError(f"the reference {reference!r} leads nowhere", self._file, element.sourceline)
        return found[0]


def _attributes(texts: dict[str, str], names: dict[str, str]) -> dict[str, str]:
    """An empty value is the default, except that it switches the feature separator off."""
    given = {ours: texts[theirs] for theirs, ours in names.items() if theirs in texts}
    return {name: escape(text) for name, text in given.items() if text or name == "feature-separator"}


def _strings(collection: Element) -> list[str]:
    return [] if collection is None else [item.text or "" for item in collection.iterfind(".//localList/*")]
