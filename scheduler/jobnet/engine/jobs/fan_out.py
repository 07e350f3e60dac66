"""A `for_each` job's work on all its items, a page at a turn: opening them, stopping them, and joining their outputs.

How far it has got is in its stored `Expansion`. A join or a stop that a takeover cuts short simply begins again.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from jobnet import limits
from jobnet.definitions.compiled import Job
from jobnet.definitions.params import Params
from jobnet.engine.graph import outcomes, rerun
from jobnet.engine.graph.approvals import asks_again
from jobnet.engine.graph.graph import Graph, list_name, names_in
from jobnet.engine.jobs import flow, items
from jobnet.engine.jobs.phases import MOST_QUEUED, close_attempt
from jobnet.engine.memory.active import Active, Joined
from jobnet.engine.memory.state import State
from jobnet.engine.messages import BYTES_IN_A_ROW
from jobnet.engine.records import FAILED, Expansion, JobRun, Jobs, Phase
from jobnet.errors import Refused
from jobnet_worker import results
from jobnet_worker.values import dumps, of_json

JOBS_IN_A_TURN = 100
JOINED_IN_A_TURN = 500
MOST_JOBS_HELD = 150_000
"""Past this many in one run's memory, each `for_each` job opens an item only when it has none open."""


def work_off(state: State) -> None:
    if state.fan_outs.by_tenant:
        outer = state.subject
        state.fan_outs.work_off(partial(_take_turn, state))
        state.subject = outer


def _take_turn(state: State, active: Active) -> None:
    run = state.subject = active.run
    if state.active.awake(run.id) is not active:
        return
    if active.to_stop:
        for _ in range(min(JOBS_IN_A_TURN, len(active.to_stop))):
            flow.stop_job(state, active, active.to_stop.pop())
            state.looked_at += 1
    elif active.turns:
        name = next(iter(active.turns))
        del active.turns[name]
        job = active.jobs.get(name)
        if job and job.phase == Phase.NESTED and job.expansion and _go_on(state, active, job, job.expansion):
            active.turns[name] = None
    active.has_backlog = bool(active.to_stop or active.turns)
    if active.has_backlog:
        state.fan_outs.of(run.tenant).append(active)
    state.unsettled[run.id] = active
    state.freed = True


def _go_on(state: State, active: Active, job: JobRun, expansion: Expansion) -> bool:
    """Returns whether it needs another turn, rather than an item's end or a shorter queue."""
    spec = active.plan.jobs[job.name]
    if expansion.next < expansion.width and not active.run.stops(spec):
        return _open_some(state, active, spec, expansion)
    return not expansion.open and _join_some(state, active, job, expansion)


def _open_some(state: State, active: Active, spec: Job, expansion: Expansion) -> bool:
    assert spec.fan_out
    most_open = 1 if len(active.jobs) > MOST_JOBS_HELD else spec.fan_out.max_parallel or limits.ITEMS
    page = max(1, JOBS_IN_A_TURN // len(spec.fan_out.jobs))
    if asks_again(active.jobs[spec.name], spec):
        most_open = min(most_open, page)  # One command will release all that are held.
    page = _fitting(state, expansion, page) if expansion.revisits else page
    progress = active.progress_of(spec.name)
    room = min(page, most_open - expansion.open, MOST_QUEUED + progress.set_apart - expansion.queued)
    if room <= 0:
        return False
    numbers = range(expansion.next, min(expansion.width, expansion.next + min(page, max(room, progress.stride))))
    names = [name for number in numbers for name in names_in(spec, number)] if expansion.revisits else []
    stored, opened, limit = state.read_items(active.run, names), 0, state.budget.rows() + state.budget.size
    for number in numbers:
        opened += _open(state, active, spec, expansion, number, stored)
        expansion.next = number + 1
        if opened == room or state.budget.rows() >= limit:
            break
    progress.stride = 1 if opened else 2 * len(numbers)
    state.changes.jobs[active.run.id, spec.name] = active.jobs[spec.name]
    return True


def _fitting(state: State, expansion: Expansion, most: int) -> int:
    """Returns how many items can be read with their outputs within a step's budget."""
    return max(1, min(most, state.budget.size * BYTES_IN_A_ROW // (expansion.largest + 1)))


def _open(
    state: State, active: Active, spec: Job, expansion: Expansion, number: int, stored: Mapping[str, JobRun]
) -> bool:
    """One that has been opened before is started again only if it failed or was cancelled."""
    before = stored.get(f"{spec.name}/{number}")
    if before is None or not expansion.made(before):
        specs = items.add(active, spec, number, stored, elements_of(state, active, spec)[number])
        expansion.count(Phase.IDLE, +1)
        flow.advance(state, active, [specs[0].name])
        return True
    if before.phase in (*FAILED, Phase.CANCELLED):
        # It is refused if it has become unknown since the rerun was given.
        with suppress(Refused):
            planned = rerun.plan_item(active.run, _item_alone(active, spec, number, stored))
            items.add(active, spec, number, stored)
            flow.restart_jobs(state, active.run, active, planned, "Its items are rerun.", None)
            return True
    return False


def _item_alone(active: Active, spec: Job, number: int, stored: Mapping[str, JobRun]) -> Graph:
    """A graph of one item, beside the jobs that hold it."""
    around = [active.jobs[spec.name], *active.holders(active.jobs[spec.name])]
    around += [active.jobs[f"{each.item.fan_out}/{each.item.number}"] for each in around if each.item]
    graph = Graph(replace(active.plan, jobs={}), Jobs((each.name, each) for each in around))
    graph.plan.jobs.update((each.name, active.plan.jobs[each.name]) for each in around)
    graph.add_item(spec, number, stored)
    for each in around:
        del graph.plan.jobs[each.name]
    return graph


def elements_of(state: State, active: Active, spec: Job) -> list[Any]:
    progress = active.progress_of(spec.name)
    if progress.elements is None:
        (kept,) = state.read_items(active.run, [list_name(spec.name)]).values()
        assert kept.item
        progress.elements = list(kept.item.element)
    return progress.elements


def _join_some(state: State, active: Active, job: JobRun, expansion: Expansion) -> bool:
    spec, joined = active.plan.jobs[job.name], active.progress_of(job.name).joined
    done = len(joined.pieces)
    names = [
        f"{job.name}/{number}"
        for number in range(done, min(expansion.width, done + _fitting(state, expansion, JOINED_IN_A_TURN)))
    ]
    stored = state.read_items(active.run, names)
    for name in names:
        _add(joined, name, each.outputs if (each := stored.get(name)) and expansion.made(each) else {})
    too_large = joined.size >= limits.LIST_BYTES
    if len(joined.pieces) < expansion.width and not too_large:
        return True
    over = f"over the limit of {limits.LIST_BYTES // 2**20} MiB"
    if joined.has_results and (too_large or joined.unkept):
        job.outputs, too_large = {results.OWN: joined.unkept or f"is {over}"}, False
    else:
        whole = b",".join(each or (b"null" if joined.has_results else b"{}") for each in joined.pieces)
        job.outputs = {} if too_large else {job.name.rpartition("/")[2]: of_json(b"[%b]" % whole)}
    expansion.too_large = too_large and bool(spec.followers or spec.parent)
    del active.progress[job.name]
    ended, at = outcomes.of_holder(active, spec), max(job.at, active.last_at)
    detail = active.run.detail if ended == Phase.CANCELLED else None
    if expansion.too_large:
        detail = f"The list of its items' outputs is {over}."
    close_attempt(job, ended, at, detail)
    flow.end(state, active, job, ended, at, detail)
    return False


def _add(joined: Joined, name: str, outputs: Params) -> None:
    result = outputs.get(results.OWN)
    if result is None:
        piece = dumps(outputs) if outputs else b""
    elif isinstance(result, str):
        piece, joined.unkept = b"", joined.unkept or f"lacks that of {name}, which {result}"
    else:
        piece = dumps(result)[1:-1]
    joined.has_results |= result is not None
    joined.pieces.append(piece)
    joined.size += (len(piece) or len("{}")) + len(",")
