"""What will happen, from the live state."""

import re
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from jobnet import limits
from jobnet.client.history import History, Limit
from jobnet.client.routes import Name, When, route
from jobnet.definitions.loading import validate
from jobnet.errors import BadInput
from jobnet.simulation.forecast import playback_from
from jobnet.simulation.what_if import WhatIf
from jobnet.store import tables
from jobnet.timing.instants import (
    UTC,
    Instant,
    format_time,
    parse_duration,
    parse_time,
    to_instant,
)
from jobnet.views import Outlook, Run


class Forecasting(History):
    @route("GET", "forecast", "viewer")
    def forecast(self, jobnet: Name | None = None, *, start: When | None = None, until: When = "24h") -> list[Run]:
        """The live runs and those to come, as they will end up. `until` is a time, or a duration from now."""
        outlook = self.outlook(jobnet, start=start, until=until)
        if outlook.cut_short:
            raise BadInput(f"That period has more than {limits.RUNS_AT_ONCE:,} runs; forecast a shorter one.")
        return outlook.runs

    @route("POST", "outlook", "viewer")
    def outlook(
        self,
        jobnet: Name | None = None,
        *,
        start: When | None = None,
        until: When = "24h",
        what_if: dict[str, Any] | None = None,
        limit: Limit = limits.RUNS_AT_ONCE,
    ) -> Outlook:
        """As `forecast`, with each node's peak use. It stops early once the cluster has made `limit` runs."""
        return self.outlook_with(validate(WhatIf, what_if or {}), jobnet, start, until, limit)

    def outlook_with(
        self, what_if: WhatIf, jobnet: str | None, start: When | None, until: When, limit: int, progress: Any = None
    ) -> Outlook:
        for tenant in (*what_if.tenants, *(step.tenant or self.tenant for step in what_if.script)):
            self._require_access(tenant)
        if self.confined:
            what_if.confine_to(self.tenant)
        with self._database.snapshot() as connection:
            now = self._database.now(connection)
            zone = self._zone_of(connection, jobnet) if jobnet else self._usual_zone(connection)
            begins, ends = (_from_now(each, now, zone) for each in (start or "0s", until))
            if ends <= max(begins, now):
                raise BadInput("A forecast must end in the future, and after it begins.")
            playback = playback_from(connection, self.backend.catalog, what_if, self.tenant, zone, now, ends, limit)
            reached = playback.play(ends, progress, limit)
            outlook = playback.outlook(reached, self.tenant)
        outlook.runs = [
            run
            for run in outlook.runs
            if jobnet in (None, run.jobnet) and (not start or to_instant(run.scheduled_at) >= begins)
        ]
        if reached < ends:
            outlook.cut_short = True
            outlook.notes.append(
                f"The forecast stops at {format_time(reached, zone)}, after {limit:,} runs in the cluster."
            )
        return outlook

    def _usual_zone(self, connection: Connection) -> ZoneInfo:
        heads = tables.jobnets.c
        first = select(heads.name).where(heads.tenant == self.tenant, ~heads.deleted).order_by(heads.name).limit(1)
        name = connection.execute(first).scalar()
        return self._zone_of(connection, name) if name else UTC


def _from_now(when: When, now: Instant, zone: ZoneInfo) -> Instant:
    text = str(when).strip()
    return parse_time(text, zone) if re.match(r"\d{4}[-/]", text) else now + parse_duration(text)
