"""What one request may send, and how much work it may cause in a process that all tenants share."""

import threading
import time
from typing import Any

from fastapi import HTTPException, Request
from sqlalchemy import Connection, Select
from starlette.requests import ClientDisconnect

from jobnet.client import Client
from jobnet.client.base import Head
from jobnet.client.routes import Params, When
from jobnet.client.submitting import Backfill
from jobnet.engine import records
from jobnet.errors import BadInput
from jobnet.simulation.what_if import WhatIf
from jobnet.store import rows
from jobnet.store.facts import with_jobs
from jobnet.views import Outlook, Run

BODY_BYTES = 2**20
JOBS_IN_AN_ANSWER = 2_000_000
WHAT_IF_ENTRIES = 1000
FORECAST_SECONDS = 30.0
_forecasts = threading.Semaphore(2)


async def read_body(request: Request, most: int = BODY_BYTES) -> bytes:
    too_large = HTTPException(413, f"The request's body is over the limit of {most // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise BadInput("The request's body was cut short.") from None
    return bytes(body)


def _check_answer(runs: int, jobs: int) -> None:
    if jobs > JOBS_IN_AN_ANSWER:
        raise BadInput(
            f"These {runs:,} runs have {jobs:,} jobs, and one answer holds {JOBS_IN_AN_ANSWER:,}. Take fewer at once."
        )


class BoundedClient(Client):
    """The direct client, refusing before it does what would exhaust the server."""

    forecast_seconds = FORECAST_SECONDS

    def _select(self, connection: Connection, query: Select[*tuple[Any, ...]]) -> list[records.Run]:
        runs = [rows.run_of(row) for row in connection.execute(query)]
        self.backend.catalog.prefetch(connection, (run.version for run in runs))
        definitions = ((run, self._definition(connection, run.version)) for run in runs)
        _check_answer(len(runs), sum(len(each.plan_at(run.scheduled_at).jobs) for run, each in definitions if each))
        return with_jobs(connection, runs)

    def _submit(
        self, jobnet: str, params: list[Params], keys: list[str] | None, business_date: str | None, comment: str | None
    ) -> list[Run]:
        if len(params) > 1:
            with self._database.read() as connection:
                head = self._head(connection, jobnet)
            _check_answer(len(params), len(params) * len(head.definition.plan_at(head.now).jobs))
        return super()._submit(jobnet, params, keys, business_date, comment)

    @staticmethod
    def _new_views(head: Head, runs: list[records.Run]) -> list[Run]:
        _check_answer(len(runs), sum(len(head.definition.plan_at(run.scheduled_at).jobs) for run in runs))
        return Client._new_views(head, runs)

    def backfill(self, jobnet: str, start: When, until: When, **options: Any) -> Backfill:
        if not options.get("dry_run"):
            # One that is too large must be refused before it is stored.
            super().backfill(jobnet, start, until, trigger=options.get("trigger"), dry_run=True)
        return super().backfill(jobnet, start, until, **options)

    def outlook_with(
        self, what_if: WhatIf, jobnet: str | None, start: When | None, until: When, limit: int, progress: Any = None
    ) -> Outlook:
        if len(what_if.nodes or ()) + len(what_if.jobs) + len(what_if.script) > WHAT_IF_ENTRIES:
            raise BadInput(f"Over HTTP, what_if takes {WHAT_IF_ENTRIES:,} nodes, jobs and steps in all.")
        if not _forecasts.acquire(timeout=5):
            raise HTTPException(429, "The server is busy with other forecasts. Try again.", {"Retry-After": "5"})
        deadline = time.monotonic() + self.forecast_seconds

        def in_time(_done: float) -> None:
            if time.monotonic() > deadline:
                raise BadInput(f"That forecast takes more than {self.forecast_seconds:g} s; choose a shorter period.")

        try:
            return super().outlook_with(what_if, jobnet, start, until, limit, in_time)
        finally:
            _forecasts.release()
