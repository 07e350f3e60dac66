"""What an `apply` or a `delete` would lose in silence. It is refused, unless it is forced."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import partial

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.compiled import Definition, Job, with_items
from jobnet.definitions.expects import misfit
from jobnet.definitions.expects_checks import misfit_of_trigger
from jobnet.definitions.job_waits import awaited_jobs, job_names
from jobnet.engine.records import ENDED_JOB, JobRun, Jobs, Phase, Run
from jobnet.errors import Refused
from jobnet.planning.moved_jobs import moved_jobs
from jobnet.store.applying import Edit
from jobnet.store.bulk import chunks
from jobnet.timing.hints import listed
from jobnet.timing.instants import Instant
from jobnet.timing.phrases import counted

NAMED = 20
RUNS_LOOKED_AT = 100
RENAME = "If that is a rename, say `was: OLD` in the new jobnet, with the stored name. "


class Losses:
    """One tenant's. It is told of each edit, and looks at the stored state once they are all known."""

    def __init__(self, context: Context, connection: store.Connection) -> None:
        self._context, self._connection = context, connection
        self._deleted: dict[str, str] = {}
        """Each with its `business_dates`."""
        self._created: list[str] = []
        self._dropped: dict[str, set[str]] = {}
        self._dropped_jobs: dict[str, set[str]] = {}
        self._stricter: dict[str, Definition] = {}
        """The new definitions whose `expects` may refuse what the former ones took."""
        self._code: dict[str, frozenset[str]] = {}
        self._on_some_days: dict[str, tuple[Definition, Definition]] = {}
        """The former and new definitions that have a job with `only_on`."""
        self.notes: dict[str, list[str]] = defaultdict(list)

    def add(self, edit: Edit) -> None:
        """It reads nothing, since another thread may be writing on the connection."""
        former, new = edit.former, edit.definition
        if new is None:
            self._deleted[edit.name] = former.business_dates if former else "any"
        elif former:
            self._code[edit.name] = frozenset(filter(None, map(_code_of, new.every_job())))
            if any(job.only_on for job in new.every_job()):
                self._on_some_days[edit.name] = former, new
            if dropped := former.parameters - new.parameters:
                self._dropped[edit.name] = dropped
            if dropped := job_names(former) - job_names(new):
                self._dropped_jobs[edit.name] = dropped
            if new.expects and (new.expects != former.expects or former.own.params.keys() - new.own.params.keys()):
                self._stricter[edit.name] = new
        elif edit.before is None:
            self._created.append(edit.name)

    def settle(self, force: bool, comment: str | None, now: Instant) -> None:
        """Refuses the edits, or notes what they lose and cancels the delayed runs of deleted jobnets."""
        connection, tenant = self._connection, self._context.tenant
        waited_for = (
            store.runs.jobnets_with_delayed(connection, tenant)
            if self._deleted or self._dropped or self._stricter
            else set()
        )
        delayed = {
            name: [run_id for run_id, _ in store.runs.delayed(connection, tenant, name)]
            for name in self._deleted.keys() & waited_for
        }
        found = [
            *self._of_deletions(delayed),
            *self._of_children(),
            *self._of_awaited_jobs(),
            *self._of_parameters(waited_for),
            *self._of_expectations(waited_for),
            *self._of_dates(),
            *self._of_moved_jobs(now),
        ]
        if found and not force:
            sentences = [sentence for _, sentence in found[:NAMED]]
            more = [f"There are {len(found) - NAMED:,} more."] if len(found) > NAMED else []
            ways = [
                RENAME * bool(self._deleted and self._created),
                "To keep the schedules and runs as they are meant, declare the parameter until they are changed. "
                * any(name in self._dropped for name, _ in found),
                "Change or remove those that do not fit first. " * any(name in self._stricter for name, _ in found),
            ]
            raise Refused("\n".join([*sentences, *more]), advice=f"{''.join(ways)}To go on anyway, use --force.")
        for name, sentence in found:
            self.notes[name].append(sentence)
        command = store.commands.new(tenant, "cancel", "", now, self._context.who, comment, {})
        for some in chunks(run_id for ids in delayed.values() for run_id in ids):
            store.commands.add_for_runs(connection, command, some)
        self._note_needed_code()

    def _of_deletions(self, delayed: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
        schedules: dict[str, int] = {}
        for some in chunks(self._deleted):
            schedules |= store.schedules.counts(self._connection, self._context.tenant, some)
        for name in self._deleted:
            fates = (
                f"deletes {counted(schedules[name], 'run-time schedule')}" if name in schedules else None,
                f"cancels {counted(len(delayed[name]), 'delayed run')}" if delayed.get(name) else None,
            )
            if any(fates):
                yield name, f"Deleting {name} {listed(filter(None, fates))}."

    def _of_children(self) -> Iterator[tuple[str, str]]:
        """A live run keeps its version, which may submit a jobnet that no present one does."""
        connection, tenant = self._connection, self._context.tenant
        parents: dict[str, Run] = {}
        for _, version in store.runs.live_versions(connection, tenant) if self._deleted else ():
            definition = self._context.definition(connection, version)
            if definition and any(job.submits in self._deleted for job in definition.every_job()):
                runs = store.runs.live_of_version(connection, tenant, version, RUNS_LOOKED_AT)
                for run in store.jobs.with_jobs(connection, runs, outputs=False):
                    parents |= dict.fromkeys(_has_yet_to_submit(run, definition) & self._deleted.keys(), run)
        for name, run in sorted(parents.items()):
            yield name, f"Deleting {name} fails live runs that have yet to submit it, such as {run.id} of {run.jobnet}."

    def _of_awaited_jobs(self) -> Iterator[tuple[str, str]]:
        waiters = store.jobnets.awaiting_jobs(self._connection, self._context.tenant) if self._dropped_jobs else {}
        for waiter, body in waiters.items():
            for name, job in sorted(set(awaited_jobs(body))):
                if job in self._dropped_jobs.get(name, ()):
                    yield name, f"{name} no longer has the job {job}, so {waiter} would wait for its whole run instead."

    def _of_parameters(self, waited_for: set[str]) -> Iterator[tuple[str, str]]:
        connection, tenant = self._connection, self._context.tenant
        scheduled = {
            name for some in chunks(self._dropped) for name in store.schedules.counts(connection, tenant, some)
        }
        for name, dropped in self._dropped.items():
            keys = store.schedules.all_keys(connection, tenant, name) if name in scheduled else ()
            schedules = Counter(param for each in keys for param in each.get("params", ()))
            for param in sorted(dropped):
                runs = store.runs.delayed(connection, tenant, name, param) if name in waited_for else ()
                counts = {"run-time schedule": schedules[param], "delayed run": sum(param in each for _, each in runs)}
                if setters := [counted(count, noun) for noun, count in counts.items() if count]:
                    setting = f"which is set by {listed(setters)}"
                    yield name, f"{name} no longer declares {param}, {setting}: whatever replaces it has its default."

    def _of_expectations(self, waited_for: set[str]) -> Iterator[tuple[str, str]]:
        connection, tenant = self._connection, self._context.tenant
        for name, new in self._stricter.items():
            expects, defaults = new.expects, new.own.params
            runs = store.runs.delayed(connection, tenant, name) if name in waited_for else ()
            found = {
                "run-time schedule": (
                    misfit_of_trigger(expects, defaults, each)
                    for each in store.schedules.all_keys(connection, tenant, name)
                ),
                "delayed run": (misfit(expects, defaults | params) for _, params in runs),
            }
            for noun, answers in found.items():
                if wrong := list(filter(None, answers)):
                    yield name, f"{counted(len(wrong), noun)} of {name} would end in error: it now expects {wrong[0]}."

    def _of_dates(self) -> Iterator[tuple[str, str]]:
        added = listed([*self._created[:3], *["others"] * (len(self._created) > 3)]) if self._created else None
        for name, mode in self._deleted.items() if added else ():
            if mode != "any":
                danger = "a renamed jobnet would run its dates again"
                yield name, f"This deletes {name}, which is `{mode}`, and adds {added}: {danger}."

    def _of_moved_jobs(self, now: Instant) -> Iterator[tuple[str, str]]:
        def has_run(name: str, day: date) -> bool:
            return any(store.firings.made_on(self._connection, self._context.tenant, name, day.isoformat()))

        for name, (former, new) in self._on_some_days.items():
            for sentence in moved_jobs(former, new, now, partial(has_run, name)):
                yield name, f"In {name}, {sentence}"

    def _note_needed_code(self) -> None:
        """A live run keeps its version, and fails if the workers no longer have what that calls."""
        connection, tenant = self._connection, self._context.tenant
        needed: dict[tuple[str, str], Run] = {}
        for name, version in store.runs.live_versions(connection, tenant) if self._code else ():
            definition = self._context.definition(connection, version) if name in self._code else None
            if definition and not self._code[name].issuperset(filter(None, map(_code_of, definition.every_job()))):
                runs = store.runs.live_of_version(connection, tenant, version, RUNS_LOOKED_AT)
                for run in store.jobs.with_jobs(connection, runs, outputs=False):
                    needed |= {(name, code): run for code in _still_needs(run, definition) - self._code[name]}
        for (name, code), run in sorted(needed.items()):
            self.notes[name].append(
                f"Live runs, such as {run.id}, still need the {code}, which the definition no longer has. "
                "Keep it on the workers until they have ended."
            )


def _code_of(job: Job) -> str | None:
    kind = {"call": "function", "task": "task"}.get(job.kind)
    return f"{kind} {job.work.target}" if kind and job.work else None


def _unended(run: Run, definition: Definition) -> Iterator[tuple[Job, JobRun | None]]:
    jobs = run.jobs or Jobs()
    for name, spec in run.plan_in(definition).jobs.items():
        if (job := jobs.get(name)) is None or job.phase not in ENDED_JOB:
            yield spec, job


def _still_needs(run: Run, definition: Definition) -> set[str]:
    return set(filter(None, map(_code_of, with_items(spec for spec, _ in _unended(run, definition)))))


def _has_yet_to_submit(run: Run, definition: Definition) -> set[str]:
    left = (spec for spec, job in _unended(run, definition) if not (spec.submits and job and _has_its_children(job)))
    return {spec.submits for spec in with_items(left) if spec.submits and not run.stops(spec)}


def _has_its_children(job: JobRun) -> bool:
    if items := job.expansion:
        return job.phase == Phase.NESTED and not items.unopened and items.open == items.counts.get(Phase.NESTED, 0)
    return job.phase == Phase.NESTED
