"""The definition file that an import writes, and its notes on what could not be carried."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from jobnet.definitions.export import dump_yaml
from jobnet.definitions.importers.free_names import FreeNames
from jobnet.definitions.reader import Text, read
from jobnet.errors import BadInput


class Draft:
    def __init__(self, heading: Sequence[str], timezone: str) -> None:
        self.timezone = timezone
        self.notes: list[str] = []
        self.names: set[str] = set()
        self.schedules: dict[str, dict[str, Mapping[str, Any]]] = {}
        """The run-time schedules that go with the file, by jobnet and name."""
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
        top = _commented(self._heading) + dump_yaml([{"timezone": self.timezone}])
        return top + "jobnets:\n" + _indented("\n".join(self._blocks))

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
    # YAML ends a comment at several characters besides the newline, and refuses control characters.
    lines = (re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", " ", text) for text in comments)
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)
