"""What has become of one business date for each jobnet, and why, in the Map's words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice

from jobnet import store
from jobnet.client.implementations.settled import Failures
from jobnet.definitions.compiled import Condition, Definition, Plan, Trigger
from jobnet.engine.dates.waits import given_up
from jobnet.engine.graph.done_jobs import leading_to
from jobnet.engine.records import SUCCEEDED, WAIVE, DateOutcome, JobRun, Phase, Reason, Run, RunState, move_of, skip_of
from jobnet.engine.timetable.due import Timetable, due_on
from jobnet.run_views import SUSPENDED
from jobnet.store.facts import SqlFacts
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant, to_datetime
from jobnet.timing.periods import DAWN
from jobnet.views import moment
from jobnet.web.console.listing import RUNS_LOOKED_AT, Listing

RUNS_OF_A_STATE = 5
WORST_FIRST = ("error", "blocked", "held", "missed", "running", "waiting", "cancelled", "paused", "to_come")
_SETTLED_AS = {"waived": "waived", "done": "done elsewhere", "declined": "declined", "made_good": "made good"}


@dataclass(frozen=True)
class Standing:
    look: str
    """The state whose colour and sign it has."""
    words: str
    brief: str = ""
    """The cause, in a few words."""
    why: str = ""
    run: str | None = None
    stuck_on: str | None = None
    """The jobnet, itself or one before it, for want of which the date has no success to come unless a person acts."""
    missed_deadline: datetime | None = None

    @property
    def needs_telling(self) -> bool:
        return bool(self.why or self.missed_deadline)

    @property
    def rank(self) -> int:
        """The worst have the lowest."""
        return WORST_FIRST.index(self.look) if self.look in WORST_FIRST else len(WORST_FIRST)


def standings(listing: Listing, jobnets: dict[str, Definition | None], day: date) -> dict[str, Standing]:
    """Each jobnet must come after those that it awaits, since its standing may follow from theirs."""
    judge = _Judge(listing, jobnets, day)
    for name, definition in jobnets.items():
        judge.known[name] = judge.standing(name, definition)
    for record in store.pictures.missed_deadlines(listing.connection, listing.context.tenant, jobnets, str(day)):
        at = judge.local(record.jobnet, record.due_at)
        judge.known[record.jobnet] = replace(judge.known[record.jobnet], missed_deadline=at)
    return judge.known


class _Judge:
    def __init__(self, listing: Listing, jobnets: dict[str, Definition | None], day: date) -> None:
        context, connection = listing.context, listing.connection
        self.known: dict[str, Standing] = {}
        self._listing, self._jobnets, self._day, self._tenant = listing, jobnets, day, context.tenant
        self._timetable = Timetable(SqlFacts(connection, context.catalog), listing.now)
        self._ledger, self._failures = store.dates.ledger(connection), Failures(context, connection)
        self._ledger.read((context.tenant, name, "", str(day)) for name in jobnets)
        self._may_do: dict[tuple[str, str], bool] = {}
        self._given_up: dict[str, str | None] = {}
        self._runs = store.pictures.runs_on(connection, context.tenant, jobnets, str(day), RUNS_OF_A_STATE)
        runs = [run for some in self._runs.values() for run in some]
        live = [run.id for run in runs if run.ended_at is None]
        self._jobs = store.pictures.jobs_under_way(connection, live)
        self._blockers = store.pictures.blockers(connection, live)
        self._paused = set(store.pausing.paused_jobnets(connection, context.tenant, listing.now, 2**31 - 1))
        if store.pausing.plainly_paused(connection, context.tenant, None, None):
            self._paused = set(jobnets)
        self._open: dict[str, Run] = {}
        if any(run.state == RunState.ERROR for run in runs):
            still_open = store.listing.in_order(connection, listing.open_failures(RUNS_LOOKED_AT))
            self._open = {run.jobnet: run for run in reversed(still_open) if run.business_date == str(day)}

    def local(self, name: str, at: Instant) -> datetime | None:
        definition = self._jobnets[name]
        return to_datetime(at, definition.day_on(self._day).zone) if definition else moment(at)

    def _clock(self, name: str, at: Instant) -> str:
        return f"{self.local(name, at):%a %H:%M %Z}"

    def _has_succeeded(self, name: str) -> bool:
        return self._ledger.on((self._tenant, name), str(self._day)).success_at is not None

    def standing(self, name: str, definition: Definition | None) -> Standing:
        runs = self._runs[name]
        live = [self._of_live(run) for run in runs if run.ended_at is None]
        failure = self._of_failure(name)
        unsettled = [failure] if failure and failure.look in WORST_FIRST else []
        found = min(unsettled + live, key=lambda each: each.rank, default=None)
        if self._has_succeeded(name):
            is_over = found is None or found.look in ("to_come", "cancelled")
            return replace(found, stuck_on=None) if found and not is_over else self._of_success(name, failure)
        if found and found.stuck_on == name and (not all(each.stuck_on for each in live) or self._next_firing(name)):
            return replace(found, why=f"{found.why} Another run may yet succeed.", stuck_on=None)
        return found or self._without_success(name, definition, failure)

    def _of_failure(self, name: str) -> Standing | None:
        """Tells of a run that has ended without success: one that is open, or else the last that was settled."""
        found = None
        for state in (RunState.ERROR, RunState.MISSED, RunState.CANCELLED):
            run = self._open.get(name) or next((run for run in self._runs[name] if run.state == state), None)
            if run is None:
                continue
            if name in self._open or not (settled := self._failures.settled(run)):
                return self._of_ended(run)
            words = _SETTLED_AS[settled.reason]
            found = found or Standing("passed", words, "", settled.sentence, run.id, name)
        return found

    def _of_ended(self, run: Run) -> Standing:
        if run.failed_job:
            entries = self._ledger.on(run.jobnet_key, run.business_date).entries
            awaited = next((each.awaited for each in entries if each.source == run.id), None)
            why = f"Job {run.failed_job} failed{f' for want of {awaited}' if awaited else ''}."
            return Standing("error", "error", f"in job {run.failed_job}", why, run.id, run.jobnet)
        return Standing(run.state, run.state, "", run.detail or "", run.id, run.jobnet)

    def _of_live(self, run: Run) -> Standing:
        if run.failed_job:
            return self._of_ended(run)
        jobs = self._jobs[run.id]
        if run.suspended:
            return Standing("held", "suspended", "", SUSPENDED, run.id)
        if run.state == RunState.HELD or run.has_held:
            held = next((job.name for job in jobs if job.phase == Phase.HELD), None)
            why = f"Job {held} waits for a person." if held else run.detail or "It waits for a person."
            return Standing("held", "held", f"at job {held}" if held else "", why, run.id)
        if run.reason == Reason.NOT_DUE:
            return Standing("to_come", "to come", self._clock(run.jobnet, run.scheduled_at), run.detail or "", run.id)
        if run.state != RunState.RUNNING:
            reason, detail = (run.reason, run.detail) if run.reason else self._blockers.get(run.id, (None, None))
            brief = "for an earlier date" if reason == Reason.PREVIOUS else "to start"
            return Standing("waiting", "waiting", brief, detail or "", run.id)
        return self._of_jobs(run, jobs)

    def _plan(self, run: Run) -> Plan | None:
        definition = self._listing.context.definition(self._listing.connection, run.version)
        return run.plan_in(definition) if definition else None

    def _of_jobs(self, run: Run, jobs: list[JobRun]) -> Standing:
        specs = plan.jobs if (plan := self._plan(run)) else {}
        waits, is_working = [], False
        for job in jobs:
            spec = specs.get(job.name)
            if spec and spec.awaits:
                waits.append(self._awaiting_any(spec.awaits))
            elif spec and spec.submits and (child := self.known.get(spec.submits)) and child.look == "blocked":
                waits.append(child)
            else:
                is_working = is_working or not (spec and spec.children)
        wait = min(waits, key=lambda each: each.rank, default=None)
        if wait and (wait.stuck_on or not is_working):
            return replace(wait, run=run.id)
        return Standing("running", "running", run=run.id)

    def _awaiting_any(self, conditions: tuple[Condition, ...]) -> Standing:
        """A wait is blocked only if each of its events is."""
        waits = [self._awaiting(each) for each in conditions]
        if not (possible := [each for each in waits if not each.stuck_on]):
            return replace(waits[0], why=" ".join(each.why for each in waits))
        brief = " or ".join(each.brief for each in possible)
        return possible[0] if len(possible) == 1 else Standing("waiting", "awaits", brief, f"It awaits {brief}.")

    def _may_yet_do(self, jobnet: str, job: str) -> bool:
        """Whether a live run is on its way to that job, whatever has become of its other jobs."""
        if (jobnet, job) not in self._may_do:
            self._may_do[jobnet, job] = False  # Jobnets may await each other's jobs.
            for run in (each for each in self._runs.get(jobnet, ()) if each.ended_at is None):
                before = leading_to(plan, job) if (plan := self._plan(run)) and job in plan.jobs else set()
                jobs = [each for each in self._jobs[run.id] if each.name in before]
                if jobs and run.failed_job not in before and not self._of_jobs(run, jobs).stuck_on:
                    self._may_do[jobnet, job] = True
        return self._may_do[jobnet, job]

    def _awaiting(self, condition: Condition) -> Standing:
        subject = condition.on(str(self._day)).subject
        if condition.kind != "jobnet":
            return Standing(
                "waiting", "awaits", f"{condition.kind} {subject}", f"It awaits {condition.kind} {subject}."
            )
        other = self.known.get(subject)
        what = f"{subject}/{condition.job}" if condition.job else subject
        if other is None or other.stuck_on is None or (condition.job and self._may_yet_do(subject, condition.job)):
            aside = f", which is not due on {self._day}" if other and other.look == "pending" else ""
            return Standing("waiting", "awaits", what, f"It awaits {what}{aside}.")
        cause = self.known[other.stuck_on]
        further = "" if other.stuck_on == subject else f" is behind {other.stuck_on}, which"
        what = "has failed" if cause.look == "error" else f"has no success for {self._day} ({cause.words})"
        why = f"It awaits {subject}, which{further} {what}."
        return Standing("blocked", "blocked", f"by {other.stuck_on}", why, stuck_on=other.stuck_on)

    def _of_success(self, name: str, failure: Standing | None) -> Standing:
        successes = self._ledger.on((self._tenant, name), str(self._day)).having(DateOutcome.SUCCEEDED)
        last = max(successes, key=lambda each: (each.origin is not None, each.at))
        if last.origin is None:
            return Standing("finished", "done elsewhere", why="An operator has recorded that it was done elsewhere.")
        run = next((run for run in self._runs[name] if run.state in SUCCEEDED), None)
        state, why = run.state if run else "finished", ""
        if failure and failure.look == "passed":
            why = f"Run {failure.run} had no success. {failure.why}"
        return Standing(state, state, self._clock(name, last.at), why, run.id if run else None)

    def _without_success(self, name: str, definition: Definition | None, failure: Standing | None) -> Standing:
        """Tells of a date that has no success, no live run and no open failure."""
        key, day = (self._tenant, name), str(self._day)
        record = self._ledger.on(key, day)
        if record.entries and (left_out := self._left_out(name)):
            return left_out
        if at := self._next_firing(name):
            return self._unless_paused(name, Standing("to_come", "to come", self._clock(name, at)))
        if failure:
            return replace(failure, why=f"{failure.why} {day} has no success of its own.")
        if run := next(iter(self._runs[name]), None):
            return self._of_ended(run)
        if record.runs:
            return Standing("passed", "no success", "", "Its runs are pruned.", stuck_on=name)
        if self._timetable.has_firing(key, self._day):
            return self._without_a_run(name)
        if definition is None:
            return Standing("error", "no definition", "", "It is deleted, or its definition is broken.", stuck_on=name)
        triggers = [each for each in definition.triggers.values() if each.conditions and each.schedule.enabled]
        if waits := [wait for each in triggers if (wait := self._of_trigger(name, each))]:
            # Any one trigger will do, so the one that is best off decides.
            wait = max(waits, key=lambda each: each.rank)
            return (wait.stuck_on and self._left_out(name)) or self._unless_paused(name, wait)
        return Standing("pending", "not due", "" if definition.triggers else "unless submitted")

    def _left_out(self, name: str) -> Standing | None:
        key, day = (self._tenant, name), str(self._day)
        if not (cause := given_up(self._ledger, self._timetable, key, day, self._given_up)):
            return None
        if cause != name:
            why = f"An operator has skipped or waived {day} of {cause}, which it follows."
            return Standing("skipped", "left out", f"with {cause}", why, stuck_on=name)
        waivers = self._ledger.on(key, day).having(DateOutcome.WAIVED)
        words = "waived" if any(each.source.startswith(WAIVE) for each in waivers) else "skipped"
        return Standing("skipped", words, "", f"An operator has {words} {day}.", stuck_on=name)

    def _firings(self, name: str, begins: Instant) -> Iterator[Instant]:
        """Yields each trigger's first firing of the date from then on that no operator has skipped or moved."""
        key = self._tenant, name
        overrides = self._timetable.facts.overrides.on(key, str(self._day))
        for stretch in self._timetable.around(key, self._day):
            trigger, own = stretch.trigger.name, overrides.of(stretch.trigger.name)
            times = (at for at, _ in due_on([stretch], self._day, begins))
            with suppress(CalendarExhausted):
                yield from islice(
                    (at for at in times if not (skip_of(own, trigger, at) or move_of(own, trigger, at))), 1
                )
        yield from (each.to for each in overrides if each.firings and each.to and each.to >= begins and each.due_at)

    def _next_firing(self, name: str) -> Instant | None:
        return min(self._firings(name, self._listing.now + 1), default=None)

    def _without_a_run(self, name: str) -> Standing:
        """Tells of a date that is due, and has neither a run nor a firing still to come."""
        if at := min(self._firings(name, DAWN), default=None):
            why = f"It was due at {self._clock(name, at)}, and no run was made."
            return Standing("missed", "no run", f"due {self._clock(name, at)}", why, stuck_on=name)
        if any(self._timetable.facts.overrides.on((self._tenant, name), str(self._day))):
            return Standing("skipped", "skipped", "", f"An operator has skipped {self._day}.", stuck_on=name)
        return Standing("missed", "no run", "", f"Its calendar does not know {self._day}.", stuck_on=name)

    def _of_trigger(self, name: str, trigger: Trigger) -> Standing | None:
        """Tells what a trigger on events still awaits, unless that is only a jobnet that is not due."""
        lacking = [
            each for each in trigger.conditions if each.kind != "jobnet" or not self._has_succeeded(each.subject)
        ]
        if not lacking:
            why = "What it follows has succeeded without starting it, as in a pause or by `done`."
            return Standing("missed", "no run", "", why, stuck_on=name)
        due = [each for each in lacking if each.kind != "jobnet" or not self._is_not_due(each.subject)]
        if not due or (trigger.needs_all and due != lacking):
            return None
        # Jobnets come first, since nothing here tells which signals and files have come.
        waits = map(self._awaiting, sorted(due, key=lambda each: each.kind != "jobnet"))
        return (min if trigger.needs_all else max)(waits, key=lambda each: each.rank)

    def _is_not_due(self, name: str) -> bool:
        """One that runs only when submitted does not count, since that may yet happen."""
        other = self.known.get(name)
        return other is not None and other.look == "pending" and not other.brief

    def _unless_paused(self, name: str, standing: Standing) -> Standing:
        if name not in self._paused or standing.stuck_on:
            return standing
        return Standing("paused", "paused", standing.brief, f"It is paused now. {standing.why}".strip())
