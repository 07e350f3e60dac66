"""The engine on a virtual clock, which jumps from one event to the next."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions.compiled import Job, Plan
from jobnet.engine.core import Engine
from jobnet.engine.messages import Changes, Dispatch, Ended, Inputs, Loaded, NodeChanged, Report, Started
from jobnet.engine.records import LIVE, NOT_LOOKED_AT, DateOutcome, Ids, JobRun, Phase, Run, RunState, Tenant
from jobnet.errors import BadInput
from jobnet.run_views import view_of
from jobnet.simulation.arrivals import Arrivals, Supposition
from jobnet.simulation.expectations import Expectations, spec_in
from jobnet.simulation.losses import Losses, history_of
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.paths import Paths
from jobnet.simulation.script import Script
from jobnet.simulation.verdicts import Verdicts
from jobnet.simulation.what_if import Behaviour, WhatIf
from jobnet.timing.instants import MINUTE, Instant, format_time, to_datetime
from jobnet.views import Outlook, Peak
from jobnet_worker.work import Shell

STEPS_IN_AN_INSTANT = 200_000
CHAINED_RUNS_IN_AN_INSTANT = 100_000
STEPS_FOR_PROGRESS = 10
JOBS_IN_A_FORECAST = 2_000_000
_WAITING = (Phase.QUEUED, Phase.HELD, Phase.LISTENING)


class Endless(BadInput):
    """The clock can never move on."""


class Playback:
    def __init__(
        self,
        facts: MemoryFacts,
        nodes: Iterable[NodeChanged],
        what_if: WhatIf,
        tenant: str,
        zone: ZoneInfo,
        now: Instant,
        expectations: Expectations | None = None,
    ) -> None:
        """`tenant` and `zone` are for script steps that name none. Only a forecast has `expectations`."""
        self.facts, self._what_if, self._zone, self.expectations = facts, what_if, zone, expectations
        self.stored_states = {run.id: run.state for run in facts.runs.values()}
        """Of the runs that it begins with."""
        self.is_done: Callable[[], bool] = lambda: False
        """For one that is played only to find something out."""
        self._short_of_resources: set[tuple[str, str]] = set()
        self.arrivals = Arrivals(facts)
        self._noted: set[tuple[str, str, Phase, int]] = set()
        self._item_jobs: Counter[str] = Counter()
        self._guesses: dict[tuple[str, str, str], int] = {}
        self.begins = self.now = now
        self._ids = Ids(Random(0))
        for name, share in what_if.tenants.items():
            facts.tenants[name] = Tenant(share.weight, share.max_runs, facts.tenant(name).resources)
        self.script = Script(what_if, facts, nodes, self._ids, tenant, zone, now)
        live = [run for run in facts.runs.values() if run.state in LIVE]
        self._engine = Engine(facts, self._ids, now, self.script.nodes.values(), live, suppose=self._width)
        self._ends: list[tuple[Instant, int, Ended]] = []
        self._delayed: list[tuple[Instant, int, Run]] = []
        self._reports: deque[Report] = deque()
        self._ticks = count()
        self.made = Counter(run.tenant for run in facts.runs.values())
        """By tenant, its runs."""
        self.work = self.made.copy()
        """By tenant, its runs and their attempts."""
        self._has_news = False
        self._instantaneous = 0
        """Runs of this instant that an event made, and that ended as they started."""
        self._attempts: Counter[tuple[str, str, str]] = Counter()
        self._behaviours: dict[tuple[str, str, str], Behaviour] = {}
        self._peaks: dict[str, Peak] = {}
        for sent in self._engine.attempts.values():
            self._execute(sent)
            if sent.stopped:
                self._stop(sent.attempt.id)
        self._note_peaks(self._engine.nodes)
        self._unnoted = [(run, job) for run in live for job in (run.jobs or {}).values() if job.phase in _WAITING]
        """The waits that it begins with, which a supposition may yet take over."""

    def suppose(self, supposed: Supposition) -> None:
        self.arrivals.suppose(supposed, self.now, self.expectations.dated if self.expectations else ())

    def play(
        self,
        until: Instant,
        progress: Callable[[float], None] | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> Instant:
        """Returns how far it got, which is short of `until` only if there was `enough` before then."""
        steps = standstill = 0
        for run, job in self._unnoted:
            self._note_wait(run, job)
        self._unnoted = []
        while True:
            self._step()
            times = [self._ends[0][0] if self._ends else None, self.script.next_at]
            times.append(self.now if self._has_news and self.script.scheduler_up else None)
            times.append(self._engine.next_wake() if self.script.scheduler_up else None)
            times.append(self._delayed[0][0] if self._delayed and self.script.scheduler_up else None)
            times.append(self.expectations.next_at if self.expectations and self.script.scheduler_up else None)
            times.append(self.arrivals.next_at if self.script.scheduler_up else None)
            following = max(self.now, min((at for at in times if at is not None), default=until))
            if following > self.now and (enough() or self.is_done()):
                until = min(until, following)
            if following >= until:
                break
            standstill = standstill + 1 if following == self.now else 0
            self._instantaneous *= bool(standstill)
            if standstill > STEPS_IN_AN_INSTANT or self._instantaneous > CHAINED_RUNS_IN_AN_INSTANT:
                raise Endless(
                    f"At {format_time(self.now, self._zone)} runs that take no time start each other forever."
                )
            self.now, steps = following, steps + 1
            if progress and steps % STEPS_FOR_PROGRESS == 0:
                progress((self.now - self.begins) / (until - self.begins))
        if self.script.scheduler_up:
            self._engine.take_reports(self.now, self._reports)
        return until

    def _step(self) -> None:
        now, script = self.now, self.script
        while self._ends and self._ends[0][0] <= now:
            self._reports.append(heapq.heappop(self._ends)[-1])
        if script.scheduler_up:
            self._engine.take_reports(now, self._reports)
            self._reports.clear()
        script.act(now, self._engine.ledger)
        if not script.scheduler_up:
            return
        inputs = replace(script.inputs, reports=list(self._reports))
        script.inputs = Inputs()
        self._reports.clear()
        while self._delayed and self._delayed[0][0] <= now:
            at, _, run = heapq.heappop(self._delayed)
            if at == run.not_before:  # Or else it has been moved since.
                inputs.submissions.append(run)
        if self.expectations:
            self.expectations.act(now, inputs)
        self.arrivals.act(now, inputs)
        inputs.reports += script.files(self._engine)
        self._carry_out(self._engine.step(now, inputs))

    def _carry_out(self, changes: Changes) -> None:
        for run_id, run in changes.runs.items():
            if run.state == RunState.NEW and run.not_before is not None:
                heapq.heappush(self._delayed, (run.not_before, next(self._ticks), run))
            if run_id not in self.facts.runs:
                self.made[run.tenant] += 1
                self.work[run.tenant] += 1
        self.facts.commit(changes)
        for number, refusal in changes.commands.items():
            self.script.answered(number, refusal)
            if self.expectations:
                self.expectations.answered(number, refusal)
        for (run_id, _), job in changes.jobs.items():
            if job.phase in _WAITING:
                self._note_wait(self.facts.runs[run_id], job)
        self._instantaneous += sum(self._is_chained(run) for run in changes.started)
        for sent in changes.dispatches:
            self._execute(sent)
        for attempt in changes.stops:
            self._stop(attempt.id)
        self._note_peaks(
            {sent.attempt.node for sent in changes.dispatches} | {run.node for run in changes.runs.values()}
        )
        self._reports += (seen := self.script.files(self._engine))
        # A rate counts from a job's start, so the engine must hear of that at once.
        self._has_news = bool(seen) or any(sent.spec.uses for sent in changes.dispatches)

    def _note_wait(self, run: Run, job: JobRun) -> None:
        if job.phase == Phase.QUEUED:
            spec = self._plan(run).jobs.get(job.name)
            if spec and spec.uses and self._engine.lacks_resources(run, job, spec.uses):
                self._short_of_resources.add((run.id, job.name))
        elif (mark := (run.id, job.name, job.phase, len(job.attempts))) not in self._noted:
            self._noted.add(mark)
            spec = spec_in(plan := self._plan(run), job.name)
            if spec and not self.arrivals.job_waits(run, job, spec, self.now) and self.expectations:
                self.expectations.job_waits(run, job, spec, plan, self.now)

    def _is_chained(self, run: Run) -> bool:
        trigger = run.ended_at is not None and run.trigger_in(self.facts.definition(run.version))
        return bool(trigger and trigger.conditions)

    def _width(self, run: Run, spec: Job, found: list[Any] | None) -> int | None:
        """No job gives outputs here, so a list that is missing or empty may be one that an earlier job would give."""
        assert spec.fan_out
        width = self._what_if.width_of(*run.jobnet_key, spec.name)
        may_be_output = isinstance(spec.fan_out.source, str) and bool(spec.after or spec.parent or run.parent)
        if width is None and may_be_output and not found:
            if self.expectations:
                width = self.expectations.width(run, spec.pattern)
            else:
                width = self._guesses[*run.jobnet_key, spec.pattern] = 1
        size = (len(found or ()) if width is None else width) * len(spec.fan_out.jobs)
        self._item_jobs[run.tenant] += size
        self.work[run.tenant] += size
        return width

    def _execute(self, sent: Dispatch) -> None:
        """Play the worker."""
        key = sent.run.tenant, sent.run.jobnet, sent.job.name
        if key not in self._behaviours:
            self._behaviours[key] = self._what_if.behaviour_of(*key, sent.spec.parent if sent.job.is_item else None)
        behaviour, number = self._behaviours[key], self._attempts[key]
        self._attempts[key] += 1
        self.work[sent.run.tenant] += 1
        began, takes = sent.attempt.started_at or self.now, MINUTE
        if behaviour.takes:
            takes = behaviour.takes[min(number, len(behaviour.takes) - 1)]
        elif self.expectations:
            takes = self.expectations.duration(sent.run, sent.spec, self.now - began)
        spec, detail = sent.spec, None
        state, code = _state_and_code(behaviour.ends[min(number, len(behaviour.ends) - 1)], spec)
        if spec.timeout is not None and takes > spec.timeout:
            takes, state, code, detail = spec.timeout, "error", None, "It ran past its timeout."
        ends = max(self.now, began + takes)
        self._reports.append(Started(sent.attempt.id, began))
        if spec.uses:
            self._reports.append(Loaded(sent.attempt.id, began))
        heapq.heappush(self._ends, (ends, next(self._ticks), Ended(sent.attempt.id, state, ends, began, code, detail)))

    def _plan(self, run: Run) -> Plan:
        return run.plan_in(self.facts.definition(run.version))

    def _stop(self, attempt: str) -> None:
        heapq.heappush(self._ends, (self.now, next(self._ticks), Ended(attempt, Phase.CANCELLED, self.now)))

    def _note_peaks(self, names: Iterable[str | None]) -> None:
        for name in names:
            if name and (node := self._engine.nodes.get(name)):
                peak = self._peaks.setdefault(name, Peak(name, 0, node.spec.jobnets, 0, node.spec.peak))
                peak.jobnets, peak.jobs = node.most_hosted, max(peak.jobs, node.running)

    def peaks(self, tenant: str | None = None) -> list[Peak]:
        return [
            self._peaks.get(name) or Peak(name, 0, node.spec.jobnets, 0, node.spec.peak)
            for name, node in sorted(self.script.nodes.items())
            if tenant is None or node.spec.serves(tenant, None)
        ]

    def verdicts(self, until: Instant | None = None) -> Verdicts:
        """A forecast's are as of its start. A simulation has no present, so it gives the time that it got to."""
        stored, now = (self.stored_states, self.begins) if until is None else (None, until)
        paths = Paths(self.facts, self.begins, max(now, self.now), stored, self._short_of_resources)
        usual = self.expectations.usual if self.expectations else history_of(self.facts.runs.values())
        guesses = self.expectations.guesses if self.expectations else ()
        return Verdicts(self.facts, paths, Losses(usual, self._plan, now), guesses, now)

    def outlook(self, until: Instant, tenant: str | None = None, jobnet: str | None = None) -> Outlook:
        facts = self.facts

        def is_asked_for(run: Run) -> bool:
            return jobnet is None or any(each.jobnet == jobnet for each in facts.lineage(run))

        runs = [run for run in facts.runs.values() if tenant in (None, run.tenant) and is_asked_for(run)]
        runs.sort(key=lambda run: (run.scheduled_at, run.tenant, run.jobnet, run.trigger or "", run.id))
        if tenant and sum(len(self._plan(run).jobs) for run in runs) + self._item_jobs[tenant] > JOBS_IN_A_FORECAST:
            raise BadInput(f"That period has more than {JOBS_IN_A_FORECAST:,} jobs; forecast a shorter one.")
        views = [
            view_of(
                run,
                facts.definition(run.version),
                NOT_LOOKED_AT if run.state == RunState.NEW else facts.blockers.get(run.queue_key),
                graph=facts.graph_of(run) if any(job.expansion for job in (run.jobs or {}).values()) else None,
            )
            for run in runs
        ]
        for view in views:
            view.forecast = self.expectations is not None
        notes = self.script.notes + [
            f"Trigger {cursor.key} of {cursor.jobnet} stops: {cursor.error}"
            for cursor in facts.cursors.values()
            if cursor.error and tenant in (None, cursor.tenant)
        ]
        notes += [
            f"Job {job} of {jobnet} is taken to have {width:,} item{'s' * (width != 1)}, since its list is not known. "
            f"A what-if file can say `{jobnet}/{job}: {{items: N}}`."
            for (owner, jobnet, job), width in self._guesses.items()
            if tenant in (None, owner)
        ]
        outlook = Outlook(
            to_datetime(self.begins, self._zone), to_datetime(until, self._zone), views, self.peaks(tenant), notes
        )
        verdicts = self.verdicts(None if self.expectations else until)
        records = (each for each in facts.deadlines.decided(self.begins, until) if tenant in (None, each.tenant))
        outlook.deadlines = verdicts.listed(each for each in records if jobnet in (None, each.jobnet))
        guesses = self.expectations.guesses if self.expectations else ()
        own = verdicts.guesses_for((tenant, jobnet)) if tenant and jobnet else guesses
        outlook.guesses = list(dict.fromkeys(each.text for each in own if each.jobnet[0] == tenant))
        outlook.late_reruns = [run.id for run in runs if run.rerun and self._ends_late(run, until)]
        live = (run for run in runs if run.ended_at is None)
        outlook.stuck = {run.id: name for run in live for name in self._awaited_in_vain(run)}
        return outlook

    def _awaited_in_vain(self, run: Run) -> Iterator[str]:
        for job in (run.jobs or {}).values():
            spec = self._plan(run).jobs.get(job.name) if job.phase == Phase.LISTENING else None
            if spec and all(each.kind == "jobnet" for each in spec.awaits):
                others = [self._engine.ledger.on((run.tenant, each.subject), run.business_date) for each in spec.awaits]
                if all(each.runs and each.success_at is None and not each.having(DateOutcome.LIVE) for each in others):
                    yield others[0].jobnet

    def _ends_late(self, run: Run, until: Instant) -> bool:
        limit = self._plan(run).late_end
        return limit is not None and (run.ended_at or until) > run.scheduled_at + limit


def _state_and_code(ending: str | int, spec: Job) -> tuple[str, int | None]:
    warn_codes = spec.work.warn_codes if isinstance(spec.work, Shell) else ()
    if isinstance(ending, int):
        return "finished" if ending == 0 else "warning" if ending in warn_codes else "error", ending
    return ending, {"finished": 0, "error": 1, "warning": next(iter(warn_codes), None)}.get(ending)
