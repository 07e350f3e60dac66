"""Stored bodies on their way back to a definition file, or to a newer snapshot of what they include."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import yaml

from jobnet.definitions.includes import Body, Includes, check_job_count, included_by, variants, without_snapshot
from jobnet.definitions.named_calendars import PRIVATE, map_calendars, without_name
from jobnet.definitions.rates import Limit
from jobnet.definitions.syntax import LITERAL

_Dumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def to_document(
    tenant: str,
    bodies: Mapping[str, Body],
    resources: Mapping[str, Limit] | None,
    calendars: Mapping[str, Body] | None = None,
) -> dict[str, Any]:
    """A document that reads back as the same bodies. It declares `calendars`, or else those that the bodies name.

    A calendar with dates and no name gets a private one, so that it is written once.
    """
    named: dict[str, Body] = {}
    private: dict[str, tuple[str, Body]] = {}
    seen: dict[int, str] = {}

    def shortened(calendar: Body) -> str | Body:
        if "name" in calendar:
            named[calendar["name"]] = calendar
            return str(calendar["name"])
        if not calendar.keys() & {"dates", "closed", "open"}:
            return calendar
        if id(calendar) not in seen:
            seen[id(calendar)] = private.setdefault(repr(calendar), (f"{PRIVATE}copy-{len(private) + 1}", calendar))[0]
        return seen[id(calendar)]

    jobnets = {name: map_calendars(without_snapshot(body), shortened) for name, body in bodies.items()}
    declared = {name: without_name(each) for name, each in (named if calendars is None else calendars).items()}
    document: dict[str, Any] = {"tenant": tenant}
    if resources:
        document["resources"] = dict(resources)
    if declared or private:
        document["calendars"] = declared | dict(private.values())
    return document | {"jobnets": jobnets}


class _Writer(_Dumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(writer: Any, text: str) -> Any:
    # PyYAML quotes what YAML 1.1 would misread. Our reader also takes 1e3 as a number, and people expect "08" quoted.
    lines = text.removesuffix("\n").split("\n")
    style = None
    if "\n" in text and lines[-1] and all(line.isprintable() and line == line.rstrip() for line in lines):
        style = "|"
    elif LITERAL.fullmatch(text) or re.match(r"[0-9:]+$|\*|[0-9][0-9,/*-]* ", text) or not text.isprintable():
        style = '"'
    return writer.represent_scalar("tag:yaml.org,2002:str", text, style=style)


def _represent_list(writer: Any, items: list[object]) -> Any:
    short = len(items) <= 12 and not any(isinstance(item, dict | list) for item in items)
    return writer.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


_Writer.add_representer(str, _represent_text)
_Writer.add_representer(list, _represent_list)


def dump_yaml(documents: Sequence[dict[str, Any]]) -> str:
    text: str = yaml.dump_all(documents, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=2**20)
    return text


def refresh_includes(body: Body, lookup: Callable[[str], Body | None]) -> Body:
    """The body with a new snapshot of the jobnets that it includes."""
    includes = Includes(lookup)
    for _, keys in variants(body):
        # The body does not know its own name; a cycle through it shows when `lookup` leads back to it.
        check_job_count(len(keys.get("jobs", ())) + sum(includes.count(name, ("",)) for name in included_by(keys)))
    snapshot = includes.snapshot(body)
    return without_snapshot(body) | ({"included": snapshot} if snapshot else {})
