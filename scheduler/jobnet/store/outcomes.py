"""Each jobnet's ended runs, counted by state. Unlike the history, the counts are quick to read and outlast `prune`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, or_, select

from jobnet.engine.records import JobnetKey, Run
from jobnet.store import tables
from jobnet.store.bulk import Write
from jobnet.timing.instants import Duration, Instant

_jobnets, _outcomes = tables.jobnets.c, tables.outcomes.c
_Key = tuple[str, str, str]


@dataclass(slots=True)
class Outcome:
    count: int
    ended_at: Instant
    """Of the latest."""
    duration: Duration | None
    """Of the latest that was not rerun, since a rerun's includes the wait for an operator."""


@dataclass
class Tally:
    """What the leader has counted and not yet stored."""

    _unstored: dict[_Key, Outcome] = field(default_factory=dict)
    _seen: set[_Key] = field(default_factory=set)
    _first: list[_Key] = field(default_factory=list)

    def add(self, run: Run, ended_at: Instant, count: int) -> None:
        key = run.tenant, run.jobnet, run.state
        if (outcome := self._unstored.get(key)) is None:
            outcome = self._unstored[key] = Outcome(0, ended_at, None)
            if key not in self._seen:
                self._seen.add(key)
                self._first.append(key)
        outcome.count += count
        outcome.ended_at = max(outcome.ended_at, ended_at)
        if run.started_at is not None and not run.rerun:
            outcome.duration = ended_at - run.started_at

    def write(self, everything: bool) -> Write:
        """The first ending of its kind since `everything` goes with its run, and later ones wait for the next time.

        So a crash cannot hide a nightly success, and a jobnet that runs all the time costs two rows a second.
        """
        keys, self._first = list(self._unstored) if everything else self._first, []
        if everything:
            self._seen.clear()
        rows = []
        for key in keys:
            each = self._unstored.pop(key)
            rows.append(
                {"tenant": key[0], "jobnet": key[1], "state": key[2]}
                | {"count": each.count, "ended_at": each.ended_at, "duration": each.duration}
            )
        return tables.outcomes, "tally", rows


def of_jobnets(
    connection: Connection, patterns: Sequence[str], limit: int
) -> tuple[dict[JobnetKey, dict[str, Outcome]], int]:
    """Those whose `tenant/name` matches a pattern with `*`, and how many of them the limit left out.

    Tenants take turns, so one with very many jobnets cannot crowd out the others.
    """
    likes = (re.sub(r"[%_\\]", r"\\\g<0>", pattern).replace("*", "%") for pattern in patterns)
    matches = or_(*((_jobnets.tenant + "/" + _jobnets.name).like(like, escape="\\") for like in likes))
    turn = func.row_number().over(partition_by=_jobnets.tenant, order_by=_jobnets.name).label("turn")
    chosen = (
        select(_jobnets.tenant, _jobnets.name, turn, func.count().over().label("matching"))
        .where(~_jobnets.deleted, matches)
        .order_by(turn, _jobnets.tenant)
        .limit(limit)
        .subquery()
    )
    own = (_outcomes.tenant == chosen.c.tenant) & (_outcomes.jobnet == chosen.c.name)
    query = select(chosen, _outcomes.state, _outcomes["count"], _outcomes.ended_at, _outcomes.duration)
    found: dict[JobnetKey, dict[str, Outcome]] = {}
    total = 0
    for tenant, name, _, matching, state, *rest in connection.execute(query.outerjoin(tables.outcomes, own)):
        total, states = matching, found.setdefault((tenant, name), {})
        if state:
            states[state] = Outcome(*rest)
    return found, total - len(found)
