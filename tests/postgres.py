"""A private PostgreSQL server on loopback, in a folder that is thrown away."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    found = shutil.which("pg_ctl") or (debian and debian[-1])
    return Path(found).parent if found else None


class Postgres:
    def __init__(self, parent=None):
        self._programs = find_programs()
        if self._programs is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's server programs")
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self._user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c max_connections=200"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", "-o", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)

    def url(self, name):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        yield self.url(name)
        with psycopg.connect(self.url("postgres"), autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def pooled(self, url):
        """The same database behind PgBouncer in transaction mode, which takes its few sessions in turn."""
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PgBouncer")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (self.folder / "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            "server_round_robin = 1\n"
        )
        with subprocess.Popen(
            [program, "pool.ini"], cwd=self.folder, user=self._user, stderr=subprocess.PIPE
        ) as pooler:
            try:
                assert any(b"process up" in line for line in pooler.stderr)
                yield url.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.kill()

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=check, stdout=subprocess.DEVNULL)
