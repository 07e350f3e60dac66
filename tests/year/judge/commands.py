"""Filters pick the runs that they name, and an outage or a failover needs no recovery."""

from tests.year.judge.history import named
from tests.year.record import LIVE
from tests.year.story import written

FITS = {
    "runs": lambda run: True,
    "cancel_many": lambda run: True,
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


def nothing_to_recover(history):
    for act in history.acts("recover"):
        if act.answer.standing_still or act.answer.cause:
            yield "recover: a false alarm", f"At {written(act.at)}: {act.answer.finding}"
