"""The flags that `install` gives to `celery worker`. They are those of `jobnet worker`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser
from typing import Any

import click
from celery.bin.base import CeleryOption
from celery.utils.nodenames import node_format, nodesplit

_PREFIX = "jobnet_"
_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "jobnets": ("--jobnets", {"type": int, "help": "Be a node too, which hosts this many runs at once."}),
    "jobs": ("--jobs", {"metavar": "SPEC", "help": "Jobs that it executes at once. Default: as --jobnets."}),
    "node": ("--node", {"help": "Its name. Default: that of this worker, with a dot for the @ and with no `celery@`."}),
    "timezone": ("--timezone", {"help": "The zone of --jobs. Default: UTC."}),
    "groups": ("--group", {"multiple": True, "help": "A name that `agent:` can give. May be repeated."}),
    "priority": ("--priority", {"type": int, "help": "1 to 16; the highest is chosen first. Default: 16."}),
    "tenants": ("--tenant", {"multiple": True, "help": "Run only this tenant's work. May be repeated."}),
    "autoscale": ("--jobnet-autoscale", {"metavar": "MAX,MIN", "help": "Grow and shrink the node's own pool."}),
    "app": ("--jobnet-app", {"help": "The app for `task:` jobs. Default: that of -A."}),
    "run_as": (
        "--run-as",
        {"multiple": True, "metavar": "[TENANT=]USER", "help": "Run jobs as this user. Needs root."},
    ),
    "trust_tenants": ("--trust-tenants", {"is_flag": True, "help": "Run several tenants as one user, with secrets."}),
    "forward_output": ("--forward-output", {"is_flag": True, "help": "Copy jobs' output to the log."}),
    "python": ("--python", {"metavar": "PATH", "help": "Run Python jobs in this interpreter."}),
    "api_url": ("--api-url", {"metavar": "URL", "help": "For jobs with `api: true`. Default: JOBNET_URL."}),
    "max_jobs_per_process": (
        "--max-jobs-per-process",
        {"type": click.IntRange(1), "help": "Replace a job's Python process after this many."},
    ),
    "max_memory_per_process": (
        "--max-memory-per-process",
        {"metavar": "SIZE", "help": "Or once it is larger, such as 500MB."},
    ),
}
"""By the field of `NodeOptions` that each sets."""

OPTIONS = [
    CeleryOption([flag, _PREFIX + name], help_group="jobnet Options", **more) for name, (flag, more) in _FLAGS.items()
]


def given_in(options: dict[str, Any], hostname: str) -> dict[str, Any]:
    """The node's options among a worker's, with the defaults that come from Celery's. Empty if it is to be no node."""
    found = {name: options.get(_PREFIX + name) for name in _FLAGS}
    given = {name: value for name, value in found.items() if value is not None and value is not False and value != ()}
    if "jobnets" not in given:
        if given:
            raise click.UsageError(f"{_FLAGS[next(iter(given))][0]} is for a node, so it needs --jobnets.")
        return {}
    name, host = nodesplit(hostname)
    node = given.get("node") or os.environ.get("JOBNET_NODE_NAME") or (host if name == "celery" else f"{name}.{host}")
    return {**given, "node": node_format(node, hostname), "app": given.get("app") or _app_name()}


def _app_name() -> str:
    """Celery keeps the app that `-A` names, but not the name, by which a job's process must load it."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-A", "--app", default=os.environ.get("CELERY_APP"))
    if not (name := parser.parse_known_args(sys.argv[1:])[0].app):
        raise click.UsageError("Jobs load the app by its name, so give -A or --jobnet-app.")
    return str(name)
