"""A function's parameters and their types, also where its module imports a type only for type checkers."""

from __future__ import annotations

import ast
import inspect
import sys
import types
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

NONE = inspect.Parameter.empty


@cache
def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return _signature(function).parameters


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:
        return inspect.Signature()
    except NameError:  # From 3.14 on, Python evaluates all annotations here unless it is told not to.
        as_text: dict[str, Any] = {"annotation_format": import_module("annotationlib").Format.STRING}
        return inspect.signature(function, **as_text)


@cache
def annotation_of(function: Callable[..., Any], name: str) -> Any:
    """One at a time, so that a type which cannot be found matters only to an argument that is given."""
    return resolved(parameters_of(function)[name].annotation, _module_of(function))


def annotation_of_result(function: Callable[..., Any]) -> Any:
    return resolved(_signature(function).return_annotation, _module_of(function))


def _module_of(function: Callable[..., Any]) -> Any:
    return sys.modules.get(getattr(inspect.unwrap(function), "__module__", ""))


def resolved(annotation: Any, module: Any) -> Any:
    """The type that an annotation in this module means. `NONE` if it names one that does not exist at run time."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return resolved(_evaluated(annotation, module), module)
    except NameError:
        return NONE


def _evaluated(annotation: str, module: Any) -> Any:
    tree = ast.parse(annotation, mode="eval")
    code = ast.unparse(tree if hasattr(types, "UnionType") else _Unions().visit(tree))
    return eval(code, getattr(module, "__dict__", {}), _ForCheckers(module))


class _Unions(ast.NodeTransformer):
    """Python 3.9 lets `X | None` be written, but cannot evaluate it."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        left, right = (ast.unparse(self.visit(each)) for each in (node.left, node.right))
        return ast.parse(f"__import__('typing').Union[{left}, {right}]", mode="eval").body


class _ForCheckers(dict[str, Any]):
    """The names that a module imports under `if TYPE_CHECKING`. Each is imported when it is asked for."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __missing__(self, name: str) -> Any:
        if name not in getattr(self._module, "__dict__", ()):
            for statement in _imports_for_checkers(self._module):
                if any((each.asname or each.name.partition(".")[0]) == name for each in statement.names):
                    found = {"__name__": self._module.__name__, "__package__": self._module.__package__}
                    with suppress(ImportError):
                        exec(ast.unparse(statement), found)
                        return found[name]
        raise KeyError(name)


@cache
def _imports_for_checkers(module: Any) -> list[ast.Import | ast.ImportFrom]:
    try:
        tree = ast.parse(inspect.getsource(module))
    except (OSError, TypeError):
        return []
    blocks = (each for each in tree.body if isinstance(each, ast.If) and "TYPE_CHECKING" in ast.unparse(each.test))
    return [each for block in blocks for each in block.body if isinstance(each, (ast.Import, ast.ImportFrom))]
