"""Everything the app sends to Slack (Web API calls, posts to a response_url, files), and its failures to order."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from supplier_bot.sandbox import posting
from supplier_bot.sandbox.errors import ApiError, Breach
from supplier_bot.sandbox.methods import METHODS, Request
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.tiers import Tiers
from supplier_bot.sandbox.workspace import Workspace

RESPONSE_URL = "response_url"
RESPONSE_URL_USES = 5
DOWNLOAD = "url_private"
UPLOAD = "upload_url"
SIGN_IN_PAGE = b"<!DOCTYPE html><html lang=en><title>Slack</title><h1>Sign in to your workspace</h1></html>"


@dataclass
class Fault:
    method: str
    times: int | None
    error: str
    retry_after: int
    when: Callable[[Json], object] | None
    drop: bool


class Faults:
    def __init__(self, latency: Callable[[], float]) -> None:
        self._latency = latency
        self._planned: list[Fault] = []
        self.tiers: Tiers | None = None
        self._lock = threading.RLock()
        self._stopped = threading.Event()

    def plan(self, fault: Fault) -> None:
        with self._lock:
            self._planned.append(fault)

    def mend(self) -> None:
        with self._lock:
            self._planned.clear()

    def take(self, method: str, args: Json) -> Fault | None:
        with self._lock:
            for fault in self._planned:
                if fault.method == method and fault.times != 0 and (fault.when is None or fault.when(args)):
                    if fault.times is not None:
                        fault.times -= 1
                    return fault
            if self.tiers and (wait := self.tiers.wait_for(method)):
                return Fault(method, times=1, error="ratelimited", retry_after=wait, when=None, drop=False)
        return None

    def delay(self) -> None:
        self._stopped.wait(self._latency())

    def stop(self) -> None:
        self._stopped.set()


@dataclass(frozen=True)
class Call:
    method: str
    args: Json
    at: float
    error: str | None


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    content_type: str = "application/json; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, body: Json, status: int = 200, headers: dict[str, str] | None = None) -> "Reply":
        return cls(status, json.dumps(body).encode(), headers=headers or {})


class Api:
    """Answers with a reply, or with None where the connection is to drop."""

    def __init__(self, workspace: Workspace, faults: Faults) -> None:
        self.calls: list[Call] = []
        self._workspace = workspace
        self._faults = faults

    def call(self, name: str, token: str, args: Json) -> Reply | None:
        return self._serve(name, args, lambda request: self._run_method(name, token, request), error_status=200)

    def respond(self, key: str, args: Json) -> Reply | None:
        return self._serve(RESPONSE_URL, args, lambda request: self._use_response_url(key, request), error_status=404)

    def download(self, file_id: str, token: str, *, to_view: bool) -> Reply | None:
        return self._transfer(DOWNLOAD, file_id, lambda: self._send_file(file_id, token, to_view))

    def upload(self, file_id: str, data: bytes) -> Reply | None:
        return self._transfer(UPLOAD, file_id, lambda: self._take_file(file_id, data))

    def _transfer(self, name: str, file_id: str, run: Callable[[], Reply]) -> Reply | None:
        """Serves a download or an upload. The file host speaks no JSON, so a fault is only an HTTP status."""
        args, at = {"file": file_id}, time.monotonic()
        fault = self._faults.take(name, args)
        self._faults.delay()
        with self._workspace.changing():
            if fault and not fault.drop:
                status = 429 if fault.error == "ratelimited" else 503
                reply = Reply(status, b"", "text/plain", {"Retry-After": str(fault.retry_after)})
            else:
                reply = run()
            dropped = fault and fault.drop
            error = None if reply.status == 200 else f"http_{reply.status}"
            self.calls.append(Call(name, args, at, "dropped" if dropped else error))
        return None if dropped else reply

    def _send_file(self, file_id: str, token: str, to_view: bool) -> Reply:
        workspace = self._workspace
        if token != workspace.bot_token or "files:read" not in workspace.manifest.scopes:
            return Reply(200, SIGN_IN_PAGE, "text/html; charset=utf-8")
        if (file := workspace.files.get(file_id)) is None:
            return Reply(404, b"Not found", "text/plain")
        if to_view and file.mimetype == "application/pdf":  # Slack sends these on to another host.
            return Reply(302, b"", "text/plain", {"Location": f"https://files.invalid/{file.id}"})
        return Reply(200, file.data, file.mimetype, {"Content-Disposition": "attachment"})

    def _take_file(self, file_id: str, data: bytes) -> Reply:
        if (upload := self._workspace.uploads.get(file_id)) is None:
            return Reply(404, b"Not found", "text/plain")
        if len(data) != upload.length:
            self._workspace.report(f"{UPLOAD}: {len(data)} bytes were sent, and {upload.length} announced")
            return Reply(400, b"Wrong length", "text/plain")
        upload.file = replace(upload.file, data=data)
        return Reply(200, f"OK - {len(data)}".encode(), "text/plain")

    def _serve(self, name: str, args: Json, run: Callable[[Request], Json], error_status: int) -> Reply | None:
        request = Request(self._workspace, args, time.monotonic())
        fault = self._faults.take(name, args)
        self._faults.delay()
        headers = {"x-oauth-scopes": ",".join(sorted(self._workspace.manifest.scopes))}
        with self._workspace.changing():
            try:
                if fault and not fault.drop:
                    raise ApiError(fault.error)
                status, body = 200, {"ok": True, **run(request)}
            except ApiError as error:
                if isinstance(error, Breach):
                    self._workspace.report(f"{name}: {error}")
                status, body = error_status, {"ok": False, "error": error.code, **error.details}
            self.calls.append(Call(name, args, request.at, "dropped" if fault and fault.drop else body.get("error")))
        if fault and fault.drop:
            return None
        if fault and fault.error == "ratelimited":
            return Reply.of(body, 429, {**headers, "Retry-After": str(fault.retry_after)})
        return Reply.of(body, status, headers)

    def _run_method(self, name: str, token: str, request: Request) -> Json:
        if name not in METHODS:
            raise Breach("unknown_method")
        method = METHODS[name]
        if not token:
            raise ApiError("not_authed")
        if token not in (self._workspace.bot_token, self._workspace.app_token):
            raise ApiError("invalid_auth")
        if method.app_level != (token == self._workspace.app_token):
            raise ApiError("not_allowed_token_type")
        if method.scope:
            request.require_scope(method.scope)
        return method.handle(request)

    def _use_response_url(self, key: str, request: Request) -> Json:
        workspace, args = self._workspace, request.args
        grant = workspace.response_urls.get(key)
        if grant is None:
            raise ApiError("invalid_token")
        if request.at > grant.expires:
            raise Breach("expired_url")
        if grant.uses >= RESPONSE_URL_USES:
            raise Breach("used_url")
        grant.uses += 1
        channel = workspace.channels[grant.channel]
        clicked = channel.get(grant.clicked_ts or "")
        if clicked and posting.is_set(args.get("delete_original")):
            channel.remove(clicked)
        elif clicked and posting.is_set(args.get("replace_original", True)):
            posting.rewrite(workspace, clicked, args)
        else:
            posting.answer(workspace, channel, grant.user, args)
        return {}
