"""The what-if file's script, turned into the engine's inputs as its times come."""

import sys
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import count, islice
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions.names import hint
from jobnet.engine import submissions
from jobnet.engine.core import Engine
from jobnet.engine.dates import once
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.graph.hold_checks import check_bypass
from jobnet.engine.messages import Command, FilesSeen, Inputs, NodeChanged, action_of
from jobnet.engine.records import SUPPOSED, DateOutcome, Ids, JobnetKey, NodeState, Phase, Reason, Run, Window
from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.due import Timetable
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import BadInput, Refused
from jobnet.planning.override_edits import DateEdit
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.what_if import WHO, Step, WhatIf, stands_for
from jobnet.timing.instants import Instant, format_time, parse_time

ON_A_JOBNET = (
    "submit",
    "rerun",
    "release",
    "mark",
    "cancel",
    "suspend",
    "continue",
    "pause",
    "resume",
    "waive",
    "done",
    "override",
)
SETTLED = DateOutcome.SUCCEEDED, DateOutcome.WAIVED, DateOutcome.SKIPPED


class Script:
    def __init__(
        self,
        what_if: WhatIf,
        facts: MemoryFacts,
        nodes: Iterable[NodeChanged],
        ids: Ids,
        tenant: str,
        zone: ZoneInfo,
        now: Instant,
    ) -> None:
        self._facts, self._ids, self._tenant, self._zone = facts, ids, tenant, zone
        self._steps = deque(
            sorted(((parse_time(step.at, zone), step) for step in what_if.script), key=lambda each: each[0])
        )
        self._numbers = count(-1, -1)
        self._given: dict[int, tuple[Instant, str]] = {}
        self._files: list[tuple[str, str | None, Instant]] = []
        self._reported: dict[tuple[str, str, int], object] = {}
        self._window_ends: list[Instant] = []
        """A node repeats its listings, which matters only when a pause has ended."""
        self.nodes = {node.spec.name: node for node in nodes}
        self.inputs = Inputs()
        self.scheduler_up = True
        self.notes: list[str] = []
        mentioned = set()
        for at, step in self._steps:
            action, subject = step.what
            try:
                self._check(at < now, step, action, subject)
            except BadInput as error:
                raise BadInput(f"The script's step at {step.at} ({action}: {subject}) is wrong: {error}") from None
            if action == "join" and subject not in mentioned:
                self.nodes[subject] = replace(self.nodes[subject], state=NodeState.DOWN)
            if action in ("join", "drain"):
                mentioned.add(subject)

    def _check(self, too_early: bool, step: Step, action: str, subject: str) -> None:
        if too_early:
            raise BadInput("it comes before the period begins.")
        if action in ("join", "drain") and subject not in self.nodes:
            raise BadInput(f"there is no node {subject} under `nodes`{hint(subject, self.nodes)}.")
        if action not in ON_A_JOBNET:
            return
        tenant, name = key = self._jobnet(step)
        if key not in self._facts.heads:
            others = [other for owner, other in self._facts.heads if owner == tenant]
            raise BadInput(f"tenant {tenant} has no jobnet {name}{hint(name, others)}.")
        definition = self._facts.definition(self._facts.heads[key])
        jobs = {job.name for job in definition.every_job()}
        if "/" in subject and action not in ("release", "mark"):
            raise BadInput("it takes a jobnet, not a job.")
        job = subject.partition("/")[2] if action in ("release", "mark") else step.start or step.only
        if job is not None and not any(stands_for(each, job) for each in jobs):
            raise BadInput(f"{name} has no job {job}{hint(job, jobs)}." if job else "write JOBNET/JOB.")
        if action == "done" and step.params and set(step.params) != set(definition.lock):
            raise BadInput(f"its `params` must be just those that the lock of {name} names.")
        if step.until and parse_time(step.until, self._zone) <= parse_time(step.at, self._zone):
            raise BadInput("the window must end after it begins.")
        for each in (*step.hold, *step.bypass):
            if each not in jobs:
                raise BadInput(f"{name} has no job {each}{hint(each, jobs)}.")

    def _jobnet(self, step: Step) -> JobnetKey:
        """A step may use a jobnet's former name."""
        tenant, name = key = step.tenant or self._tenant, step.what[1].partition("/")[0]
        facts = self._facts
        others = (each for each in facts.heads if each[0] == tenant) if key not in facts.heads else ()
        return next((each for each in others if (found := facts.current(each)) and found.was == name), key)

    @property
    def next_at(self) -> Instant | None:
        return min([*self._window_ends[:1], *(at for at, _ in islice(self._steps, 1))], default=None)

    def answered(self, command: int, refusal: str | None) -> None:
        if refusal and command in self._given:
            self.refused(*self._given[command], refusal)

    def refused(self, at: Instant, action: str, why: str) -> None:
        self.notes.append(f"The {action} at {format_time(at, self._zone)} is refused: {why}")

    def act(self, now: Instant, ledger: Ledger) -> None:
        while self._window_ends and self._window_ends[0] <= now:
            del self._window_ends[0]
            self._reported.clear()
        while self._steps and self._steps[0][0] <= now:
            step = self._steps.popleft()[1]
            action, subject = step.what
            business_date = step.business_date.isoformat() if step.business_date else None
            if action == "scheduler":
                self.scheduler_up = subject == "up"
            elif action in ("join", "drain"):
                node = self.nodes[subject] = replace(
                    self.nodes[subject], state=NodeState.UP if action == "join" else NodeState.DRAINING
                )
                self.inputs.nodes.append(node)
            elif action == "override":
                self._override(step, now)
            elif step.until or step.catch_up:
                ends = parse_time(step.until, self._zone) if step.until else None
                window = Window(self._ids.run(now), *self._jobnet(step), None, now, ends, step.catch_up, WHO, now)
                self._facts.overrides.added_windows.append(window)
                self._await_windows(now)
            elif action in ("pause", "resume"):
                self._pause(self._jobnet(step), action == "pause", now)
            elif action == "file":
                self._files.append((subject, step.agent, now))
                self._await_windows(now)
            elif action == "submit":
                self._submit(step, business_date, now, ledger)
            elif action == "waive":
                self._waive(step, now, ledger)
            elif action == "done":
                lock = self._facts.definition(self._facts.heads[self._jobnet(step)]).lock_of(step.params)
                options = {"date": str(step.day), "lock": lock if step.params else None, "cascade": step.cascade}
                self._command(step, self._jobnet(step)[1], now, options)
            elif action == "signal":
                self._command(step, subject, now, {"params": step.params, "business_date": business_date})
                if business_date:
                    self._facts.note_signal(step.tenant or self._tenant, subject, business_date, step.params)
            else:
                self._operate(step, action, subject.partition("/")[2] or None, now)

    def _await_windows(self, now: Instant) -> None:
        jobnets = {(each.tenant, each.jobnet) for each in self._facts.cursors.values()} if self._files else ()
        ends = {window.ends or now for jobnet in jobnets for window in self._facts.overrides.windows(jobnet)}
        self._window_ends = sorted(at for at in ends if at > now)

    def _submit(self, step: Step, business_date: str | None, now: Instant, ledger: Ledger) -> None:
        version = self._facts.heads[key := self._jobnet(step)]
        definition = self._facts.definition(version)
        at = parse_time(step.due, self._zone) if step.due else now + (step.delay or 0)
        run = submissions.new_submission(self._ids, key, version, definition, now, step.params, business_date, at)
        run.again, run.priority = step.again, step.priority
        if step.debounce is not None:
            submissions.debounce(run, step.debounce)
        try:
            unread = (each for each in self.inputs.submissions if each.jobnet_key == key)
            once.refuse_repeats(ledger, definition, [run], unread)
        except Refused as refusal:
            self.refused(now, "submit", str(refusal))
            return
        self._facts.dates.add((), [run])
        self.inputs.submissions.append(run)

    def _waive(self, step: Step, now: Instant, ledger: Ledger) -> None:
        """Without a date: that of the latest run which has ended, and whose date has had no success and no waiver."""
        key = self._jobnet(step)
        if step.day:
            self._command(step, key[1], now, {"date": step.day.isoformat()})
            return
        ended = [run for run in self._facts.runs.values() if run.jobnet_key == key and run.ended_at is not None]
        for run in sorted(ended, key=lambda run: (run.business_date, run.scheduled_at), reverse=True):
            outcomes = {each.outcome for each in ledger.on(run.queue_key, run.business_date).entries}
            if run.reason != Reason.DONE and outcomes.isdisjoint(SETTLED):
                self._command(step, run.id, now, {})
                return
        self.refused(now, "waive", f"No run of {key[1]} blocks a later one; name a `date`.")

    def _override(self, step: Step, now: Instant) -> None:
        assert step.day
        facts, key, day = self._facts, self._jobnet(step), step.day.isoformat()
        definition = facts.definition(facts.heads[key])
        named = (facts.cursor_of(key, each) for each in (*definition.triggers, step.trigger) if each)
        known = {each.id: each for each in named if each}
        known |= {each.id: each for each in facts.cursors.values() if (each.tenant, each.jobnet) == key}
        projections = [
            Projection(each.trigger_in(facts.definition(each.version)), each, now) for each in known.values()
        ]
        runs = facts.dates.runs((*key, ""), day, sys.maxsize)[::-1]
        overrides = list(map(replace, facts.overrides.on(key, day)))
        edit = DateEdit(key, step.day, definition, projections, runs, overrides, now, lambda: self._ids.run(now))
        try:
            check_bypass(definition, step.bypass, lambda name: Timetable(facts, now).definition((key[0], name)))
            edit.carry_out(step.request)
        except BadInput as refusal:
            self.refused(now, "override", str(refusal))
            return
        facts.overrides.put(key, day, edit.overrides)
        self._command(step, key[1], now, edit.options)

    def _pause(self, jobnet: JobnetKey, paused: bool, now: Instant) -> None:
        self.inputs.edited.add(jobnet)
        self._reported.clear()
        for window in () if paused else self._facts.overrides.windows(jobnet):
            if window.jobnet and not window.trigger and window.holds(now, now):
                window.ends = now
        for cursor in self._facts.cursors.values():
            if (cursor.tenant, cursor.jobnet) != jobnet or cursor.retired:
                continue
            if paused:
                cursors.pause(cursor, cursors.Pause.JOBNET, now)
            else:
                cursors.resume(
                    cursor, cursor.trigger_in(self._facts.definition(cursor.version)), cursors.Pause.JOBNET, now
                )
                self._facts.index(cursor)

    def _operate(self, step: Step, action: str, job: str | None, now: Instant) -> None:
        """On the jobnet's latest started run; a release goes to the oldest in which the job is held."""
        key = self._jobnet(step)
        runs = [run for run in self._facts.runs.values() if run.jobnet_key == key]
        started = sorted((run for run in runs if run.started_at is not None), key=lambda run: run.started_at or 0)
        fitting: list[Run] = []
        if action == "release":
            fitting = [
                run for run in started if run.jobs and job and job in run.jobs and run.jobs[job].phase == Phase.HELD
            ][:1]
        elif action in ("cancel", "suspend", "continue"):
            fitting = [run for run in started if run.ended_at is None] or [run for run in runs if run.ended_at is None]
        if not (fitting or started):
            self.refused(now, action, f"No run of {key[1]} has started.")
            return
        options = {
            "job": job,
            "action": step.action,
            "state": step.state,
            "from": step.start,
            "only": step.only,
            "all": step.all,
            "again": step.again,
            "cascade": step.cascade,
        }
        self._command(step, (fitting or started)[-1].id, now, options)

    def _command(self, step: Step, subject: str, now: Instant, options: dict[str, Any]) -> None:
        tenant = step.tenant or self._tenant
        number, action = next(self._numbers), step.what[0]
        self._given[number] = now, action
        self.inputs.commands.append(Command(number, tenant, subject, now, WHO, action_of(action, options), SUPPOSED))

    def files(self, engine: Engine) -> list[FilesSeen]:
        """What the nodes would report of the script's files, where that is news."""
        news = []
        for name, node in self.nodes.items() if self._files else ():
            for (glob, settle), mark in (
                engine.watches(name).items() if node.state != NodeState.DOWN and name in engine.nodes else ()
            ):
                found = [
                    (path, str(at), at)
                    for path, agent, at in self._files
                    if finds(glob, path) and agent in (None, name, *node.spec.groups)
                ]
                if found and self._reported.get((name, glob, settle)) != (mark, found):
                    self._reported[name, glob, settle] = mark, found
                    news.append(FilesSeen(name, glob, found, settle))
        return news


def finds(glob: str, path: str) -> bool:
    """As on a worker: only `**` crosses folders, and no wildcard matches a leading dot."""
    return _finds(glob.split("/"), path.split("/"))


def _finds(glob: list[str], path: list[str]) -> bool:
    if not glob or not path:
        return not glob and not path
    fits = fnmatchcase(path[0], glob[0]) and (glob[0].startswith(".") or not path[0].startswith("."))
    if glob[0] == "**" and (_finds(glob[1:], path) or (fits and _finds(glob, path[1:]))):
        return True
    return fits and _finds(glob[1:], path[1:])
