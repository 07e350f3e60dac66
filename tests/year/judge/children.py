"""A `submit` job makes one child, ends as that does, and passes on a cancel or a suspension."""

import math
from collections import defaultdict

from tests.year.judge.history import named
from tests.year.record import LIVE, SUCCEEDED
from tests.year.story import written

ENDED = (*SUCCEEDED, "error", "cancelled", "passed")


def _makers(history):
    """By each child that an answer showed with its job, the name of that job."""
    found = {}
    for run in (view for views in history.record.views.values() for view in views):
        for name, job in run.every_job.items():
            child = history.runs.get(job.child)
            # Another job of the same run may go by that child, if it has taken the date.
            if child and child.parent == run.id and "business date once" not in (job.detail or ""):
                found.setdefault(child.id, name)
    return found


def _pairs(history):
    """Each job that goes by a run, with its own run and that one, as a single answer showed them."""
    for survey in history.record.surveys:
        for run in survey.values():
            for name, job in run.every_job.items():
                if job.child in survey and job.state in (*ENDED, "running"):
                    yield run, name, job, survey[job.child]


def one_for_each_job(history):
    makers, made = _makers(history), defaultdict(list)
    for child in (each for each in history.runs.values() if each.parent):
        made[child.parent, makers.get(child.id), child.jobnet, child.params["customer"]].append(child)
    for (parent, name, *_), children in made.items():
        reruns = history.acts("rerun", run=history.runs[parent])
        asked = sum(
            "again" in act.arguments and bool({"all", "only", "from_job"} & act.arguments.keys()) for act in reruns
        )
        if reruns and (name or "tidy").startswith("tidy"):
            asked = len(reruns)  # It clears up after each go.
        if name is None and not asked:
            yield "children: of no job", f"No job of its parent has made {named(children[0])}."
        elif name and len(children) > 1 + asked:
            yield "children: a second one", f"{name} of {named(history.runs[parent])} has made {len(children)}."


def inherit(history):
    for child_id, name in _makers(history).items():
        child = history.record.views[child_id][0]
        parent, now = history.runs[child.parent], child.scheduled_at
        if child.business_date != parent.business_date:
            yield "children: another date", f"{named(child)} is a child of {named(parent)}."
        if child.rerun or parent.rerun:
            continue
        job = name.split("/")[0]
        given = history.agreed(parent, now, lambda each, job=job: [each.get("jobs", {}).get(job, {}).get("priority")])
        own = history.agreed(child, now, lambda each: [each.get("priority")])
        if (
            given
            and own
            and child.priority != next(each for each in (*given, *own, parent.priority) if each is not None)
        ):
            yield "children: another priority", f"{named(child)} has {child.priority}."


def _was_changed(history, run, until):
    """Whether someone may have changed how it had ended."""
    acts = history.acts("rerun", "mark", "waive", "done", run=run)
    return any(act.at <= until for act in acts) or (run.rerun and _has_second_tries(history, run))


def jobs_end_as_they_do(history):
    makers = _makers(history)
    for run, name, job, child in _pairs(history):
        told = f"At {written(run.seen_at)}, {name} of {named(run)} is {job.state}, and {named(child)} {child.state}."
        is_own = (child.parent, makers.get(child.id)) == (run.id, name)
        if job.state == "running":
            if child.state not in LIVE and history.seen_by(run.seen_at) == run.seen_at:
                yield "children: a job outlasts its child", told
            continue
        # A job that a rerun has yet to reach, or has left out, still names the child of its last attempt.
        is_its_end = job.ended_at and not (job.inherited or job.superseded or history.acts("mark", run=run))
        if not is_its_end or _was_changed(history, child, run.seen_at) or (child.rerun and not is_own):
            continue
        if job.state == "error" and job.attempts > 1 and not job.detail.startswith("Run "):
            continue  # Its rerun was refused, for a cause that the job gives.
        if child.reason == "done":
            fitting = (*SUCCEEDED, "error")
        elif child.state in LIVE:
            fitting = ()
        elif child.state == "cancelled" and is_own:
            is_by_parent, may_be_both = "Its parent" in child.detail, run.state in (*LIVE, "cancelled") or run.rerun
            fitting = ("cancelled",) if is_by_parent else ("error", *["cancelled"] * may_be_both)
        else:
            fitting = (child.state if child.state in SUCCEEDED else "error",)
        if job.state not in (*fitting, *["cancelled"] * (not is_own and run.state != "finished")):
            yield "children: a job ends otherwise", told


def end_before_their_parents(history):
    for survey in history.record.surveys:
        for child in survey.values():
            parent = survey.get(child.parent)
            if parent and parent.ended_at and (child.ended_at or math.inf) > parent.ended_at:
                is_alone = child.rerun and (history.acts("rerun", run=child) or _has_second_tries(history, child))
                if not is_alone:
                    yield "children: outlive their parent", f"{named(child)} goes on at {written(parent.ended_at)}."


def _has_second_tries(history, run):
    details = (each.detail for each in history.runs_of(run.jobnet) if each.reason == "done")
    return any(run.id in each and "reruns what failed" in each for each in details)


def _commands(history, run, verb):
    """Those that were given to the run, alone or by a filter."""
    many = history.acts(f"{verb.rstrip('_')}_many") if verb in ("cancel", "continue_") else []
    acts = history.acts(verb, run=run) + [act for act in many if run.id in act.answer.picked]
    return sorted(acts, key=lambda act: (act.at, act.place))


def obey_their_parents(history):
    """No job of a child starts after an ancestor's cancel, or while one is suspended."""
    makers = _makers(history)
    for attempt in history.log:
        line = history.lineage(history.runs[attempt.run])
        jobs = [attempt.job, *(makers.get(each.id, "tidy") for each in line[:-1])]
        for depth, ancestor in list(enumerate(line))[1:]:

            def given(verb, runs, since=-math.inf, place=attempt.place):
                acts = (act for run in runs for act in _commands(history, run, verb))
                return [act for act in acts if since <= act.at and act.place <= place]

            told = f"{attempt.job} of {named(line[0])} starts at {written(attempt.start)}, though {named(ancestor)} was"
            if any(each.rerun and _has_second_tries(history, each) for each in line):
                continue
            cancels = [act for act in given("cancel", [ancestor]) if not given("rerun", line, act.at)]
            may_be_spared = any(job.startswith("tidy") for job in jobs[: depth + 1])
            if len(cancels) > may_be_spared:
                yield "children: start after a cancel", f"{told} cancelled at {written(cancels[-1].at)}."
            for act in given("suspend", [ancestor]):
                undone = any(given(verb, line[depth:], act.at) for verb in ("continue_", "cancel"))
                is_replaced = any("replace" in str(history.definitions(each.jobnet, 0, act.at)) for each in line)
                is_alone = any(given("rerun", [each]) for each in line[:depth])
                ends = (view.ended_at or math.inf for view in history.record.views[ancestor.id])
                if not (undone or is_replaced or is_alone or any(act.at <= at <= attempt.start for at in ends)):
                    yield "children: start in a suspension", f"{told} suspended at {written(act.at)}."


def are_continued(history):
    for survey in history.record.surveys:
        for child in (each for each in survey.values() if each.suspended and each.parent in survey):
            if not (survey[child.parent].suspended or history.acts("suspend", run=child)):
                yield "children: stay suspended", f"{named(child)} is suspended at {written(child.seen_at)}."


def are_kept(history):
    for at, before, after in history.record.prunings:
        left = {run.id for run in after}
        for run in before:
            if run.parent in left and run.id not in left:
                yield "children: pruned before their parent", f"{named(run)} is gone at {written(at)}."
