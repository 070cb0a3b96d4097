"""No test runs the benchmarks or the training, so a renamed module would break them unseen."""

import ast
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_all_that_the_scripts_import_from_the_package_exists():
    imported = {
        (node.module, alias.name)
        for path in [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("training/**/*.py")]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pipeline")
        for alias in node.names
    }
    assert len(imported) > 20
    missing = [each for each in imported if not (hasattr(import_module(each[0]), each[1]) or find_spec(".".join(each)))]
    assert missing == []
