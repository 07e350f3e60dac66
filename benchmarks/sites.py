"""Fresh servers for each measurement, so that none inherits another's tables, vacuum or checkpoint."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.systems import Site
from tests.harness.servers import PostgresServer, RedisServer


@contextmanager
def fresh_site() -> Iterator[Site]:
    with (
        tempfile.TemporaryDirectory(prefix="jobnet-bench-", ignore_cleanup_errors=True) as folder,
        PostgresServer(durable=True) as postgres,
        RedisServer() as redis,
    ):
        try:
            yield Site(folder, postgres.new_database(), redis.socket, postgres.process.pid, redis.process.pid)
        except Exception as error:
            for log in sorted(Path(folder).glob("*.log")):
                error.add_note(f"--- The end of {log.name}:\n{log.read_text(errors='replace')[-1500:]}")
            raise
