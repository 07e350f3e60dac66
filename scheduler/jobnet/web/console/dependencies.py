"""Which jobnets await which, with what has become of one business date."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from graphlib import CycleError, TopologicalSorter

from jobnet import store
from jobnet.definitions.compiled import Definition
from jobnet.engine.timetable.due import earliest
from jobnet.simulation.paths import awaited_jobnets
from jobnet.store.bulk import chunks
from jobnet.timing.instants import UTC, local_date
from jobnet.timing.periods import ONE_DAY
from jobnet.web.console.graph import Graph, lay_out, part_drawn
from jobnet.web.console.listing import RUNS_LOOKED_AT, Listing
from jobnet.web.console.standings import Standing, standings

JOBNETS_DRAWN = 120
JOBNETS_JUDGED = 400
"""Beside those that are shown, some that they await are judged, since the cause of a block may lie there."""
BOX_HEIGHT, LINE_HEIGHT = 62, 16


@dataclass
class Map:
    graph: Graph | None
    alone: list[str]
    """Some of those that await none and that none awaits."""
    standings: dict[str, Standing]
    """Those of the jobnets that are shown, the worst first."""
    notes: list[str]


def definitions_of(listing: Listing) -> dict[str, Definition | None]:
    """Returns the tenant's jobnets in the order of their names. A broken one has None."""
    context, connection = listing.context, listing.connection
    found: dict[str, Definition | None] = {}
    for some in chunks(store.pictures.versions(connection, context.tenant).items()):
        context.catalog.prefetch(connection, (version for _, version in some))
        found |= {name: context.definition(connection, version) for name, version in some}
    return found


def opening_date(listing: Listing, jobnets: dict[str, Definition | None]) -> date:
    """Returns the earliest business date that some jobnet is still on.

    A jobnet stays on the day before while it has an open failure there and no run of the next date. It also stays
    while it has a live run there, until a run of the next date has overtaken that.
    """
    tenant, connection = listing.context.tenant, listing.connection
    current = (each.business_date(listing.now) for each in jobnets.values() if each)
    today = min(current, default=local_date(listing.now, UTC))
    before = today - ONE_DAY
    runs = store.pictures.unfinished_on(connection, tenant, str(before), earliest(before))
    still_open = set(listing.open_failures(RUNS_LOOKED_AT) if any(failed for *_, failed in runs) else ())
    behind = {(name, failed) for run, name, failed in runs if name in jobnets and (not failed or run in still_open)}
    ledger = store.dates.ledger(connection)
    ledger.read((tenant, name, "", str(today)) for name, _ in behind)
    has_moved_on = (
        any(failed or each.started for each in ledger.on((tenant, name), str(today)).runs) for name, failed in behind
    )
    return today if all(has_moved_on) else before


def map_of(listing: Listing, jobnets: dict[str, Definition | None], day: date, chosen: str | None) -> Map:
    before: dict[str, list[str]] = {}
    for name, definition in jobnets.items():
        if awaited := sorted(awaited_jobnets(definition)) if definition else []:
            before.update({each: [] for each in awaited if each not in before})
            before[name] = awaited
    notes = [
        f"{later} also awaits {earlier}, which closes a circle and is not drawn." for earlier, later in _open(before)
    ]
    linked = part_drawn(before, chosen if chosen in before else min(before), JOBNETS_DRAWN) if before else {}
    drawn = list(linked)
    if len(drawn) < len(before):
        notes.append(f"{len(drawn)} of {len(before):,} linked jobnets are drawn. Name one to see those around it.")
    alone = sorted((name for name in jobnets if name not in before), key=lambda name: name != chosen)
    if len(alone) > JOBNETS_DRAWN:
        notes.append(f"{JOBNETS_DRAWN} of {len(alone):,} jobnets that stand alone are shown. Name one to see it.")
    shown = drawn + alone[:JOBNETS_DRAWN]
    found = standings(listing, {name: jobnets.get(name) for name in _with_awaited(shown, before)}, day)
    height = BOX_HEIGHT + LINE_HEIGHT * any(found[name].missed_deadline for name in drawn)
    graph = lay_out(linked, height) if linked else None
    shown.sort(key=lambda name: found[name].rank)
    return Map(graph, alone[:JOBNETS_DRAWN], {name: found[name] for name in shown}, notes)


def _with_awaited(names: list[str], before: dict[str, list[str]]) -> list[str]:
    """Returns these jobnets and the nearest of those that they await, each after those that it awaits."""
    found = list(names)
    for name in found:
        if len(found) < JOBNETS_JUDGED:
            found += [each for each in before.get(name, ()) if each not in found][: JOBNETS_JUDGED - len(found)]
    kept = set(found)
    return list(TopologicalSorter({name: kept.intersection(before.get(name, ())) for name in found}).static_order())


def _open(before: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Take one edge out of each cycle, and return those edges."""
    removed = []
    while True:
        try:
            TopologicalSorter(before).prepare()
        except CycleError as cycle:
            earlier, later = cycle.args[1][-2:]
            before[later] = [each for each in before[later] if each != earlier]
            removed.append((earlier, later))
        else:
            return removed
