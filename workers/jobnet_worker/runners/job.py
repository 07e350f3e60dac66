"""From an order to its result: the job's environment, its secrets, and the runner for its kind."""

import os
import pwd
import signal
from dataclasses import dataclass
from typing import Any

from jobnet_worker.journal import clock
from jobnet_worker.node import NodeConfig
from jobnet_worker.protocol.messages import Order, Result
from jobnet_worker.runners import shell
from jobnet_worker.runners.fuse import Fuse
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.interpreter import Interpreter
from jobnet_worker.runners.outcome import OUTPUTS_BYTES, CannotRun, Outcome
from jobnet_worker.runners.watch import Interrupted, Watch
from jobnet_worker.slot_link import SlotLink

WITHHELD = ("JOBNET_DATABASE_URL", "JOBNET_REDIS_URL", "JOBNET_TOKEN", "JOBNET_SECRETS_DIR", "PARAM_")
DETAIL_LENGTH = 500


@dataclass
class JobRunner:
    config: NodeConfig
    slot: SlotLink

    def __post_init__(self) -> None:
        config = self.config
        self._user = user = pwd.getpwnam(config.run_as) if config.run_as else None
        self._environment = {name: value for name, value in config.environment.items() if not name.startswith(WITHHELD)}
        if user:
            self._environment |= {"HOME": user.pw_dir, "USER": user.pw_name, "LOGNAME": user.pw_name}
        self._interpreter = Interpreter(config, self._environment, self.slot.folder_lock, user)
        self._fuse: Fuse | None = None

    def check_app(self) -> None:
        if self.config.app:
            self._interpreter.check_app()

    def close(self) -> None:
        self._interpreter.close()

    def run(self, order: Order, started_at: int) -> Result:
        if self._fuse is None:
            self._fuse = Fuse()
            Group.lead_session()
            # Celery has pool processes ignore this, and jobs would inherit that.
            signal.signal(signal.SIGINT, lambda *_: None)
        watch = Watch(order, started_at, self.slot, self._fuse)
        try:
            outcome = self._run(order, watch)
        except Interrupted as stop:
            outcome = Outcome(stop.state, detail=str(stop))
        except (CannotRun, OSError, ValueError) as error:
            outcome = Outcome("error", detail=f"It could not be started: {error}")
        finally:
            self._fuse.put_out()
        capture = watch.capture
        capture.add(b"", last=True)
        outputs = {capture.clean(name): capture.clean(value) for name, value in outcome.outputs.items()}
        if sum(len(f"{name}={value}".encode()) for name, value in outputs.items()) > OUTPUTS_BYTES:
            outputs, outcome = {}, Outcome("error", outcome.exit_code, "Its outputs are over the limit of 64 KiB.")
        if outcome.again and capture.clean(str(outcome.again)) != str(outcome.again):
            outcome = Outcome(
                "error", detail="It asked for a retry with a secret among the arguments, which is never stored."
            )
        return Result(
            order.attempt,
            outcome.state,
            clock(),
            started_at,
            outcome.exit_code,
            outcome.detail and capture.clean(outcome.detail)[:DETAIL_LENGTH],
            outputs,
            capture.text(),
            capture.total,
            outcome.retry_in,
            outcome.again,
        )

    def _run(self, order: Order, watch: Watch) -> Outcome:
        work, secrets = dict(order.work), list[str]()
        variables = {
            **self._revealed(order, work.get("env", {}), secrets),
            **order.variables,
            "JOBNET_TENANT": order.tenant,
            "JOBNET_JOBNET": order.jobnet,
            "JOBNET_JOB": order.job,
            "JOBNET_RUN": order.run,
            "JOBNET_ATTEMPT": order.attempt,
            "JOBNET_NODE": self.config.name,
            "JOBNET_SCHEDULED_AT": order.scheduled_at,
            "JOBNET_BUSINESS_DATE": order.business_date,
        }
        if "http" in work:
            work["http"] = work["http"] | {"headers": self._revealed(order, work["http"].get("headers", {}), secrets)}
        watch.capture.hide(secrets)
        cwd = os.path.join(self.config.workdir, work.get("cwd", ""))
        if work.get("cwd", "").startswith("~"):
            cwd = os.path.expanduser(
                f"~{self.config.run_as or ''}{work['cwd'][1:]}" if work["cwd"][1:2] in "/" else work["cwd"]
            )
        if "run" in work:
            return shell.run(work, self._environment | variables, cwd, watch, self.slot.folder_lock, self._user)
        request = {
            "work": work,
            "env": variables,
            "cwd": cwd,
            "params": order.params,
            "again": order.again,
            "id": order.attempt,
        }
        return self._interpreter.ask(request, watch)

    def _revealed(self, order: Order, values: dict[str, Any], secrets: list[str]) -> dict[str, str]:
        revealed = dict(values)
        for key, value in values.items():
            if isinstance(value, dict):
                if self.config.secrets is None:
                    raise CannotRun(f"it needs the secret {value['secret']}, and the worker has no JOBNET_SECRETS_DIR")
                text = (self.config.secrets / order.tenant / value["secret"]).read_text(encoding="utf-8-sig")
                revealed[key] = text.rstrip("\n")
                # Also what follows a word such as "Bearer", and each line of a key file.
                secrets += [revealed[key], *(part for part in revealed[key].split() if len(part) >= 8)]
        return revealed
