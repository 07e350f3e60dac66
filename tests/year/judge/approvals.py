"""No job that a group must approve, and none that follows it, starts without enough members who had no hand in it."""

from tests.year.draw_people import MEMBERS
from tests.year.judge.history import named
from tests.year.record import SUCCEEDED
from tests.year.repair import APPROVERS
from tests.year.story import written


def _hold_over(history, attempt):
    if isinstance(own := history.job_key(attempt, "hold"), dict):
        return own

    def before(definition):
        jobs = definition.get("jobs", {})
        job = jobs.get(attempt.job.split("/")[0], {})
        return None if job.keys() & {"when", "always", "recovers"} else jobs.get(job.get("after"), {}).get("hold")

    return history.agreed(history.runs[attempt.run], attempt.start, before)


def _had_a_hand(history, run, vote):
    """A parent's submitter counts too."""
    own = history.lineage(run)
    submitted = (act for act in history.acts("submit") if any(act.answer.id == each.id for each in own))
    reruns = (act for act in history.acts("rerun", run=run) if history.seen_by(act.at) == act.at < vote.at)
    return any(act.who == vote.who for act in (*submitted, *reruns))


def by_enough_members(history):
    """Work that has succeeded is approved anew before it is repeated."""
    for attempt in history.log:
        if not isinstance(hold := _hold_over(history, attempt), dict):
            continue
        run, earlier = history.runs[attempt.run], history.attempts[attempt.run]
        done = [each.start for each in earlier if each.job == attempt.job and each.state in SUCCEEDED]
        since = max((at for at in done if at < attempt.start), default=0)
        votes = [act for act in history.acts("release", "mark", run=run) if since <= act.at <= attempt.start]
        members = {act.who for act in votes if act.who in (*MEMBERS, *APPROVERS) and not _had_a_hand(history, run, act)}
        if len(members) < hold["count"]:
            told = f"{attempt.job} of {named(run)} starts at {written(attempt.start)}"
            yield "approvals: too few", f"{told}, on the word of {sorted(members)}."
