"""Reading a bounded batch of the leader's inputs, so that one tenant's backlog hides no other tenant's rows."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, TextClause, bindparam, select

from jobnet.store import direct, tables

TENANTS_IN_A_READ = 10
_tenants = tables.tenants.c


class FairQuery:
    """The table needs an index on `order`, and one on the tenant and `order`, for the rows that are `pending`."""

    def __init__(
        self,
        rows: Select[*tuple[Any, ...]],
        tenant: ColumnElement[str],
        pending: ColumnElement[bool] | TextClause,
        *order: ColumnElement[Any],
    ) -> None:
        self.tenant_at = list(rows.selected_columns).index(tenant)
        self.oldest = rows.where(pending).order_by(*order).limit(bindparam("limit"))
        self.of_tenant = self.oldest.where(tenant == bindparam("tenant"))
        first = select(tenant).where(tenant == _tenants.name, pending).order_by(*order).limit(1).scalar_subquery()
        waiting = select(_tenants.name).where(_tenants.name > bindparam("after"), first.is_not(None))
        self.tenants = waiting.order_by(_tenants.name).limit(TENANTS_IN_A_READ)


class FairReader:
    def __init__(self, connection: Connection, query: FairQuery) -> None:
        self._connection, self._query = connection, query
        self._after = ""

    def read(self, limit: int, **values: Any) -> list[tuple[Any, ...]]:
        """The oldest rows. If there are `limit` of those, the first rows of some other tenants follow, in turns."""
        return self.go_on(direct.run(self._connection, self.oldest(limit, **values))[0], limit, **values)

    def oldest(self, limit: int, **values: Any) -> direct.Statement:
        return direct.bound(self._connection, self._query.oldest, limit=limit, **values)

    def go_on(self, found: list[tuple[Any, ...]], limit: int, **values: Any) -> list[tuple[Any, ...]]:
        """Finish a `read`, given the rows of `oldest`."""
        connection, query = self._connection, self._query
        if len(found) == limit:
            served = {row[query.tenant_at] for row in found}
            names = [name for (name,) in direct.fetch(connection, query.tenants, after=self._after, **values)]
            self._after = names[-1] if len(names) == TENANTS_IN_A_READ else ""
            others = [name for name in names if name not in served]
            for name in others:
                found += direct.fetch(
                    connection, query.of_tenant, tenant=name, limit=-(-limit // len(others)), **values
                )
        return found
