"""Storing a checked input: its calendars, its jobnets and those that follow them, and the record of it."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.carried_overrides import CarriedOverrides
from jobnet.client.implementations.losses import Losses
from jobnet.client.implementations.moved_firings import FiredMeanwhile, MovedFirings
from jobnet.client.implementations.nodes import barred
from jobnet.client.implementations.previews import Previews, moves_firings
from jobnet.client.implementations.projections import add_successes
from jobnet.client.implementations.scheduling import follow_calendars
from jobnet.client.operations.changes import Change
from jobnet.definitions.includes import Body, written_jobs
from jobnet.definitions.loading import without_collection
from jobnet.definitions.named_calendars import Keys, following, named_in
from jobnet.definitions.rates import Limit, Resource
from jobnet.definitions.reader import Bundle
from jobnet.definitions.renames import following_jobnets
from jobnet.errors import Refused
from jobnet.store.applying import Applied, Applying, Edit
from jobnet.store.bulk import chunks
from jobnet.store.renaming import Renaming
from jobnet.timing.hints import listed
from jobnet.timing.instants import UTC, Instant
from jobnet.views import moment

CHANGES_RECORDED = 100
NAMES_IN_A_REFUSAL = 50
TRIES = 3


@dataclass(frozen=True)
class Request:
    dry_run: bool = False
    prune: bool = False
    shared: bool = False
    force: bool = False
    comment: str | None = None
    rolled_back_to: int | None = None
    progress: Callable[[int], None] | None = None
    """A callback that is told how many jobnets are stored."""


def store_bundle(context: Context, bundle: Bundle, request: Request) -> list[Change]:
    for _ in range(TRIES):
        with suppress(FiredMeanwhile):
            return _store_bundle(context, bundle, request)
    raise Refused("Firings that the calendar moves kept falling due while this was stored. Pause their jobnets first.")


def _store_bundle(context: Context, bundle: Bundle, request: Request) -> list[Change]:
    contexts = [context.of_tenant(tenant) for tenant in sorted(bundle.tenants)]
    bodies: dict[str, dict[str, Body]] = {each.tenant: {} for each in contexts}
    for (tenant, name), body in bundle.jobnets.items():
        bodies[tenant][name] = body
    with without_collection(), context.database.write() as connection:
        for each in contexts:
            store.tenants.create_and_lock(connection, each.tenant)
        applying = Applying(context.database, connection, context.who, request.comment, secrets.SystemRandom())
        parts = [_Part(each, connection, applying, bundle, bodies[each.tenant], request) for each in contexts]
        for part in parts:
            part.store()
        for part in parts:
            if not (request.dry_run or part.changed_calendars):
                part.renaming.move_idle_schedules(context.database.now(connection), but=applying.relocked)
        for part in parts:
            part.renaming.carry_triggers(context.database)
            part.previews.correct_next_firings(part.results)
        if context.limits.answer_bytes is not None:
            advice = "Nothing is stored. Apply fewer jobnets at once, or use a client with the database."
            context.limits.whole((change for part in parts for change in part.changes([])), advice)
        held_at = None if request.dry_run else applying.finish()
        for part in parts:
            part.finish(held_at)
        if request.dry_run:
            connection.rollback()
    if not request.dry_run:
        context.backend.wake("commands")
    notes = barred(context, bodies)
    return [change for part in parts for change in part.changes([*filter(None, [notes.get(part.tenant)])])]


class _Part:
    """One tenant's part of an input. Until it is finished, a jobnet that is renamed goes by its former name."""

    def __init__(
        self,
        context: Context,
        connection: store.Connection,
        applying: Applying,
        bundle: Bundle,
        bodies: dict[str, Body],
        request: Request,
    ) -> None:
        self.tenant = tenant = context.tenant
        self._connection, self._applying, self._bundle, self._request = connection, applying, bundle, request
        self.renaming = renaming = Renaming(connection, tenant, bodies, request.prune)
        self._bodies = {
            renaming.stored_as.get(name, name): following_jobnets(body, renaming.former_names)
            for name, body in bodies.items()
        }
        # What is compiled here has names that are not committed.
        self._context = context = replace(context, backend=context.backend.apart()) if renaming else context
        stored = store.calendars.by_name(connection, tenant) if bundle.calendars[tenant] else {}
        self.changed_calendars = {
            name: keys for name, keys in bundle.calendars[tenant].items() if keys != stored.get(name)
        }
        self._overrides = CarriedOverrides(connection, tenant, applying.now)
        self._moved, self._losses = MovedFirings(context, connection, applying.now), Losses(context, connection)
        self.previews = Previews(context, connection, self._overrides, self._moved, applying.now, request.dry_run)
        self._new_names: list[tuple[str, str]] = []
        self.results: list[Applied] = []
        self._outside: list[Applied] = []
        """The other jobnets whose run-time schedules have moved."""

    def _on_edit(self, edit: Edit) -> None:
        self.previews.add(edit)
        self._overrides.add(edit)
        self._losses.add(edit)
        if edit.before:
            added = (each.key.rpartition("/")[2] for each in edit.added)
            self._new_names += [
                (edit.name, name) for name in (*added, *self.renaming.triggers.get(edit.name, {}).values())
            ]

    def _after_a_chunk(self, done: int) -> None:
        # The connection is free here, and no more than a chunk's definitions are kept waiting.
        self.previews.work_out()
        if self._request.progress:
            self._request.progress(done)

    def store(self) -> None:
        """The long part, which the leader does not wait for."""
        context, connection, request, applying = self._context, self._connection, self._request, self._applying
        told, now = len(applying.results), applying.now
        if not (request.shared or request.prune):
            _refuse_another_per(connection, self.tenant, self._bundle.resources[self.tenant], self._bodies)
        self.renaming.begin()
        applying.store(
            self.tenant,
            _with_calendars(context, connection, self._bodies, self._bundle, request, now),
            self._bundle.resources[self.tenant],
            prune=request.prune,
            progress=self._after_a_chunk,
            on_edit=self._on_edit,
            renaming=self.renaming,
            follow_calendars=self._moved.of_jobnet,
        )
        self.results = applying.results[told:]
        self.previews.work_out()
        if found := store.schedules.clash(connection, self.tenant, self._new_names):
            raise Refused(
                f"{found[0]} has a run-time schedule {found[1]}. Give the trigger another name, "
                f"or delete that first: `jobnet schedule delete {found[0]} {found[1]}`."
            )
        self._losses.settle(request.force, request.comment, now)
        if request.prune:
            _prune_calendars(context, connection, self._bundle.calendars[self.tenant], request.comment, now)
        for old in self.renaming.jobnets:
            context.record(connection, "rename", old, request.comment, now, was=old)
        _record(context, connection, self.results, request, now)
        _count_from_successes(context, connection, self.results, now)

    def finish(self, held_at: Instant | None) -> None:
        """`held_at` is since when the leader is held. A dry run has none, and only works out what is left to say."""
        changed, now = self.changed_calendars, self._applying.now
        follow_calendars(self._context, self._connection, changed, self._moved, now, store_them=held_at is not None)
        outside = self._moved.notes.keys() - {each.name for each in self.results} if self._moved.notes else ()
        self._outside = [
            Applied(
                self.tenant, name, "unchanged", store.jobnets.versions(self._connection, self.tenant, name)[-1].number
            )
            for name in sorted(outside)
        ]
        self._overrides.follow(store_them=held_at is not None)
        if held_at is not None:
            self._moved.require_unfired(held_at)
            self._moved.store(held_at)
            self.renaming.finish()

    def changes(self, notes: list[str]) -> Iterator[Change]:
        """Yields the answer for each jobnet. The `notes` go with the first."""
        for each in (*self.results, *self._outside):
            name, triggers = self.renaming.jobnets.get(each.name), self.renaming.triggers.get(each.name, {})
            renamed = [f"It was {each.name}, and has all that was stored under that name."] * bool(name)
            renamed += [f"Trigger {new} was {old}, and goes on from there." for old, new in triggers.items()]
            others = (note for part in (self._moved, self._losses) for note in part.notes.get(each.name, ()))
            doubts = self._bundle.doubts.get((self.tenant, name or each.name), ())
            yield Change(
                self.tenant,
                name or each.name,
                "renamed" if name else each.change,
                each.number,
                moment(each.next_at, each.zone or UTC),
                [*each.broken],
                [*renamed, *each.notes, *doubts, *others, *notes],
                **self.previews.of(each.name),
            )
            notes = []


def _count_from_successes(
    context: Context, connection: store.Connection, results: list[store.applying.Applied], now: Instant
) -> None:
    """The cursor of a `since_success` trigger points at its next look, which need not be a firing."""
    by_name = {each.name: each for each in results if each.looks}
    projections = [projection for each in by_name.values() for projection in each.looks]
    add_successes(context, connection, projections, now)
    for projection in projections:
        if first := next(projection.ahead(), None):
            result = by_name[projection.cursor.jobnet]
            result.next_at = min(first.due_at, result.next_at or first.due_at)


def delete_jobnet(context: Context, jobnet: str, request: Request) -> Change:
    with context.database.write() as connection:
        store.tenants.lock(connection, context.tenant)
        if store.jobnets.version_of(connection, context.tenant, jobnet) is None:
            raise context.no_jobnet(connection, jobnet)
        applying = Applying(context.database, connection, context.who, request.comment, secrets.SystemRandom())
        overrides, losses = CarriedOverrides(connection, context.tenant, applying.now), Losses(context, connection)

        def on_edit(edit: Edit) -> None:
            overrides.add(edit)
            losses.add(edit)

        applying.store(context.tenant, {}, {}, delete=[jobnet], on_edit=on_edit)
        losses.settle(request.force, request.comment, applying.now)
        if request.dry_run:
            connection.rollback()
        else:
            context.record(connection, "delete", jobnet, request.comment, applying.now)
            applying.finish()
            overrides.follow(store_them=True)
    context.backend.wake("commands")
    return Change(context.tenant, jobnet, "deleted", applying.results[-1].number, None, [], losses.notes[jobnet])


def _with_calendars(
    context: Context,
    connection: store.Connection,
    bodies: dict[str, Body],
    bundle: Bundle,
    request: Request,
    now: Instant,
) -> dict[str, Body]:
    """Store the input's calendars. Returns its bodies, and those of the other jobnets that have to follow."""
    tenant, declared = context.tenant, bundle.calendars[context.tenant]
    before = store.calendars.by_name(connection, tenant)
    # The input was read before the lock was taken, so a calendar that it names may have been changed or pruned since.
    copies = {each["name"]: each for body in bodies.values() for each in named_in(body)}
    calendars = copies | before | declared
    changed = {name: keys for name, keys in calendars.items() if keys != before.get(name)}
    store.calendars.put(connection, tenant, changed)
    for name in changed:
        context.record(connection, "calendar", name, request.comment, now)

    only_calendars = not bundle.jobnets
    users = store.calendars.users(connection, tenant) if declared and not request.prune else {}
    outside = {jobnet for name in (declared if only_calendars else changed) for jobnet in users.get(name, ())}
    others: dict[str, Body] = {}
    for names in chunks(sorted(outside - bodies.keys())):
        others |= store.jobnets.bodies(connection, tenant, names)
    result = {name: following(body, calendars) for name, body in (bodies | others).items()}
    if not only_calendars and not request.shared:
        moved = [name for name, body in others.items() if moves_firings(body, result[name], now)]
        if moved:
            culprits = sorted(name for name in changed if not set(users.get(name, ())).isdisjoint(moved))
            raise Refused(
                f"The change to the calendar {listed(culprits)} would move the firings of jobnets outside this input: "
                f"{_some_of(moved)}. To move them too, use --shared. "
                "To use the stored calendar as it is, leave it out of the input."
            )
    return result


def _refuse_another_per(
    connection: store.Connection, tenant: str, resources: dict[str, Limit], bodies: dict[str, Body]
) -> None:
    """Other jobnets may lack the new parameter, or would no longer be kept apart by the old one."""
    stored = store.tenants.by_name(connection, tenant)[0].resources if resources else {}
    pers = {
        name: (Resource.of(stored[name]).per, Resource.of(resources[name]).per) for name in stored if name in resources
    }
    changed = {name: pair for name, pair in pers.items() if pair[0] != pair[1]}
    others = store.jobnets.bodies(connection, tenant) if changed else {}
    for resource, pair in changed.items():
        users = [
            name
            for name, body in others.items()
            if name not in bodies and any(resource in job.get("uses", ()) for job in written_jobs(body))
        ]
        if users:
            old, new = (f"per {per}" if per else "one limit for all" for per in pair)
            raise Refused(
                f"The resource {resource} would change from {old} to {new}, also for jobnets outside this input: "
                f"{_some_of(sorted(users))}. To change it for them too, use --shared. "
                "Otherwise declare it as it is stored, or give yours another name."
            )


def _some_of(names: list[str]) -> str:
    rest = [f"{len(names) - NAMES_IN_A_REFUSAL:,} more"] if len(names) > NAMES_IN_A_REFUSAL else []
    return listed(names[:NAMES_IN_A_REFUSAL] + rest)


def _prune_calendars(
    context: Context, connection: store.Connection, declared: dict[str, Keys], comment: str | None, now: Instant
) -> None:
    stored, used = (
        store.calendars.by_name(connection, context.tenant),
        store.calendars.users(connection, context.tenant),
    )
    unused = [name for name in stored if name not in declared and name not in used]
    store.calendars.delete(connection, context.tenant, unused)
    for name in unused:
        context.record(connection, "calendar delete", name, comment, now)


def _record(
    context: Context, connection: store.Connection, results: list[Applied], request: Request, now: Instant
) -> None:
    changed = [each for each in results if each.change != "unchanged"]
    for each in changed:
        if each.change == "deleted":
            context.record(connection, "delete", each.name, request.comment, now, number=each.number)
        elif each is results[0] and (to := request.rolled_back_to):
            context.record(connection, "rollback", each.name, request.comment, now, number=each.number, to=to)
        elif len(changed) <= CHANGES_RECORDED:
            context.record(connection, "apply", each.name, request.comment, now, number=each.number)
    if len(changed) > CHANGES_RECORDED:
        context.record(connection, "apply", context.tenant, request.comment, now, jobnets=len(changed))
