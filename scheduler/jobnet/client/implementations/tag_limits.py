"""What a caller may do whose token or grant is limited to some tags.

Such a caller may read everything, and change only the jobnets that have one of the tags now, or had one when they were
deleted. Each run goes by its own jobnet. What a definition makes follow from a permitted change, such as a child run or
a `{jobnet: ...}` trigger, follows as ever.
"""

from collections.abc import Collection
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.tags import tagged
from jobnet.client.operation import Method
from jobnet.errors import Denied
from jobnet.timing.hints import listed

JOBNETS_NAMED = 10


def require_within_tags(context: Context, method: Method[..., Any], arguments: dict[str, Any]) -> None:
    """Refuses an operation that reaches beyond the caller's tags, or that does not say how far it reaches."""
    if method.changes == "nothing" or (method.changes is None and arguments.get("dry_run")):
        return
    if method.changes is None:
        raise Denied(f"{_limit(context)}, and no definition nor anything of the whole tenant.")
    with context.database.read() as connection:
        if method.changes == "signalled" and not arguments["run"]:
            signal = arguments["name"]
            jobnets, why = _awaiting(context, connection, signal), f" The signal {signal} would reach that too."
            if not jobnets:
                raise Denied(f"{_limit(context)}, and none of those awaits the signal {signal}.")
        elif (named := _named(context, connection, arguments)) is not None:
            jobnets, why = named, ""
        elif method.changes == "picked":
            return
        else:
            raise Denied(f"{_limit(context)}, so name a jobnet or a run.")
        if outside := sorted(out_of_bounds(context, connection, jobnets)):
            rest = [f"{len(outside) - JOBNETS_NAMED:,} more"] if len(outside) > JOBNETS_NAMED else []
            raise Denied(f"{_limit(context)}, and so not {listed(outside[:JOBNETS_NAMED] + rest, 'or')}.{why}")


def out_of_bounds(context: Context, connection: store.Connection, jobnets: Collection[str]) -> dict[str, str]:
    """Returns those of the jobnets that the caller may not change, each with a sentence that says so."""
    if context.credentials is None or (allowed := context.credentials.tags) is None:
        return {}
    tags = store.jobnets.tags_of(connection, context.tenant, jobnets)
    return {
        name: f"{_limit(context)}, and so not {name}." for name in jobnets if allowed.isdisjoint(tags.get(name, ()))
    }


def _limit(context: Context) -> str:
    tags = sorted(context.credentials.tags or ()) if context.credentials else []
    return f"You may change only jobnets with the tag {listed(tags, 'or')}" if tags else "You may change no jobnet"


def _named(context: Context, connection: store.Connection, arguments: dict[str, Any]) -> set[str] | None:
    """Returns the present names of all the jobnets that the arguments name, or None if they name nothing.

    A run that is not stored has none, and is left for the implementation to refuse.
    """
    tenant, subject, tag = context.tenant, arguments.get("subject"), arguments.get("tag")
    of_a_date = arguments.get("date") is not None
    jobnet = arguments.get("jobnet") or (subject if of_a_date else None)
    single = arguments.get("run_id"), arguments.get("run"), None if of_a_date else subject
    runs = [*filter(None, single), *(arguments.get("runs") or ()), *(arguments.get("among") or ())]
    if not (jobnet or tag or runs):
        return None
    found = store.runs.jobnets_of(connection, tenant, runs).union(tagged(context, connection, tag) if tag else ())
    if jobnet:
        present, _ = store.jobnets.present_name(connection, tenant, jobnet)
        if not (stored := store.jobnets.tags_of(connection, tenant, {jobnet, present})):
            raise context.no_jobnet(connection, jobnet)
        found.update(stored)
    return found


def _awaiting(context: Context, connection: store.Connection, signal: str) -> set[str]:
    """Returns the jobnets that a signal may fire or release. It is kept, so waits that have yet to begin count too."""
    found = store.tagged.triggered_by(connection, context.tenant, signal)
    versions = store.tagged.versions_naming(connection, context.tenant, signal)
    context.catalog.prefetch(connection, versions)
    for version, jobnet in versions.items():
        definition = context.definition(connection, version)
        jobs = definition.every_job() if definition else ()
        if any((each.kind, each.subject) == ("signal", signal) for job in jobs for each in job.awaits):
            found.add(jobnet)
    return found
