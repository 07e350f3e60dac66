"""Filters pick the runs that they name, and an outage or a failover needs no recovery."""

import re

from tests.year.judge.history import named
from tests.year.record import LIVE
from tests.year.story import instant, written

BEING_CANCELLED = re.compile(r"Cancelled by|Its parent.* was cancelled|Run \w+ replaced it")
FITS = {
    "runs": lambda run: True,
    "cancel_many": lambda run: not BEING_CANCELLED.match(run.detail or ""),
    "continue_many": lambda run: run.suspended,
    "done_many": lambda run: run.state == "waiting" or (run.state == "held" and not run.started_at),
}
EFFECTS = {
    "continue_many": lambda run: not run.suspended,
    "done_many": lambda run: (run.state, run.reason) == ("skipped", "done"),
}


def _is_chosen(run, keys):
    states = {run.state, *["held"] * any(job.state == "held" for job in run.jobs.values())}
    is_named = keys.get("jobnet", run.jobnet) == run.jobnet and keys.get("reason", run.reason) == run.reason
    return run.state in LIVE and is_named and keys.get("state", run.state) in states


def filters(history):
    for act in history.acts(*FITS):
        told, answer = f"{act.verb} of {act.arguments} at {written(act.at)}", act.answer
        fitting = {run.id for run in answer.before if _is_chosen(run, act.arguments) and FITS[act.verb](run)}
        for run_id in answer.picked - fitting:
            yield "filters: a run that does not fit", f"{told} picks {named(history.runs[run_id])}."
        # While no scheduler is up, a run may have that command already.
        if history.seen_by(act.at) == act.at:
            for run_id in fitting - answer.picked:
                yield "filters: a run is left out", f"{told} leaves out {named(history.runs[run_id])}."
            for run in answer.after:
                if run.id in answer.picked and not EFFECTS.get(act.verb, bool)(run) and run.id not in answer.refused:
                    yield "filters: no effect", f"After {told}, {named(run)} is {run.state}."


def searches(history):
    for act in history.acts("search"):
        keys = act.arguments | ({"parent": act.run.id} if act.run else {})
        fitting = {
            run.id
            for run in act.answer.before
            if keys.get("params", {}).items() <= run.params.items()
            if all(getattr(run, key) == value for key, value in keys.items() if key != "params")
        }
        if fitting != act.answer.picked:
            yield "filters: a search is wrong", f"At {written(act.at)}, {keys} finds {len(act.answer.picked)} runs."


def reruns_by_filter(history):
    for act in (each for each in history.acts("rerun_many") if "since" in each.arguments):
        keys, picked = act.arguments, act.answer.picked
        for run in act.answer.before:
            told = f"At {written(act.at)}, {keys} answers {picked.get(run.id, 'nothing')} for {named(run)}."
            fits = run.state == keys.get("state", "error") and keys.get("jobnet", run.jobnet) == run.jobnet
            if (run.id in picked) != (fits and run.scheduled_at >= instant(keys["since"])):
                yield "filters: other runs are rerun", told
            given = history.acts("waive", "done", "rerun", "mark", run=run)
            earlier = [each.verb for each in given if history.seen_by(each.at) < act.at]
            if run.id in picked and not picked[run.id] and earlier in (["waive"], ["done"]):
                yield "filters: a settled run is rerun", told


def keys_find_their_runs(history):
    for act in history.acts("show_by_key", "cancel_by_key"):
        made = [each.answer.id for each in history.acts("submit") if act.arguments.items() <= each.arguments.items()]
        if [act.answer] != made:
            yield "keys: another run", f"At {written(act.at)}, {act.verb} of {act.arguments} finds {act.answer}."


def nothing_to_recover(history):
    for act in history.acts("recover"):
        if act.answer.standing_still or act.answer.cause:
            yield "recover: a false alarm", f"At {written(act.at)}: {act.answer.finding}"
