"""What people have said about runs and business dates, as the rows of a report list it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jobnet.client.implementations.audit import record_of
from jobnet.client.operations.reports import Decision, Row
from jobnet.client.summaries import summary_of
from jobnet.engine.records import WAIVE, DateOutcome, Entry, Override
from jobnet.engine.records.people import Involved, people_in
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import Instant, format_time, to_datetime
from jobnet.timing.periods import DUSK

COLUMNS = {
    "rerun": "reruns",
    **dict.fromkeys(("release", "mark", "override_job", "vote"), "approvals"),
    "override": "overrides",
    **dict.fromkeys(("waive", "done"), "waivers"),
}
"""By each action of the audit that a report lists, the column that lists it."""


def subject_of(who: str | None, involved: Involved | None) -> str | None:
    """Returns the identity provider's subject for the one whom a record names, among all whom it involves."""
    return next((each.subject for each in people_in(involved) if each.name == who), None) if involved else None


def of_command(command: StoredCommand, zone: ZoneInfo) -> Decision:
    said, subject = record_of(command, zone), subject_of(command.who, command.involved)
    return Decision(said.at, said.who, subject, said.action, said.summary, said.comment, said.done)


def _of_override(override: Override, zone: ZoneInfo) -> Decision:
    options: dict[str, Any] = {
        override.effect.value: override.job or (f"to {format_time(override.to, zone)}" if override.to else True),
        "trigger": override.trigger,
        "at": override.at and format_time(override.at, zone),
        "cleared": override.cleared or None,
    }
    who = override.who, subject_of(override.who, override.involved)
    at = to_datetime(override.given_at, zone)
    return Decision(at, *who, "override", summary_of("override", options), override.comment)


def add_to(row: Row, decisions: Iterable[Decision]) -> None:
    for each in sorted(decisions, key=lambda each: each.at.timestamp()):
        getattr(row, COLUMNS[each.action]).append(each)
    row.rerun |= any(each.done for each in row.reruns)


class Scope(NamedTuple):
    """Which of a date's rows a decision is about. What is None stands for any."""

    trigger: str | None = None
    lock: str | None = None
    at: Instant | None = None


class DateDecisions:
    """The decisions about one business date of one jobnet.

    The audit may be pruned, and an override that is cleared is only there. So it is joined with the stored overrides
    and with the record of the date, and what two of them tell is listed once.
    """

    def __init__(
        self, commands: list[StoredCommand], overrides: list[Override], entries: Iterable[Entry], zone: ZoneInfo
    ) -> None:
        self._by_scope: dict[Scope, list[Decision]] = defaultdict(list)
        self._listed: set[Scope] = set()
        for override in overrides:
            # A retiming does not change the time that a run has, once it is made.
            firing = override.firings[0 if override.made else -1] if override.firings else None
            scope = Scope(firing.trigger, None, firing.at) if firing else Scope(override.trigger, None, override.at)
            self._by_scope[scope].append(_of_override(override, zone))
        stored = {(each.given_at, each.who) for each in overrides}
        for command in commands:
            if command.action != "override" or "clear" in command.options or (command.at, command.who) not in stored:
                scope = Scope(command.options.get("trigger"), command.options.get("lock") or None)
                self._by_scope[scope].append(of_command(command, zone))
        self._remembered: dict[Scope, list[Decision]] = defaultdict(list)
        for entry in entries:
            action = "done" if entry.outcome == DateOutcome.SUCCEEDED else "waive"
            if entry.origin is None and (action == "done" or entry.source.startswith(WAIVE)):
                at = entry.nominal_at if action == "done" and entry.nominal_at != DUSK else None
                decision = Decision(to_datetime(entry.at, zone), None, None, action, summary_of(action, {}))
                self._remembered[Scope(None, entry.lock or None, at)].append(decision)

    def about(self, firing: Scope, own: list[Decision]) -> list[Decision]:
        """Returns the decisions about one firing or run, with the `own` ones that were given to the run."""
        if not self._by_scope and not self._remembered:
            return own
        triggers, locks, times = (dict.fromkeys((None, each)) for each in firing)
        scopes = [Scope._make((trigger, lock, at)) for trigger in triggers for lock in locks for at in times]
        self._listed.update(each for each in scopes if each in self._by_scope or each in self._remembered)
        return self._joined(scopes, own)

    def left_over(self) -> Iterator[tuple[Scope, list[Decision]]]:
        """Yields the decisions that `about` has given for no row, such as the waiver of a date that had no run."""
        for scope in self._by_scope | self._remembered:
            if scope not in self._listed:
                yield scope, self._joined([scope], [])

    def _joined(self, scopes: list[Scope], own: list[Decision]) -> list[Decision]:
        told = [*own, *(each for scope in scopes for each in self._by_scope.get(scope, ()))]
        actions = {each.action for each in told}
        return told + [
            each for scope in scopes for each in self._remembered.get(scope, ()) if each.action not in actions
        ]
