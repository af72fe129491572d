"""Real `serve` processes, forked from one that has the imports done, so that a start is cheap."""

import multiprocessing
import os
import re
import sys
from contextlib import closing
from functools import cached_property
from http.client import HTTPConnection
from urllib.parse import urlsplit

from supplier_bot.cli import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "alembic.command",
        "anyio._backends._asyncio",
        "google.protobuf.descriptor_pool",
        "lancedb",
        "langchain_core.tracers.context",
        "langgraph.checkpoint.postgres",
        "pytest",  # A child runs the parent's main script again.
        "sqlalchemy.dialects.postgresql",
        "supplier_agent.workflow.graph",
        "supplier_bot.cli",
        "supplier_bot.serve",
        "supplier_bot.slack.connection",
        "supplier_bot.slack.listeners",
        "supplier_bot.slack.publisher",
        "supplier_bot.web.app",
        "supplier_bot.web.server",
        "supplier_bot.wiring",
        "uvicorn.protocols.http.auto",
    ]
)


def _serve(environment, folder, output):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    os.dup2(output.fileno(), 1)
    os.dup2(os.open("serve.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    sys.argv = ["supplier-bot", "serve"]
    main()


class Replica:
    def __init__(self, office):
        self._log = office.folder / "serve.log"
        self._output, theirs = FORKS.Pipe(duplex=False)
        with theirs:
            self.process = FORKS.Process(target=_serve, args=(os.environ | office.env, office.folder, theirs))
            self.process.start()

    @cached_property
    def url(self):
        """Waits until the process is ready."""
        with os.fdopen(self._output.fileno(), closefd=False) as output:
            ready = re.search(r"Health: (\S+)/health", output.readline())
        assert ready, self._log.read_text()[-3000:]
        return ready[1]

    def health(self):
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status

    def kill(self):
        self.process.kill()
        self.process.join()
        self._output.close()


class Replicas:
    """The processes on one store, and the load balancer in front of them."""

    def __init__(self, office):
        self._office = office
        self.live = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill_all()
        if (log := self._office.folder / "serve.log").exists():
            troubles = [line[:400] for line in log.read_text().splitlines() if '"INFO"' not in line]
            print(*troubles[-20:], sep="\n")  # Shown if the test failed.

    def start(self, count=1):
        """Starts them at the same moment, and returns them once all are ready."""
        new = [Replica(self._office) for _ in range(count)]
        self.live += new
        self._route()
        return new

    def kill(self, replica):
        assert replica.process.is_alive(), "The process ended by itself"
        replica.kill()
        self.live.remove(replica)
        self._route()

    def kill_all(self):
        while self.live:
            self.live.pop().kill()
        self._route()

    def _route(self):
        self._office.slack.request_urls = [f"{replica.url}/slack/events" for replica in self.live]
