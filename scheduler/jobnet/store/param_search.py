"""Finding the runs that may have some values of parameters. It errs towards too many, and the caller compares them.

A run has a value from its own `params`, from the run-time schedule that made it, or by default from its version.
The first two are in its row, as JSON in the one spelling of `rows.to_json`.

On PostgreSQL an index holds that text, cut into *terms* wherever a member may begin or end. No JSON is parsed, so no
stored value can make a write fail. A run with over 100 terms has only the term `*`, and every search reads it.
Each change of a run's row would enter its terms again, so the index has only the runs that are at rest: those that
have ended or are delayed. The others are few, and are read through the index of states.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import ARRAY, Connection, Text, and_, func, literal, literal_column, or_, select, text

from jobnet.engine.records import LIVE
from jobnet.store import filing, listing, rows, tables
from jobnet.store.bulk import chunks
from jobnet.store.listing import Filter, Position

RUNS_READ_FOR_ONE = 100
"""A value that one run in so many has is found sooner by a walk through time than by its term."""
MOST_RUNS_READ = 10_000
PARAMS_IN_A_QUERY = 8
TERM_LENGTH = 100
PATTERN_LENGTH = 2000
_runs = tables.runs.c
_TERMS = literal_column(tables.PARAM_TERMS, ARRAY(Text))
_BETWEEN_TERMS = re.compile(r'[{,]"|}')


class Default(NamedTuple):
    """A version that gives the value to runs which have none of their own."""

    version: int
    jobnet: str
    triggers: Sequence[str] | None
    """Those that give it, or None if the jobnet or a plan does."""


class Wanted(NamedTuple):
    name: str
    value: str
    defaults: Sequence[Default] = ()


def versions_naming(connection: Connection, where: Filter, wanted: Wanted) -> dict[int, str]:
    """The versions that may give the value by default, each with its jobnet."""
    stored = tables.versions.c
    query = select(stored.id, stored.jobnet).where(stored.tenant == where.tenant, _holds(stored.body, wanted))
    if where.jobnets is not None:
        query = query.where(stored.jobnet.in_(where.jobnets))
    return dict(connection.execute(query).all())


def candidates(connection: Connection, where: Filter, wanted: Sequence[Wanted], limit: int) -> list[Position]:
    """The first runs that may have all these values. With fewer than `limit`, there are no more."""
    wanted = sorted(wanted, key=lambda each: len(each.defaults))[:PARAMS_IN_A_QUERY]
    likely = and_(*(_in_row(each) | _leaves_out(each) if each.defaults else _in_row(each) for each in wanted))
    leading = [each for each in wanted if not each.defaults] or wanted[:1]
    found = _by_rows(connection, where, leading, limit, and_(likely, _in_row(leading[0])))
    for some in chunks(leading[0].defaults, listing.FEW_JOBNETS):
        theirs = where._replace(jobnets={each.jobnet for each in some})
        by_default = and_(likely, _leaves_out(leading[0]), or_(*map(_takes, some)))
        found += listing.positions(connection, theirs, limit, by_default)
    return sorted(set(found), reverse=not where.oldest_first)[:limit]


def _by_rows(
    connection: Connection, where: Filter, wanted: Sequence[Wanted], limit: int, likely: Any
) -> list[Position]:
    has_index = connection.dialect.name == "postgresql"
    edge = listing.horizon(connection, where, min(MOST_RUNS_READ, limit * RUNS_READ_FOR_ONE)) if has_index else None
    found = listing.positions(connection, where._replace(stop=edge or where.stop), limit, likely)
    if edge is None or len(found) == limit:
        return found
    has_terms = [_TERMS.op("&&")(literal(["*", *_terms(each)], ARRAY(Text))) for each in wanted]
    # The planner has no statistics of terms, and would start parallel workers for the many runs that it expects.
    # It takes a condition that is said twice for a much rarer one, which a value is if the walk has not found it.
    at_rest = and_(text(tables.HAS_PARAM_TERMS), *has_terms, has_terms[0])
    others = () if where.live is False else (_runs.state.in_(LIVE), text(tables.UNREAD))
    either = (and_(each, likely) for each in (at_rest, *others))
    return found + listing.positions(connection, where._replace(start=edge), limit - len(found), *either, sort=True)


def _members(wanted: Wanted) -> list[str]:
    """The ways in which it may be stored: as text, or as the JSON value that the text spells."""
    values: list[Any] = [wanted.value]
    with suppress(ValueError, RecursionError):
        values.append(json.loads(wanted.value))
    with suppress(ValueError):
        values += int(wanted.value), str(int(wanted.value))  # Under `expects`, `007` is 7.
    return list(dict.fromkeys(f"{rows.to_json(wanted.name)}:{rows.to_json(each)}" for each in values))


def _terms(wanted: Wanted) -> list[str]:
    return [_BETWEEN_TERMS.split(member[1:])[0][:TERM_LENGTH] for member in _members(wanted)]


def _holds(column: Any, wanted: Wanted) -> Any:
    members = _members(wanted)
    # Without its end, the number 1 would also let 10 and 100 through.
    ended = (member + end for member in members for end in ((",", "}") if member[-1].isdigit() else ("",)))
    return or_(*(column.contains(each[:PATTERN_LENGTH], autoescape=True) for each in ended))


def _in_row(wanted: Wanted) -> Any:
    return _holds(_runs.params, wanted) | _holds(_runs.schedule, wanted)


def _leaves_out(wanted: Wanted) -> Any:
    """The name may also be that of a member within another value, so a run with a mapping among them gets through."""
    own = func.coalesce(_runs.params, "")
    named = func.replace(own, f"{rows.to_json(wanted.name)}:", "") != own
    return ~named | own.like("{%{%")


def _takes(default: Default) -> Any:
    of_version = _runs.version == default.version
    return of_version if default.triggers is None else of_version & filing.made_by(*default.triggers)
