"""Turns files, text, mappings and `Jobnet`s into plain trees that can still name their lines."""

import gc
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import yaml

from jobnet import limits
from jobnet.definitions.problems import DefinitionError, KeyPath, Place, Problems
from jobnet.definitions.python.builder import Jobnet
from jobnet.definitions.syntax import LITERAL, TOO_DEEP, TOO_LARGE, Plain, Unreadable, copy_tree, is_null
from jobnet.definitions.yaml_syntax import build_trees, find_lines
from jobnet.timing.hints import hint, quoted

if TYPE_CHECKING:
    from pydantic import BaseModel

__all__ = ["DefinitionError", "Document", "Source", "Text", "load_definitions", "load_documents", "validate"]

M = TypeVar("M", bound="BaseModel")


@dataclass(frozen=True, slots=True)
class Text:
    """YAML or JSON that is not in a file. `name` is what errors call it."""

    content: str
    name: str = "<input>"


Source: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any] | Text | Jobnet


@dataclass(eq=False, slots=True)
class _Origin:
    name: str
    text: str | None = None

    def lines(self, paths: Collection[KeyPath]) -> Mapping[KeyPath, int]:
        return find_lines(self.text, paths) if self.text else {}


@dataclass(frozen=True, slots=True)
class Document:
    tree: Any
    place: Place
    folder: Path
    """What a relative path in it is relative to."""

    def line(self, *keys: str | int) -> int | None:
        path = self.place.at(*keys).path
        return self.place.origin.lines([path]).get(path)


@contextmanager
def without_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, and the collector's passes over them would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_definitions(source: Source, problems: Problems) -> list[Document]:
    """As `load_documents`, and also from Python: the path of a `.py` file is imported."""
    if isinstance(source, Jobnet):
        jobnets = [source]
    elif isinstance(source, str | os.PathLike) and Path(source).suffix == ".py":
        from jobnet.definitions.python.modules import jobnets_in

        try:
            jobnets = jobnets_in(Path(source))
        except Unreadable as error:
            problems.add(_Origin(os.fspath(source)), error.line, str(error))
            return []
    else:
        return load_documents(source, problems)
    return [document for jobnet in jobnets for document in _python_document(jobnet, problems)]


def _python_document(jobnet: Jobnet, problems: Problems) -> Iterator[Document]:
    from jobnet.definitions.python.documents import JobnetOrigin, document_of

    place = Place(problems, JobnetOrigin(jobnet), (0,))
    if problems.expects(place.origin):
        return  # One file of the input imported it from another.
    problems.expect(place.origin)
    try:
        yield Document(copy_tree(document_of(jobnet, place), place), place, Path(jobnet.written.file).parent)
    except Unreadable as error:
        place.report(error)


def load_documents(source: Source, problems: Problems | None = None) -> list[Document]:
    """The documents that are not empty. Mistakes go to `problems` if it is given, and are raised if not."""
    collected = Problems() if problems is None else problems
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    origin = _Origin(source.name if isinstance(source, Text) else str(path or ""))
    collected.expect(origin)
    trees: list[Any] = []
    try:
        if path is not None:
            trees = _parse(_read_file(path), origin, collected)
        elif isinstance(source, Text):
            trees = _parse(source.content, origin, collected)
        else:
            trees = [copy_tree(source, Place(collected, origin, (0,)))]
    except Unreadable as error:
        collected.add(origin, error.line, str(error) if origin.name else f"the definition is refused: {error}")
    if problems is None:
        collected.raise_any()
    folder = path.parent if path else Path()
    return [
        Document(tree, Place(collected, origin, (index,)), folder)
        for index, tree in enumerate(trees)
        if not is_null(tree)
    ]


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
        if len(content) > limits.FILE_BYTES:
            raise Unreadable(TOO_LARGE)
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable("the file is not UTF-8; save it with that encoding", line) from None
    except (OSError, ValueError) as error:
        if isinstance(error, Unreadable):
            raise
        raise Unreadable(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from None


def _parse(text: str, origin: _Origin, problems: Problems) -> list[Any]:
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    try:
        if len(text) > limits.FILE_BYTES or len(text.encode()) > limits.FILE_BYTES:
            raise Unreadable(TOO_LARGE)
    except UnicodeEncodeError as error:
        raise Unreadable("the text holds a lone surrogate", text.count("\n", 0, error.start) + 1) from None
    origin.text = text
    if re.match(r"\s*\{", text):
        try:
            tree = json.loads(
                text, object_pairs_hook=_json_object, parse_int=_number, parse_float=_number, parse_constant=str
            )
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        except ValueError:
            pass  # YAML's flow style, or a mistake that the YAML parser will name with its line
        else:
            # YAML, which finds the lines, allows neither leading tabs nor escaped surrogate pairs.
            origin.text = re.sub(r"\\u[dD][89a-fA-F]", r"\\u00", text.replace("\t", " "))
            return [copy_tree(tree, Place(problems, origin, (0,)))]
    try:
        return build_trees(text, lambda line, cause: problems.add(origin, line, cause))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise Unreadable(f"this is not YAML: {error.reason}; is it a text file, saved as UTF-8?", line) from None


def _number(text: str) -> str:
    return Plain(text) if LITERAL.fullmatch(text) else text


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("repeated key")
    return mapping


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> Unreadable:
    cause = f"this is not valid YAML: {error.problem}"
    if "nesting depth" in cause:
        cause = TOO_DEEP  # libyaml looks ahead, and may reach its own limit before it reports the first bracket
    if error.problem_mark is None:
        return Unreadable(cause)
    mark, context = error.problem_mark, error.context_mark
    if error.context and context and context.line != mark.line:
        cause += f" {error.context} that starts on line {context.line + 1}"
    nearby = "\n".join(text[max(0, mark.index - 400) : mark.index].split("\n")[-2:])
    if text.startswith("```", mark.index):
        cause += "; remove the Markdown fence"
    elif "\N{NO-BREAK SPACE}" in nearby or "\N{IDEOGRAPHIC SPACE}" in nearby:
        cause += "; this line or the one before holds a no-break or full-width space"
    elif re.search(r"^\s*//", nearby, re.MULTILINE):
        cause += "; comments start with #, not //"
    elif text[mark.index : mark.index + 1] == "\t":
        cause += "; indent with spaces, not tabs"
    elif "alias" in (error.context or "") or text[mark.index : mark.index + 1] in ("@", "%", "`"):
        cause += "; put quotes around a value that starts with *, @, % or `"
    elif "mapping values" in cause:
        cause += "; check the indentation, and put quotes around a value that holds ': '"
    return Unreadable(cause, mark.line + 1)


def validate(model: type[M], source: Source) -> M:
    """Read one document into a pydantic model. A key with no value counts as absent, and an empty file as `{}`."""
    from pydantic import ValidationError

    problems = Problems()
    documents = load_documents(source, problems)
    if not documents:
        problems.raise_any()
        documents = [Document({}, Place(problems, _Origin(""), (0,)), Path())]
    document, *others = documents
    if others:
        others[0].place.report("expected one document, found several")
    try:
        result = model.model_validate(_without_nulls(document.tree))
    except ValidationError as failure:
        for error in failure.errors(include_url=False):
            path = _written_part(document.tree, error["loc"])
            if error["type"] == "extra_forbidden":
                key = str(error["loc"][-1])
                cause = f"unknown key {quoted(key)}{hint(key, _keys_of(model))}"
            elif error["type"] == "missing":
                cause = f"the key {error['loc'][-1]} is missing"
            else:
                keys = [f"{key}: " for key in path if isinstance(key, str)]
                message = error["msg"].removeprefix("Value error, ")
                cause = "".join(keys[-1:]) + message[:1].lower() + message[1:]
            document.place.report(cause, *path)
    problems.raise_any()
    return result


def plain_document(source: Source) -> dict[str, Any]:
    """The one document of a source that `validate` has accepted, as JSON can carry it."""
    return next((_without_nulls(document.tree) for document in load_documents(source)), {})


def _without_nulls(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _without_nulls(value) for key, value in node.items() if not is_null(value)}
    if isinstance(node, list):
        return [_without_nulls(item) for item in node]
    return str(node) if isinstance(node, Plain) else node


def _written_part(node: Any, location: KeyPath) -> KeyPath:
    """Pydantic's locations also name the members of unions, which are no keys of the file."""
    path = []
    for key in location:
        if (isinstance(node, dict) and key in node) or (isinstance(node, list) and key in range(len(node))):
            node = node[key]  # type: ignore[index]
            path.append(key)
    return tuple(path)


def _keys_of(model: "type[BaseModel]") -> set[str]:
    from pydantic import PydanticUserError

    try:
        schema = model.model_json_schema()
    except PydanticUserError:
        return set(model.model_fields)
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}
