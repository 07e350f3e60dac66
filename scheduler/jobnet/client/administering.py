"""Tokens, alert channels, and pruning history."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, exists, func, select

from jobnet.client.base import Base
from jobnet.client.routes import Key, Name, Role, Words, route
from jobnet.errors import BadInput, Denied, NotFound
from jobnet.store import bulk, tables
from jobnet.timing.instants import Instant, parse_duration, to_datetime
from jobnet.views import moment

RUNS_PRUNED_AT_ONCE = 900
_tokens, _channels, _runs, _commands = tables.tokens.c, tables.channels.c, tables.runs.c, tables.commands.c


@dataclass
class Token:
    id: str
    name: str
    tenant: str | None
    """None for all tenants."""
    role: Role
    created_at: datetime
    revoked_at: datetime | None


@dataclass
class NewToken(Token):
    token: str
    """Shown this once; only its hash is stored."""


@dataclass
class Channel:
    name: str
    service: str
    """The scheme of its URL. The rest holds credentials, and is never shown."""


def _digest(token: str) -> str:
    # The token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _token_of(row: Any) -> Token:
    return Token(row.id, row.name, row.tenant, row.role, to_datetime(row.created_at), moment(row.revoked_at))


class Administering(Base):
    @route("POST", "tokens", "admin")
    def token_create(
        self, role: Role, *, all_tenants: bool = False, name: Key | None = None, comment: Words | None = None
    ) -> NewToken:
        """A token for this client's tenant, or for all. What it does is recorded under its `name`."""
        tenant = None if all_tenants else self.tenant
        self._require_access(tenant)
        token, number = f"jobnet_{secrets.token_hex(32)}", secrets.token_hex(6)
        with self._database.write() as connection:
            now = self._database.now(connection)
            row = {
                "id": number,
                "digest": _digest(token),
                "name": name or f"token {number}",
                "tenant": tenant,
                "role": role,
            }
            bulk.write(connection, (tables.tokens, "insert", [row | {"created_at": now}]))
            self._record(connection, "token create", number, comment, now, role=role, all_tenants=all_tenants)
        return NewToken(number, name or f"token {number}", tenant, role, to_datetime(now), None, token)

    @route("GET", "tokens", "admin")
    def token_list(self) -> list[Token]:
        """A tenant's admin sees that tenant's tokens only."""
        query = select(tables.tokens).order_by(_tokens.created_at)
        with self._database.read() as connection:
            return [
                _token_of(row)
                for row in connection.execute(query.where(_tokens.tenant == self.tenant) if self.confined else query)
            ]

    @route("DELETE", "tokens/{token_id}", "admin")
    def token_revoke(self, token_id: Name, *, comment: Words | None = None) -> None:
        """It stops working at once, in the console too."""
        with self._database.write() as connection:
            now = self._database.now(connection)
            revoke = (
                tables.tokens.update()
                .where(_tokens.id == token_id)
                .values(revoked_at=func.coalesce(_tokens.revoked_at, now))
            )
            if not connection.execute(
                revoke.where(_tokens.tenant == self.tenant) if self.confined else revoke
            ).rowcount:
                raise NotFound("There is no token with that id; `jobnet token list` shows them.")
            self._record(connection, "token revoke", token_id, comment, now)

    def authenticate(self, token: str) -> Token:
        with self._database.read() as connection:
            row = connection.execute(select(tables.tokens).where(_tokens.digest == _digest(token))).first()
        if row is None or row.revoked_at is not None:
            raise Denied("The token is unknown or revoked.")
        return _token_of(row)

    @route("PUT", "channels/{name}", "cluster")
    def channel_set(self, name: Name, url: Words, *, comment: Words | None = None) -> None:
        """Bind a name that this tenant's jobnets `notify` to an Apprise URL, which the scheduler will call."""
        import apprise

        if not apprise.Apprise().add(url):
            raise BadInput("That is not a URL that Apprise knows; a webhook is json://HOST/PATH or jsons://HOST/PATH.")
        with self._database.write() as connection:
            bulk.write(connection, (tables.channels, "put", [{"tenant": self.tenant, "name": name, "url": url}]))
            self._record(connection, "channel set", name, comment, self._database.now(connection))

    @route("GET", "channels", "viewer")
    def channel_list(self) -> list[Channel]:
        """By name."""
        query = select(_channels.name, _channels.url).where(_channels.tenant == self.tenant).order_by(_channels.name)
        with self._database.read() as connection:
            return [Channel(name, url.partition(":")[0]) for name, url in connection.execute(query)]

    @route("DELETE", "channels/{name}", "cluster")
    def channel_delete(self, name: Name, *, comment: Words | None = None) -> None:
        """Unbind a channel, and drop the alerts that are waiting for it."""
        alerts = tables.alerts.c
        with self._database.write() as connection:
            bound = connection.execute(
                tables.channels.delete().where(_channels.tenant == self.tenant, _channels.name == name)
            )
            unsent = connection.execute(
                tables.alerts.delete().where(alerts.tenant == self.tenant, alerts.channel == name)
            )
            if not bound.rowcount and not unsent.rowcount:
                raise NotFound(f"Tenant {self.tenant} has no channel {name}.")
            self._record(connection, "channel delete", name, comment, self._database.now(connection))

    @route("POST", "prune", "admin")
    def prune(self, older_than: Words, *, dry_run: bool = False, comment: Words | None = None) -> int:
        """Delete runs that ended longer ago than this, and return how many.

        Each jobnet's latest success stays, since `since_success` counts from it.
        """
        with self._database.read() as connection:
            now = self._database.now(connection)
        before = now - parse_duration(older_than)
        later = tables.runs.alias("later").c
        superseded = exists().where(
            later.tenant == _runs.tenant,
            later.jobnet == _runs.jobnet,
            later.scheduled_at >= _runs.scheduled_at,
            (later.scheduled_at > _runs.scheduled_at) | (later.id > _runs.id),
            later.state.in_(("finished", "warning")),
        )
        old = select(_runs.id).where(_runs.tenant == self.tenant, _runs.scheduled_at < before, _runs.ended_at < before)
        old = old.where(_runs.state.not_in(("finished", "warning")) | superseded)
        with self._database.read() as connection:
            ids = connection.execute(old).scalars().all()
        if dry_run:
            return len(ids)
        pruned = 0
        for chunk in bulk.chunks(ids, RUNS_PRUNED_AT_ONCE):
            with self._database.write() as connection:
                pruned += self._delete_runs(connection, chunk, before)
        with self._database.write() as connection:
            signals = (_commands.tenant == self.tenant) & (_commands.action == "signal")
            connection.execute(tables.commands.delete().where(signals, _commands.done_at < before))
            self._record(connection, "prune", self.tenant, comment, now, older_than=older_than, runs=pruned)
        return pruned

    def _delete_runs(self, connection: Connection, ids: list[str], before: Instant) -> int:
        # With the leader held, one that has been rerun since it was picked no longer counts as ended.
        self._database.hold_leader(connection)
        gone = connection.execute(
            tables.runs.delete().where(_runs.id.in_(ids), _runs.ended_at < before).returning(_runs.id)
        )
        ids = list(gone.scalars())
        for table in (tables.jobs, tables.outputs):
            connection.execute(table.delete().where(table.c.run_id.in_(ids)))
        connection.execute(tables.commands.delete().where(_commands.tenant == self.tenant, _commands.subject.in_(ids)))
        return len(ids)
