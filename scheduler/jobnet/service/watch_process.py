"""Keeps the watch for deadlines at risk going beside the leader, for as long as any jobnet has a deadline.

The watch itself is `jobnet.cli.watch`. The leader's loop only ever sets a flag here, and so never waits for it.
"""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from jobnet.engine.messages import Changes
from jobnet.engine.records import FAILED, SUCCEEDED
from jobnet.errors import Unreachable
from jobnet.store import deadlines
from jobnet.store.database import Database

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
RESTART_SECONDS = 5


class WatchProcess:
    def __init__(self, database: Database, url: str, wake_sender: Callable[[], None]) -> None:
        self._database, self._url, self._wake_sender = database, url, wake_sender
        self._process: subprocess.Popen[bytes] | None = None
        self._news, self._over = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)

    def __enter__(self) -> "WatchProcess":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over = True
        self._news.set()
        if process := self._process:
            process.kill()

    def notice(self, changes: Changes) -> None:
        """After a failure, the watch looks without waiting for its turn."""
        if self._process and (
            any(job.phase in FAILED for job in changes.jobs.values())
            or any(run.ended_at and run.state not in SUCCEEDED for run in changes.runs.values())
        ):
            self._news.set()

    def _run(self) -> None:
        while not self._over:
            has_news = self._news.wait(LOOK_SECONDS)
            self._news.clear()
            try:
                with suppress(Unreachable):  # The leader says so.
                    self._tend(has_news)
            except OSError as error:
                log.error("The watch for deadlines cannot run: %s.", error)
                time.sleep(RESTART_SECONDS)
            time.sleep(0.1)
        self._stop()

    def _tend(self, has_news: bool) -> None:
        if self._over:
            return
        with self._database.read() as connection:
            is_needed = deadlines.any_is_set(connection)
        if is_needed:
            self._wake_sender()  # The watch may have stored an alert, and so may that of a former leader.
        if self._process and (code := self._process.poll()) is not None and not self._over:
            log.error("The watch for deadlines ended with code %d. Starting it again.", code)
            self._stop()
            time.sleep(RESTART_SECONDS)
        elif not is_needed:
            self._stop()
        elif self._process is None:
            self._start()
        elif has_news:
            self._tell("")

    def _start(self) -> None:
        # In a group of its own, so that a Ctrl-C reaches only the scheduler. It ends when its input closes.
        command = [sys.executable, "-P", "-m", "jobnet.cli.watch"]
        self._process = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, process_group=0)
        self._tell(self._url)

    def _tell(self, line: str) -> None:
        assert self._process
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{line}\n".encode())

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            assert process.stdin
            process.kill()
            process.stdin.close()
            process.wait()
