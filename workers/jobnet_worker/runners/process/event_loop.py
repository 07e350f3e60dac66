"""The one event loop of a process's `async` jobs, so that a connection which a module keeps works in each of them."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from jobnet_worker.runners.process.state import serves_the_process

CANCEL_SECONDS = 3
_TURNS = 5
"""A task that was cancelled, or a connection that was closed, takes a few turns of the loop to end."""


class EventLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self.spoilt = False
        """Whether a job has left a task running, so that the process must not run another."""

    def run(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        loop, threads = self._loop, ThreadPoolExecutor(thread_name_prefix="asyncio")
        asyncio.set_event_loop(loop)
        loop.set_default_executor(threads)
        try:
            return loop.run_until_complete(coroutine)
        finally:
            loop.run_until_complete(self._settle())
            threads.shutdown(wait=not self.spoilt)
            if not self.spoilt and "asgiref.sync" in sys.modules:
                _end_asgirefs_thread(sys.modules["asgiref.sync"].SyncToAsync)

    async def _settle(self) -> None:
        for _ in range(_TURNS):
            await asyncio.sleep(0)
        if left := [each for each in asyncio.all_tasks() - {asyncio.current_task()} if not _is_shared(each)]:
            self.spoilt = True
            for each in left:
                each.cancel()
            await asyncio.wait(left, timeout=CANCEL_SECONDS)


def _end_asgirefs_thread(owner: Any) -> None:
    """Django's async queries run in it. Left, it would cost the process, and hand the next job its connections."""
    thread, owner.single_thread_executor = owner.single_thread_executor, ThreadPoolExecutor(1)
    if (database := sys.modules.get("django.db")) and sys.modules["django.conf"].settings.configured:
        thread.submit(database.connections.close_all)
    thread.shutdown()


def _is_shared(task: asyncio.Task[Any]) -> bool:
    frame = getattr(task.get_coro(), "cr_frame", None)
    return frame is not None and serves_the_process(frame.f_globals.get("__name__"))
