"""The invariants, from the witness log, the stored runs and what was submitted. Each check yields violations."""

from collections import Counter, defaultdict
from datetime import datetime
from itertools import pairwise

from jobnet.engine.records import Ids
from tests.chaos.faults import KINDS
from tests.chaos.load import BURST_NODE, JOB_CAP, JOBNET_CAP, LEDGER_LIMIT, LOCKED, LONG, PAIR_LIMIT, RATE, TICKING
from tests.harness.stored_runs import miscounted

SECOND = 1_000_000
NOTICED_WITHIN = 5
"""Seconds after its repair in which a fault may still end a job: a hung connection must first time out."""


def _attempts(runs):
    return [
        (run, job, attempt)
        for run in runs
        for job in (run.jobs or {}).values()
        for attempt in job.attempts
        if attempt.node
    ]


def one_run_each(runs, load, losses=()):
    """A submission is gone with its key if it came between a backup and the restore."""
    submitted = {run.id for run in runs if run.trigger is None}

    def is_gone(run_id, loss):
        made_before = run_id < Ids.first_after(int(loss.restored.at * SECOND))
        return (
            made_before and run_id not in submitted and run_id not in load.acknowledged[: loss.backed_up.acknowledged]
        )

    def kept(ids):
        return {run_id for run_id in ids if not any(is_gone(run_id, loss) for loss in losses)}

    for run_id in kept(load.acknowledged) - submitted:
        yield f"The acknowledged submission {run_id} has no run."
    if (extra := len(submitted - set(load.acknowledged))) > load.in_doubt:
        yield f"{extra} runs were never acknowledged, but only {load.in_doubt} submissions failed."
    for key, ids in load.ids_by_key.items():
        if len(kept(ids)) > 1:
            yield f"Key {key} made the runs {sorted(ids)}."
    for jobnet in TICKING:
        fired = Counter(run.scheduled_at // SECOND for run in runs if run.jobnet == jobnet)
        for second in sorted({*range(int(load.begins.timestamp()), int(load.ends.timestamp())), *fired}):
            if fired[second] != 1:
                yield f"The firing of {jobnet} at {second} has {fired[second]} runs."


def _work(jobnet, run_id, scheduled_at):
    """A firing keeps this when its run is lost and made again."""
    return (jobnet, scheduled_at) if jobnet in (*TICKING, *LONG) else run_id


def at_most_once(runs, sightings, losses=()):
    """No job has retries, so each starts once, as the attempt that is stored, and again only after a `continue`."""
    starts, continued = defaultdict(list), defaultdict(list)
    for run_id, answer in (each for loss in losses for each in loss.answers.items()):
        if answer.word == "continue":
            continued[_work(answer.jobnet, run_id, answer.scheduled_at)].append(answer.line)
    for each in sightings:
        work = _work(each.jobnet, each.run, datetime.fromisoformat(each.scheduled_at))
        starts[work, each.job].append(each)
    for (work, job), found in starts.items():
        for first, second in pairwise(found):
            if first.attempt == second.attempt or not any(first.first < at <= second.first for at in continued[work]):
                yield f"Job {job} of {first.jobnet} started in run {first.run}, and again in {second.run}."
    seen = {each.attempt: each for each in sightings}
    stored = {attempt.id: attempt for _, _, attempt in _attempts(runs)}
    for each in sightings:
        is_lost = any(loss.backed_up.line <= each.first < (loss.recovered or loss.restored).line for loss in losses)
        if stored[each.attempt].node != each.node if each.attempt in stored else not is_lost:
            yield f"Job {each.job} of run {each.run} ran on {each.node}, which is not on record."
    for run, job, attempt in _attempts(runs):
        if attempt.state == "finished" and not (attempt.id in seen and seen[attempt.id].ended):
            yield f"Job {job.name} of run {run.id} is finished, but never got to its end."


def stands_still(runs, losses):
    for number, loss in enumerate(losses, 1):
        if not loss.recovered:
            yield f"Restore {number} went unnoticed."
            continue
        for run, job, attempt in _attempts(runs):
            if loss.restored.at <= attempt.sent_at / SECOND <= loss.recovered.at:
                yield f"Job {job.name} of run {run.id} was sent between restore {number} and the recovery."
            if attempt.id in loss.out and attempt.state != "unknown":
                yield f"Job {job.name} of run {run.id} was out at restore {number}, and is {attempt.state}."


def no_failure_without_cause(runs, faults, losses=()):
    for run, job, attempt in _attempts(runs):
        if any(attempt.id in loss.out for loss in losses):
            continue
        if attempt.state not in (None, "finished") and not any(
            attempt.state in KINDS[each.kind].excuses
            and attempt.node == each.node
            and each.began <= attempt.ended_at / SECOND
            and attempt.sent_at / SECOND <= each.ended + NOTICED_WITHIN
            for each in faults
        ):
            yield f"Job {job.name} of run {run.id} ended {attempt.state} on {attempt.node} unharmed: {attempt.detail}"


def keyed_work(runs, sightings):
    """No lock value's runs overlap, none starts early, and the rate holds by the times that the workers took."""
    keyed, spans = {run.id: run for run in runs if run.jobnet == "keyed"}, defaultdict(list)
    for each in sightings:
        if each.run in keyed:
            spans[keyed[each.run].lock].append((each.first, each.last))
    for lock, found in spans.items():
        if most_at_once(found)[0] > 1:
            yield f"Runs of the lock {lock} overlap."
    starts = sorted(each.started_at for _, _, each in _attempts(keyed.values()) if each.state == "finished")
    if any(later - earlier < SECOND for earlier, later in zip(starts, starts[RATE:], strict=False)):
        yield f"More than {RATE} jobs that use the rate started in one second."
    yield from (
        f"Run {run.id} started early." for run in keyed.values() if run.started_at and run.started_at < run.scheduled_at
    )


def most_at_once(spans):
    """And the line of the witness log at which that was reached."""
    now, most = 0, (0, 0)
    for line, step in sorted(edge for first, last in spans for edge in ((first, 1), (last + 0.5, -1))):
        now += step
        most = max(most, (now, line + 1))
    return most


def peaks(sightings):
    """For each lock and limit: the most that were seen at once, where, and the most that may be."""
    spans, whole_runs = defaultdict(list), {}
    for each in sightings:
        # A run that is continued after a recovery may have ended before, and let others have its lock.
        first, last = whole_runs.get(key := (each.jobnet, each.run, each.era), (each.first, each.last))
        whole_runs[key] = first, max(last, each.last)
        spans[f"jobs on {each.node}", JOB_CAP].append((each.first, each.last))
        if each.jobnet == "ledger":
            spans["users of the resource", LEDGER_LIMIT].append((each.first, each.last))
    limits = dict.fromkeys(LOCKED, 1) | {"pair": PAIR_LIMIT}
    for (jobnet, *_), span in whole_runs.items():
        if jobnet in limits:
            spans[f"runs of {jobnet}", limits[jobnet]].append(span)
    for node, span in _stays(sightings):
        spans[f"runs on {node}", JOB_CAP if node == BURST_NODE else JOBNET_CAP].append(span)
    return {name: (*most_at_once(found), limit) for (name, limit), found in sorted(spans.items())}


def _stays(sightings):
    """A run is on a node at least while one of its jobs runs there. Between two it may have lost its slot."""
    stays, latest = [], {}
    for each in sightings:
        span = latest.get((each.node, each.run))
        if span and each.first < span[1]:
            span[1] = max(span[1], each.last)
        else:
            span = latest[each.node, each.run] = [each.first, each.last]
            stays.append((each.node, span))
    return stays


def within_limits(sightings):
    for name, (most, line, limit) in peaks(sightings).items():
        if most > limit:
            yield f"{most} {name} at once, over the limit of {limit}, at line {line} of the witness log."


def all_ended(runs, losses=()):
    """Nothing in this load has a reason to wait for good, or to be missed, or skipped but by `debounce` or a person."""
    for run in (each for each in runs if not (each.debounce and each.reason == "coalesced")):
        words = {loss.answers[run.id].word for loss in losses if run.id in loss.answers}
        if (run.state == "cancelled" and words - {"continue"}) or (run.state == "skipped" and "done" in words):
            continue
        jobs = {name: job.phase for name, job in (run.jobs or {}).items()}
        failed = any(attempt.state != "finished" for _, _, attempt in _attempts([run]))
        recovered = jobs.get("fallback") == jobs.get("tidy") == "finished"
        if run.jobnet == "each" and (miscounted(run) or not run.jobs["tidy"].attempts):
            yield f"Run {run.id} of each has wrong counts, or did not tidy up: {jobs}"
        if run.state != ("warning" if recovered else "error" if failed else "finished") or not jobs:
            yield f"Run {run.id} of {run.jobnet} is {run.state} on {run.node}: {run.detail or jobs}"
