"""Working out and storing an override of a business date, for one jobnet or for all that have a tag."""

from dataclasses import astuple
from datetime import date
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.projections import project
from jobnet.client.implementations.tags import tagged
from jobnet.definitions.compiled import Definition
from jobnet.engine.records import Override
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.planning.override_edits import DateEdit, Request
from jobnet.timing.instants import Instant

RUNS_READ_WHOLE = 100
REDONE_WHILE_HELD = 20
"""So many jobnets that have changed meanwhile may be worked out again while the leader waits."""
TRIES = 8
REFUSALS_NAMED = 10
_OF_THE_CALLER = ("who", "involved", "comment")


class DateChange:
    """What a request makes of one jobnet's date. It reads the date as it stands, and stores nothing."""

    def __init__(
        self,
        context: Context,
        connection: store.Connection,
        jobnet: str,
        definition: Definition,
        day: date,
        request: Request,
        now: Instant,
        key: str | None,
    ) -> None:
        tenant, text, self.request = context.tenant, day.isoformat(), request
        self.key = f"key:{key}" if key else context.backend.ids.attempt()
        self._earlier = store.commands.by_key(connection, tenant, "override", jobnet, self.key) if key else None
        cursors = store.cursors.with_retired(connection, tenant, jobnet)
        declared = {each.key.rpartition("/")[2] for each in cursors}
        if request.trigger and request.trigger not in declared:
            # Each of a great many schedules may have its own, and the leader waits meanwhile.
            stored = store.overrides.of_triggers(connection, (tenant, jobnet), text, {request.trigger, *declared})
        else:
            stored = store.overrides.between(connection, tenant, [jobnet], text, text)
        self._before = {each.id: astuple(each) for each in stored}
        named = {request.trigger, *(each.firings[-1].key for each in stored if each.firings)}
        cursors += store.schedules.named(connection, tenant, jobnet, [each for each in named if each])
        runs = store.overrides.runs_on(connection, tenant, jobnet, text, request.trigger)
        record, pruned = (
            store.dates.ledger(connection).on((tenant, jobnet), text),
            store.firings.pruned_history(connection, tenant, jobnet),
        )
        had_runs = pruned.hides_runs(record, definition.day_on(day).start_of(day)) or any(
            not each.by_schedule or request.trigger in (None, each.trigger) for each in record.runs
        )
        self.changed: list[Override] = []
        self.edit = DateEdit(
            (tenant, jobnet),
            day,
            definition,
            project(context, connection, cursors, now, overridden=False),
            runs,
            stored,
            now,
            lambda: context.backend.ids.run(now),
            had_runs,
            store.schedules.exist(connection, tenant, jobnet),
        )
        if request.hold or request.bypass:
            store.jobs.with_jobs(
                connection, [run for run in runs if run.ended_at is None][:RUNS_READ_WHOLE], outputs=False
            )

    def work_out(self) -> None:
        """Makes the change in memory, or refuses."""
        if earlier := self._earlier:
            said = {name: each for name, each in earlier.options.items() if name in vars(self.request)}
            if (earlier.business_date, said) != (self.edit.day.isoformat(), self.said):
                raise Refused(
                    f"That key has been used for another override of {earlier.subject}.", advice="Use a new key."
                )
            return
        self.edit.carry_out(self.request)
        self.changed = [each for each in self.edit.overrides if self._before.get(each.id) != astuple(each)]

    @property
    def said(self) -> dict[str, Any]:
        """The terms of the request, as the audit keeps them."""
        return {name: each for name, each in vars(self.request).items() if each and name not in _OF_THE_CALLER}

    @property
    def added(self) -> set[str]:
        """The ids of the overrides that it makes."""
        return {each.id for each in self.changed} - self._before.keys()


def store_changes(
    context: Context, connection: store.Connection, changes: list[DateChange], now: Instant, tag: str | None = None
) -> list[dict[str, Any]]:
    """Returns the command that it has stored for each that changes anything. The caller holds the leader."""
    commands = []
    for change in (each for each in changes if each.changed or each.edit.removed):
        edit, comment = change.edit, change.request.comment
        options = change.said | ({"tag": tag} if tag else {}) | edit.options
        terms = {"key": change.key, "business_date": edit.day.isoformat()}
        commands.append(context.command("override", edit.jobnet[1], now, comment, options, **terms))
    changed = [one for each in changes for one in each.changed]
    store.overrides.put(connection, changed, [one for each in changes for one in each.edit.removed])
    store.commands.add(connection, *commands)
    return commands


def change_tagged(
    context: Context, tag: str, day: date, request: Request, key: str | None, dry_run: bool
) -> tuple[list[DateChange], list[dict[str, Any]]]:
    """Skips or clears a date for all the jobnets that have a tag, in one transaction. Returns what it has stored.

    Each takes several queries, so they are worked out before the leader is held. Once it is, a few queries tell which
    of them have changed meanwhile.
    """
    plans, database = _Plans(context, tag, day, request, key), context.database
    for _ in range(TRIES):
        with database.read() as connection:
            plans.work_out(connection, plans.stale(connection), database.now(connection))
        if dry_run:
            return plans.all_or_nothing(), []
        with database.write() as connection:
            store.tenants.lock(connection, context.tenant)
            now = context.hold_leader(connection, None)
            if len(stale := plans.stale(connection)) <= REDONE_WHILE_HELD:
                plans.work_out(connection, stale, now)
                changes = plans.all_or_nothing()
                return changes, store_changes(context, connection, changes, now, tag)
            connection.rollback()
    raise Refused(f"The jobnets with the tag {tag} kept firing meanwhile, so nothing is changed. Pause them first.")


class _Plans:
    """What a request would do to each jobnet of a tag, with the stored state from which that was worked out."""

    def __init__(self, context: Context, tag: str, day: date, request: Request, key: str | None) -> None:
        self._context, self._tag, self._day, self._request, self._key = context, tag, day, request, key
        self._states: dict[str, store.tagged.DateState] = {}
        self._outcomes: dict[str, DateChange | BadInput | None] = {}
        """None is for a jobnet that has nothing to change."""
        self._names: list[str] = []

    def stale(self, connection: store.Connection) -> dict[str, store.tagged.DateState]:
        """Returns the present state of each jobnet that has not been worked out from it."""
        context = self._context
        names = tagged(context, connection, self._tag)
        states = store.tagged.date_states(connection, context.tenant, names, self._day.isoformat())
        self._names = sorted(states)
        return {name: state for name, state in states.items() if self._states.get(name) != state}

    def work_out(self, connection: store.Connection, states: dict[str, store.tagged.DateState], now: Instant) -> None:
        context, request = self._context, self._request
        context.catalog.refresh(connection)
        context.catalog.prefetch(connection, (state.version for state in states.values()))
        for name, state in states.items():
            self._states[name], self._outcomes[name] = state, None
            try:
                definition = context.catalog.get(connection, state.version)
                change = DateChange(context, connection, name, definition, self._day, request, now, self._key)
                if change.edit.is_concerned_by(request):
                    change.work_out()
                    self._outcomes[name] = change
            except BadInput as refusal:
                self._outcomes[name] = refusal

    def all_or_nothing(self) -> list[DateChange]:
        """Returns every change, or refuses them all."""
        outcomes = {name: self._outcomes[name] for name in self._names}
        tag, day, verb = self._tag, self._day, "clear" if self._request.clear else "skip"
        if refused := [f"{name}: {each.sentence}" for name, each in outcomes.items() if isinstance(each, BadInput)]:
            count = f"{len(refused):,} of the {len(outcomes):,} jobnets with the tag {tag}"
            raise Refused(
                "\n".join((f"Nothing is changed, since {count} cannot {verb} {day}.", *refused[:REFUSALS_NAMED]))
            )
        if changes := [each for each in outcomes.values() if isinstance(each, DateChange)]:
            return changes
        if self._request.clear:
            raise NotFound(f"No jobnet with the tag {tag} has an override on {day}.")
        raise Refused(f"No jobnet with the tag {tag} has a firing to come on the business date {day}.")
