"""Benchmarks run seldom, and import much of what they need only when they get to it."""

import ast
import importlib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_what_the_benchmarks_import_from_the_project_exists():
    missing = []
    for path in sorted((ROOT / "benchmarks").glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(("w2vcli", "tests")):
                names = [alias.name for alias in node.names]
                module = importlib.__import__(node.module, fromlist=names)
                missing += [(path.name, name) for name in names if not hasattr(module, name)]
    assert not missing
