"""Drives the engine through one run and its children. Its clock is the real one, but it jumps over delays."""

import glob
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any, cast

from jobnet.definitions.children import submitted_by
from jobnet.definitions.includes import events_of, variants
from jobnet.definitions.params import Params
from jobnet.definitions.reader import Bundle
from jobnet.engine.core import Engine
from jobnet.engine.messages import Action, Command, FilesSeen, Inputs, Loaded, Mark, NodeChanged, Release, Started
from jobnet.engine.records import SUPPOSED, Ids, JobnetKey, JobRun, NodeFlags, NodeState, Phase, spec_of
from jobnet.engine.submissions import new_submission
from jobnet.run_views import view_of
from jobnet.service.orders import input_of, order_of
from jobnet.simulation.memory import MemoryFacts
from jobnet.testing.execution import NODE
from jobnet.timing.instants import Instant
from jobnet.views import RunInFull
from jobnet_worker.protocol.messages import Order, Result
from jobnet_worker.runners.outcome import Outcome

_ABOUT_OTHER_RUNS = ("triggers", "deadline", "late", "notify", "keep")


def play(
    bundle: Bundle,
    key: JobnetKey,
    params: Params,
    business_date: str | None,
    skip_waits: bool,
    execute: Callable[[Order], Outcome],
) -> RunInFull:
    clock, ids, facts, numbers = _Clock(), Ids(Random()), MemoryFacts(), count(1)
    bodies = {key: _alone(bundle.jobnets[key])}
    for name in (names := list(submitted_by(bodies[key]))):
        if (key[0], name) not in bodies:
            bodies[key[0], name] = _alone(bundle.jobnets[key[0], name])
            names += submitted_by(bodies[key[0], name])
    facts.apply(replace(bundle, jobnets=bodies), clock.now)
    version = facts.heads[key]
    definition = facts.definition(version)
    agents = set().union(*map(_agents, bodies.values()))
    node = NodeChanged(spec_of(NODE, NodeFlags.of({"jobs": 1, "groups": agents})), NodeState.UP)
    engine = Engine(facts, ids, clock.now, [node], [])
    run = new_submission(ids, key, version, definition, clock.now, params, business_date)
    run.who = "a local run"
    facts.runs[run.id] = run
    inputs, files = Inputs(submissions=[run]), _Files()
    while True:
        changes = engine.step(began_at := clock.now, inputs)
        facts.commit(changes)
        if run.ended_at is not None:
            break
        inputs = Inputs()
        files.look(engine, began_at - 1)
        for sent in changes.dispatches:
            order, large = order_of(engine, sent)
            order.params |= {name: value.value for name, value in large.items()}
            began, outcome = clock.now, execute(order)
            ended = input_of(Result.of(order.attempt, outcome, clock.now, began, "", 0), 0)
            inputs.reports += [Started(sent.attempt.id, began), Loaded(sent.attempt.id, began), ended]
        inputs.reports += files.news(engine, clock.now)
        if inputs.reports:
            continue
        wake = engine.next_wake()
        if skip_waits and (wake is None or wake > clock.now):
            inputs.commands = [
                Command(next(numbers), key[0], each.id, clock.now, "skip_waits", action, SUPPOSED)
                for each in facts.runs.values()
                for action in _ends_of_waits(each.jobs or {})
            ]
        if not inputs.commands:
            if wake is None:
                break
            clock.jump_to(wake)
    graph = facts.graph_of(run)
    for job in graph.jobs.values():
        earlier = [facts.attempts[run.id, job.name, number + 1] for number in range(job.earlier)]
        job.attempts, job.earlier = (*earlier, *job.attempts), 0
    return cast(RunInFull, view_of(run, definition, facts.blockers.get(run.queue_key), True, graph))


class _Clock:
    def __init__(self) -> None:
        self._offset = (time.time_ns() - time.monotonic_ns()) // 1000

    @property
    def now(self) -> Instant:
        return self._offset + time.monotonic_ns() // 1000

    def jump_to(self, instant: Instant) -> None:
        self._offset += max(0, instant - self.now)


class _Files:
    """A file counts as written when it is first seen, since the clock here is not that of the disk."""

    def __init__(self) -> None:
        self._seen_at: dict[tuple[str, str], Instant] = {}
        self._reported: dict[object, object] = {}

    def look(self, engine: Engine, now: Instant) -> list[tuple[FilesSeen, str]]:
        """Returns the listing of each watch, with its mark."""
        found = []
        for (pattern, settle), mark in engine.watches(NODE).items():
            files = []
            for path in sorted(glob.glob(os.path.expanduser(pattern), recursive=True)):
                with suppress(OSError):
                    signature = f"{(stat := os.stat(path)).st_size}-{stat.st_mtime_ns}"
                    files.append((path, signature, self._seen_at.setdefault((path, signature), now)))
            found.append((FilesSeen(NODE, pattern, files, settle), mark))
        return found

    def news(self, engine: Engine, now: Instant) -> Iterator[FilesSeen]:
        for seen, mark in self.look(engine, now):
            if seen.files and self._reported.get(seen.watch) != (mark, seen.files):
                self._reported[seen.watch] = mark, seen.files
                yield seen


def _alone(keys: dict[str, Any]) -> dict[str, Any]:
    """A body or a plan with nothing that would make other runs. Triggers stay, since they may declare parameters."""
    kept = {key: value for key, value in keys.items() if key not in _ABOUT_OTHER_RUNS}
    if "triggers" in keys:
        kept["triggers"] = {name: trigger | {"enabled": False} for name, trigger in keys["triggers"].items()}
    if "plans" in keys:
        kept["plans"] = {name: _alone(plan) for name, plan in keys["plans"].items()}
    return kept


def _agents(body: dict[str, Any]) -> set[str]:
    """This process stands for them all."""
    plans = [keys for each in (body, *body.get("included", {}).values()) for _, keys in variants(each)]
    jobs = [job for plan in plans for job in plan.get("jobs", {}).values()]
    owners = [*plans, *jobs, *(each for job in jobs for each in events_of(job))]
    return {each["agent"] for each in owners if "agent" in each} - {"*"}


def _ends_of_waits(jobs: dict[str, JobRun]) -> list[Action]:
    held: list[Action] = [Release(name) for name, job in jobs.items() if job.phase == Phase.HELD]
    return held + [Mark(name, Phase.FINISHED) for name, job in jobs.items() if job.phase == Phase.LISTENING]
