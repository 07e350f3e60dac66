"""Waiting runs: their order within a jobnet, its lock, and the reason why they wait."""

import heapq
from bisect import bisect_left, insort

from jobnet.engine import placement
from jobnet.engine.records import Run
from jobnet.engine.state import Hosts, Line, State
from jobnet.timing.instants import SECOND, Instant, format_time

EXCLUSION = ":exclude"
"""A timer's subject. No job can have this name."""


def _start_order(run: Run) -> tuple[Instant, str, str]:
    return run.scheduled_at, (run.trigger or "") if run.trigger_id is not None else "", run.id


def join(state: State, run: Run) -> None:
    run.state, run.reason, run.detail = "waiting", None, None
    state.runs[run.id] = run
    state.arrived.append(run)
    line = state.line(run.jobnet_key)
    if run.is_firing:
        line.firings[run.id] = run
        trigger = run.trigger_in(state.facts.definition(run.version))
        jitter_ends = run.not_before if run.not_before and run.not_before > state.now else None
        if trigger and (until := jitter_ends or trigger.schedule.excluded_until(state.now)) is not None:
            run.reason = run.waited_for = "excluded"
            run.detail = f"Trigger {run.trigger} starts nothing until {format_time(until, trigger.schedule.zone)}."
            line.excluded += 1
            state.set_timer(until, run, EXCLUSION)
            return
        if trigger and (begins := trigger.schedule.next_exclusion(state.now)) is not None:
            state.set_timer(begins, run, EXCLUSION)
    insort(line.waiting, run, key=_start_order)


def leave(state: State, run: Run) -> Line:
    line = state.line(run.jobnet_key)
    line.firings.pop(run.id, None)
    if run.reason == "excluded":
        line.excluded -= 1
    else:
        del line.waiting[bisect_left(line.waiting, _start_order(run), key=_start_order)]
    if line.ready and line.ready[1] == run.id:
        line.ready = None
    return line


def hosts_for(state: State, run: Run) -> Hosts:
    former = state.nodes.get(run.node or "")
    if former and former.state in ("up", "silent"):
        return Hosts(run.tenant, state.plan(run).agent, run.node, True)
    return Hosts(run.tenant, state.plan(run).agent, None, False)


def overlap_in_the_way(state: State, line: Line, run: Run) -> str | None:
    if not line.active:
        return None
    plan = state.plan(run)
    if plan.overlap != "allow":
        return f"Run {line.holder or next(iter(line.active))} holds the lock of {run.jobnet}."
    if plan.max_runs is not None and len(line.active) >= plan.max_runs:
        return f"{run.jobnet} is at its max_runs of {plan.max_runs}, with run {next(iter(line.active))} the oldest."
    return None


def nominate(state: State, line: Line) -> None:
    """Offer the line's first run for a slot, unless the lock is in its way."""
    run = line.waiting[0] if line.waiting else None
    if run is None or overlap_in_the_way(state, line, run):
        line.ready = None
        return
    ready = hosts_for(state, run), run.id
    if line.ready != ready:
        line.ready = ready
        entry = -state.plan(run).priority, run.scheduled_at, run.jobnet, run.id
        heapq.heappush(state.ready.setdefault(ready[0], []), entry)


def blocker(state: State, line: Line) -> tuple[str, str] | None:
    """What keeps the line's first run, and so all behind it."""
    if not line.waiting:
        return None
    run = line.waiting[0]
    if detail := overlap_in_the_way(state, line, run):
        return "overlap", detail
    hosts = hosts_for(state, run)
    if placement.find_host(state, hosts):
        return line.blocker
    return "no_slot", placement.why_no_slot(state, hosts)


def waited_for(state: State, line: Line, run: Run) -> str | None:
    if run.waited_for or line.blocker:
        return line.blocker[0] if line.blocker else run.waited_for
    on_time = state.now - run.scheduled_at <= SECOND or (run.trigger and run.trigger_id is None)
    trigger = run.trigger_in(state.facts.definition(run.version))
    return None if on_time or (trigger and trigger.jitter) else "scheduler_down"


def record(state: State, line: Line) -> None:
    """Store the line's reason if it changed, and forget a line with no runs."""
    found = blocker(state, line)
    if found != line.blocker:
        line.blocker = state.changes.blockers[line.key] = found
    if not (line.waiting or line.excluded or line.active):
        del state.lines[line.key]
