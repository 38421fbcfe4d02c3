"""Imports point one way, as the table in docs/architecture.md says."""

import ast
import re

from support import ROOT

LAYERS = re.findall(r"^\| .*?`(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def imported_layers(path):
    package = ["facsline", *path.relative_to(ROOT).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            names = [
                ".".join(filter(None, [*start, node.module, each.name])) for each in node.names
            ]
        else:
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        for name in names:
            if (parts := name.split("."))[0] in ("facsline", "benchmarks", "recipes", "tests"):
                yield parts[parts[0] == "facsline"]


def test_each_layer_imports_only_those_below_it():
    installed = set(re.findall(r'"facsline\.(\w+)"', (ROOT / "pyproject.toml").read_text()))
    assert set(LAYERS) == installed
    edges = {
        (layer, other, path.name)
        for layer in LAYERS
        for path in (ROOT / layer).rglob("*.py")
        for other in imported_layers(path)
    }
    assert ("realtime", "engines", "pipeline.py") in edges
    assert [edge for edge in edges if edge[1] not in LAYERS[LAYERS.index(edge[0]) :]] == []
