"""Why a jobnet did or did not run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.compiled import Trigger
from jobnet.engine.records import Cursor
from jobnet.engine.triggers.cursors import topics_of
from jobnet.errors import BadInput
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import DAY, MINUTE, SECOND, Instant, format_time, parse_time, to_instant
from jobnet.views import Run

RUNS_EXPLAINED = 20
_OF_TENANT = ("tenant pause", "tenant resume")


def explain(context: Context, jobnet: str, at: str | None) -> tuple[list[str], list[Run]]:
    with context.database.read() as connection:
        now, zone = context.database.now(connection), context.zone_of(connection, jobnet)
        begins = now if at is None else parse_time(at, zone)
        ends = max(
            now if at is None else parse_time(at, zone, end=True), begins + (SECOND if begins % MINUTE else MINUTE)
        )
        due = store.runs.page(connection, context.tenant, jobnet, RUNS_EXPLAINED, since=begins, until=ends)
        earlier = store.runs.page(connection, context.tenant, jobnet, RUNS_EXPLAINED, until=begins)
        # Those that were live then, or that stand for later firings. With no time given, also the last.
        lasting = [
            run
            for run in earlier
            if run.ended_at is None or run.ended_at > begins or (at is None and run is earlier[0])
        ]
        if due or ends - begins >= DAY:
            lasting = [run for run in lasting if run.started_at is not None]
        else:
            lasting = [
                run for run in lasting if run.started_at or run.ended_at is None or run.stands_for > 1 or at is None
            ]
        runs = context.views(connection, (due + lasting)[::-1])
        answered = {run.trigger for run in due} | {run.trigger for run in lasting if run.stands_for > 1}
        silent = _explain_triggers(context, connection, jobnet, begins, ends, now, answered, zone)
    return [_explain_run(run, zone) for run in runs] + silent, runs


def _explain_triggers(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    begins: Instant,
    ends: Instant,
    now: Instant,
    answered: set[str | None],
    zone: ZoneInfo,
) -> list[str]:
    tenant = context.tenant
    versions = store.jobnets.versions(connection, tenant, jobnet)
    version = next((each for each in reversed(versions) if each.applied_at < ends), None)
    if version is None:
        return [f"Nothing was due: {jobnet} was not applied until {format_time(versions[0].applied_at, zone)}."]
    told = store.commands.given_to(connection, tenant, [jobnet, tenant], ("delete", "pause", "resume", *_OF_TENANT))
    history = [row for row in told if row.at < ends and row.subject == (tenant if row.action in _OF_TENANT else jobnet)]
    for row in history:
        if row.action == "delete" and row.at >= version.applied_at:
            return [f"Nothing is due: {jobnet} was deleted {_by(row, zone)}."]
    triggers = context.catalog.get(connection, version.id).triggers
    if not triggers and not answered:
        return [f"{jobnet} has no triggers, so it runs only when it is submitted."]
    known = {(cursor.key, cursor.timing): cursor for cursor in store.cursors.with_retired(connection, tenant, jobnet)}
    success = store.runs.last_success(connection, tenant, jobnet, begins)
    sentences = []
    for key, trigger in triggers.items():
        if trigger.name not in answered:
            cursor = known.get((key, trigger.timing))
            asked = _Asked(jobnet, trigger, cursor, cursor.since if cursor else version.applied_at, begins, ends, now)
            answer = asked.answer(history, success.scheduled_at if success else None)
            sentences.append(f"Trigger {key} ({trigger.schedule.describe()}) {answer}.")
    return sentences


def _by(row: StoredCommand, zone: ZoneInfo) -> str:
    return f"by {row.who} at {format_time(row.at, zone)}{f' ({row.comment})' if row.comment else ''}"


def _explain_run(run: Run, zone: ZoneInfo) -> str:
    def at(moment: Any) -> str:
        return format_time(to_instant(moment), zone)

    subject = (
        f"Run {run.id}, {f'due by trigger {run.trigger}' if run.trigger else 'submitted'} at {at(run.scheduled_at)},"
    )
    if run.state == "waiting" or run.started_at is None:
        verb = "is" if run.state == "waiting" else "was"
        return f"{subject} {verb} {run.state}{f' ({run.reason})' if run.reason else ''}. {run.detail or ''}".strip()
    ending = f"ended {run.state} at {at(run.ended_at)}" if run.ended_at else f"is {run.state}"
    notable = [(name, job) for name, job in run.jobs.items() if job.detail and job.state not in ("finished", "passed")]
    about = [run.detail or ("It is suspended." if run.suspended else "")]
    about += [f"Job {name} is {job.state}: {job.detail}" for name, job in notable[:3] if job.detail != run.detail]
    return " ".join(filter(None, [f"{subject} started at {at(run.started_at)} on {run.node} and {ending}.", *about]))


@dataclass
class _Asked:
    """Why one trigger has no run in a stretch of time."""

    jobnet: str
    trigger: Trigger
    cursor: Cursor | None
    since: Instant
    begins: Instant
    ends: Instant
    now: Instant

    def answer(self, history: list[StoredCommand], last_success: Instant | None) -> str:
        schedule, cursor = self.trigger.schedule, self.cursor
        try:
            firing = schedule.next_after(self.begins - 1, self.since)
        except BadInput as error:
            return f"makes no firing: {error}"
        due = firing.at if firing and firing.at < self.ends else None
        moment = due or self.begins
        if pause := self._pause_at(history, moment):
            whole = "its tenant was" if pause.action in _OF_TENANT else "it was"
            return f"makes no firing: {whole} paused {_by(pause, schedule.zone)}"
        if cursor and cursor.error and (cursor.last_at or 0) < moment:
            return f"is set aside: {cursor.error}"
        if due is None and (clause := schedule.explain(moment)):
            return f"is not due: {clause}"
        if (
            cursor
            and self.trigger.count is not None
            and cursor.count >= self.trigger.count
            and (cursor.last_at or 0) < moment
        ):
            return f"has made its count of {self.trigger.count}"
        if self.trigger.kind == "events":
            have = {topic for topic, queue in (cursor.memo.get("pending", {}) if cursor else {}).items() if queue}
            lacking = [
                each
                for each, topic in zip(self.trigger.conditions, topics_of(self.jobnet, self.trigger), strict=True)
                if topic not in have
            ]
            return "waits for " + (" and " if self.trigger.needs_all else " or ").join(
                f"{each.kind} {each.subject}" for each in lacking
            )
        if (
            self.trigger.kind == "since_success"
            and last_success
            and (earliest := schedule.due_after(last_success)) > moment
        ):
            return f"is not due until {self._time(earliest)}, counting from the success of {self._time(last_success)}"
        if due is None:
            return (
                f"is not due then; {f'its next time is {self._time(firing.at)}' if firing else 'it never fires again'}"
            )
        return self._due_without_a_run(due)

    def _due_without_a_run(self, due: Instant) -> str:
        cursor = self.cursor
        if due < self.since:
            return f"was not applied until {self._time(self.since)}, and fires nothing for the past"
        if due > self.now or (cursor and cursor.next_at == due and (cursor.due_at or 0) > self.now):
            return f"is due at {self._time(due)}; `jobnet forecast` tells whether its run will start on time"
        if cursor and cursor.next_at is not None and cursor.next_at <= due:
            return f"was due at {self._time(due)}, and no scheduler has looked yet; its run is made when one does"
        if self.trigger.kind in ("every", "since_success"):
            awaited = "start" if self.trigger.kind == "every" else "end"
            return f"passed over {self._time(due)}, since an earlier run had yet to {awaited}"
        return f"was due at {self._time(due)}, and its run has since been pruned"

    def _pause_at(self, history: list[StoredCommand], moment: Instant) -> Any:
        pauses: dict[str, Any] = {}
        for row in history:
            scope = "tenant" if row.action in _OF_TENANT else "trigger" if row.options.get("trigger") else "jobnet"
            if row.at > moment or row.options.get("trigger", self.trigger.name) != self.trigger.name:
                continue
            if row.action in ("pause", "tenant pause") and (scope != "trigger" or row.at >= self.since):
                pauses.setdefault(scope, row)
            else:
                pauses.pop(scope, None)
        return next(iter(pauses.values()), None)

    def _time(self, instant: Instant) -> str:
        return format_time(instant, self.trigger.schedule.zone)
