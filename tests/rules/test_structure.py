"""What import-linter cannot hold: who may set a field."""

import ast
from pathlib import Path

import jobnet


def test_one_module_sets_the_start_deadline():
    setting = {
        path.name
        for path in Path(jobnet.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and node.attr.startswith("start_deadline")
    }
    assert setting == {"start_deadlines.py"}
