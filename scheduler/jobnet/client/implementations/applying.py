"""Storing a checked input: its calendars, its jobnets and those that follow them, and the record of it."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.carried_overrides import CarriedOverrides
from jobnet.client.implementations.nodes import barred
from jobnet.client.implementations.previews import Previews, moves_firings
from jobnet.client.implementations.projections import add_successes
from jobnet.client.implementations.scheduling import follow_calendars
from jobnet.client.operations.changes import Change
from jobnet.definitions.includes import Body
from jobnet.definitions.loading import without_collection
from jobnet.definitions.named_calendars import Keys, following, named_in
from jobnet.definitions.reader import Bundle
from jobnet.errors import Refused
from jobnet.store.applying import Applied, Applying, Edit
from jobnet.store.bulk import chunks
from jobnet.timing.hints import listed
from jobnet.timing.instants import UTC, Instant
from jobnet.views import moment

CHANGES_RECORDED = 100
NAMES_IN_A_REFUSAL = 50


@dataclass(frozen=True)
class Request:
    dry_run: bool = False
    prune: bool = False
    shared: bool = False
    comment: str | None = None
    rolled_back_to: int | None = None
    progress: Callable[[int], None] | None = None
    """A callback that is told how many jobnets are stored."""


def store_bundle(context: Context, bundle: Bundle, request: Request) -> list[Change]:
    contexts = {tenant: context.of_tenant(tenant) for tenant in sorted(bundle.tenants)}
    bodies: dict[str, dict[str, Body]] = {tenant: {} for tenant in contexts}
    for (tenant, name), body in bundle.jobnets.items():
        bodies[tenant][name] = body
    with without_collection(), context.database.write() as connection:
        for tenant in contexts:
            store.tenants.create_and_lock(connection, tenant)
        applying = Applying(context.database, connection, context.who, request.comment, secrets.SystemRandom())
        overrides = {tenant: CarriedOverrides(connection, tenant, applying.now) for tenant in contexts}
        previews = {
            tenant: Previews(own, connection, overrides[tenant], applying.now, request.dry_run)
            for tenant, own in contexts.items()
        }
        calendars = {
            tenant: store.calendars.by_name(connection, tenant) for tenant in contexts if bundle.calendars[tenant]
        }
        new_names: dict[str, list[tuple[str, str]]] = {tenant: [] for tenant in contexts}

        def on_edit(edit: Edit) -> None:
            previews[edit.tenant].add(edit)
            overrides[edit.tenant].add(edit)
            if edit.before:
                new_names[edit.tenant] += [(edit.name, each.key.rpartition("/")[2]) for each in edit.added]

        def after_a_chunk(tenant: str, done: int) -> None:
            # The connection is free here, and no more than a chunk's definitions are kept waiting.
            previews[tenant].work_out()
            if request.progress:
                request.progress(done)

        for tenant, own in contexts.items():
            told = len(applying.results)
            stored = _with_calendars(own, connection, bodies[tenant], bundle, request, applying.now)
            applying.store(
                tenant,
                stored,
                bundle.resources[tenant],
                prune=request.prune,
                progress=partial(after_a_chunk, tenant),
                on_edit=on_edit,
            )
            previews[tenant].work_out()
            if found := store.schedules.clash(connection, tenant, new_names[tenant]):
                raise Refused(
                    f"{found[0]} has a run-time schedule {found[1]}. Give the trigger another name, "
                    f"or delete that first: `jobnet schedule delete {found[0]} {found[1]}`."
                )
            if request.prune:
                _prune_calendars(own, connection, bundle.calendars[tenant], request.comment, applying.now)
            _record(own, connection, applying.results[told:], request, applying.now)
            _count_from_successes(own, connection, applying.results[told:], applying.now)
            previews[tenant].correct_next_firings(applying.results[told:])
        if context.limits.answer_bytes is not None:
            advice = "Nothing is stored. Apply fewer jobnets at once, or use a client with the database."
            context.limits.whole(_changes(applying.results, previews, {}), advice)
        if not request.dry_run:
            applying.finish()
            for tenant, before in calendars.items():
                changed = {name: keys for name, keys in bundle.calendars[tenant].items() if keys != before.get(name)}
                follow_calendars(contexts[tenant], connection, changed, applying.now)
        for each in overrides.values():
            each.follow(store_them=not request.dry_run)
        if request.dry_run:
            connection.rollback()
    if not request.dry_run:
        context.backend.wake("commands")
    notes = {tenant: [sentence] for tenant, sentence in barred(context, contexts).items()}
    return list(_changes(applying.results, previews, notes))


def _changes(results: list[Applied], previews: dict[str, Previews], notes: dict[str, list[str]]) -> Iterator[Change]:
    """Yields the answer for each jobnet. A tenant's `notes` go with its first one."""
    return (
        Change(
            each.tenant,
            each.name,
            each.change,
            each.number,
            moment(each.next_at, each.zone or UTC),
            [*each.broken],
            [*each.notes, *notes.pop(each.tenant, ())],
            **previews[each.tenant].of(each.name),
        )
        for each in results
    )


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


def delete_jobnet(context: Context, jobnet: str, comment: str | None) -> None:
    with context.database.write() as connection:
        store.tenants.lock(connection, context.tenant)
        if store.jobnets.version_of(connection, context.tenant, jobnet) is None:
            raise context.no_jobnet(connection, jobnet)
        applying = Applying(context.database, connection, context.who, comment, secrets.SystemRandom())
        overrides = CarriedOverrides(connection, context.tenant, applying.now)
        applying.store(context.tenant, {}, {}, delete=[jobnet], on_edit=overrides.add)
        context.record(connection, "delete", jobnet, comment, applying.now)
        applying.finish()
        overrides.follow(store_them=True)
    context.backend.wake("commands")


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
            rest = [f"{len(moved) - NAMES_IN_A_REFUSAL:,} more"] if len(moved) > NAMES_IN_A_REFUSAL else []
            raise Refused(
                f"The change to the calendar {listed(culprits)} would move the firings of jobnets outside this input: "
                f"{listed(moved[:NAMES_IN_A_REFUSAL] + rest)}. To move them too, use --shared. "
                "To use the stored calendar as it is, leave it out of the input."
            )
    return result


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
