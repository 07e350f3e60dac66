"""Runs, as people read them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jobnet.cli.printing import clock, coloured, plain, say, table, took

if TYPE_CHECKING:
    from jobnet.views import JobInFull, Record, Run, RunInFull

DEEPEST_INDENT = 12


def note_on(run: "Run") -> str:
    if run.reason:
        return f"{run.reason}: {run.detail}"
    notable = [
        f"{name} {job.state}"
        for name, job in run.jobs.items()
        if job.state == "held" or (job.state in ("error", "unknown") and job.attempts)
    ]
    words = [
        run.detail,
        "suspended" if run.suspended else None,
        run.late and f"late {run.late}",
        ", ".join(notable[:3]),
    ]
    return "; ".join(filter(None, words))


def print_runs(runs: "list[Run]") -> None:
    table(
        ("run", "jobnet", "trigger", "state", "scheduled", "took", "node", "note"),
        [
            (
                run.id,
                run.jobnet,
                run.trigger,
                run.state,
                run.scheduled_at,
                took(run.started_at, run.ended_at),
                run.node,
                note_on(run),
            )
            for run in runs
        ],
    )


def print_run(run: "RunInFull") -> None:
    print(f"Run {run.id} of {plain(run.tenant)}/{plain(run.jobnet)}: {coloured(run.state)}")
    cause = f"trigger {run.trigger}" if run.trigger else f"submitted by {run.submitted_by}"
    facts = {
        "Scheduled": f"{clock(run.scheduled_at)} ({cause}), business date {run.business_date}",
        "Started": run.started_at and clock(run.started_at) + (f" on {run.node}" if run.node else ""),
        "Ended": run.ended_at
        and " after ".join(filter(None, (clock(run.ended_at), took(run.started_at, run.ended_at)))),
        "Plan": run.plan,
        "Params": ", ".join(f"{name}={value}" for name, value in run.params.items()),
        "Note": note_on(run),
    }
    for name, fact in facts.items():
        if fact:
            say(f"  {name + ':':<11}{fact}")
    if run.started_at:
        print()
        rows = []
        for branch, name, job in _tree(run):
            others = f"after {', '.join(job.after)}" if len(job.after) > 1 else None
            note = "; ".join(filter(None, (others, job.detail)))
            tries = job.attempts if job.attempts > 1 else None
            rows.append(
                (branch + name, job.state, job.node, job.started_at, took(job.started_at, job.ended_at), tries, note)
            )
        table(("job", "state", "node", "started", "took", "attempts", "note"), rows)
    if run.commands:
        print()
        print_records(run.commands)


def _tree(run: "RunInFull") -> "Iterator[tuple[str, str, JobInFull]]":
    """A job hangs under the last job that it follows, or under the one that includes it."""
    below: dict[str | None, list[str]] = {}
    for name, job in run.jobs.items():
        below.setdefault(job.after[-1] if job.after else job.parent, []).append(name)
    todo = [(name, "", "") for name in reversed(below.get(None, []))]
    while todo:
        name, branch, indent = todo.pop()
        yield branch, name, run.jobs[name]
        indent = indent[-3 * DEEPEST_INDENT :]
        for number, child in enumerate(reversed(below.get(name, []))):
            todo.append((child, indent + ("├─ " if number else "└─ "), indent + ("│  " if number else "   ")))


def print_records(records: "list[Record]") -> None:
    rows = []
    for each in records:
        options = " ".join(f"{name}={value}" for name, value in each.options.items())
        outcome = f"refused: {each.error}" if each.error else None if each.done else "awaits a scheduler"
        subject = f"{each.subject} ({each.jobnet}, {each.business_date})" if each.jobnet else each.subject
        rows.append((each.at, each.who, each.action, subject, options, each.comment, outcome))
    table(("when", "who", "did", "to", "with", "comment", "outcome"), rows)
