"""Waiting runs: their order within a jobnet, its lock, and the reason why they wait."""

import heapq
from bisect import bisect_left, insort

from jobnet.engine import placement
from jobnet.engine.records import Run
from jobnet.engine.state import Hosts, Line, State, Terms
from jobnet.timing.instants import SECOND, Instant, format_time

EXCLUSION = ":exclude"
"""A timer's subject. No job can have this name."""
NOT_LOOKED_AT = "scheduler_down", "No scheduler has looked at it yet."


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


def restore(state: State, run: Run) -> None:
    """Take up a run that another engine left waiting."""
    was = run.reason
    join(state, run)
    if run.reason != was:
        state.save(run)
    line = state.lines[run.jobnet_key]
    line.blocker = NOT_LOOKED_AT if line.waiting else None
    nominate(state, line)


def leave(state: State, run: Run) -> Line:
    line = state.line(run.jobnet_key)
    line.firings.pop(run.id, None)
    if run.reason == "excluded":
        line.excluded -= 1
    else:
        del line.waiting[bisect_left(line.waiting, _start_order(run), key=_start_order)]
    if line.ready and line.ready[1] == run.id:
        line.ready = None
    line.terms = None
    return line


def terms_of(state: State, line: Line) -> Terms:
    run = line.waiting[0]
    if line.terms is None or line.terms.run != run.id:
        plan = state.plan(run)
        line.terms = Terms(run.id, plan.overlap != "allow", plan.max_runs, plan.priority, plan.agent)
    return line.terms


def _hosts_for(state: State, line: Line) -> Hosts:
    run, agent = line.waiting[0], terms_of(state, line).agent
    former = state.nodes.get(run.node or "")
    if former and former.state in ("up", "silent"):
        return Hosts(run.tenant, agent, run.node, True)
    return Hosts(run.tenant, agent, None, False)


def _overlap_in_the_way(state: State, line: Line) -> str | None:
    terms, jobnet = terms_of(state, line), line.key[1]
    if line.active and terms.locked:
        return f"Run {line.holder or next(iter(line.active))} holds the lock of {jobnet}."
    if line.active and terms.max_runs is not None and len(line.active) >= terms.max_runs:
        return f"{jobnet} is at its max_runs of {terms.max_runs}, with run {next(iter(line.active))} the oldest."
    return None


def nominate(state: State, line: Line) -> None:
    """Offer the line's first run for a slot, unless the lock is in its way."""
    if not line.waiting or _overlap_in_the_way(state, line):
        line.ready = None
        return
    run = line.waiting[0]
    ready = _hosts_for(state, line), run.id
    if line.ready != ready:
        line.ready = ready
        entry = -terms_of(state, line).priority, run.scheduled_at, run.jobnet, run.id
        heapq.heappush(state.ready.setdefault(ready[0], []), entry)


def blocker(state: State, line: Line, full: dict[Hosts, str | None]) -> tuple[str, str] | None:
    """What keeps the line's first run, and so all behind it. `full` holds answers that other lines can share."""
    if not line.waiting:
        return None
    if detail := _overlap_in_the_way(state, line):
        return "overlap", detail
    hosts = _hosts_for(state, line)
    if hosts not in full:
        full[hosts] = None if placement.find_host(state, hosts) else placement.why_no_slot(state, hosts)
    return ("no_slot", detail) if (detail := full[hosts]) else line.blocker


def waited_for(state: State, line: Line, run: Run) -> str | None:
    if run.waited_for or line.blocker:
        return line.blocker[0] if line.blocker else run.waited_for
    on_time = state.now - run.scheduled_at <= SECOND or (run.trigger and run.trigger_id is None)
    trigger = run.trigger_in(state.facts.definition(run.version))
    return None if on_time or (trigger and trigger.jitter) else "scheduler_down"


def record(state: State) -> bool:
    """Store each touched line's reason if it changed, and forget lines with no runs. Returns whether one may start."""
    full: dict[Hosts, str | None] = {}
    newly_ready = False
    for line in state.touched.values():
        was = line.ready
        nominate(state, line)
        newly_ready |= line.ready is not None and line.ready != was
        found = blocker(state, line, full)
        if found != line.blocker:
            line.blocker = state.changes.blockers[line.key] = found
        if not (line.waiting or line.excluded or line.active):
            del state.lines[line.key]
        state.stale.pop(line.key, None)
    state.touched.clear()
    return newly_ready
