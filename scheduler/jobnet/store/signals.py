"""Finding the signals that came before the waits which they end."""

import json
from collections.abc import Iterator, Sequence
from itertools import cycle

from sqlalchemy import Connection, bindparam, exists, select, tuple_

from jobnet.engine.messages import KeptSignal
from jobnet.engine.records import JobnetKey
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
_SIGNAL = select(_commands.at, _commands.options, _commands.business_date).where(_commands.id == bindparam("id"))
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
            for at, options, day in _fetch(connection, _SIGNAL, id=place[1]):
                yield KeptSignal(place[1], at, dict(json.loads(options)["params"]), day)
            place, agreed = (place[0], place[1] + 1), 0


def uses(connection: Connection, signal: int) -> set[tuple[int, str, str]]:
    return {(number, tenant, jobnet) for number, tenant, jobnet in _fetch(connection, _USES, id=signal)}
