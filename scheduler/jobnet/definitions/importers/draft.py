"""The definition file that an import writes, and its notes on what could not be carried."""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from jobnet.definitions.export import dump_yaml
from jobnet.definitions.importers.free_names import FreeNames
from jobnet.definitions.importers.linked import Entry, check_alone, disable, spread, users_of
from jobnet.definitions.reader import Text, read
from jobnet.errors import BadInput

_SOURCE = "the imported file"


class Draft:
    def __init__(self, heading: Sequence[str], timezone: str) -> None:
        self.timezone = timezone
        self.notes: list[str] = []
        self.names: set[str] = set()
        self.schedules: dict[str, dict[str, Mapping[str, Any]]] = {}
        """The run-time schedules that go with the file, by jobnet and name."""
        self.calendars: dict[str, Mapping[str, Any]] = {}
        self.has_losses = False
        """Whether `lose` or `add_all` has named something that has no equivalent."""
        self._heading = heading
        self._blocks: list[str] = []
        self._free_names = FreeNames(self.names)
        self._free_schedule_names: dict[str, FreeNames] = {}

    def add(
        self, origin: str, name: str, jobnet: Mapping[str, Any], comments: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> str:
        """Adds a jobnet under a free name close to `name`, and returns that. Raises BadInput if `apply` would."""
        name = self._free_names.close_to(name)
        block = self._checked(name, jobnet)
        self.names.add(name)
        self.notes += [f"{origin}: {note}" for note in notes]
        self._blocks.append(_commented([*comments, *(f"Note: {note}" for note in notes)]) + block)
        return name

    def add_all(self, entries: Sequence[Entry]) -> None:
        """Adds, in one call, jobnets with distinct names that may refer to one another and to `calendars`.

        One with a loss that changes runs is disabled, and one that `check` refuses is left out. The same befalls each
        jobnet that needs it.
        """
        users = users_of(entries)
        unsure = [each.name for each in entries if any(loss.changes_runs for loss in each.losses)]
        disabled = spread(
            dict.fromkeys(unsure, "what is not carried could change its runs"), users, "is not carried whole"
        )
        refused, blocks = {}, {}
        for entry in entries:
            notes = [f"Not carried: {loss.origin}: {loss.cause}" for loss in entry.losses]
            keys = disable(entry.keys) if entry.name in disabled else entry.keys
            if keys != entry.keys:
                notes.append(f"Its triggers are disabled, since {disabled[entry.name]}.")
            else:
                disabled.pop(entry.name, None)
            try:
                check_alone(entry, self.timezone, self.calendars)
                blocks[entry.name] = _commented([*entry.comments, *notes]) + dump_yaml([{entry.name: keys}])
            except BadInput as error:
                refused[entry.name] = _cause(error)
        left_out: dict[str, str] = {}
        while refused := refused or self._refused(blocks):
            left_out = spread(refused, users, "is left out") | left_out
            blocks, refused = {name: block for name, block in blocks.items() if name not in left_out}, {}
        for entry in entries:
            losses = [f"{loss.origin}: {loss.cause}" for loss in entry.losses]
            self.notes += losses
            self.has_losses |= bool(losses) or entry.name in left_out
            if entry.name in left_out:
                self.leave_out(entry.origin, left_out[entry.name], [entry.origin, *losses])
                continue
            if entry.name in disabled:
                self.notes.append(f"{entry.origin}: its triggers are disabled, since {disabled[entry.name]}")
            self.names.add(entry.name)
            self._blocks.append(blocks[entry.name])

    def lose(self, origin: str, cause: str) -> None:
        """Names something that has no equivalent and is part of no jobnet."""
        self.has_losses = True
        self.notes.append(f"{origin}: {cause}")
        self.comment([f"Not carried: {origin}: {cause}"])

    def add_schedule(self, jobnet: str, name: str, keys: Mapping[str, Any]) -> str:
        """As `add`, for a run-time schedule of a jobnet that has been added."""
        self._checked(jobnet, {"triggers": {"schedule": keys}, "jobs": {"main": {"run": "true"}}})
        named = self.schedules.setdefault(jobnet, {})
        name = self._free_schedule_names.setdefault(jobnet, FreeNames(named)).close_to(name)
        named[name] = keys
        return name

    def leave_out(self, origin: str, cause: str, comments: Sequence[str] = ()) -> None:
        self.notes.append(f"{origin}: left out: {cause}")
        self.comment([*comments, f"Left out: {cause}"])

    def comment(self, comments: Sequence[str]) -> None:
        if comments:
            self._blocks.append(_commented(comments))

    def text(self) -> str:
        return self._top() + _indented("\n".join(self._blocks))

    def _top(self) -> str:
        keys = {"timezone": self.timezone, **({"calendars": self.calendars} if self.calendars else {})}
        return _commented(self._heading) + dump_yaml([keys]) + "jobnets:\n"

    def _refused(self, blocks: Mapping[str, str]) -> dict[str, str]:
        """Returns, by name, why `check` refuses some of these jobnets together. Raises BadInput if none is at fault."""
        top, names = self._top(), list(blocks)
        last_lines = list(accumulate((block.count("\n") for block in blocks.values()), initial=top.count("\n")))
        try:
            read([Text(top + _indented("".join(blocks.values())), _SOURCE)])
        except BadInput as error:
            mistakes = re.findall(rf"^{_SOURCE}:(\d+): (.*)", str(error), re.MULTILINE)
            places = [(bisect_right(last_lines, int(line) - 1) - 1, cause) for line, cause in mistakes]
            if not places or any(not 0 <= index < len(names) or " MiB" in cause for index, cause in places):
                raise BadInput(f"{_SOURCE} would be refused: {_cause(error)}") from None
            return {names[index]: cause for index, cause in reversed(places)}
        return {}

    def _checked(self, name: str, jobnet: Mapping[str, Any]) -> str:
        """Returns it as YAML."""
        try:
            block = dump_yaml([{name: jobnet}])
            read([Text(dump_yaml([{"timezone": self.timezone}]) + "jobnets:\n" + _indented(block))])
        except UnicodeEncodeError:
            raise BadInput("it holds text that is not valid Unicode") from None
        except BadInput as error:
            raise BadInput(_cause(error)) from None
        return block


def _cause(error: BadInput) -> str:
    # The reader's line numbers are those of a text that the user never sees.
    return "; ".join(re.sub(r"^.*?:\d+: ", "", line) for line in str(error).splitlines())


def _indented(text: str) -> str:
    return textwrap.indent(text, "  ")


def _commented(comments: Sequence[str]) -> str:
    return "".join(f"# {one_line(text)}".rstrip() + "\n" for text in comments)


def one_line(text: str) -> str:
    """Returns the text without the characters that end a YAML comment, or that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", " ", text)
