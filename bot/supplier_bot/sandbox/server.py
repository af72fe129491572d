"""The loopback HTTP server. The standard library's starts at once and can drop a connection on purpose."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from supplier_bot.sandbox.api import Api, Reply
from supplier_bot.sandbox.browser_ui import BrowserUi, static_file
from supplier_bot.sandbox.shapes import Json

BODY_BYTES = 2_000_000
FILES_BODY_BYTES = 150_000_000  # Ten files of 10 MB, in base64.
SHUTDOWN_POLL_SECONDS = 0.02
JSON_FORM_FIELDS = ("blocks", "view", "metadata")
SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Server(ThreadingTCPServer):
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port: int, api: Api, ui: BrowserUi) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.api = api
        self.ui = ui
        self.port: int = self.socket.getsockname()[1]

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=[SHUTDOWN_POLL_SECONDS], name="sandbox", daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Reports an error, unless it is only that a client was killed in mid-call."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._send(self._answer())

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, since `Sandbox.calls` is the log."""

    def _answer(self) -> Reply | None:
        path = urlsplit(self.path).path.split("/")[1:]
        is_upload = path[:1] == ["upload"]
        try:
            body = self._body(FILES_BODY_BYTES if is_upload or path == ["ui", "act"] else BODY_BYTES)
            args = {} if is_upload else self._arguments(body)
        except ValueError as error:
            return Reply.of({"ok": False, "error": "invalid_request", "detail": str(error)}, 400)
        if not self._is_local():
            return Reply.of({"ok": False, "error": "The sandbox answers only its own page, on this machine."}, 403)
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        match self.command, path:
            case _, ["api", method]:
                return self.server.api.call(method, bearer or args.pop("token", ""), args)
            case "GET", ["files-pri", file_id, *rest]:
                return self.server.api.download(file_id, bearer, to_view=rest[:-1] != ["download"])
            case "POST", ["upload", file_id]:
                return self.server.api.upload(file_id, body)
            case "POST", ["respond", key]:
                return self.server.api.respond(key, args)
            case "GET", ["ui", "state"]:
                return self.server.ui.state(args)
            case "GET", ["ui", "files", file_id]:
                return self.server.ui.file(file_id)
            case "POST", ["ui", "act"] if self._is_json():
                return self.server.ui.act(args)
            case "GET", [""] | ["archives", _, _]:
                return static_file("index.html")
            case "GET", ["static", name]:
                return static_file(name)
            case _:
                return Reply.of({"ok": False, "error": "There is no such page."}, 404)

    def _is_local(self) -> bool:
        """Says whether a call is local. With no sign-in, no other site may get in by a form or by rebinding."""
        host = self.headers.get("Host")
        own = (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}")
        return host in own and self.headers.get("Origin") in (None, f"http://{host}")

    def _is_json(self) -> bool:
        return self.headers.get_content_type() == "application/json"

    def _body(self, limit: int) -> bytes:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= limit:
            raise ValueError(f"a body may have at most {limit:,} bytes")
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError
        return body

    def _arguments(self, body: bytes) -> Json:
        if body and self._is_json():
            document = json.loads(body)
            if not isinstance(document, dict):
                raise ValueError("the body must be a JSON object")
            return document
        fields = parse_qsl(urlsplit(self.path).query) + parse_qsl(body.decode())
        return {name: json.loads(value) if name in JSON_FORM_FIELDS else value for name, value in fields}

    def _send(self, reply: Reply | None) -> None:
        if reply is None:
            return
        self.send_response(reply.status)
        content = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body))}
        for name, value in (SAFETY_HEADERS | content | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)
