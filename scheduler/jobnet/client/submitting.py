"""Starting work. Each of these is committed before it returns, whether or not a scheduler is up."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection, select

from jobnet import limits
from jobnet.client.base import Head
from jobnet.client.history import History
from jobnet.client.routes import Key, Name, Params, When, Words, route
from jobnet.definitions.compiled import Trigger
from jobnet.definitions.names import check_params
from jobnet.engine import records
from jobnet.engine.run_queues import NOT_LOOKED_AT
from jobnet.engine.submissions import new_submission
from jobnet.errors import BadInput, Refused
from jobnet.store import bulk, rows, tables
from jobnet.store.applying import lock_tenant
from jobnet.timing.instants import Instant, parse_date, parse_time
from jobnet.views import Run, view_of

_runs = tables.runs.c


@dataclass
class Backfill:
    runs: list[Run]
    covered: int
    """Firings of the period that were left alone, because their run has started or is waiting."""


def _day(given: Words | date | None) -> str | None:
    return None if given is None else parse_date(str(given)).isoformat()


class Submitting(History):
    @route("POST", "jobnets/{jobnet}/runs", "operator")
    def submit(
        self,
        jobnet: Name,
        params: Params | None = None,
        *,
        key: Key | None = None,
        business_date: Words | date | None = None,
        comment: Words | None = None,
    ) -> Run:
        """Run a jobnet once, as soon as it can. The same `key` gives the same run."""
        keys = [f"key:{key}"] if key else None
        return self._submit(jobnet, [params or {}], keys, _day(business_date), comment)[0]

    @route("POST", "jobnets/{jobnet}/batches", "operator")
    def submit_many(
        self,
        jobnet: Name,
        params: Annotated[list[Params], Field(max_length=limits.RUNS_AT_ONCE)],
        *,
        key: Key | None = None,
        business_date: Words | date | None = None,
        comment: Words | None = None,
    ) -> list[Run]:
        """One run for each mapping, in one transaction. The same `key` gives the same runs, position by position."""
        keys = [f"batch:{number}:{key}" for number in range(len(params))] if key else None
        return self._submit(jobnet, params, keys, _day(business_date), comment)

    def _submit(
        self, jobnet: str, params: list[Params], keys: list[str] | None, business_date: str | None, comment: str | None
    ) -> list[Run]:
        name, database = (self.tenant, jobnet), self._database
        with database.read() as connection:
            head = self._head(connection, jobnet)
            runs = [
                new_submission(
                    self.backend.ids, name, head.version, head.definition, head.now, check_params(each), business_date
                )
                for each in params
            ]
            for run, key in zip(runs, keys or (), strict=False):
                run.key = key
            for run in runs:
                run.who = self.who
            if len(runs) > 1 or comment:
                database.begin(connection)
            for chunk in bulk.chunks(runs, 5000):
                bulk.write(connection, (tables.runs, "add" if keys else "insert", [rows.run_row(run) for run in chunk]))
            if comment:
                self._record(connection, "submit", jobnet, comment, head.now, runs=len(runs))
            connection.commit()
            self.backend.wake("submissions")
            if keys is None:
                return self._new_views(head, runs)
            mine = rows.RUNS.where(_runs.tenant == self.tenant, _runs.jobnet == jobnet)
            stored = {
                run.key: run
                for some in bulk.chunks(keys)
                for run in self._select(connection, mine.where(_runs.key.in_(some)))
            }
            return self._views(connection, [stored[key] for key in keys])

    @staticmethod
    def _new_views(head: Head, runs: list[records.Run]) -> list[Run]:
        return [view_of(run, head.definition, None if head.has_leader else NOT_LOOKED_AT) for run in runs]

    @route("POST", "signals/{name}", "operator")
    def signal(
        self,
        name: Name,
        params: Params | None = None,
        *,
        business_date: Words | date | None = None,
        key: Key | None = None,
        comment: Words | None = None,
    ) -> None:
        """Send an event to the triggers and `wait_for` jobs that await it. With the same `key` it is sent once."""
        options = {"params": check_params(params or {}), "business_date": _day(business_date)}
        with self._database.read() as connection:
            row = {"tenant": self.tenant, "action": "signal", "subject": name, "at": self._database.now(connection)}
            row |= {"who": self.who, "comment": comment, "options": rows.to_json(options), "key": key}
            bulk.write(connection, (tables.commands, "add", [row | {"business_date": options["business_date"]}]))
        self.backend.wake("commands")

    @route("POST", "jobnets/{jobnet}/backfill", "operator")
    def backfill(
        self,
        jobnet: Name,
        start: When,
        until: When,
        *,
        trigger: Name | None = None,
        dry_run: bool = False,
        comment: Words | None = None,
    ) -> Backfill:
        """Submit a run for each past firing from `start` to before `until` that has none started or waiting."""
        with self._database.read() as connection:
            head = self._head(connection, jobnet)
            zone = head.definition.own.zone
            begins, ends = parse_time(str(start), zone), parse_time(str(until), zone)
            if ends <= begins:
                raise BadInput("The period must end after it begins.")
            timed = [
                (key, each)
                for key, each in head.definition.triggers.items()
                if each.kind not in ("events", "since_success") and trigger in (None, each.name)
            ]
            if not timed:
                raise Refused(f"{jobnet} has no trigger{f' {trigger}' if trigger else ''} that fires at set times.")
            places = tables.triggers.c
            mine = select(places.key, places.since).where(places.tenant == self.tenant, places.jobnet == jobnet)
            origins = dict(connection.execute(mine.order_by(places.since)).all())
            every = heapq.merge(*(_firings(each, origins.get(key, begins), begins, ends) for key, each in timed))
            firings = list(islice(every, limits.RUNS_AT_ONCE + 1))
        if len(firings) > limits.RUNS_AT_ONCE:
            raise BadInput(f"That period has more than {limits.RUNS_AT_ONCE:,} firings, the limit of one backfill.")
        with self._database.write() as connection:
            lock_tenant(connection, self.tenant)
            covered = self._covered(connection, jobnet, begins, ends)
            past = [firing for firing in firings if firing[0] < head.now]
            runs = [
                records.Run(
                    self.backend.ids.run(head.now),
                    self.tenant,
                    jobnet,
                    head.version,
                    at,
                    day,
                    trigger=name,
                    who=self.who,
                )
                for at, name, day in past
                if (at, name) not in covered
            ]
            if not dry_run:
                for chunk in bulk.chunks(runs, 5000):
                    bulk.write(connection, (tables.runs, "insert", [rows.run_row(run) for run in chunk]))
                self._record(
                    connection,
                    "backfill",
                    jobnet,
                    comment,
                    head.now,
                    start=str(start),
                    until=str(until),
                    runs=len(runs),
                )
        self.backend.wake("submissions")
        return Backfill(self._new_views(head, runs), len(past) - len(runs))

    def _covered(self, connection: Connection, jobnet: str, begins: Instant, ends: Instant) -> set[tuple[Instant, str]]:
        query = select(_runs.scheduled_at, _runs.trigger).where(
            _runs.tenant == self.tenant,
            _runs.jobnet == jobnet,
            _runs.scheduled_at.between(begins, ends),
            _runs.started_at.is_not(None) | _runs.ended_at.is_(None),
        )
        return set(connection.execute(query))


def _firings(trigger: Trigger, origin: Instant, begins: Instant, ends: Instant) -> Iterator[tuple[Instant, str, str]]:
    schedule = trigger.schedule
    if trigger.kind == "every" and schedule.begins is None and origin > begins:
        # The grid starts at the apply, so it is carried back from there.
        first, second = schedule.next_after(origin - 1, origin), schedule.next_after(origin, origin)
        step = second.at - first.at if first and second and second.at > first.at else origin - begins
        origin -= -((begins - origin) // step) * step
    after = begins - 1
    while (firing := schedule.next_after(after, origin)) and firing.at < ends:
        yield firing.at, trigger.name, firing.business_date.isoformat()
        after = firing.at
