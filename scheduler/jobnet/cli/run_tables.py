"""Runs, as people read them."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jobnet.cli.printing import clock, coloured, plain, say, table, took

if TYPE_CHECKING:
    from jobnet.views import Job, JobInFull, Record, Run, RunInFull

DEEPEST_INDENT = 12
ITEMS_SHOWN = 20
ELEMENT_SHOWN = 60
PARAMS_SHOWN = 60

Items = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Items of each for_each job, the failed ones first. Default: 20, or 10,000 with --json."
    ),
]
Item = Annotated[str | None, typer.Option(metavar="ELEMENT", help="Only the items of this element.")]


def how_many(items: int | None, json: bool) -> dict[str, Any]:
    return {} if items is None and json else {"items": ITEMS_SHOWN if items is None else items}


def note_on(run: "Run") -> str:
    if run.reason:
        return f"{run.reason}: {run.detail}"
    notable = [
        f"{name} {job.state}" + _items_in_trouble(job)
        for name, job in run.jobs.items()
        if job.state == "held" or (job.state in ("error", "unknown") and job.attempts) or _items_in_trouble(job)
    ]
    words = [
        run.detail,
        "suspended" if run.suspended else None,
        run.late and f"late {run.late}",
        ", ".join(notable[:3]),
    ]
    return "; ".join(filter(None, words))


def _items_in_trouble(job: "Job") -> str:
    counts = [
        f"{count:,} {state}" for state, count in (job.items or {}).items() if state in ("unknown", "error", "held")
    ]
    return f" ({', '.join(counts)})" if counts else ""


def other_date(run: "Run") -> str | None:
    """Its business date, unless that is the day which its scheduled time shows."""
    return None if run.business_date == run.scheduled_at.date() else str(run.business_date)


def business_dates(runs: "list[Run]") -> list[str | None]:
    """A column that is empty, and so left out, while the scheduled times tell as much."""
    needed = any(map(other_date, runs))
    return [str(run.business_date) if needed else None for run in runs]


def _in_brief(params: dict[str, str]) -> str:
    text = " ".join(f"{name}={value[:PARAMS_SHOWN]}" for name, value in params.items() if value)
    return text if len(text) <= PARAMS_SHOWN else f"{text[: PARAMS_SHOWN - 1]}…"


def print_runs(runs: "list[Run]") -> None:
    table(
        ("run", "jobnet", "trigger", "state", "scheduled", "business date", "took", "node", "params", "note"),
        [
            (
                run.id,
                run.jobnet,
                run.trigger,
                run.state,
                run.scheduled_at,
                day,
                took(run.started_at, run.ended_at),
                run.node,
                _in_brief(run.params),
                note_on(run),
            )
            for run, day in zip(runs, business_dates(runs), strict=True)
        ],
    )


def print_run(run: "RunInFull", all_items: bool = True) -> None:
    """Without `all_items`, only some were asked for, so none counts as left out."""
    print(f"Run {run.id} of {plain(run.tenant)}/{plain(run.jobnet)}: {coloured(run.state)}")
    submitter = "its parent" if run.parent else run.submitted_by
    cause = f"trigger {run.trigger}" if run.trigger else f"submitted by {submitter}"
    facts = {
        "Scheduled": f"{clock(run.scheduled_at)} ({cause}), business date {run.business_date}",
        "Parent": run.parent and f"run {run.parent}",
        "Priority": run.priority and str(run.priority),
        "Moved": run.moved_from and f"from {clock(run.moved_from)}",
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
            note = "; ".join(
                filter(
                    None,
                    (
                        job.item and f"for {job.item[:ELEMENT_SHOWN]}",
                        job.child and f"child run {job.child}",
                        others,
                        job.detail,
                        job.last_line,
                        str(job.progress or ""),
                    ),
                )
            )
            tries = job.attempts if job.attempts > 1 else None
            rows.append(
                (branch + name, job.state, job.node, job.started_at, took(job.started_at, job.ended_at), tries, note)
            )
        table(("job", "state", "node", "started", "took", "attempts", "note"), rows)
        for note in items_left_out(run) if all_items else ():
            say(note)
    if run.commands:
        print()
        print_records(run.commands)


def items_left_out(run: "RunInFull") -> list[str]:
    shown = Counter(job.parent for job in run.jobs.values())
    return [
        f"These are {shown[name]:,} of the {width:,} items of {name}, the failed ones first. For more, use --items N."
        for name, job in run.jobs.items()
        if (width := sum((job.items or {}).values())) > shown[name]
    ]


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
        outcome = f"refused: {each.error}" if each.error else None if each.done else "awaits a scheduler"
        subject = f"{each.subject} ({each.jobnet}, {each.business_date})" if each.jobnet else each.subject
        rows.append((each.at, each.who, each.summary, subject, each.comment, outcome))
    table(("when", "who", "did", "to", "comment", "outcome"), rows)
