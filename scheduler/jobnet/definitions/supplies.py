"""Finds the parameters that can never reach the job or the child run that needs them.

It reports only what is certain. An earlier job may output anything, and a signal that fires a trigger may bring
anything. So may a jobnet that includes this one, which can be applied later: a parameter is therefore missed only in a
jobnet that is meant to have runs of its own. Of any other it is a doubt. Submissions and run-time schedules set only
what is declared.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

from jobnet.definitions.children import submitted_by
from jobnet.definitions.compiled import Definition, Job, Plan
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.includes import Body, events_of, variants, written_jobs
from jobnet.definitions.names import hint
from jobnet.definitions.problems import KeyPath
from jobnet.definitions.rates import Limit, Resource

Fault = tuple[KeyPath, str]


def handed_to(job: Job, jobs: Mapping[str, Job]) -> set[str] | None:
    """The parameters that a job gets from the items that it lies in. None if an earlier job may hand it any."""
    names = set()
    while job.parent and not job.waits_for:
        job = jobs[job.parent]
        if job.fan_out:
            names.add(job.fan_out.item)
    return None if job.waits_for else names


class Supplies:
    """Of one tenant's jobnets, which must have no other mistakes."""

    def __init__(
        self, bodies: Mapping[str, Body], lookup: Callable[[str], Body | None], resources: Mapping[str, Limit]
    ) -> None:
        self._per = {name: per for name, limit in resources.items() if (per := Resource.of(limit).per)}
        self._child = cache(lambda name: compile_body(body) if (body := lookup(name)) else None)
        self.parents = {name: found for name, body in bodies.items() if (found := submitted_by(body))}
        """Each jobnet that submits others, with those."""
        self._submitted = set[str]().union(*self.parents.values())
        self._included = {name for body in bodies.values() for name in body.get("included", ())}

    def faults(self, name: str, body: Body, defaults: Collection[str] = ()) -> Iterator[Fault]:
        """`defaults` are the parameters that its document gives every job."""
        if not any(map(self._needs_parameters, written_jobs(body))):
            return
        for path, keys in variants(body):
            jobs = keys.get("jobs", {})
            of_others = {each for job in jobs.values() if "submit" not in job for each in job.get("params", ())}
            of_others.update(defaults)
            for job, written in jobs.items():
                yield from (((*path, "jobs", job), cause) for cause in self._undeclared(written, of_others))
        if self._has_runs_of_its_own(name, body):
            yield from self._of_its_own_runs(body)

    def doubts(self, name: str, body: Body) -> list[str]:
        """Sentences on a jobnet that can work only within another, of which none is known."""
        if name in self._included or self._has_runs_of_its_own(name, body):
            return []
        if not any(map(self._needs_parameters, written_jobs(body))):
            return []
        return [f"{name} can work only if another jobnet includes it: {why}." for _, why in self._of_its_own_runs(body)]

    def _of_its_own_runs(self, body: Body) -> Iterator[Fault]:
        definition = compile_body(body)
        events = {each.kind for trigger in definition.triggers.values() for each in trigger.conditions}
        if "signal" not in events:
            of_a_run = definition.parameters | (events & {"file"})
            for (path, keys), plan in zip(variants(body), (definition.own, *definition.plans), strict=True):
                for job, cause in self._unsupplied(plan, of_a_run) if "jobs" in keys else ():
                    yield (*path, "jobs", job), cause

    def _needs_parameters(self, job: Mapping[str, Any]) -> bool:
        matches = any(each.get("match") for each in events_of(job))
        return bool("submit" in job or matches or not self._per.keys().isdisjoint(job.get("uses", ())))

    def _has_runs_of_its_own(self, name: str, body: Body) -> bool:
        if name in self._submitted or any(keys.get("triggers") for _, keys in variants(body)):
            return True
        return name not in self._included and ("lock" in body or body.get("business_dates", "any") != "any")

    def _undeclared(self, job: Mapping[str, Any], of_others: Collection[str]) -> Iterator[str]:
        """Yields what a `submit` job gives that its child would not get."""
        if "submit" not in job or (child := self._child(job["submit"])) is None:
            return
        name, declared, item = job["submit"], child.parameters, job.get("item", "item")
        if "for_each" in job and item not in declared:
            choose = f"write item: {min(child.lock or declared)}, or " if declared else ""
            advice = hint(item, declared) or f"; {choose}declare it in {name}"
            yield f"no child would get its element, since {name} declares no parameter {item}{advice}"
        for param in job.get("params", ()):
            if param not in declared and param not in of_others and param != job.get("for_each"):
                advice = hint(param, declared) or "; declare it there, or take it out"
                yield f"the child would not get {param}, since {name} declares no such parameter{advice}"

    def _unsupplied(self, plan: Plan, of_a_run: set[str]) -> Iterator[tuple[str, str]]:
        """Yields each cause with the jobnet's own job that it lies in."""
        jobs = {job.name: job for job in plan.every_job()}
        for job in jobs.values():
            if job.fan_out or (handed := handed_to(job, jobs)) is None:
                continue
            known = of_a_run | handed | job.params.keys()
            for param, need in self._needs(job):
                if param not in known:
                    advice = hint(param, known) or "; declare it under the jobnet's expects or params"
                    own, cause = job.name.partition("/")[0], f"{need} {param}, which nothing gives"
                    yield own, f"{cause} the job {job.name.removesuffix('/*')}{advice}"

    def _needs(self, job: Job) -> Iterator[tuple[str, str]]:
        """Yields each parameter without which the job is `error`, and the words that say why."""
        yield from ((self._per[each], f"the resource {each} is per") for each in job.uses if each in self._per)
        yield from ((each, f"the {event} must match") for event in job.awaits for each in event.match)
        if job.submits and (child := self._child(job.submits)):
            yield from ((each, f"{job.submits} expects") for each in _required(child))


def _required(definition: Definition) -> list[str]:
    plans = definition.own, *definition.plans
    return [name for name in definition.expects if all(name not in plan.params for plan in plans)]
