"""Has the schedules that callers commit with their own work carried out, in a thread beside the leader.

A caller mostly does so itself as it commits. This is for one that cannot, or that has died in between.
"""

import logging
import threading
from collections.abc import Callable

from jobnet.errors import Unreachable
from jobnet.store import schedule_requests
from jobnet.store.database import Database

log = logging.getLogger(__name__)

CarryOut = Callable[[str, int], None]
"""Carries out so many of a tenant's requests. That is a client's work, which no service may import."""
REST_SECONDS = 1
IN_A_TENANTS_TURN = 20
HEAD_START_SECONDS = 2


class RequestedSchedules:
    def __init__(self, database: Database, carry_out: CarryOut) -> None:
        self._database, self._carry_out = database, carry_out
        self._over, self._caught_up = threading.Event(), threading.Event()

    def __enter__(self) -> "RequestedSchedules":
        """It waits briefly, so that a new leader does not fire a schedule that was removed while none was up."""
        threading.Thread(target=self._run, name="schedules", daemon=True).start()
        self._caught_up.wait(HEAD_START_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()

    def _run(self) -> None:
        while not self._over.is_set():
            try:
                if self.take_turns():
                    continue
            except Unreachable:
                pass  # The leader says so.
            except Exception:
                log.exception("Carrying out requested schedules failed.")
            self._caught_up.set()
            self._over.wait(REST_SECONDS)

    def take_turns(self) -> bool:
        """Returns whether there were any."""
        with self._database.read() as connection:
            tenants = schedule_requests.tenants(connection)
        for tenant in tenants:
            self._carry_out(tenant, IN_A_TENANTS_TURN)
        return bool(tenants)
