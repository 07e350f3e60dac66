"""What every operation stands on: its tenant, who is acting, the database, and the look-ups that many share."""

from __future__ import annotations

from asyncio import AbstractEventLoop
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.backend import Backend
from jobnet.client.credentials import Credentials
from jobnet.client.heads import Head
from jobnet.client.limits import Limits, Page, by_weight
from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import hint
from jobnet.engine import records
from jobnet.engine.records import NOT_LOOKED_AT
from jobnet.engine.records.people import Involved, Person, involving
from jobnet.errors import BadInput, NotFound, OtherTenant
from jobnet.run_views import view_of
from jobnet.store.bulk import chunks
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import UTC, Instant, parse_bound
from jobnet.views import Run

T = TypeVar("T")

NAMES_FOR_A_HINT = 2000
JOBS_READ_AT_ONCE = 10_000


@dataclass(frozen=True)
class Context:
    backend: Backend
    tenant: str
    who: str
    confined: bool
    """Whether the caller may touch no tenant but its own."""
    limits: Limits
    loop: AbstractEventLoop | None = None
    """The event loop of the async client that calls the operation, if one does."""
    credentials: Credentials | None = None
    page: Page = field(default_factory=Page)
    """The room in the answer. It has no bound unless the caller can follow pages."""

    @property
    def database(self) -> Database:
        return self.backend.database

    @property
    def catalog(self) -> Catalog:
        return self.backend.catalog

    @property
    def only_tenant(self) -> str | None:
        """The tenant that this context is confined to, or None if it may see all."""
        return self.tenant if self.confined else None

    def require_access(self, tenant: str | None) -> None:
        """Refuses a tenant that this context may not touch. None stands for all tenants."""
        if self.confined and tenant != self.tenant:
            raise OtherTenant.than(self.tenant)

    def of_tenant(self, tenant: str) -> Context:
        self.require_access(tenant)
        return replace(self, tenant=tenant)

    def hold_leader(self, connection: store.Connection, jobnet: str | None) -> Instant:
        """For an edit of that jobnet, or with None of the whole tenant."""
        return store.edits.hold_leader(self.database, connection, store.edits.of_jobnet(self.tenant, jobnet))

    @property
    def involved(self) -> Involved | None:
        """Whom an action involves, if `who` does not say it all."""
        if self.credentials and self.credentials.subject:
            return involving(Person(self.who, self.credentials.subject))
        return self.credentials.acts_for if self.credentials else None

    def command(
        self, action: str, subject: str, now: Instant, comment: str | None, options: dict[str, Any], **terms: Any
    ) -> dict[str, Any]:
        """Returns the row of a command from this caller. The `terms` are those of `store.commands.new`."""
        groups = sorted(self.credentials.groups) if self.credentials else None
        about = self.tenant, action, subject, now, self.who, comment, options
        return store.commands.new(*about, involved=self.involved, groups=groups, **terms)

    def record(
        self, connection: store.Connection, action: str, subject: str, comment: str | None, now: Instant, **options: Any
    ) -> None:
        """Note who did something that needs no scheduler."""
        given = {name: value for name, value in options.items() if value is not None}
        store.commands.add(connection, self.command(action, subject, now, comment, given, done=True))

    def has_leader(self, connection: store.Connection) -> bool:
        return store.cluster.leadership(self.database, connection).alive

    def head(self, connection: store.Connection, jobnet: str) -> Head:
        if (found := self.head_if_any(connection, jobnet)) is None:
            raise self.no_jobnet(connection, jobnet)
        return found

    def head_if_any(self, connection: store.Connection, jobnet: str) -> Head | None:
        if (found := store.jobnets.head(self.database, connection, self.tenant, jobnet)) is None:
            return None
        version, filed_as, renamed_at, leadership = found
        self.catalog.note_renames(renamed_at)
        return Head(version, self.catalog.get(connection, version), leadership.now, leadership.alive, filed_as)

    def present_name(self, jobnet: str) -> str:
        """Returns the name of the jobnet that `was` that, or else that itself. It brings the catalog up to date."""
        with self.database.read() as connection:
            name, renamed_at = store.jobnets.present_name(connection, self.tenant, jobnet)
        self.catalog.note_renames(renamed_at)
        return name

    def present_trigger(self, jobnet: str, trigger: str) -> str:
        with self.database.read() as connection:
            version = store.jobnets.version_of(connection, self.tenant, jobnet)
            definition = None if version is None else self.definition(connection, version)
        renamed = (
            (each.name for each in definition.triggers.values() if each.was == trigger) if definition else iter(())
        )
        return next(renamed, trigger)

    def no_jobnet(self, connection: store.Connection, jobnet: str) -> NotFound:
        absent = f"Tenant {self.tenant} has no jobnet {jobnet}"
        similar = hint(jobnet, store.jobnets.names(connection, self.tenant, NAMES_FOR_A_HINT))
        if not similar and not self.confined and (owner := store.jobnets.a_tenant_with(connection, jobnet)):
            return NotFound(f"{absent}; tenant {owner} has.", advice=f"Use --tenant {owner}.")
        return NotFound(f"{absent}{similar}.")

    def body(self, connection: store.Connection, jobnet: str, number: int | None = None) -> dict[str, Any]:
        """The stored body of a version, by default the current one. A deleted jobnet has only former versions."""
        if number is None:
            body = store.jobnets.body(connection, self.tenant, jobnet)
        else:
            body = store.jobnets.former_body(connection, self.tenant, jobnet, number)
            if body is None and (versions := store.jobnets.versions(connection, self.tenant, jobnet)):
                raise NotFound(f"{jobnet} has no version {number}; its last is {versions[-1].number}.")
        if body is None:
            raise self.no_jobnet(connection, jobnet)
        return body

    def definition(self, connection: store.Connection, version: int) -> Definition | None:
        """The compiled definition of a version, or None if its stored body is broken."""
        try:
            return self.catalog.get(connection, version)
        except BadInput:
            return None

    def zone_of(self, connection: store.Connection, jobnet: str) -> ZoneInfo:
        """The time zone of a jobnet. A deleted jobnet still has one, since its history stays."""
        version = store.jobnets.version_of(connection, self.tenant, jobnet, even_deleted=True)
        if version is None:
            raise self.no_jobnet(connection, jobnet)
        definition = self.definition(connection, version)
        return definition.own.zone if definition else UTC

    def usual_zone(self, connection: store.Connection) -> ZoneInfo:
        """The time zone of the tenant's first jobnet, for questions that name no jobnet."""
        names = store.jobnets.names(connection, self.tenant, 1)
        return self.zone_of(connection, names[0]) if names else UTC

    def past_period(
        self, connection: store.Connection, zone: ZoneInfo, since: When | None, until: When | None
    ) -> tuple[Instant | None, Instant | None]:
        """Reads the ends of a period of history, each of which is a time or a duration before now."""
        now = self.database.now(connection) if since or until else 0
        begins, ends = (parse_bound(str(each), zone, now) if each else None for each in (since, until))
        return begins, ends

    def run(self, connection: store.Connection, run_id: str, *, jobs: bool = True) -> records.Run:
        run = store.runs.get(connection, self.tenant, run_id)
        if run is None:
            raise NotFound(f"Tenant {self.tenant} has no run {run_id}.")
        return store.jobs.with_jobs(connection, [run], outputs=False)[0] if jobs else run

    def destination(self, own: store.Connection, callers: object) -> store.submissions.Destination:
        """Where to write: on the caller's connection, if one is given and is to this database."""
        if callers is None:
            return store.submissions.Own(self.database, own)
        borrowed = store.borrowed.borrow(callers, self.loop)
        borrowed.require_same(self.database, own)
        return borrowed

    def run_in(
        self, connection: store.Connection, destination: store.submissions.Destination, run_id: str
    ) -> records.Run:
        """A run without its jobs. It may be one that the caller's transaction has yet to commit."""
        if run := store.runs.get(connection, self.tenant, run_id):
            return run
        if run := destination.run(self.tenant, run_id):
            run.jobnet = store.filing.present_name(connection, self.tenant, run.jobnet)
        return run or self.run(connection, run_id, jobs=False)

    def views(self, connection: store.Connection, runs: list[records.Run]) -> Iterator[Run]:
        """Yields stored runs as users get them. It reads their definitions and jobs a few runs at a time."""
        blockers = self.blockers(connection, runs)
        for some in self.by_definitions(connection, runs, lambda run: run.version):
            yield from self._views(connection, some, blockers)

    def by_definitions(
        self, connection: store.Connection, entries: list[T], version_of: Callable[[T], int]
    ) -> Iterator[list[T]]:
        """Yields the entries in order, in groups whose stored definitions are small enough to read at once."""
        for chunk in chunks(entries):
            versions = set(map(version_of, chunk))
            weights = store.listing.body_weights(connection, versions) if len(versions) > 1 else {}
            weighed = ((entry, weights.get(version_of(entry), 0)) for entry in chunk)
            yield from ([entry for entry, _ in group] for group in by_weight(weighed, itemgetter(1)))

    def _views(
        self, connection: store.Connection, runs: list[records.Run], blockers: dict[str, tuple[str, str] | None]
    ) -> Iterator[Run]:
        versions = {run.version for run in runs}
        self.catalog.prefetch(connection, versions)
        definitions = {version: self.definition(connection, version) for version in versions}

        def jobs_in(run: records.Run) -> int:
            return len(run.plan_in(each).jobs) if (each := definitions[run.version]) else JOBS_READ_AT_ONCE

        for some in by_weight(runs, jobs_in, JOBS_READ_AT_ONCE):
            for run in store.jobs.with_jobs(connection, some, outputs=False):
                yield view_of(run, definitions[run.version], blockers.get(run.id))
                run.jobs = None

    def blockers(self, connection: store.Connection, runs: list[records.Run]) -> dict[str, tuple[str, str] | None]:
        """By the id of each of these runs that waits, the reason and detail that it shares with its queue."""
        waiting = [run for run in runs if run.state in ("new", "waiting")]
        unattended = NOT_LOOKED_AT if waiting and not self.has_leader(connection) else None
        shared = store.runs.blockers(connection, {run.queue_key for run in waiting})
        return {
            run.id: (unattended if run.state == "new" else None) or shared.get(run.queue_key) or unattended
            for run in waiting
        }

    def new_views(self, head: Head, runs: list[records.Run]) -> Iterator[Run]:
        """Yields the views of runs that are about to be stored. It reads nothing."""
        self.limits.check_answer(len(runs), sum(len(run.plan_in(head.definition).jobs) for run in runs))
        return (view_of(run, head.definition, None if head.has_leader else NOT_LOOKED_AT) for run in runs)
