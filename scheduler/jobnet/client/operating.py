"""Commands to one run. Each is stored, and carried out by the scheduler in its next pass."""

import time
from collections.abc import Callable
from typing import Any, Literal

from sqlalchemy import Connection, select

from jobnet.client.history import History
from jobnet.client.routes import Key, Name, Words, route
from jobnet.engine import commands, records
from jobnet.engine.rerun import plan_rerun
from jobnet.errors import BadInput, Refused
from jobnet.store import bulk, rows, tables
from jobnet.views import RunInFull

ANSWER_SECONDS = 10
_commands = tables.commands.c


class Operating(History):
    @route("POST", "runs/{run_id}/cancel", "operator")
    def cancel(self, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
        """Stop its jobs. The run ends once their processes are gone."""
        return self._command(run_id, "cancel", comment, key)

    @route("POST", "runs/{run_id}/suspend", "operator")
    def suspend(self, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
        """Let its running jobs end, and start no more."""
        return self._command(run_id, "suspend", comment, key)

    @route("POST", "runs/{run_id}/continue", "operator")
    def continue_(self, run_id: Name, *, comment: Words | None = None, key: Key | None = None) -> RunInFull:
        """Undo `suspend`."""
        return self._command(run_id, "continue", comment, key)

    @route("POST", "runs/{run_id}/release", "operator")
    def release(
        self,
        run_id: Name,
        job: Words,
        action: Literal["activate", "error", "pass"] = "activate",
        *,
        comment: Words | None = None,
        key: Key | None = None,
    ) -> RunInFull:
        """Decide on a held job: `activate` approves, `error` declines, `pass` leaves it out."""
        return self._command(run_id, "release", comment, key, {"job": job, "action": action})

    @route("POST", "runs/{run_id}/mark", "operator")
    def mark(
        self,
        run_id: Name,
        job: Words,
        state: Literal["finished", "warning", "error", "passed"],
        *,
        comment: Words | None = None,
        key: Key | None = None,
    ) -> RunInFull:
        """Settle a job by hand, such as an `unknown` one whose outcome you have found out."""
        return self._command(run_id, "mark", comment, key, {"job": job, "state": state})

    @route("POST", "runs/{run_id}/rerun", "operator")
    def rerun(
        self,
        run_id: Name,
        *,
        from_job: Words | None = None,
        only: Words | None = None,
        all: bool = False,
        latest: bool = False,
        same_version: bool = False,
        comment: Words | None = None,
        key: Key | None = None,
    ) -> RunInFull:
        """Start again the jobs that failed and all that follow them; or those from one job, one alone, or all."""

        def options(connection: Connection, run: records.Run) -> dict[str, Any]:
            version, _ = self._plan_rerun(connection, run, from_job, only, all, latest, same_version)
            return {"from": from_job, "only": only, "all": all, "latest": latest, "version": version}

        return self._command(run_id, "rerun", comment, key, options)

    @route("GET", "runs/{run_id}/rerun", "viewer")
    def rerun_plan(
        self,
        run_id: Name,
        *,
        from_job: Words | None = None,
        only: Words | None = None,
        all: bool = False,
        latest: bool = False,
        same_version: bool = False,
    ) -> list[str]:
        """The jobs that such a `rerun` would start again."""
        with self._database.read() as connection:
            return self._plan_rerun(
                connection, self._load(connection, run_id), from_job, only, all, latest, same_version
            )[1]

    def _plan_rerun(
        self,
        connection: Connection,
        run: records.Run,
        from_job: str | None,
        only: str | None,
        everything: bool,
        latest: bool,
        same_version: bool,
    ) -> tuple[int, list[str]]:
        if bool(from_job) + bool(only) + everything > 1 or (latest and same_version):
            raise BadInput("Give at most one of --from, --only and --all, and one of --latest and --same-version.")
        heads = tables.jobnets.c
        current = select(heads.version).where(heads.tenant == self.tenant, heads.name == run.jobnet, ~heads.deleted)
        newest = connection.execute(current).scalar() or run.version
        if newest != run.version and not (latest or same_version):
            raise Refused(
                f"{run.jobnet} has changed since run {run.id} was made. Choose with --latest or --same-version."
            )
        version = newest if latest else run.version
        plan = self.backend.catalog.get(connection, version).plan_at(run.scheduled_at)
        return version, plan_rerun(run, plan, from_job, only, everything).reset

    def _command(
        self,
        run_id: str,
        action: str,
        comment: str | None,
        key: str | None,
        options: dict[str, Any] | Callable[[Connection, records.Run], dict[str, Any]] | None = None,
    ) -> RunInFull:
        """Waits for the scheduler's answer if one is up. Otherwise the run's `commands` show it as not yet done."""
        with self._database.read() as connection:
            run = self._load(connection, run_id)
            of_run = select(_commands.done_at, _commands.error).where(
                _commands.tenant == self.tenant, _commands.subject == run_id
            )
            key = f"key:{key}" if key else self.backend.ids.attempt()
            this = of_run.where(_commands.action == action, _commands.key == key)
            if connection.execute(this).first() is None:
                given = options(connection, run) if callable(options) else options or {}
                if connection.execute(of_run.where(_commands.done_at.is_(None))).first() is None:
                    plan = self.backend.catalog.get(connection, run.version).plan_at(run.scheduled_at)
                    commands.check(run, plan, action, given.get("job"))
                row = {"tenant": self.tenant, "action": action, "subject": run_id, "at": self._database.now(connection)}
                row |= {"who": self.who, "comment": comment, "options": rows.to_json(given), "key": key}
                bulk.write(connection, (tables.commands, "add", [row]))
                self.backend.wake("commands")
            deadline = time.monotonic() + ANSWER_SECONDS * self._has_leader(connection)
            while (answer := connection.execute(this).one()).done_at is None and time.monotonic() < deadline:
                time.sleep(0.01)
        if answer.error:
            raise Refused(answer.error)
        return self.show(run_id)
