"""A round that passes is also judged on doctored copies of its evidence, to show that each check can fail."""

from copy import deepcopy
from dataclasses import replace

from tests.containers import judge


def _seen(evidence, jobnet):
    return [each for each in evidence.sightings if each.jobnet == jobnet]


def _plain_run(evidence):
    return next(run for run in evidence.runs if run.jobnet == "fill")


def lose_a_run(evidence):
    evidence.runs.pop()


def leave_a_run_waiting(evidence):
    _plain_run(evidence).state = "waiting"


def start_an_attempt_twice(evidence):
    evidence.sightings.append(evidence.sightings[0])


def retry_a_plain_job(evidence):
    history = _plain_run(evidence).jobs["main"].history
    history.insert(0, replace(history[0], state="unknown"))


def start_a_job_off_the_record(evidence):
    evidence.sightings.append(replace(evidence.sightings[0], attempt="another"))


def drop_the_end_of_a_job(evidence):
    evidence.sightings[0].ended = False


def lose_a_job_before_any_kill(evidence):
    attempt = _plain_run(evidence).jobs["main"].history[0]
    attempt.state, attempt.node = "unknown", evidence.expected.kills[0].node


def let_a_killed_job_live(evidence):
    _seen(evidence, "crash")[0].ended = True


def free_a_killed_jobs_lock(evidence):
    killed, _, waiter = _seen(evidence, "remove")
    waiter.first = killed.last + 1


def host_too_few_runs(evidence):
    evidence.sightings = _seen(evidence, "fill")[: judge.WORKERS * judge.SLOTS - 1]


def crowd_a_worker(evidence):
    for each in _seen(evidence, "fill"):
        each.node = evidence.sightings[0].node


def leave_a_worker_idle(evidence):
    evidence.sightings = [each for each in evidence.sightings if each.node != evidence.sightings[-1].node]


FORGERIES = {
    lose_a_run: judge.every_run_ended,
    leave_a_run_waiting: judge.every_run_ended,
    start_an_attempt_twice: judge.nothing_ran_twice,
    retry_a_plain_job: judge.nothing_ran_twice,
    start_a_job_off_the_record: judge.the_log_agrees_with_the_api,
    drop_the_end_of_a_job: judge.the_log_agrees_with_the_api,
    lose_a_job_before_any_kill: judge.only_kills_cost_jobs,
    let_a_killed_job_live: judge.stopped_jobs_finished_and_killed_jobs_died,
    free_a_killed_jobs_lock: judge.no_lock_was_shared,
    host_too_few_runs: judge.workers_filled_their_slots_and_no_more,
    crowd_a_worker: judge.workers_filled_their_slots_and_no_more,
    leave_a_worker_idle: judge.every_worker_took_work,
}


def the_judge_notices_forgeries(evidence):
    for forge, check in FORGERIES.items():
        forged = deepcopy(evidence)
        forge(forged)
        if not any(check(forged)):
            yield f"{check.__name__} did not notice {forge.__name__}."
