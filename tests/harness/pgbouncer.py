"""PgBouncer in transaction mode, in front of a `PostgresServer`."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.harness.servers import NotInstalled, Server


class PgBouncer(Server):
    """On a Unix socket. It hands out its `size` server connections in turn."""

    def __init__(self, postgres, size):
        self._program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        if not self._program:
            raise NotInstalled("pgbouncer is not installed")
        self._postgres, self.folder = postgres, Path(tempfile.mkdtemp(prefix="jobnet-pgbouncer-"))
        os.chown(self.folder, postgres.user.get("user", -1), -1)
        self._size = size
        self._configure(postgres)

    def _configure(self, postgres):
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={postgres.folder} port={postgres.port or 5432} user=jobnet\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = 5432\nauth_type = any\n"
            "admin_users = jobnet\nserver_login_retry = 1\n"
            f"pool_mode = transaction\ndefault_pool_size = {self._size}\nserver_round_robin = 1\n"
        )

    def start(self):
        return self._launch([self._program, "pgbouncer.ini"], **self._postgres.user)

    def new_database(self):
        return self._postgres.new_database().replace(str(self._postgres.folder), str(self.folder))

    def _command(self, command):
        with psycopg.connect(f"postgresql://jobnet@/pgbouncer?host={self.folder}", autocommit=True) as console:
            console.execute(command)

    @contextmanager
    def switching_to(self, postgres):
        """Its clients wait meanwhile, and keep their connections."""
        self._command("PAUSE")
        yield
        self._configure(postgres)
        self._command("RELOAD")
        self._command("RESUME")

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            psycopg.connect(f"postgresql://jobnet@/postgres?host={self.folder}").close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
