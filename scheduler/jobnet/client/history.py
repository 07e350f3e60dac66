"""Reading runs, their output, and the record of who did what."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast
from zoneinfo import ZoneInfo

import redis
from pydantic import Field
from sqlalchemy import Connection, Select, select, tuple_, union_all

from jobnet import limits
from jobnet.client.base import Base
from jobnet.client.routes import Name, When, Words, route
from jobnet.definitions.compiled import Definition
from jobnet.engine import records
from jobnet.engine.rerun import require_job
from jobnet.engine.run_queues import NOT_LOOKED_AT
from jobnet.errors import BadInput, NotFound, StillRunning
from jobnet.store import rows, tables
from jobnet.store.bulk import chunks
from jobnet.store.facts import with_jobs
from jobnet.timing.instants import UTC, parse_time, parse_zone, to_datetime
from jobnet.views import Record, Run, RunInFull, started_attempts, view_of

RunState = Literal["waiting", "running", "held", "cancelled", "error", "warning", "finished", "skipped", "missed"]
Limit = Annotated[int, Field(ge=1, le=limits.RUNS_AT_ONCE)]
RUN_ACTIONS = ("cancel", "suspend", "continue", "rerun", "release", "mark")

_runs, _commands = tables.runs.c, tables.commands.c


@dataclass
class Output:
    job: str
    attempt: int
    state: str
    text: str
    size: int
    """Bytes, before anything was cut."""


class History(Base):
    @route("GET", "runs", "viewer")
    def runs(
        self,
        jobnet: Name | None = None,
        *,
        state: RunState | None = None,
        limit: Limit = 50,
        before: Name | None = None,
        since: When | None = None,
        until: When | None = None,
        late: bool = False,
    ) -> list[Run]:
        """Newest first, by scheduled time. For the next page, pass the last run's id as `before`."""
        with self._database.read() as connection:
            query, zone = rows.RUNS.where(_runs.tenant == self.tenant), UTC
            if jobnet:
                query, zone = query.where(_runs.jobnet == jobnet), self._zone_of(connection, jobnet)
            if before:
                last = self._load(connection, before)
                query = query.where(tuple_(_runs.scheduled_at, _runs.id) < (last.scheduled_at, last.id))
            if since:
                query = query.where(_runs.scheduled_at >= parse_time(str(since), zone))
            if until:
                query = query.where(_runs.scheduled_at < parse_time(str(until), zone))
            if late:
                query = query.where(_runs.late.is_not(None))
            query = query.order_by(_runs.scheduled_at.desc(), _runs.id.desc()).limit(limit)
            if state == "waiting":
                # Each half comes in order from the index, where one query for both states would sort them all.
                both = union_all(
                    *(select(query.where(_runs.state == each).subquery()) for each in ("new", state))
                ).subquery()
                query = select(both).order_by(both.c.scheduled_at.desc(), both.c.id.desc()).limit(limit)
            elif state:
                query = query.where(_runs.state == state)
            return self._views(connection, self._select(connection, query))

    @route("GET", "runs/{run_id}", "viewer")
    def show(self, run_id: Name) -> RunInFull:
        """One run, with every attempt and every command given to it."""
        with self._database.read() as connection:
            view = cast(RunInFull, self._views(connection, [self._load(connection, run_id)], full=True)[0])
            query = select(tables.commands).where(_commands.subject == run_id, _commands.action.in_(RUN_ACTIONS))
            view.commands = self._records(connection, query.order_by(_commands.id), parse_zone(view.timezone))
            return view

    def wait(self, run_id: str, timeout: float | None = None) -> RunInFull:
        """The run once it has ended. Raises `StillRunning`, a `TimeoutError`, after `timeout` seconds."""
        began, pause = time.monotonic(), 0.005
        while True:
            run = self.show(run_id)
            if run.ended_at is not None and all(command.done for command in run.commands):
                return run
            if timeout is not None and time.monotonic() - began >= timeout:
                raise StillRunning(f"Run {run_id} is still {run.state} after {timeout:g} s. {run.detail or ''}".strip())
            time.sleep(pause)
            pause = min(pause * 1.5, 0.25)

    @route("GET", "runs/{run_id}/logs", "viewer")
    def logs(self, run_id: Name, job: Words | None = None) -> list[Output]:
        """The output of each attempt, of one job or all. That of a running one is about half a second behind."""
        with self._database.read() as connection:
            run = self._load(connection, run_id)
            plan = self.backend.catalog.get(connection, run.version).plan_at(run.scheduled_at)
            if job:
                require_job(run, plan, job)
            attempts = [
                (name, number, attempt)
                for name in ([job] if job else plan.jobs)
                if run.jobs and name in run.jobs
                for number, attempt in enumerate(started_attempts(run.jobs[name]), 1)
                if attempt.node
            ]
            texts: dict[str, tuple[str, int]] = {}
            with suppress(redis.RedisError):
                texts = {each.id: self.backend.redis.output(each.id) for _, _, each in attempts if each.state is None}
            stored = tables.outputs.c
            for ids in chunks(each.id for _, _, each in attempts):
                query = select(stored.attempt, stored.text, stored.size).where(
                    stored.run_id == run_id, stored.attempt.in_(ids)
                )
                texts |= {attempt: (text, size) for attempt, text, size in connection.execute(query)}
        return [
            Output(name, number, each.state or "running", *texts.get(each.id, ("", 0)))
            for name, number, each in attempts
        ]

    @route("GET", "audit", "viewer")
    def audit(self, subject: Name | None = None, *, limit: Limit = 50) -> list[Record]:
        """Who did what, newest first; with `subject`, to that jobnet, run, node or signal only."""
        query = select(tables.commands).order_by(_commands.id.desc()).limit(limit)
        with self._database.read() as connection:
            return self._records(connection, query.where(_commands.subject == subject) if subject else query, UTC)

    def tenant_of(self, run_id: str) -> str | None:
        """For a client that may see all tenants, and has the database."""
        if self.remote or self.confined or not run_id.isalnum():
            return None
        with self._database.read() as connection:
            return connection.execute(select(_runs.tenant).where(_runs.id == run_id)).scalar()

    def _records(self, connection: Connection, query: Select[*tuple[Any, ...]], zone: ZoneInfo) -> list[Record]:
        return [
            Record(
                to_datetime(row.at, zone),
                row.who,
                row.action,
                row.subject,
                row.comment,
                _options(row.options),
                row.done_at is not None,
                row.error,
            )
            for row in connection.execute(query.where(_commands.tenant == self.tenant))
        ]

    def _zone_of(self, connection: Connection, jobnet: str) -> ZoneInfo:
        """Also of a deleted jobnet, whose history stays."""
        heads = tables.jobnets.c
        version = connection.execute(
            select(heads.version).where(heads.tenant == self.tenant, heads.name == jobnet)
        ).scalar()
        if version is None:
            raise self._no_jobnet(connection, jobnet)
        definition = self._definition(connection, version)
        return definition.own.zone if definition else UTC

    def _definition(self, connection: Connection, version: int) -> Definition | None:
        try:
            return self.backend.catalog.get(connection, version)
        except BadInput:
            return None

    def _select(self, connection: Connection, query: Select[*tuple[Any, ...]]) -> list[records.Run]:
        return with_jobs(connection, [rows.run_of(row) for row in connection.execute(query)])

    def _load(self, connection: Connection, run_id: str) -> records.Run:
        found = self._select(connection, rows.RUNS.where(_runs.id == run_id, _runs.tenant == self.tenant))
        if not found:
            raise NotFound(f"Tenant {self.tenant} has no run {run_id}.")
        return found[0]

    def _views(self, connection: Connection, runs: list[records.Run], full: bool = False) -> list[Run]:
        waiting = {run.jobnet for run in runs if run.state in ("new", "waiting")}
        unattended = NOT_LOOKED_AT if waiting and not self._has_leader(connection) else None
        blockers: dict[str, tuple[str, str]] = {}
        stored = tables.blockers.c
        for names in chunks(waiting):
            query = select(stored.jobnet, stored.reason, stored.detail).where(
                stored.tenant == self.tenant, stored.jobnet.in_(names)
            )
            blockers |= {name: (reason, detail) for name, reason, detail in connection.execute(query)}
        views = []
        for chunk in chunks(runs):
            self.backend.catalog.prefetch(connection, (run.version for run in chunk))
            for run in chunk:
                blocker = (unattended if run.state == "new" else None) or blockers.get(run.jobnet) or unattended
                views.append(view_of(run, self._definition(connection, run.version), blocker, full))
        return views


def _options(text: str) -> dict[str, Any]:
    try:
        return {name: value for name, value in json.loads(text).items() if value and name != "version"}
    except (ValueError, AttributeError):
        return {}
