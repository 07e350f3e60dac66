"""What every page of a tenant has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from jobnet import store
from jobnet.errors import BadInput, Busy
from jobnet.timing.instants import to_datetime
from jobnet.web import access
from jobnet.web.console.listing import Listing
from jobnet.web.console.outcomes import MESSAGES
from jobnet.web.console.rendering import address, render
from jobnet.web.console.signing_in import SignedIn

FORECAST_SECONDS = 10
Page = Annotated[int, Query(ge=0, le=1999)]


class Visit:
    """One look at a tenant's page."""

    def __init__(self, request: Request, session: SignedIn, tenant: str) -> None:
        self._rights = access.Rights(request, session.token, tenant)
        # The tags that decide which buttons there are must be those of the rights to change something.
        self.client = self._rights.client("operator" if self._rights.allow("operator") else "viewer")
        self.client.limits = replace(self.client.limits, forecast_seconds=FORECAST_SECONDS)
        self._request, self._session = request, session
        self._problems: list[str] = []
        self._status = 200
        with self.reading() as listing:
            self.now, self._has_leader = listing.now, listing.has_leader
            self.zone = self.client.context.usual_zone(listing.connection)
            self._standstill = store.standstill.found(self.client.backend.database, listing.connection)

    @contextmanager
    def reading(self) -> Iterator[Listing]:
        with self.client.backend.database.read() as connection:
            yield Listing(self.client.context, connection)

    @contextmanager
    def trying(self, preface: str = "") -> Iterator[None]:
        """For a part that may be refused, such as by a typo in a filter. The page says why, and keeps its forms."""
        try:
            yield
        except (BadInput, Busy) as refusal:
            self._status = refusal.status
            self._problems.append(preface + refusal.sentence[:1].upper() + refusal.sentence[1:])

    def show(self, template: str, **values: Any) -> Response:
        return render(
            template,
            self._status,
            session=self._session,
            tenant=self.client.tenant,
            to=partial(address, self.client.tenant),
            may=self._rights.allow,
            own_role=self._rights.highest_role,
            now=to_datetime(self.now, self.zone),
            has_leader=self._has_leader,
            standstill=self._standstill,
            done=MESSAGES.get(self._request.query_params.get("done", "")),
            problems=self._problems,
            **values,
        )


Visiting = Annotated[Visit, Depends()]
