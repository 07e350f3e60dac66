"""What `apply` and `delete` answer, refuse and lose. That a rename changes nothing else is for every other check."""

from itertools import pairwise

from tests.year.judge.history import named
from tests.year.record import LIVE
from tests.year.story import written


def renames(history):
    for at, verb, given, present in history.record.misnamed:
        yield "renames: an answer has a former name", f"At {written(at)}, {verb} says {given} for {present}."
    for act in history.acts("rename"):
        told, answer = f"The rename of {written(act.at)}", act.answer
        change = "updated" if "trigger" in act.arguments else "renamed"
        if answer.changed != {act.jobnet: change} or answer.foretold != answer.changed:
            yield "renames: wrong answer", f"{told} answers {answer.changed}, and its dry run {answer.foretold}."
        if answer.repeated:
            yield "renames: applied twice", f"{told} answers {answer.repeated} the second time."
        if answer.before != answer.after:
            yield "renames: not carried over", f"{told} turns {answer.before} into {answer.after}."
    for act in history.acts("forget"):
        if act.answer:
            yield "renames: a former name stays", f"At {written(act.at)}, {act.answer} answers with no `was`."


def overrides_end_with_their_subject(history):
    """A firing is skipped or moved only by an override that was given since its schedule or jobnet was last removed."""
    for run in history.runs.values():
        is_skipped = (run.state, run.reason) == ("skipped", "operator") and (run.detail or "").startswith("Skipped by")
        if run.origin != "firing" or not (is_skipped or run.moved_from) or history.acts("calendar"):
            continue
        removals = [
            act
            for act in history.acts("unschedule", "delete", jobnet=run.jobnet)
            if act.at < history.made_at(run) and act.arguments.get("name", run.trigger) == run.trigger
        ]

        def stands(override, removals=removals):
            """That of a whole date outlasts any one schedule."""
            is_own = "trigger" in override.arguments
            return not any(act.at > override.at and (is_own or act.verb == "delete") for act in removals)

        if not any(map(stands, history.acts("override", jobnet=run.jobnet, date=run.business_date))):
            yield "removals: an override is inherited", f"{named(run)} says: {run.detail}"


def second_resumes_change_nothing(history):
    for first, second in pairwise(history.record.acts):
        is_repeat = (first.at, first.verb, first.arguments) == (second.at, second.verb, second.arguments)
        if is_repeat and second.verb in ("resume", "tenant_resume") and second.answer:
            yield "repeats: a second resume acts", f"That of {written(second.at)} ends {second.answer}."


def _delayed(change, jobnet):
    """The runs that are surely delayed, and those that may be."""
    live = [run for run in change.runs if run.jobnet == jobnet and run.state in LIVE]
    sure = [run for run in live if run.scheduled_at > change.at and run.origin == "submission"]
    return sure, [run for run in live if run.scheduled_at > change.at or run.reason == "not_due"]


def _losses(history, change):
    """Yields each thing that the change may lose, and whether that is sure."""
    given = {act.answer.id: act.arguments.get("params", {}) for act in history.acts("submit")}
    for name, before in change.before.items():
        schedules = [keys.get("params", {}) for (owner, _), keys in change.schedules.items() if owner == name]
        sure, possible = _delayed(change, name)
        if name in change.after:
            dropped = before.get("params", {}).keys() - change.after[name].get("params", {}).keys()
            schedules = [params for params in schedules if dropped & params.keys()]
            possible = [run for run in possible if dropped & given.get(run.id, {}).keys()]
        elif "business_dates" in before and change.after.keys() - change.before.keys():
            yield f"the dates of {name}", True
        yield from ((f"a schedule of {name}", True) for _ in schedules)
        yield from ((named(run), run in sure) for run in possible)


def losses_are_refused(history):
    for change in history.record.changes:
        told, losses = f"The change of {written(change.at)}", dict(_losses(history, change))
        lost = next((what for what, is_sure in losses.items() if is_sure), None)
        if "--force" in (change.refusal or "") and (change.forced or not losses):
            yield "losses: refused for no cause", f"{told} is refused: {change.refusal}"
        if lost and not change.refusal and not (change.forced and change.notes):
            yield "losses: in silence", f"{told} loses {lost}."
        if change.foretold != change.refusal:
            yield "losses: a dry run differs", f"{told} answers {change.refusal}, and its dry run {change.foretold}."


def force_cancels_only_delayed_runs(history):
    for change in history.record.changes:
        for name in () if change.refusal else change.before.keys() - change.after.keys():
            sure, possible = _delayed(change, name)
            for view in (run for run in change.runs if run.jobnet == name and run.state in LIVE):
                run, told = history.runs[view.id], f"{name} is deleted at {written(change.at)}, and {named(view)}"
                if view in sure and (run.started_at or run.state in LIVE) and not history.acts("rerun", run=run):
                    yield "losses: a delayed run goes on", f"{told} is {run.state}."
                is_asked = history.acts("cancel", run=run) or history.acts("cancel_many")
                is_gone = run.state == "cancelled" and run.ended_at == change.at
                if view not in possible and is_gone and not is_asked:
                    yield "losses: a live run is cancelled", f"{told} says: {run.detail}"


def delayed_runs_are_current(history):
    """A delayed run executes the lines of the definition that is current when it falls due."""
    for act in history.acts("submit"):
        run = history.runs[act.answer.id]
        if "delay" in act.arguments and not history.acts("rerun", run=run):
            definitions = history.definitions(run.jobnet, run.scheduled_at, history.seen_by(run.scheduled_at))
            jobs = [each.get("jobs", {}) for each in definitions]
            for attempt in history.attempts[run.id] if all(jobs) else ():
                lines = {each.get(attempt.job, {}).get("run") for each in jobs}
                if "/" not in attempt.job and attempt.line not in lines:
                    yield "delayed: a former definition", f"{attempt.job} of {named(run)} executes {attempt.line}."
