"""Merges the records of intra-mart's files by id, as its own import would, and names what is unknown in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from jobnet.definitions.importers.intra_mart.elements import Element, Parser
from jobnet.definitions.importers.linked import Lost
from jobnet.timing.hints import quoted

SCHEDULES = ("repeat", "datetime", "business-day")
KINDS = ("job-category", "jobnet-category", "job-detail", "jobnet", "trigger")
_WRAPPER = "im-job-scheduler-data"
_CHILDREN = {
    "job-category": ("parent-id", "localize"),
    "jobnet-category": ("parent-id", "localize"),
    "job-detail": ("category-id", "job-type", "job-path", "parameter", "localize"),
    "jobnet": ("category-id", "disallowConcurrent", "serialize", "parameter", "localize"),
    "trigger": ("jobnet-id", "description", "enable", "start-date", "end-date", "start-point", "parameter", *SCHEDULES),
    "localize": ("name", "description"),
    "serialize": ("job-id",),
    "repeat": ("count", "interval"),
    "datetime": ("time-zone", "years", "months", "days-of-month", "days-of-week", "hours", "minutes"),
    "business-day": ("calendar-id", "time-zone", "hours", "minutes"),
}
_ATTRIBUTES = {**dict.fromkeys(KINDS, ("id", "update-mode")), "localize": ("locale",), "parameter": ("key",)}
_LISTS = {"localize", "parameter", "job-id", *_CHILDREN["datetime"]} - {"time-zone"}
_ONLY_FOR_PEOPLE = ("job-category", "jobnet-category", "localize", "description")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(slots=True)
class Record:
    """One category, job, jobnet or trigger, after all the files that mention it."""

    id: str
    first: Element
    fields: dict[str, Element] = field(default_factory=dict)
    """The elements that it has once, by name. That of a trigger's times is under `schedule`."""
    parameters: dict[str, Element] = field(default_factory=dict)
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    """Its name and description in each locale."""
    losses: list[Lost] = field(default_factory=list)

    def origin(self, element: Element | None = None) -> str:
        return f"{(element or self.first).place}: {self.first.name} {self.id[:130]}".rstrip()

    def loss(self, element: Element, cause: str, *, changes_runs: bool = True) -> Lost:
        inner = "" if element.name == self.first.name else f"{element.name}: "
        return Lost(self.origin(element), inner + cause, changes_runs)

    def lose(self, element: Element, cause: str, *, changes_runs: bool = True) -> None:
        self.losses.append(self.loss(element, cause, changes_runs=changes_runs))

    def value(self, name: str) -> str:
        """Returns the trimmed text of a field, which is empty if the record lacks it."""
        return self.fields[name].text.strip() if name in self.fields else ""

    def flag(self, name: str) -> bool:
        """Returns a boolean field, which is false if it is absent. Any other value is a loss."""
        text = self.value(name) or "false"
        if text.lower() not in _BOOLEANS:
            self.lose(self.fields[name], f"expected true or false, found {quoted(text)}")
        return _BOOLEANS.get(text.lower(), False)


class Records:
    def __init__(self, files: Sequence[tuple[str, bytes]]) -> None:
        self.by_kind: dict[str, dict[str, Record]] = {kind: {} for kind in KINDS}
        self.strays: dict[str, list[Lost]] = {}
        """What is part of no record, by the id of the jobnet that it names, if any."""
        parser = Parser()
        for source, data in files:
            self._unwrap(parser.parse(source, data))

    def _unwrap(self, wrapper: Element) -> None:
        if cause := _unknown_on(wrapper, takes_text=False):
            self._stray(wrapper, cause)
        for element in wrapper.children:
            if element.name == _WRAPPER and wrapper.name != _WRAPPER:
                self._unwrap(element)
            elif element.name not in KINDS:
                self._stray(element, "this element is unknown")
            elif key := element.attributes.get("id", "").strip():
                self._merge(key, element)
            else:
                self._stray(element, "it has no id")

    def _stray(self, element: Element, cause: str) -> None:
        """Notes a loss that belongs to no record, once for each jobnet that its element names."""
        named = {
            each.text.strip() if each.name == "jobnet-id" else each.attributes.get("id", "").strip()
            for each in element.descendants()
            if each.name in ("jobnet-id", "jobnet")
        }
        stray = Record(element.attributes.get("id", "").strip(), element)
        for jobnet in sorted(named) or [""]:
            self.strays.setdefault(jobnet, []).append(stray.loss(element, cause))

    def _merge(self, key: str, element: Element) -> None:
        known, mode = self.by_kind[element.name], element.attributes.get("update-mode", "merge").strip().lower()
        if key in known and mode == "revive":
            _merge_texts(known[key], element, overwrite=False)
            return
        if key not in known or mode == "replace":
            known[key] = Record(key, element)
        record = known[key]
        if mode not in ("merge", "replace", "revive"):
            record.lose(element, f"update-mode: {quoted(mode)} is unknown, and was read as merge")
        for at, cause, changes_runs in _unknown(element, changes_runs=True):
            record.lose(at, cause, changes_runs=changes_runs)
        _merge_texts(record, element, overwrite=True)
        for child in element.children:
            if child.name == "parameter":
                record.parameters[child.attributes.get("key", "")] = child
            elif child.name in _CHILDREN[element.name]:
                record.fields[_field(child)] = child


def _field(element: Element) -> str:
    return "schedule" if element.name in SCHEDULES else element.name


def _merge_texts(record: Record, element: Element, *, overwrite: bool) -> None:
    for localize in element.all("localize"):
        locale = localize.attributes.get("locale", "")
        if overwrite or locale not in record.texts:
            texts = {name: localize.value(name) for name in _CHILDREN["localize"] if localize.all(name)}
            record.texts.setdefault(locale, {}).update(texts)


def _unknown_on(element: Element, *, takes_text: bool) -> str:
    """Names the attributes and the text of an element that the format does not have, if there are any."""
    found = [f"the attribute {name}" for name in element.attributes if name not in _ATTRIBUTES.get(element.name, ())]
    if not takes_text and element.text.strip():
        found.append(f"the text {quoted(element.text.strip())}")
    return ", ".join(found[:20]) + (" are unknown" if len(found) > 1 else " is unknown") if found else ""


def _unknown(element: Element, *, changes_runs: bool) -> Iterator[tuple[Element, str, bool]]:
    """Yields each thing in an element that the format does not have, and whether it could change a run."""
    changes_runs = changes_runs and element.name not in _ONLY_FOR_PEOPLE
    if cause := _unknown_on(element, takes_text=element.name not in _CHILDREN):
        yield element, cause, changes_runs
    seen = set()
    for child in element.children:
        if child.name not in _CHILDREN.get(element.name, ()):
            yield child, "this element is unknown", changes_runs
            continue
        if _field(child) in seen and child.name not in _LISTS:
            yield child, f"its {element.name} has more than one {_field(child)}", changes_runs
        seen.add(_field(child))
        yield from _unknown(child, changes_runs=changes_runs)
