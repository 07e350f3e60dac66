"""Applying, exporting and deleting definitions."""

import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select

from jobnet.client.base import Base
from jobnet.client.routes import Name, Words, route
from jobnet.definitions.export import to_document
from jobnet.definitions.loading import without_collection
from jobnet.definitions.reader import Bundle, Source, Text, read
from jobnet.errors import BadInput, NotFound
from jobnet.store import tables
from jobnet.store.applying import Applying, Body, lock_tenant, stored_body
from jobnet.timing.instants import UTC
from jobnet.views import moment

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, and to how many jobnets of how many."""


@dataclass
class Change:
    tenant: str
    jobnet: str
    change: str
    """`created`, `updated`, `unchanged` or `deleted`."""
    version: int
    next_at: datetime | None
    broken: list[str]
    """Its triggers that cannot fire, such as one whose calendar has run out of years."""


class Defining(Base):
    def apply(
        self,
        definitions: Source | Sequence[Source],
        *,
        dry_run: bool = False,
        prune: bool = False,
        comment: str | None = None,
        progress: Progress | None = None,
    ) -> list[Change]:
        """Store a path, a mapping or a list of these, all or nothing. `prune` deletes their tenants' other jobnets."""
        sources = (
            definitions if isinstance(definitions, Sequence) and not isinstance(definitions, str) else [definitions]
        )
        tell = progress or (lambda *_: None)
        bundle = read(
            sources, tenant=self.tenant, stored=self._body_or_none, progress=lambda done: tell("Reading", done, None)
        )
        if not self.remote:
            return self._store(bundle, dry_run, prune, comment, tell)
        # Files are read on this side, so the server never opens one.
        return self.acting(bundle.tenants[0]).apply_documents(
            bundle.documents(), dry_run=dry_run, prune=prune, comment=comment
        )

    @route("POST", "apply", "admin")
    def apply_documents(
        self,
        documents: list[dict[str, Any]] | str,
        *,
        dry_run: bool = False,
        prune: bool = False,
        comment: Words | None = None,
    ) -> list[Change]:
        """Store definitions given as mappings, or as the text of a file. A calendar's `file` is refused."""
        sources: Sequence[Source] = [Text(documents)] if isinstance(documents, str) else documents
        bundle = read(sources, tenant=self.tenant, files=False, stored=self._body_or_none)
        return self._store(bundle, dry_run, prune, comment, lambda *_: None)

    def _body_or_none(self, tenant: str, jobnet: str) -> Body | None:
        self._require_access(tenant)
        try:
            return self.acting(tenant, confined=True).definition(jobnet)
        except NotFound:
            return None

    def _store(self, bundle: Bundle, dry_run: bool, prune: bool, comment: str | None, tell: Progress) -> list[Change]:
        bodies: dict[str, dict[str, Body]] = {tenant: {} for tenant in sorted(bundle.tenants)}
        for (tenant, name), body in bundle.jobnets.items():
            bodies[tenant][name] = body
        for tenant in bodies:
            self._require_access(tenant)
        with without_collection(), self._database.write() as connection:
            for tenant in bodies:
                lock_tenant(connection, tenant, create=True)
            applying = Applying(self._database, connection, self.who, secrets.SystemRandom())
            for tenant, own in bodies.items():
                told = len(applying.results)
                applying.store(
                    tenant,
                    own,
                    bundle.resources[tenant],
                    prune=prune,
                    progress=lambda done: tell("Storing", done, len(bundle.jobnets)),
                )
                changed = [each for each in applying.results[told:] if each.change != "unchanged"]
                for each in changed if len(changed) <= 100 else [each for each in changed if each.change == "deleted"]:
                    action = "delete" if each.change == "deleted" else "apply"
                    self.acting(tenant)._record(
                        connection, action, each.name, comment, applying.now, number=each.number
                    )
                if len(changed) > 100:
                    self.acting(tenant)._record(
                        connection, "apply", tenant, comment, applying.now, jobnets=len(changed)
                    )
            if dry_run:
                connection.rollback()
            else:
                applying.finish()
        self.backend.wake("commands")
        return [
            Change(
                each.tenant,
                each.name,
                each.change,
                each.number,
                moment(each.next_at, each.zone or UTC),
                list(each.broken),
            )
            for each in applying.results
        ]

    @route("GET", "jobnets/{jobnet}/definition", "viewer")
    def definition(self, jobnet: Name) -> dict[str, Any]:
        """A jobnet in its stored form: defaults merged, calendars and included jobnets inlined."""
        with self._database.read() as connection:
            body = stored_body(connection, self.tenant, jobnet)
            if body is None:
                raise self._no_jobnet(connection, jobnet)
            return body

    @route("GET", "export", "viewer")
    def export(self, jobnet: Name | None = None) -> dict[str, Any]:
        """A document that `apply` takes back unchanged: the whole tenant, or one jobnet with those that it includes."""
        heads = tables.jobnets.c
        query = select(heads.name, tables.versions.c.body).join(tables.versions, heads.version == tables.versions.c.id)
        query = query.where(heads.tenant == self.tenant, ~heads.deleted).order_by(heads.name)
        if jobnet:
            query = query.where(heads.name.in_([jobnet, *self.definition(jobnet).get("included", ())]))
        with self._database.read() as connection:
            bodies = {name: json.loads(body) for name, body in connection.execute(query)}
            resources = connection.execute(
                select(tables.tenants.c.resources).where(tables.tenants.c.name == self.tenant)
            ).scalar()
        return to_document(self.tenant, bodies, json.loads(resources or "{}"))

    @route("DELETE", "jobnets/{jobnet}", "admin")
    def delete(self, jobnet: Name, *, comment: Words | None = None) -> None:
        """Remove a jobnet's definition. Its history stays, and its waiting and active runs go on."""
        with self._database.write() as connection:
            lock_tenant(connection, self.tenant)
            try:
                self._head(connection, jobnet)
            except NotFound:
                raise
            except BadInput:
                pass  # A broken one can be deleted too.
            applying = Applying(self._database, connection, self.who, secrets.SystemRandom())
            applying.store(self.tenant, {}, {}, delete=[jobnet])
            self._record(connection, "delete", jobnet, comment, applying.now)
            applying.finish()
        self.backend.wake("commands")
