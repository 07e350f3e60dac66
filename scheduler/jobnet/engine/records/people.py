"""Who has had a hand in a run, and who has spoken on a held job.

A record that has a `who` leaves its `involved` empty as long as that name says it all, which it does for most.
"""

import json
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize


class Person(NamedTuple):
    name: str
    subject: str | None = None
    """The identity provider's, for one who has signed in."""

    def may_be(self, other: "Person") -> bool:
        """Two who have signed in are told apart by their subjects, and any others by their names."""
        if self.subject and other.subject:
            return self.subject == other.subject
        return _folded(self.name) == _folded(other.name)


def _folded(name: str) -> list[str]:
    return normalize("NFKC", name).casefold().split()


Involved = str
"""Some people, as JSON. It is stored as it is, and read only when somebody approves."""


def involving(*people: Person) -> Involved:
    return json.dumps(list(dict.fromkeys(people)), separators=(",", ":"))


def people_in(involved: Involved | None, who: str | None = None) -> list[Person]:
    if involved is None:
        return [Person(who)] if who else []
    return [Person(*each) for each in json.loads(involved)]


def joined(*some: Involved | None) -> Involved | None:
    given = list(dict.fromkeys(filter(None, some)))
    if len(given) <= 1:
        return given[0] if given else None
    return involving(*(person for each in given for person in people_in(each)))


@lru_cache(maxsize=1024)
def in_full(involved: Involved | None, who: str | None) -> Involved | None:
    """Returns a record's people in a form that can be handed on without its `who`."""
    return involved or (involving(Person(who)) if who else None)


class Voice(NamedTuple):
    """Who gives a command, as far as approvals go."""

    involved: Involved | None = None
    groups: frozenset[str] | None = None
    """None for a command on the database itself, where anybody can give any name."""
    is_supposed: bool = False
    """A simulation or a local run supposes that all whom it takes have agreed."""


SUPPOSED = Voice(is_supposed=True)


class Vote(NamedTuple):
    """What one member of a group has asked for a held job."""

    name: str
    subject: str | None
    groups: tuple[str, ...]
    """Those of the member's groups that were asked."""
    choice: str
    """In words, such as `approve` or `mark finished`."""
    turn: int
    """The run's `steered` at the time."""

    @property
    def person(self) -> Person:
        return Person(self.name, self.subject)
