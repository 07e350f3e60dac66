"""Procrastinate, with async tasks, which spare it a thread for each job. It keeps finished jobs, as by default."""

import sys

from procrastinate import App, PsycopgConnector

from benchmarks.starts import record
from benchmarks.systems import SLOTS, Herd, System
from benchmarks.workloads import CHAIN_LENGTH

POLL_SECONDS = 0.05
"""A notification that comes during a fetch is lost, and the default would then stall a job for 5 s."""


def make_app(url: str) -> App:
    app = App(connector=PsycopgConnector(conninfo=url, min_size=SLOTS + 2, max_size=SLOTS + 2))

    @app.task(name="job")
    async def job(tag: str = "-", timestamp: int = 0) -> None:
        record(tag)

    @app.task(name="hop")
    async def hop(left: int) -> None:
        record()
        if left > 1:
            await hop.defer_async(left=left - 1)

    return app


class Procrastinate(System):
    processes = 1

    def start(self) -> None:
        self._app = self.cleanup.enter_context(make_app(self.site.database_url).open())
        self._app.schema_manager.apply_schema()
        count, at = (self.herd.count, self.herd.at) if self.herd else (0, 0)
        for number in range(self.processes):
            # Every worker that knows a schedule tries to defer it, so only one is told.
            self.spawn(f"worker{number}", self.site.database_url, SLOTS // self.processes, 0 if number else count, at)

    def submit(self) -> None:
        self._app.tasks["job"].defer()

    def submit_many(self, count: int) -> None:
        self._app.tasks["job"].batch_defer(*[{}] * count)

    def submit_chain(self) -> None:
        self._app.tasks["hop"].defer(left=CHAIN_LENGTH)


class TwoProcrastinates(Procrastinate):
    processes = 2


def main(url: str, slots: str, count: str, at: str) -> None:
    app, herd = make_app(url), Herd(int(count), int(at))
    for tag in herd.tags:
        app.periodic(cron=f"{herd.moment:%M %H * * * %S}", periodic_id=tag, task_kwargs={"tag": tag})(app.tasks["job"])
    app.run_worker(concurrency=int(slots), fetch_job_polling_interval=POLL_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
