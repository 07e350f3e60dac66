"""Builds trees from YAML's parser events.

PyYAML's own loaders read `22:00` as 1320 and `no` as false, let a repeated key win silently, and recurse, so that deep
nesting kills the process. Here an alias is shared, never copied, but counts against the limits as if it were.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from jobnet import limits
from jobnet.definitions.problems import KeyPath
from jobnet.definitions.syntax import LITERAL, TOO_DEEP, TOO_LARGE, Plain, Unreadable
from jobnet.timing.hints import hint, quoted

_Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LITERAL_STARTS = frozenset(("", *"~nNtTfF-0123456789"))
_STANDARD_TAG = "tag:yaml.org,2002:"
_TAGS = {"!", *(_STANDARD_TAG + name for name in ("str", "int", "float", "bool", "null", "map", "seq", "timestamp"))}
_NO_KEY: Any = object()
_MERGE: Any = object()
_IGNORED: Any = object()


def _events(text: str) -> Iterator[Any]:
    return iter(_Loader(text).get_event, None)


def build_trees(text: str, report: Callable[[int, str], None]) -> list[Any]:
    """One tree for each document. `report` gets the line and cause of each mistake that reading can go on after."""
    documents: list[Any] = []
    # Each anchor's node, its size with aliases expanded, and its levels of nesting.
    anchors: dict[str, tuple[Any, int, int]] = {}
    stack: list[tuple[Any, Any, Any, Any]] = []
    container: Any = documents
    key, merged = _NO_KEY, None
    written, expansion, deepest = len(text.encode()), 0, 0
    is_literal = LITERAL.fullmatch
    # The same few keys and values come again and again; one copy of each saves most of a large file's memory.
    texts: dict[str, str] = {}
    node: Any
    for event in _events(text):
        kind = type(event)
        if kind is ScalarEvent:
            node = event.value
            node = texts.setdefault(node, node)
            if event.style or event.tag:
                node = _marked_scalar(event, node, report)
            elif key is _NO_KEY and type(container) is dict:
                if node == "<<":
                    key = _MERGE
                    continue
            elif node[:1] in _LITERAL_STARTS and is_literal(node):
                node = Plain(node)
            if event.anchor:
                anchors[event.anchor] = (node, len(node.encode()), 0)
        elif kind is MappingStartEvent or kind is SequenceStartEvent:
            if event.tag:
                _check_tag(event, report)
            anchored = None
            if event.anchor:
                anchors.pop(event.anchor, None)
                anchored = (event.anchor, event.start_mark.index + expansion, deepest)
                deepest = 0
            stack.append((container, key, merged, anchored))
            container, key, merged = {} if kind is MappingStartEvent else [], _NO_KEY, None
            if len(stack) > deepest:
                deepest = len(stack)
                if deepest > limits.NESTING:
                    raise Unreadable(TOO_DEEP, _line(event))
            continue
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            node = container if merged is None else {**merged, **container}
            container, key, merged, anchored = stack.pop()
            if anchored:
                name, start, deepest_before = anchored
                anchors[name] = (node, event.end_mark.index + expansion - start, deepest - len(stack))
                deepest = max(deepest, deepest_before)
        elif kind is AliasEvent:
            if event.anchor not in anchors:
                cause = f"no anchor &{event.anchor} is complete before this alias{hint(event.anchor, anchors)}"
                raise Unreadable(cause, _line(event))
            node, size, height = anchors[event.anchor]
            expansion += size
            deepest = max(deepest, len(stack) + height)
            if deepest > limits.NESTING:
                raise Unreadable(TOO_DEEP, _line(event))
            if written + expansion > limits.FILE_BYTES:
                raise Unreadable(f"{TOO_LARGE} once its aliases are expanded", _line(event))
        else:
            anchors.clear()
            continue

        if type(container) is list:
            container.append(node)
        elif key is _NO_KEY:
            if not isinstance(node, str):
                report(_line(event), "a key must be text; put quotes around a value that starts with { or [")
                key = _IGNORED
            elif node in container:
                report(_line(event), f"the key {quoted(node)} is repeated")
                key = _IGNORED
            else:
                key = str(node)
        else:
            if key is _MERGE:
                merged = _merge(merged or {}, node, event, report)
            elif key is not _IGNORED:
                container[key] = node
            key = _NO_KEY
    return documents


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _marked_scalar(event: Any, text: str, report: Callable[[int, str], None]) -> str:
    if "\0" in text:
        report(_line(event), f"{quoted(text)} holds a NUL character")
    if event.tag:
        _check_tag(event, report)
        if event.tag not in ("!", _STANDARD_TAG + "str") and LITERAL.fullmatch(text):
            return Plain(text)
    return text


def _check_tag(event: Any, report: Callable[[int, str], None]) -> None:
    if event.tag not in _TAGS:
        tag = event.tag.replace(_STANDARD_TAG, "!!")
        report(_line(event), f"the tag {quoted(tag)} is not supported; put quotes around a value that starts with !")


def _merge(merged: dict[str, Any], node: Any, event: Any, report: Callable[[int, str], None]) -> dict[str, Any]:
    for mapping in node if isinstance(node, list) else [node]:
        if not isinstance(mapping, dict):
            report(_line(event), "<< takes a mapping or a list of mappings")
            continue
        for key, value in mapping.items():
            merged.setdefault(key, value)
    return merged


def find_lines(text: str, paths: Collection[KeyPath]) -> dict[KeyPath, int]:
    """The line of each path, or of as much of it as is written out, which stops at an alias or a merge."""
    wanted = {path[:length] for path in paths for length in range(1, len(path) + 1)}
    unfinished = set(wanted)
    lines: dict[KeyPath, int] = {}
    # Each open container: its path if anything inside is wanted, whether it is a mapping, nodes seen, last key.
    stack: list[list[Any]] = [[(), False, 0, None]]
    try:
        for event in _events(text):
            kind = type(event)
            if kind is MappingEndEvent or kind is SequenceEndEvent:
                stack.pop()
            elif kind in (ScalarEvent, AliasEvent, MappingStartEvent, SequenceStartEvent):
                frame = stack[-1]
                parent, is_mapping, seen, _ = frame
                path = None
                if parent is not None:
                    frame[2] += 1
                    if not is_mapping or seen % 2 == 0:
                        frame[3] = getattr(event, "value", None) if is_mapping else seen
                    if (*parent, frame[3]) in wanted:
                        path = (*parent, frame[3])
                        lines.setdefault(path, _line(event))
                        unfinished.discard(path)
                if not unfinished:
                    break
                if kind is MappingStartEvent or kind is SequenceStartEvent:
                    stack.append([path, kind is MappingStartEvent, 0, None])
    except yaml.YAMLError:
        pass  # valid JSON that is not YAML: the rest is named by its keys
    found = {path: [lines[path[:n]] for n in range(1, len(path) + 1) if path[:n] in lines] for path in paths}
    return {path: known[-1] for path, known in found.items() if known}
