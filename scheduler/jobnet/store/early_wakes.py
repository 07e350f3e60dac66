"""Waking the leader while a run's commit is still under way, so that the leader reads the run as soon as that ends.

On PostgreSQL, the one statement that stores the run takes an advisory lock named after it, and the leader waits for
that lock before it reads its inbox. The statement has been sent whole by then, has no key on which it could wait for
a caller's transaction, and commits by itself. So the leader waits for the server alone, and never for a client.

A wake may still outrun its statement, so the client sends it again after the commit.
"""

from collections.abc import Iterable

from sqlalchemy import Text, bindparam, func, literal_column, select

_PREFIX = "run:"
_LOCK = func.hashtextextended(bindparam("run", type_=Text), literal_column("0"))

TAKE_LOCK = func.pg_try_advisory_xact_lock(_LOCK).is_not(None)
"""A condition that always holds. The client only tries, since the leader may have been first."""
AWAIT_LOCK = select(func.pg_advisory_xact_lock_shared(_LOCK))


def wake_for(run_id: str) -> str:
    return _PREFIX + run_id


def runs_in(wakes: Iterable[str]) -> list[str]:
    return [wake.removeprefix(_PREFIX) for wake in wakes if wake.startswith(_PREFIX)]
