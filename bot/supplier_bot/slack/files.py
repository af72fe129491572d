"""Files from and to Slack."""

import asyncio
from typing import TYPE_CHECKING, Any

from supplier_agent.model.event_loop import wait_for
from supplier_agent.text.errors import InputError
from supplier_bot.slack.api import SlackApi, SlackFault

if TYPE_CHECKING:
    import httpx

DEADLINE_SECONDS = 60.0
FILE_HOST = "https://files.slack.com"
_DOWNLOAD = "file download"
_GONE = "The file is no longer in Slack. Attach it again."
_NO_ACCESS = (
    "Slack did not let the bot read the file. "
    "Ask an admin to give the app the scope files:read and reinstall it, then attach the file again."
)
_ELSEWHERE = "The file is not stored in Slack. Attach the file itself, not a link to it."
_LASTING = {"file_not_found": _GONE, "file_deleted": _GONE, "missing_scope": _NO_ACCESS, "access_denied": _NO_ACCESS}


def download(api: SlackApi, file: dict[str, Any], limit: int, deadline: float = DEADLINE_SECONDS) -> bytes:
    """Fetches at most `limit` bytes. An InputError will last, and a SlackFault may pass. Neither names the file."""
    if file.get("file_access") == "check_file_info" or not _address(file):
        file = _look_up(api, file["id"])
    if file.get("mode") == "tombstone":
        raise InputError(_GONE)
    if (file.get("size") or 0) > limit:
        raise _too_large(limit)
    url = _address(file)
    # The slash ends the host, so nothing after it can name another.
    if not url.startswith((f"{FILE_HOST}/", "/".join(api.client.base_url.split("/")[:3]) + "/")):
        raise InputError(_ELSEWHERE)
    return wait_for(_fetch(url, api.client.token or "", limit, deadline))


def upload(api: SlackApi, channel: str, name: str, data: bytes, comment: str) -> None:
    """Shares a file in a channel or a direct message, given by its id and never a person's. `comment` is mrkdwn."""
    if not data:
        raise InputError(f"{name} is empty, and Slack takes no empty file. Send one that has content.")
    api.call("files.upload_v2", channel=channel, filename=name, file=data, initial_comment=comment or None)


def _address(file: dict[str, Any]) -> str:
    """Prefers the address for downloads, since for a PDF the other redirects to a host that must not get the token."""
    return str(file.get("url_private_download") or file.get("url_private") or "")


def _look_up(api: SlackApi, file_id: str) -> dict[str, Any]:
    try:
        return dict(api.call("files.info", file=file_id)["file"])
    except SlackFault as fault:
        if fault.code in _LASTING:
            raise InputError(_LASTING[fault.code]) from None
        raise


async def _fetch(url: str, token: str, limit: int, deadline: float) -> bytes:
    """Reads the file under one deadline. A socket's time-out bounds each read, and a dripping reply outlasts it."""
    import httpx

    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
    data = bytearray()
    try:
        async with (
            httpx.AsyncClient(follow_redirects=False, timeout=None) as client,
            asyncio.timeout(deadline),
            client.stream("GET", url, headers=headers) as reply,
        ):
            _require_file(reply)
            async for chunk in reply.aiter_bytes():
                data += chunk
                if len(data) > limit:
                    raise _too_large(limit)
    except httpx.InvalidURL:
        raise InputError(_ELSEWHERE) from None
    except (httpx.HTTPError, OSError):
        raise SlackFault(_DOWNLOAD, "no_answer") from None
    return bytes(data)


def _require_file(reply: "httpx.Response") -> None:
    status = reply.status_code
    if status == 429:
        seconds = reply.headers.get("retry-after", "")
        raise SlackFault(_DOWNLOAD, "ratelimited", float(seconds) if seconds.isdecimal() else 1.0)
    if status >= 500 or status == 408:
        raise SlackFault(_DOWNLOAD, "no_answer")
    if status in (404, 410):
        raise InputError(_GONE)
    # A token that may not read files gets a redirect, or the sign-in page with HTTP 200.
    if status != 200:
        raise InputError(_NO_ACCESS)
    is_attached = reply.headers.get("content-disposition", "").lower().startswith("attachment")
    if reply.headers.get("content-type", "").lower().startswith("text/html") and not is_attached:
        raise InputError(f"{_NO_ACCESS} If the file is a web page, save it as a PDF first.")


def _too_large(limit: int) -> InputError:
    size = f"{limit / 2**20:.0f} MB" if limit >= 2**20 else f"{limit:,} bytes"
    return InputError(f"The file is larger than {size}. Attach a smaller copy, or only the pages that matter.")
