"""Imports run one way: between the packages, between the folders of each, and between files."""

import ast
import os
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from support import ROOT

LAYERS = ["pipeline", "modules", "wrappers"]


def imports_of(file):
    """The source files that it imports, also inside functions and only for type checking."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            place = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                tried = (f"{own}{end}" for own in (place / name.name, place) for end in (".py", "/__init__.py"))
                yield Path(next(filter(os.path.isfile, tried))).relative_to(ROOT)


@pytest.fixture(scope="module")
def imports():
    files = (file for layer in LAYERS for file in (ROOT / layer).rglob("*.py"))
    found = {(file.relative_to(ROOT), other) for file in files for other in imports_of(file)}
    assert len(found) > 500
    return sorted(pair for pair in found if pair[1].parts[0] in LAYERS)


def test_no_package_imports_one_above_it(imports):
    assert [(a, b) for a, b in imports if LAYERS.index(a.parts[0]) < LAYERS.index(b.parts[0])] == []


@pytest.mark.parametrize("depth", [2, None], ids=["folders", "files"])
def test_there_are_no_circles(imports, depth):
    graph = defaultdict(set)
    for file, other in imports:
        if file.parts[:depth] != other.parts[:depth]:
            graph["/".join(file.parts[:depth])].add("/".join(other.parts[:depth]))
    TopologicalSorter(graph).prepare()


def test_the_learners_know_nothing_of_documents(imports):
    used = {other.parts[:2] for file, other in imports if file.parts[:2] == ("modules", "learning")}
    assert {name for layer, name in used if layer == "modules"} == {"kernels", "learning"}
