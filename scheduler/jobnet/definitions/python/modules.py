"""Imports a definition file that is Python, under the name by which a worker will import its functions."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from jobnet.definitions.python.builder import Jobnet
from jobnet.definitions.syntax import Unreadable
from jobnet.errors import BadInput
from jobnet_worker.runners.process.django_project import set_up_django

_loaded: dict[str, ModuleType] = {}
"""The modules that were imported as definition files. Reading one again runs it again, since it may have changed."""


def shown(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def module_name(path: Path) -> tuple[Path, str]:
    """The folder that must be on Python's path, and the file's name from there."""
    path = Path(os.path.abspath(path))
    parts = path.with_suffix("").parts if path.stem != "__init__" else path.parent.parts
    root = path.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    if root == path.parent:
        # A worker has its working folder on the path. From there, any folder is a package.
        searched = {Path(os.path.abspath(each)) for each in ("", *sys.path)}
        nearest = next((folder for folder in path.parents if folder in searched), root)
        if all(part.isidentifier() for part in parts[len(nearest.parts) : -1]):
            root = nearest
    if "." in path.stem:
        raise BadInput(f"Python cannot import a file named {path.name}; rename it without the inner dot")
    return root, ".".join(parts[len(root.parts) :])


@contextmanager
def importable(*folders: str | Path) -> Iterator[None]:
    added = [str(folder) for folder in folders]
    sys.path[:0] = added
    invalidate_caches()
    try:
        yield
    finally:
        for folder in added:
            if folder in sys.path:
                sys.path.remove(folder)


def load_app_before(sources: Iterable[object], app: object) -> None:
    """A file in Python may import what only works once its Celery app has set Django up, as a worker does first."""
    if isinstance(app, str) and any(isinstance(each, str | Path) and str(each).endswith(".py") for each in sources):
        from jobnet.definitions.importers.beat_entries import load_app

        load_app(app)


def jobnets_in(path: Path) -> list[Jobnet]:
    """Those that the module has at its top level, also in a list or a mapping."""
    try:
        source = path.read_bytes()
        root, name = module_name(path)
    except (OSError, BadInput) as error:
        raise Unreadable(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from None
    file = os.path.abspath(path)
    try:
        # What the module prints must not end up in a command's JSON.
        with importable(root, Path.cwd()), redirect_stdout(sys.stderr):
            set_up_django()
            module = _import(name, file, source)
    except Unreadable:
        raise
    except (Exception, SystemExit) as error:
        raise Unreadable(*describe_failure(error, file)) from None
    found: dict[Jobnet, None] = {}
    for value in list(vars(module).values()):
        # By `type`, since `isinstance` would make lazy objects, such as Django's, load what they stand for.
        items = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
        found |= dict.fromkeys(each for each in items if issubclass(type(each), Jobnet))
    if not found:
        raise Unreadable('it defines no jobnet; write one at its top level, as in etl = Jobnet("etl")')
    return list(found)


def _import(name: str, file: str, source: bytes) -> ModuleType:
    if name in _loaded and sys.modules.get(name) is _loaded.pop(name):
        del sys.modules[name]
    if parent := name.rpartition(".")[0]:
        import_module(parent)
    if module := sys.modules.get(name):
        if os.path.realpath(getattr(module, "__file__", None) or "") == os.path.realpath(file):
            return module
        raise Unreadable(f"another module is named {name}, so a worker could not import this one; rename the file")
    if name.partition(".")[0] in sys.stdlib_module_names:
        raise Unreadable(f"Python has a module named {name.partition('.')[0]} of its own; rename this one")
    spec = spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = _loaded[name] = module_from_spec(spec)
    # From its source, since cached bytecode outlives an edit within the same second.
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


def describe_failure(error: BaseException, file: str | None = None) -> tuple[str, int | None]:
    """The cause, with the last line of the user's code on the way to it; and the line of `file` that led there."""
    frames = [(each.filename, each.lineno, each.line) for each in traceback.extract_tb(error.__traceback__)]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno, error.text))
        cause = f"{type(error).__name__}: {error.msg}"
    libraries = (os.path.dirname(os.__file__), str(Path(__file__).parents[2]) + os.sep, "<")
    own = [each for each in frames if each[0] == file or not (each[0].startswith(libraries) or "-packages" in each[0])]
    if own:
        where, number, text = own[-1]
        cause += f", in `{(text or '').strip()[:200]}`" + ("" if where == file else f" at {shown(where)}:{number}")
    return cause, next((number for where, number, _ in reversed(frames) if where == file), None)
