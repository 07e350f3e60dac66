"""Which jobnets await which, with the states of one business date."""

from __future__ import annotations

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from jobnet import store
from jobnet.simulation.paths import awaited_jobnets
from jobnet.web.console.graph import Graph, lay_out
from jobnet.web.console.listing import Listing

JOBNETS_READ = 2000
JOBNETS_DRAWN = 120
_WORST_FIRST = ("error", "held", "missed", "running", "waiting", "cancelled", "warning", "finished", "skipped")


@dataclass
class Map:
    graph: Graph | None
    alone: list[str]
    """Some of those that await none and that none awaits."""
    states: dict[str, dict[str, int]]
    """By jobnet, its runs in each state, the worst first."""
    notes: list[str]


def map_of(listing: Listing, day: str, chosen: str | None) -> Map:
    context, connection, notes = listing.context, listing.connection, []
    versions = store.listing.naming_jobnets(connection, context.tenant, JOBNETS_READ)
    if len(versions) == JOBNETS_READ:
        notes.append(f"Only the first {JOBNETS_READ:,} jobnets that await others are read.")
    context.catalog.prefetch(connection, versions.values())
    before: dict[str, list[str]] = {}
    for name, version in versions.items():
        definition = context.definition(connection, version)
        if awaited := sorted(awaited_jobnets(definition)) if definition else []:
            before.update({each: [] for each in awaited if each not in before})
            before[name] = awaited
    notes += [
        f"{later} also awaits {earlier}, which closes a circle and is not drawn." for earlier, later in _open(before)
    ]
    graph = lay_out(before, chosen if chosen in before else min(before), JOBNETS_DRAWN) if before else None
    drawn = [box.name for box in graph.boxes] if graph else []
    if len(drawn) < len(before):
        notes.append(f"{len(drawn)} of {len(before):,} linked jobnets are drawn. Name one to see those around it.")
    alone = [name for name in store.jobnets.names(connection, context.tenant, JOBNETS_READ) if name not in before]
    if len(alone) > JOBNETS_DRAWN:
        notes.append(f"Only the first {JOBNETS_DRAWN} jobnets that stand alone are shown.")
    found = store.listing.states_on(connection, context.tenant, drawn + alone[:JOBNETS_DRAWN], day)
    states = {name: {each: counts[each] for each in _WORST_FIRST if each in counts} for name, counts in found.items()}
    return Map(graph, alone[:JOBNETS_DRAWN], states, notes)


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
