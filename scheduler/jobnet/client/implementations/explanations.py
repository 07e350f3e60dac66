"""Why a jobnet did or did not run."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations import awaited
from jobnet.client.implementations.date_marks import done_elsewhere_in, waivers_in
from jobnet.client.implementations.trigger_answers import Answers, Question, by_whom
from jobnet.client.implementations.trigger_history import TriggerHistory, histories
from jobnet.engine import records
from jobnet.engine.records import SUCCEEDED, DateRecord, Effect, Origin, Override
from jobnet.store.selections import Selection
from jobnet.timing.instants import (
    DAY,
    MINUTE,
    SECOND,
    Instant,
    bare_date,
    format_time,
    local_date,
    parse_time,
    to_instant,
)
from jobnet.timing.periods import ONE_DAY, BusinessDay
from jobnet.timing.phrases import counted
from jobnet.views import Run

RUNS_EXPLAINED = 20
CHILDREN_OF_A_RUN, CHILDREN_EXPLAINED = 3, 10
SCHEDULES_EXPLAINED = 20


def explain(context: Context, jobnet: str, at: str | None, trigger: str | None = None) -> tuple[list[str], list[Run]]:
    tenant = context.tenant
    with context.database.snapshot() as connection:
        now, zone = context.database.now(connection), context.zone_of(connection, jobnet)
        names = [each.key for each in store.schedules.page(connection, tenant, jobnet, SCHEDULES_EXPLAINED + 1)]
        too_many = not trigger and len(names) > SCHEDULES_EXPLAINED
        names = [trigger] if trigger else [] if too_many else names
        history = histories(context, connection, Selection(tenant, jobnet), now, names)[jobnet]
        if day := bare_date(at) if at else None:
            definition = context.definition(connection, history.versions[-1].version)
            boundary = definition.day_on(day) if definition else BusinessDay(zone)
            begins, ends = boundary.start_of(day), boundary.end_of(day)
            due = store.firings.runs_of_date(connection, tenant, jobnet, day, begins, ends, RUNS_EXPLAINED, trigger)
        else:
            begins = now if at is None else parse_time(at, zone)
            ends = begins + (SECOND if begins % MINUTE else MINUTE)
            due = store.runs.page(connection, tenant, jobnet, RUNS_EXPLAINED, since=begins, until=ends, trigger=trigger)
        question = _question(context, connection, jobnet, begins, ends, day, due, names)
        earlier = store.runs.page(connection, tenant, jobnet, RUNS_EXPLAINED, until=begins, trigger=trigger)
        # Those that were live then. With no time given, also the last.
        lasting = [
            run
            for run in earlier
            if (run.ended_at is None or run.ended_at > begins or (at is None and run is earlier[0]))
            and not (run.origin == Origin.BACKFILL and (run.started_at or now) >= ends)
            and (run.started_at is not None or (not due and not day and (run.ended_at is None or at is None)))
        ]
        shown = {run.id: run for run in (*due, *lasting, *(question.tallies if day or not due else ()))}
        runs = list(context.views(connection, sorted(shown.values(), key=lambda run: (run.scheduled_at, run.id))))
        overrides = store.overrides.between(connection, tenant, [jobnet])
        silent = _explain_triggers(history, overrides, question, zone, trigger, too_many)
        children = _troubling_children(context, connection, list(shown.values()))
        silent += _explain_children(context, connection, [*shown.values(), *children], children)
        silent += awaited.by_runs(context, connection, [*shown.values(), *children])
        if not due and (current := context.definition(connection, history.versions[-1].version)):
            # After midnight it may be last night's run that has not come.
            today = day or current.business_date(begins)
            for each in map(str, [today] if day else [today - ONE_DAY, today]):
                silent += awaited.for_want_of_a_run(context, connection, jobnet, current, each)
        if standstill := store.standstill.past(connection).standstill:
            silent.append(standstill.problem)
        dates = {day} if day else {run.business_date for run in runs}
        for asked in sorted(dates | {run.business_date for run in runs if run.state not in SUCCEEDED}):
            silent += _explain_decisions(store.dates.ledger(connection).on((tenant, jobnet), str(asked)), zone)
    changes = [
        _explain_override(each, question, dates, zone)
        for each in overrides
        if trigger is None or each.trigger in (None, trigger)
    ]
    return [*(_explain_run(run, zone) for run in runs), *filter(None, changes), *silent], runs


def _troubling_children(context: Context, connection: store.Connection, runs: list[records.Run]) -> list[records.Run]:
    """A few of the runs without whose success these cannot succeed: children, theirs, and any that a job goes by."""
    found: dict[str, records.Run] = {}
    for run in (todo := [each for each in runs if each.state not in SUCCEEDED]):
        jobs = store.jobs.with_jobs(connection, [run], outputs=False)[0].jobs or records.Jobs()
        followed = (store.runs.get(connection, context.tenant, job.child) for job in jobs.values() if job.child)
        for child in (*store.children.unsuccessful(connection, run.id, CHILDREN_OF_A_RUN), *filter(None, followed)):
            if child.state not in SUCCEEDED and child.id not in found and len(found) < CHILDREN_EXPLAINED:
                found[child.id] = child
                todo.append(child)
    return list(found.values())


def _explain_children(
    context: Context, connection: store.Connection, parents: list[records.Run], children: list[records.Run]
) -> Iterator[str]:
    for parent in parents:
        if counts := store.children.counts(connection, parent.id):
            states = ", ".join(f"{count:,} {state}" for state, count in sorted(counts.items()))
            yield f"Run {parent.id} has {counted(counts.total(), 'child run')}: {states}."
    for child, view in zip(children, context.views(connection, children), strict=True):
        lock = f" ({child.lock})" if child.lock else ""
        yield f"{child.jobnet}{lock}: {_explain_run(view, ZoneInfo(view.timezone))}"


def _explain_decisions(record: DateRecord, zone: ZoneInfo) -> Iterator[str]:
    day, audit = record.business_date, f"`jobnet audit {record.jobnet}` tells by whom."
    for each in (*(waivers := waivers_in(record)), *done_elsewhere_in(record)):
        what = f"{day} ({each.lock})" if each.lock else day
        if each in waivers:
            yield f"{what} is waived, so nothing waits for it; {audit}"
        else:
            yield f"{what} is recorded as done elsewhere at {format_time(each.at, zone)}; {audit}"


def _explain_override(override: Override, question: Question, dates: set[date], zone: ZoneInfo) -> str | None:
    """A sentence on an override, if it has an effect that neither a run nor a trigger's own time tells."""
    by, day = by_whom(override, zone), date.fromisoformat(override.business_date)
    if override.job:
        is_asked = day in dates or (not question.day and day == local_date(question.begins, zone))
        done = "held" if override.effect == Effect.HOLD else "bypassed"
        only = f" for trigger {override.trigger}" if override.trigger else ""
        return f"On {day}, job {override.job} is {done}{only} {by}." if is_asked else None
    if override.to is None or override.cleared:
        return None
    to = format_time(override.to, zone)
    if not override.firings:
        return f"On {day}, runs that events make wait until {to}, as moved {by}." if day in dates else None
    if question.begins <= override.to < question.ends and not override.made and day != question.day:
        firing = override.firings[-1]
        return f"The firing of trigger {firing.trigger} at {format_time(firing.at, zone)} is moved to {to} {by}."
    return None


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
    schedules: list[str],
) -> Question:
    tenant = context.tenant
    runs = store.firings.past_runs(connection, tenant, jobnet, *_reach(begins, ends, day), None, schedules)
    fired = {run.trigger for run in runs if not day or run.business_date == day.isoformat()}

    @cache
    def success(lock: str | None) -> records.Success | None:
        run = store.runs.last_success(connection, tenant, jobnet, lock, begins)
        return records.Success.of(run) if run else None

    return Question(
        begins,
        ends,
        day,
        {(run.trigger, run.scheduled_at) for run in runs},
        fired | {run.trigger for run in due},
        store.firings.tallies(connection, tenant, jobnet, begins, ends),
        success,
        store.firings.pruned_history(connection, tenant, jobnet).until,
        store.cursors.unpaired_topics(connection, tenant, jobnet),
    )


def _explain_triggers(
    history: TriggerHistory,
    overrides: list[Override],
    question: Question,
    zone: ZoneInfo,
    trigger: str | None,
    too_many: bool,
) -> list[str]:
    jobnet, by_date = history.jobnet, {day: list(same) for day, same in groupby(overrides, attrgetter("business_date"))}
    sentences = [f"{jobnet} has many run-time schedules; name one as the trigger to ask about it."] * too_many
    triggers = history.triggers_between(*_reach(question.begins, question.ends, question.day))
    if trigger and not (triggers := [each for each in triggers if each.projection.trigger.name == trigger]):
        return [] if trigger in question.fired else [f"{jobnet} had no trigger or schedule {trigger} then."]
    for former in triggers:
        former.projection.overrides = by_date
        named = f"Trigger {former.projection.cursor.key} ({former.projection.trigger.schedule.describe()})"
        sentences += [f"{named} {clause}." for clause in Answers(former, question).clauses()]
    version = next((each for each in reversed(history.versions) if each.begins < question.ends), None)
    if version is None and not sentences:
        return [f"Nothing was due: {jobnet} was not applied until {format_time(history.versions[0].begins, zone)}."]
    if version and version.deleted and version.ends < question.ends:
        when = by_whom(version.deletion, zone) if version.deletion else f"at {format_time(version.ends, zone)}"
        return [*sentences, f"Nothing is due since {jobnet} was deleted {when}."]
    if history.has_broken_version:
        return [*sentences, f"A stored definition of {jobnet} is broken, so this leaves out its triggers."]
    if not sentences and not question.fired:
        return [f"{jobnet} has no triggers, so it runs only when it is submitted."]
    return sentences


def _explain_run(run: Run, zone: ZoneInfo) -> str:
    def at(moment: Any) -> str:
        return format_time(to_instant(moment), zone)

    made = f"submitted by run {run.parent}" if run.parent else "submitted"
    subject = (
        f"Run {run.id}, {f'due by trigger {run.trigger}' if run.trigger else made} at {at(run.scheduled_at)}"
        f"{f' and backfilled by {run.submitted_by}' if run.trigger and run.submitted_by else ''},"
    )
    if run.moved_from:
        subject += f" moved from {at(run.moved_from)},"
    if run.state == "waiting" or run.started_at is None:
        verb = "is" if run.state == "waiting" else "was"
        return f"{subject} {verb} {run.state}{f' ({run.reason})' if run.reason else ''}. {run.detail or ''}".strip()
    ending = f"ended {run.state} at {at(run.ended_at)}" if run.ended_at else f"is {run.state}"
    notable = [(name, job) for name, job in run.jobs.items() if job.detail and job.state not in ("finished", "passed")]
    where = f" on {run.node}" if run.node else ""
    about = [run.detail or ("It is suspended." if run.suspended else "")]
    about += [f"Job {name} is {job.state}: {job.detail}" for name, job in notable[:3] if job.detail != run.detail]
    return " ".join(filter(None, [f"{subject} started at {at(run.started_at)}{where} and {ending}.", *about]))
