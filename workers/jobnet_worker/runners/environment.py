"""A job's user, working folder and variables, and the secrets among them."""

import io
import os
import pwd
import subprocess
from collections import defaultdict
from string import Template
from typing import Any

from dotenv.parser import parse_stream

from jobnet_worker.node import NodeConfig
from jobnet_worker.protocol.messages import Order
from jobnet_worker.runners.group import as_user
from jobnet_worker.runners.outcome import CannotRun
from jobnet_worker.runners.variables import ParamVariables, bytes_of, named_in
from jobnet_worker.work import Shell, Work

ACCESS = ("JOBNET_DATABASE_URL", "JOBNET_REDIS_URL", "JOBNET_TOKEN")
WITHHELD = (*ACCESS, "JOBNET_SECRETS_DIR", "JOBNET_OIDC_CLIENT_SECRET", "PARAM_", "TRACEPARENT")
ENV_FILE_BYTES = 2**20
ENV_FILE_SECONDS = 10
_RUNNERS_BYTES = 2**10
"""Room for the variables that a runner adds: `JOBNET_OUTPUT`, `JOBNET_PARAMS` and `TRACEPARENT`."""


class Account:
    """A user that jobs run as, with the variables that each of them starts from."""

    def __init__(self, config: NodeConfig, name: str | None) -> None:
        """With no name, the worker's own."""
        self.user = user = pwd.getpwnam(name) if name else None
        self.variables = {key: value for key, value in config.environment.items() if not key.startswith(WITHHELD)}
        if config.environment.get("JOBNET_REDIS_URL") or config.environment.get("JOBNET_DATABASE_URL"):
            # With neither URL, a client in the job would take the worker's home for an installation of its own.
            self.variables["JOBNET_ON_CLUSTER"] = "true"
        if user:
            self.variables |= {"HOME": user.pw_dir, "USER": user.pw_name, "LOGNAME": user.pw_name}
        self.variables_bytes = bytes_of(self.variables)


class Environment:
    """Of one attempt."""

    def __init__(self, config: NodeConfig, account: Account, order: Order, work: Work) -> None:
        self._config, self._tenant = config, order.tenant
        self.account = account
        self.secrets: list[str] = []
        """The text to mask."""
        self.cwd = self._path(config.workdir, work.cwd) if work.cwd else None
        self.of_attempt = {
            "JOBNET_JOBNET": order.jobnet,
            "JOBNET_JOB": order.job,
            "JOBNET_RUN": order.run,
            "JOBNET_ATTEMPT": order.attempt,
            "JOBNET_ATTEMPT_NUMBER": str(order.number),
            "JOBNET_SCHEDULED_AT": order.scheduled_at,
            "JOBNET_BUSINESS_DATE": order.business_date,
        }
        from_file = self._read(self._path(self.cwd or config.workdir, work.env_file)) if work.env_file else {}
        self.of_process = {"JOBNET_TENANT": order.tenant, "JOBNET_NODE": config.name}
        """What a Python process is started with, over the account's. Jobs share a process only if this is equal."""
        if order.token:
            self._add_access(order.token)
        if from_file or work.env or order.params:
            self._add_variables(work, from_file, ParamVariables(order.params))

    def _add_access(self, token: str) -> None:
        if not self._config.api_url:
            raise CannotRun("it has api: true, and the worker has no JOBNET_URL")
        self.of_process["JOBNET_URL"], self.of_attempt["JOBNET_TOKEN"] = self._config.api_url, token
        self.secrets.append(token)

    def _add_variables(self, work: Work, from_file: dict[str, str], params: ParamVariables) -> None:
        written, fixed = work.env, self.of_process
        if work.expand_env:
            self._fit(params, from_file | fixed)
            written = _expanded(
                work, self.account.variables | from_file | fixed | params.kept | self.of_attempt, params
            )
        self.of_process = from_file | self.revealed(written) | fixed
        self._fit(params, self.of_process)
        self.of_attempt |= params.kept
        if isinstance(work, Shell):
            params.require(named_in(work.run if isinstance(work.run, str) else " ".join(work.run)), work)

    def _fit(self, params: ParamVariables, of_process: dict[str, str]) -> None:
        if params.kept:
            params.fit_beside(self.account.variables_bytes + bytes_of(of_process | self.of_attempt) + _RUNNERS_BYTES)

    def revealed(self, values: dict[str, Any]) -> dict[str, str]:
        """With each secret's text in place of its name."""
        revealed = dict(values)
        for key, value in values.items():
            if isinstance(value, dict):
                if self._config.secrets is None:
                    raise CannotRun(f"it needs the secret {value['secret']}, and the worker has no JOBNET_SECRETS_DIR")
                text = (self._config.secrets / self._tenant / value["secret"]).read_text(encoding="utf-8-sig")
                revealed[key] = text.rstrip("\n")
                # Also what follows a word such as "Bearer", and each line of a key file.
                self.secrets += [revealed[key], *(part for part in revealed[key].split() if len(part) >= 8)]
        return revealed

    def _path(self, folder: str, path: str) -> str:
        if (user := self.account.user) and path.partition("/")[0] == "~":
            return user.pw_dir + path[1:]
        return os.path.join(folder, os.path.expanduser(path))

    def _read(self, path: str) -> dict[str, str]:
        """By a process with the job's rights, since the worker can read what the job must not, such as secrets."""
        try:
            done = subprocess.run(
                ["head", "-c", str(ENV_FILE_BYTES + 1), path],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=ENV_FILE_SECONDS,
                env={"PATH": self.account.variables.get("PATH", os.defpath)},
                **as_user(self.account.user),
            )
        except subprocess.TimeoutExpired:
            raise CannotRun(f"its env_file {path} was not read within {ENV_FILE_SECONDS}s") from None
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition(": ")[2]
            raise CannotRun(f"its env_file {path} cannot be read: {cause}")
        if len(done.stdout) > ENV_FILE_BYTES:
            raise CannotRun(f"its env_file {path} is over the limit of 1 MiB")
        try:
            text = done.stdout.decode("utf-8-sig")
        except UnicodeError:
            raise CannotRun(f"its env_file {path} is not UTF-8") from None
        variables = {}
        for binding in parse_stream(io.StringIO(text, newline=None)):
            if binding.error or (binding.key and binding.value is None):
                lines = binding.original.string
                number = binding.original.line + lines[: len(lines) - len(lines.lstrip())].count("\n")
                raise CannotRun(f"line {number} of its env_file {path} is not of the form NAME=value")
            if binding.key:
                variables[binding.key] = binding.value or ""
        return variables


def _expanded(work: Work, variables: dict[str, str], params: ParamVariables) -> dict[str, Any]:
    """The job's `env`, in which each value may name the variables and the values before it."""
    known, expanded = defaultdict(str, variables), {}
    for name, value in work.env.items():
        if isinstance(value, str):
            template = Template(value)
            params.require((each for each in template.get_identifiers() if each not in expanded), work)
            known[name] = value = template.safe_substitute(known)
        expanded[name] = value
    return expanded
