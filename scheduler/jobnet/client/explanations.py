"""Why a jobnet did or did not run."""

from __future__ import annotations

from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.trigger_answers import Answers, Question, by_whom
from jobnet.client.trigger_history import TriggerHistory
from jobnet.engine import records
from jobnet.engine.states import Origin
from jobnet.timing.instants import DAY, MINUTE, SECOND, Instant, bare_date, format_time, parse_time, to_instant
from jobnet.timing.periods import BusinessDay
from jobnet.views import Run

RUNS_EXPLAINED = 20


def explain(context: Context, jobnet: str, at: str | None) -> tuple[list[str], list[Run]]:
    tenant = context.tenant
    with context.database.snapshot() as connection:
        now, zone = context.database.now(connection), context.zone_of(connection, jobnet)
        history = TriggerHistory(context, connection, jobnet, now)
        if day := bare_date(at) if at else None:
            definition = context.definition(connection, history.versions[-1].version)
            boundary = definition.day_on(day) if definition else BusinessDay(zone)
            begins, ends = boundary.start_of(day), boundary.end_of(day)
            due = store.firings.runs_of_date(connection, tenant, jobnet, day, begins, ends, RUNS_EXPLAINED)
        else:
            begins = now if at is None else parse_time(at, zone)
            ends = begins + (SECOND if begins % MINUTE else MINUTE)
            due = store.runs.page(connection, tenant, jobnet, RUNS_EXPLAINED, since=begins, until=ends)
        question = _question(context, connection, jobnet, begins, ends, day, due)
        earlier = store.runs.page(connection, tenant, jobnet, RUNS_EXPLAINED, until=begins)
        # Those that were live then. With no time given, also the last.
        lasting = [
            run
            for run in earlier
            if (run.ended_at is None or run.ended_at > begins or (at is None and run is earlier[0]))
            and not (run.origin == Origin.BACKFILL and (run.started_at or now) >= ends)
            and (run.started_at is not None or (not due and not day and (run.ended_at is None or at is None)))
        ]
        shown = {run.id: run for run in (*due, *lasting, *(question.tallies if day or not due else ()))}
        runs = context.views(connection, sorted(shown.values(), key=lambda run: (run.scheduled_at, run.id)))
        silent = _explain_triggers(history, jobnet, question, zone)
    return [_explain_run(run, zone) for run in runs] + silent, runs


def _reach(begins: Instant, ends: Instant, day: date | None) -> tuple[Instant, Instant]:
    """A date's firings may come as late as 47:59, and their trigger may be in another zone."""
    return (begins - DAY, ends + 2 * DAY) if day else (begins, ends)


def _question(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    begins: Instant,
    ends: Instant,
    day: date | None,
    due: list[records.Run],
) -> Question:
    tenant = context.tenant
    runs = store.firings.past_runs(connection, tenant, jobnet, *_reach(begins, ends, day))
    fired = {run.trigger for run in runs if not day or run.business_date == day.isoformat()}
    success = store.runs.last_success(connection, tenant, jobnet, begins)
    return Question(
        begins,
        ends,
        day,
        {(run.trigger, run.scheduled_at) for run in runs},
        fired | {run.trigger for run in due},
        store.firings.tallies(connection, tenant, jobnet, begins, ends),
        records.Success.of(success) if success else None,
        store.firings.pruned_until(connection, tenant, jobnet),
        store.cursors.unpaired_topics(connection, tenant, jobnet),
    )


def _explain_triggers(history: TriggerHistory, jobnet: str, question: Question, zone: ZoneInfo) -> list[str]:
    sentences = []
    triggers = history.triggers_between(*_reach(question.begins, question.ends, question.day))
    for former in triggers:
        named = f"Trigger {former.projection.cursor.key} ({former.projection.trigger.schedule.describe()})"
        sentences += [f"{named} {clause}." for clause in Answers(former, question).clauses()]
    version = next((each for each in reversed(history.versions) if each.begins < question.ends), None)
    if version is None and not sentences:
        return [f"Nothing was due: {jobnet} was not applied until {format_time(history.versions[0].begins, zone)}."]
    if version and version.deleted and version.ends < question.ends:
        return [*sentences, f"Nothing is due since {jobnet} was deleted {by_whom(version.deleted, zone)}."]
    if not sentences and not question.fired:
        return [f"{jobnet} has no triggers, so it runs only when it is submitted."]
    return sentences


def _explain_run(run: Run, zone: ZoneInfo) -> str:
    def at(moment: Any) -> str:
        return format_time(to_instant(moment), zone)

    subject = (
        f"Run {run.id}, {f'due by trigger {run.trigger}' if run.trigger else 'submitted'} at {at(run.scheduled_at)}"
        f"{f' and backfilled by {run.submitted_by}' if run.trigger and run.submitted_by else ''},"
    )
    if run.state == "waiting" or run.started_at is None:
        verb = "is" if run.state == "waiting" else "was"
        return f"{subject} {verb} {run.state}{f' ({run.reason})' if run.reason else ''}. {run.detail or ''}".strip()
    ending = f"ended {run.state} at {at(run.ended_at)}" if run.ended_at else f"is {run.state}"
    notable = [(name, job) for name, job in run.jobs.items() if job.detail and job.state not in ("finished", "passed")]
    where = f" on {run.node}" if run.node else ""
    about = [run.detail or ("It is suspended." if run.suspended else "")]
    about += [f"Job {name} is {job.state}: {job.detail}" for name, job in notable[:3] if job.detail != run.detail]
    return " ".join(filter(None, [f"{subject} started at {at(run.started_at)}{where} and {ending}.", *about]))
