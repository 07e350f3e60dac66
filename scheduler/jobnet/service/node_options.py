"""From a node's flags and the settings to its configuration, for `jobnet worker` and `celery worker` alike."""

import os
import pwd
import re
import shutil
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ByteSize, TypeAdapter

from jobnet.definitions.names import check_name
from jobnet.engine.records import NodeFlags, spec_of
from jobnet.errors import BadInput
from jobnet.settings import load_settings
from jobnet.timing.instants import SECOND
from jobnet_worker.node import NodeConfig


@dataclass
class NodeOptions:
    node: str | None = None
    jobnets: int | None = None
    jobs: str | None = None
    timezone: str | None = None
    groups: Sequence[str] | None = None
    priority: int | None = None
    tenants: Sequence[str] | None = None
    autoscale: str | None = None
    app: str | None = None
    run_as: Sequence[str] | None = None
    trust_tenants: bool = False
    forward_output: bool = False
    python: str | None = None
    max_jobs_per_process: int | None = None
    max_memory_per_process: str | None = None
    api_url: str | None = None
    """In place of JOBNET_URL, which all jobs would inherit."""

    def config(self) -> NodeConfig:
        """Raises BadInput for a flag or a setting that is wrong."""
        settings, bounds = load_settings(), _pool_bounds(self.autoscale)
        groups, tenants, pool = _names(self.groups), _names(self.tenants), bounds[0] if bounds else None
        flags = NodeFlags(self.jobnets, self.jobs, self.timezone, groups, self.priority, tenants, pool)
        spec, users = spec_of(self.node or socket.gethostname(), flags), _users(self.run_as or ())
        return NodeConfig(
            spec.name,
            settings.redis(),
            settings.node_folder(spec.name),
            flags.given(),
            spec.peak,
            bounds,
            settings.shrink_after / SECOND,
            app=self.app,
            run_as=users.pop("", None),
            secrets=settings.secrets_dir,
            users=users,
            tenants=tuple(spec.tenants),
            trust_tenants=self.trust_tenants,
            forward_output=self.forward_output,
            python=_interpreter(self.python),
            max_jobs_per_process=self.max_jobs_per_process,
            max_memory_per_process=_bytes(self.max_memory_per_process),
            api_url=self.api_url or settings.url,
            log_format=settings.log_format,
            log_level=settings.log_level,
        )


def _names(names: Sequence[str] | None) -> list[str]:
    return [name.strip() for each in names or () for name in each.split(",")]


def _pool_bounds(autoscale: str | None) -> tuple[int, int] | None:
    if autoscale is None:
        return None
    found = re.fullmatch(r"\s*([0-9]{1,5})\s*(?:,\s*([0-9]{1,5})\s*)?", autoscale)
    if not found or not int(found[1]) >= max(1, int(found[2] or 0)):
        raise BadInput(f"--autoscale takes the most processes and then the fewest, such as 10,2; not {autoscale!r}.")
    return int(found[1]), int(found[2] or 0)


def _users(given: Sequence[str]) -> dict[str, str]:
    """By tenant; "" stands for all the others."""
    users: dict[str, str] = {}
    for each in given:
        tenant, named, user = each.rpartition("=")
        if users.setdefault(check_name(tenant, "tenant") if named else "", user) != user:
            raise BadInput(f"--run-as names two users for {f'tenant {tenant}' if named else 'all tenants'}.")
        try:
            pwd.getpwnam(user)
        except KeyError:
            raise BadInput(f"There is no user {user} to run jobs as.") from None
    if users and os.geteuid() != 0:
        raise BadInput("--run-as needs the worker itself to run as root.")
    return users


def _interpreter(path: str | None) -> str | None:
    """Links are not resolved, since a virtual environment's python is one."""
    if path is None:
        return None
    found = shutil.which(os.path.expanduser(path))
    if found is None:
        raise BadInput(f"--python names no program that can be run: {path}.")
    return os.path.abspath(found)


def _bytes(size: str | None) -> int | None:
    if size is None:
        return None
    with suppress(ValueError):
        if found := int(TypeAdapter(ByteSize).validate_python(f"{size}KiB" if size.isdigit() else size)):
            return found
    raise BadInput(f"--max-memory-per-process takes a size such as 500MB or 2GiB; not {size!r}.")
