"""Finding a run's items by their element. It reads the stored lists, and no item but those that match."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice
from typing import Any

from jobnet import store
from jobnet.client.implementations.error_search import failed_with
from jobnet.definitions.compiled import Plan
from jobnet.definitions.params import text_of
from jobnet.engine.graph.graph import Graph, ReadItems, names_in
from jobnet.engine.records import ENDED_JOB, JobRun, Phase, Run
from jobnet.errors import NotFound
from jobnet.timing.hints import quoted


def lies_in(name: str, job: str | None) -> bool:
    return not job or f"{name}/".startswith(f"{job}/")


def add_items_of(
    connection: store.Connection, run: Run, graph: Graph, element: str, most: int, job: str | None = None
) -> set[str]:
    """Adds to a graph with no items so many of that element, in or around `job`. Returns the names of their jobs."""
    read = partial(store.jobs.items, connection, run.id, outputs=False)
    matches = _matches(connection, run, graph.plan, element, read)
    fitting = (
        each for each in matches if not job or lies_in(name := f"{each[0]}/{each[1]}", job) or lies_in(job, name)
    )
    if not (chosen := list(islice(fitting, max(most, 1)))):
        raise NotFound(f"Run {run.id} has no item {quoted(element)}{f' in job {job}' if job else ''}.")
    for holder, number, value in chosen:
        if holder not in graph.plan.jobs:
            graph.reach(holder, read, run.id)
        spec = graph.plan.jobs[holder]
        inside = graph.add_item(spec, number, read(names_in(spec, number)), value)
        for each in (graph.jobs[one.name] for one in inside):
            if each.phase == Phase.IDLE and graph.jobs[holder].phase in ENDED_JOB:
                each.phase = Phase.CANCELLED
        graph.add_items(inside, partial(store.jobs.most_urgent, connection, run.id), read, most // len(chosen))
    roots = {f"{holder}/{number}" for holder, number, _ in chosen}
    return {name for name in graph.plan.jobs if not roots.isdisjoint(accumulate(name.split("/"), "{}/{}".format))}


def failed_items(connection: store.Connection, run: Run, graph: Graph, text: str, most: int) -> tuple[list[str], int]:
    """Adds to a graph the first items, or jobs of items, that failed with that text. Returns them, and counts all."""
    read, chosen = partial(store.jobs.items, connection, run.id, outputs=False), list[str]()
    found = [job for _, job in failed_with(connection, [run.id], text) if job.item]
    for job in sorted(found, key=lambda job: (job.item and (job.item.fan_out, job.item.number), job.name)):
        if len(chosen) == most:
            return chosen, len(found)
        # An earlier expansion may have left its rows behind.
        with suppress(NotFound):
            graph.reach(job.name, read, run.id)
            if graph.jobs[job.name].phase == job.phase:
                chosen.append(job.name)
    return chosen, len(chosen)


def _matches(
    connection: store.Connection, run: Run, plan: Plan, element: str, read: ReadItems
) -> Iterator[tuple[str, int, Any]]:
    """Yields the `for_each` job, number and element of each."""
    for kept in store.jobs.lists(connection, run.id):
        assert kept.item
        found = [(number, each) for number, each in enumerate(kept.item.element) if text_of(each) == element]
        if found and _is_current(Graph.of(run, plan), kept.item.fan_out, kept, read):
            yield from ((kept.item.fan_out, *each) for each in found)


def _is_current(graph: Graph, holder: str, kept: JobRun, read: ReadItems) -> bool:
    """An earlier expansion, of that job or of one around it, may have left its list behind."""
    try:
        graph.reach(holder, read, "")
    except NotFound:
        return False
    return (expansion := graph.expansion(holder)) is not None and expansion.made(kept)
