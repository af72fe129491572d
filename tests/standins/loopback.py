"""The HTTP plumbing that the stand-ins share."""

import json
import socket
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer


@dataclass(frozen=True)
class Raw:
    """An HTTP reply. A body that is not text or bytes is sent as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Drip:
    """A reply that begins with `start` and goes on a byte at a time, for ever."""

    start: bytes = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 1000000\r\n\r\n"
    hung_up: threading.Event = field(default_factory=threading.Event)


class StandIn:
    """Serves `respond(path, headers, body) -> Raw | Drip` on a free loopback port."""

    def __enter__(self):
        self.stopping = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        with socket.create_connection(self._server.server_address):  # Wakes the accepting thread.
            self._thread.join()
        self._server.server_close()

    def serve(self, method, target, headers, body):
        """Override this to see the method and the query too. None hangs up with no reply."""
        return self.respond(target.partition("?")[0], headers, body)

    def _serve(self):
        while not self.stopping.is_set():
            self._server.handle_request()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    server_bind = TCPServer.server_bind  # HTTPServer's own looks up the host's name, which can take seconds.

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # A client that gave up is no fault.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        received = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.stand_in.serve(self.command, self.path, self.headers, received)
        if reply is None:
            return
        if isinstance(reply, Drip):
            self._drip(reply)
            return
        body = reply.body if isinstance(reply.body, str | bytes) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST

    def _drip(self, drip):
        try:
            self.wfile.write(drip.start)
            while not self.server.stand_in.stopping.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            drip.hung_up.set()

    def log_message(self, *_):
        """Keep test output clean."""
