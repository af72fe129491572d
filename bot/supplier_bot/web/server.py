"""Runs the HTTP routes in a background thread."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import uvicorn
from fastapi import FastAPI

from supplier_agent.text.errors import SetupError
from supplier_bot.settings import address


class Server:
    def __init__(self, host: str, port: int) -> None:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise SetupError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
            ) from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._listener, self.port = listener, listener.getsockname()[1]
        self.url = address(host, self.port)

    @contextmanager
    def serving(self, web: FastAPI) -> Iterator[Self]:
        config = uvicorn.Config(
            web, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=3
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([self._listener],), name="http", daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            yield self
        finally:
            server.should_exit = True
            thread.join()
