"""Redis and PostgreSQL servers that belong to whoever starts them."""

import glob
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis
from psycopg.conninfo import conninfo_to_dict

from tests.harness.waiting import until

INITDB = "initdb", "-U", "jobnet", "-A", "trust", "-E", "UTF8", "--locale=C"


class NotInstalled(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    debian = sorted(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    if not found:
        raise NotInstalled(f"{name} is not installed")
    return found


class Server:
    process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _launch(self, command, **options):
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, **options)
        until(self._answers, what=f"{command[0]} answers; see {self.folder}/log")
        return self


class RedisServer(Server):
    """On a Unix socket, and also on a loopback port if `port` is given."""

    def __init__(self, *options, port=0):
        self.command = [program("redis-server"), "--save", "", "--port", str(port), "--bind", "127.0.0.1", *options]
        self.folder = Path(tempfile.mkdtemp(prefix="jobnet-redis-"))
        self.socket = str(self.folder / "redis.sock")
        self.url = f"redis://127.0.0.1:{port}/0" if port else f"unix://{self.socket}"

    def start(self):
        return self._launch([*self.command, "--unixsocket", self.socket, "--dir", str(self.folder)])

    def client(self):
        return redis.Redis(unix_socket_path=self.socket, decode_responses=True, retry=None)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            with self.client() as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.RedisError:
            return False

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class PostgresServer(Server):
    """On a Unix socket, and also on a loopback port if `port` is given. `durable=False` turns fsync off."""

    def __init__(self, *options, port=None, durable=False, made_by=INITDB):
        self.command = [
            program("postgres"),
            "-D",
            "data",
            "-p",
            str(port or 5432),
            "-c",
            "max_connections=300",
            *options,
        ]
        self.command += ["-h", "127.0.0.1" if port else "", *([] if durable else ["-F"])]
        create = [program(made_by[0]), *made_by[1:], "-D", "data", "--no-sync"]
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="jobnet-postgres-")), port
        self.user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        subprocess.run(create, cwd=self.folder, check=True, capture_output=True, **self.user)

    def start(self):
        return self._launch([*self.command, "-k", str(self.folder)], **self.user)

    def url(self, database="postgres"):
        if self.port:
            return f"postgresql://jobnet@127.0.0.1:{self.port}/{database}"
        return f"postgresql://jobnet@/{database}?host={self.folder}"

    def sql(self, statement):
        """Returns its rows, if it has any."""
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def new_database(self, superuser=True, copy_of=None):
        """Without `superuser`, the URL is that of a plain role which owns it. `copy_of` is another's URL."""
        name = f"db_{secrets.token_hex(6)}"
        if not superuser:
            self.sql(f"CREATE ROLE {name} LOGIN")
        template = conninfo_to_dict(copy_of)["dbname"] if copy_of else "DEFAULT"
        self.sql(f"CREATE DATABASE {name} OWNER {'jobnet' if superuser else name} TEMPLATE {template}")
        return self.url(name) if superuser else self.url(name).replace("//jobnet@", f"//{name}@")

    def drop_database(self, url):
        """Hundreds that are left would be written out to the disk, and take half a minute to remove."""
        self.sql(f"DROP DATABASE {conninfo_to_dict(url)['dbname']} WITH (FORCE)")

    def copy(self, streaming=False):
        """A server with a physical copy of this one's files, not yet started. With `streaming` it is a replica."""
        replica = ["--write-recovery-conf"] if streaming else []
        return PostgresServer(made_by=("pg_basebackup", f"--dbname={self.url()}", "--checkpoint=fast", *replica))

    def catch_up(self, primary):
        [(written,)] = primary.sql("SELECT pg_current_wal_flush_lsn()")
        until(lambda: self.sql(f"SELECT pg_last_wal_replay_lsn() >= '{written}'")[0][0], what="the replica has it all")

    def hold_back(self):
        """This replica gets nothing more."""
        self.sql("ALTER SYSTEM SET primary_conninfo = ''")
        self.sql("SELECT pg_reload_conf()")
        until(lambda: not self.sql("SELECT pid FROM pg_stat_wal_receiver"), what="the replica has stopped streaming")

    def promote(self):
        assert self.sql("SELECT pg_promote()") == [(True,)]

    def shut_down(self):
        """In order: its replicas get all that it has."""
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self):
        """At once, as in a crash: the next start replays the log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
