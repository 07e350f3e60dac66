"""For users' tests, with no server: play one run in this process, or see what their code submits."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import date
from typing import Any

from jobnet.definitions.children import submitted_by
from jobnet.definitions.loading import Source
from jobnet.definitions.names import check_params
from jobnet.definitions.python.modules import load_app_before
from jobnet.definitions.reader import Bundle, read
from jobnet.errors import BadInput, NotFound
from jobnet.testing.driver import play
from jobnet.testing.execution import Executor
from jobnet.testing.isolation import isolated
from jobnet.timing.hints import hint, listed
from jobnet.timing.instants import parse_date
from jobnet.views import RunInFull

__all__ = ["isolated", "run"]


def run(
    definitions: Source | Sequence[Source],
    jobnet: str | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    business_date: date | str | None = None,
    skip_waits: bool = False,
    app: Any = None,
    tenant: str = "default",
) -> RunInFull:
    """Execute the jobs one at a time, skipping delays, and return the run once it has ended or cannot go on.

    `jobnet` may be left out if there is one, or only one that no other includes or submits. With `skip_waits`, held
    jobs are released and `wait_for` jobs are met. `app` is the Celery app of its tasks, or its name; by default the
    current one.
    """
    sources = definitions if isinstance(definitions, Sequence) and not isinstance(definitions, str) else [definitions]
    load_app_before(sources, app)
    bundle = read(sources, tenant=tenant)
    day = None if business_date is None else parse_date(str(business_date)).isoformat()
    key = _chosen(bundle, jobnet, tenant)
    with closing(Executor(app)) as executor:
        return play(bundle, key, check_params(dict(params or {})), day, skip_waits, executor.execute)


def _chosen(bundle: Bundle, name: str | None, tenant: str) -> tuple[str, str]:
    if name is None:
        included = {(owner, inner) for (owner, _), body in bundle.jobnets.items() for inner in body.get("included", ())}
        included |= {(owner, child) for (owner, _), body in bundle.jobnets.items() for child in submitted_by(body)}
        keys = [key for key in bundle.jobnets if key not in included]
    elif (tenant, name) in bundle.jobnets:
        keys = [(tenant, name)]
    else:
        keys = [key for key, body in bundle.jobnets.items() if name in (key[1], body.get("was"))]
    if not keys:
        advice = hint(name, [each for _, each in bundle.jobnets]) if name else ""
        raise NotFound(f"The definitions have no jobnet{f' {name}' if name else ''}{advice}.")
    if len(keys) > 1:
        choices = [key[0] if name else key[1] for key in keys[:20]]
        raise BadInput(f"Name the {'tenant' if name else 'jobnet'} to run: {listed(choices, 'or')}.")
    return keys[0]
