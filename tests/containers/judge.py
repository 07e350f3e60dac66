"""The jobs' own log is held against what the API says. Each check yields violations."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.chaos.checks import most_at_once
from tests.containers.load import STEADY

WORKERS, SLOTS = 3, 5


@dataclass
class Kill:
    """Attempts on the node may end `unknown` between these two times."""

    node: str
    at: float
    settled_by: float


@dataclass
class Expected:
    workers: set[str] = field(default_factory=set)
    kills: list[Kill] = field(default_factory=list)
    attempts: dict[str, list[str]] = field(default_factory=dict)
    """These runs were under way when a worker went, and their attempts must end in these states."""


@dataclass
class Evidence:
    expected: Expected
    jobnets: dict
    submitted: list[str]
    runs: list
    sightings: list

    def attempts(self):
        return [(run, name, each) for run in self.runs for name, job in run.jobs.items() for each in job.history]

    def is_idempotent(self, run, job):
        return self.jobnets[run.jobnet]["jobs"][job].get("idempotent", False)


def every_run_ended(evidence):
    stored = {run.id for run in evidence.runs}
    for run_id in stored ^ set(evidence.submitted):
        yield f"Run {run_id} was {'never submitted' if run_id in stored else 'submitted, but is not stored'}."
    for run in evidence.runs:
        is_lost = any(job.state == "unknown" and not evidence.is_idempotent(run, n) for n, job in run.jobs.items())
        if run.state != ("error" if is_lost else "finished"):
            yield f"Run {run.id} of {run.jobnet} is {run.state}: {run.detail}"


def nothing_ran_twice(evidence):
    for attempt, starts in Counter(each.attempt for each in evidence.sightings).items():
        if starts > 1:
            yield f"Attempt {attempt} started {starts} times."
    for run in evidence.runs:
        for name, job in run.jobs.items():
            earlier = {each.state for each in job.history[:-1]}
            if earlier and (earlier != {"unknown"} or not evidence.is_idempotent(run, name)):
                yield f"Job {name} of run {run.id} was tried again after {', '.join(sorted(earlier))}."


def the_log_agrees_with_the_api(evidence):
    """An attempt that is `unknown` may be missing from the log, or be there in part or in full."""
    started = Counter((each.run, each.job, each.node) for each in evidence.sightings)
    ended = Counter((each.run, each.job, each.node) for each in evidence.sightings if each.ended)
    stored = Counter((run.id, job, each.node) for run, job, each in evidence.attempts())
    finished = Counter((run.id, job, each.node) for run, job, each in evidence.attempts() if each.state == "finished")
    for run_id, job, node in started - stored:
        yield f"Job {job} of run {run_id} started on {node} more often than is on record."
    for run_id, job, node in finished - ended:
        yield f"Job {job} of run {run_id} is finished on {node}, but never got to its end."


def only_kills_cost_jobs(evidence):
    for run, job, attempt in evidence.attempts():
        if attempt.state != "finished" and not any(
            attempt.state == "unknown"
            and attempt.node == kill.node
            and kill.at <= attempt.ended_at.timestamp() <= kill.settled_by
            for kill in evidence.expected.kills
        ):
            yield f"Job {job} of run {run.id} is {attempt.state} on {attempt.node}: {attempt.detail}"


def stopped_jobs_finished_and_killed_jobs_died(evidence):
    for run_id, states in evidence.expected.attempts.items():
        stored = [attempt.state for run, _, attempt in evidence.attempts() if run.id == run_id]
        logged = ["finished" if each.ended else "unknown" for each in evidence.sightings if each.run == run_id]
        if not stored == logged == states:
            yield f"The attempts of run {run_id} should be {states}. The API has {stored}, and the log {logged}."


def no_lock_was_shared(evidence):
    spans = defaultdict(dict)
    for each in evidence.sightings:
        if evidence.jobnets[each.jobnet].get("overlap") != "allow":
            first, last = spans[each.jobnet].get(each.run, (each.first, each.last))
            spans[each.jobnet][each.run] = first, max(last, each.last)
    for jobnet, runs in spans.items():
        most, line = most_at_once(runs.values())
        if most > 1:
            yield f"{most} runs of {jobnet} were active at line {line} of the log."


def workers_filled_their_slots_and_no_more(evidence):
    if (most := most_jobs(each for each in evidence.sightings if each.jobnet == "fill")) != WORKERS * SLOTS:
        yield f"{WORKERS} workers hosted {most} runs at once."
    for node in evidence.expected.workers:
        if (most := most_jobs(each for each in evidence.sightings if each.node == node)) > SLOTS:
            yield f"{node} ran {most} jobs at once."


def every_worker_took_work(evidence):
    """Jobs that were pinned to a worker do not count."""
    busy = {each.node for each in evidence.sightings if each.jobnet in STEADY and each.ended}
    for node in evidence.expected.workers - busy:
        yield f"{node} finished no job of the steady load."


def most_jobs(sightings):
    return most_at_once((each.first, each.last) for each in sightings)[0]


CHECKS = (
    every_run_ended,
    nothing_ran_twice,
    the_log_agrees_with_the_api,
    only_kills_cost_jobs,
    stopped_jobs_finished_and_killed_jobs_died,
    no_lock_was_shared,
    workers_filled_their_slots_and_no_more,
    every_worker_took_work,
)
