"""Several statements in one round trip to PostgreSQL, in libpq's pipeline mode.

psycopg's own cursors and pipelines cost the leader more time than the server takes to answer them.
"""

import select
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import psycopg
from psycopg.adapt import Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

Sent = list[tuple[str, bytes] | None]
"""For each result that is to come: the text and name of a statement that is being prepared, or None for rows."""


class Pipeline:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._server, self._rows = connection.pgconn, Transformer(connection)
        self._prepared: dict[str, bytes] = {}
        self._numbers = count()
        self._poll = select.poll()

    @property
    def is_busy(self) -> bool:
        """Whether a run was cut short, which leaves the connection unusable."""
        return bool(self._server.pipeline_status)

    def run(
        self, statements: Sequence[tuple[str, Sequence[Any], bool]], meanwhile: Callable[[], None] | None
    ) -> list[list[Any]]:
        """Returns the rows of each, given its text, its values and whether to prepare it. A failure skips the rest."""
        sent = self._send(statements)
        try:
            if meanwhile:
                meanwhile()
        finally:
            found = self._receive(sent)
        return found

    def _send(self, statements: Sequence[tuple[str, Sequence[Any], bool]]) -> Sent:
        server, sent = self._server, Sent()
        server.enter_pipeline_mode()
        for sql, values, prepare in statements:
            texts = [each if each is None or type(each) is bytes else _text(each) for each in values]
            if not prepare:
                server.send_query_params(sql.encode(), texts)
            elif name := self._prepared.get(sql):
                server.send_query_prepared(name, texts)
            else:
                server.send_prepare(name := b"jobnet_%d" % next(self._numbers), sql.encode())
                server.send_query_prepared(name, texts)
                sent.append((sql, name))
            sent.append(None)
        server.pipeline_sync()
        while server.flush():
            self._wait(select.POLLIN | select.POLLOUT)
        return sent

    def _receive(self, sent: Sent) -> list[list[Any]]:
        found, failure = [], None
        for prepared in sent:
            result = self._next()
            if result.status == ExecStatus.FATAL_ERROR:
                failure = failure or error_from_result(result)
            elif prepared is None:
                found.append(self._rows_of(result) if result.ntuples else [])
            elif failure is None:
                self._prepared[prepared[0]] = prepared[1]
        self._next()
        self._server.exit_pipeline_mode()
        if failure:
            raise failure
        return found

    def _wait(self, events: int) -> None:
        self._poll.register(self._server.socket, events)
        self._poll.poll()
        self._server.consume_input()

    def _next(self) -> PGresult:
        """libpq gives None after each statement's result."""
        for _ in range(2):
            while self._server.is_busy():
                self._wait(select.POLLIN)
            if (result := self._server.get_result()) is not None:
                return result
        raise psycopg.OperationalError("the server has closed the connection")

    def _rows_of(self, result: PGresult) -> list[Any]:
        self._rows.set_pgresult(result)
        return self._rows.load_rows(0, result.ntuples, tuple)


def _text(value: object) -> bytes:
    if b"\0" in (text := str(value).encode()):
        raise psycopg.DataError("PostgreSQL's text cannot hold a NUL character")
    return text
