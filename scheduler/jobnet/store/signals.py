"""Finding the signals that came before the waits which they end."""

import json
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from sqlalchemy import Connection, bindparam, exists, select, tuple_

from jobnet.engine.messages import KeptSignal
from jobnet.engine.records import JobnetKey
from jobnet.engine.records.people import in_full
from jobnet.store import direct, tables
from jobnet.timing.instants import Instant

_keys, _uses, _commands = tables.signal_keys.c, tables.signal_uses.c, tables.commands.c
_NEXT = (
    select(_keys.at, _keys.signal)
    .where(_keys.digest == bindparam("digest"))
    .where(tuple_(_keys.at, _keys.signal) >= tuple_(*(bindparam(each, type_=_keys.at.type) for each in ("at", "id"))))
    .where(
        ~exists().where(
            _uses.tenant == bindparam("tenant"), _uses.jobnet == bindparam("jobnet"), _uses.signal == _keys.signal
        )
    )
    .order_by(_keys.at, _keys.signal)
    .limit(1)
)
_SIGNALS = select(*_commands["id", "at", "options", "business_date", "involved", "who"])
_SIGNAL = _SIGNALS.where(_commands.id == bindparam("id"))
_USES = select(_uses.signal, _uses.tenant, _uses.jobnet).where(_uses.signal == bindparam("id"))
_fetch = direct.query(direct.fetch)


def unused(connection: Connection, jobnet: JobnetKey, digests: Sequence[str], since: Instant) -> Iterator[KeptSignal]:
    """Each digest in turn skips ahead to where the others have got, so the rarest value sets the cost."""
    place, agreed = (since, 0), 0
    for digest in cycle(digests):
        found = _fetch(connection, _NEXT, digest=digest, at=place[0], id=place[1], tenant=jobnet[0], jobnet=jobnet[1])
        if not found:
            return
        agreed, place = agreed + 1 if found[0] == place else 1, found[0]
        if agreed == len(digests):
            yield from map(_signal_of, _fetch(connection, _SIGNAL, id=place[1]))
            place, agreed = (place[0], place[1] + 1), 0


def latest_dated(connection: Connection, tenant: str, name: str, business_date: str) -> KeptSignal | None:
    query = _SIGNALS.filter_by(tenant=tenant, subject=name, action="signal", business_date=business_date)
    return next(map(_signal_of, connection.execute(query.order_by(_commands.id.desc()).limit(1))), None)


def _signal_of(row: Sequence[Any]) -> KeptSignal:
    number, at, options, day, involved, who = row
    return KeptSignal(number, at, dict(json.loads(options)["params"]), day, in_full(involved, who))


def uses(connection: Connection, signal: int) -> set[tuple[int, str, str]]:
    return {(number, tenant, jobnet) for number, tenant, jobnet in _fetch(connection, _USES, id=signal)}
