"""Looking a file up, and the first and last steps of an upload."""

import json

from supplier_bot.sandbox import posting
from supplier_bot.sandbox.errors import Breach
from supplier_bot.sandbox.files import File, Upload
from supplier_bot.sandbox.methods.registry import Request, method
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import BOT_USER_ID


@method("files.info", "files:read")
def info(request: Request) -> Json:
    return {"file": request.workspace.file(request["file"]).describe(request.workspace.url)}


@method("files.getUploadURLExternal", "files:write")
def begin_upload(request: Request) -> Json:
    length = str(request.args.get("length", ""))
    if not length.isdecimal() or not int(length):
        raise Breach("missing_argument", "length must be greater than 0")
    file = File(request["filename"], b"", BOT_USER_ID)
    request.workspace.uploads[file.id] = Upload(file, int(length))
    return {"upload_url": f"{request.workspace.url}/upload/{file.id}", "file_id": file.id}


@method("files.completeUploadExternal", "files:write")
def complete_upload(request: Request) -> Json:
    """Shares the files in a channel, given by id only. With no channel, they are kept and shown to nobody."""
    workspace, args = request.workspace, request.args
    uploads = [workspace.uploads.get(file_id) for file_id in _file_ids(request)]
    files = tuple(upload.file for upload in uploads if upload and upload.file.data)
    if len(files) < len(uploads):
        raise Breach("file_not_found")
    if args.get("channel_id"):
        comment = {"text": args.get("initial_comment"), "thread_ts": args.get("thread_ts")}
        posting.post(workspace, request.joined_channel(request["channel_id"]), comment, shared=files)
    for file in files:
        workspace.files[file.id] = workspace.uploads.pop(file.id).file
    return {"files": [file.describe(workspace.url) for file in files]}


def _file_ids(request: Request) -> list[str]:
    try:
        listed = request.args["files"]
        ids = [str(entry["id"]) for entry in (json.loads(listed) if isinstance(listed, str) else listed)]
    except (KeyError, TypeError, ValueError):
        ids = []
    if not ids:
        raise Breach("invalid_arguments", "files must be a list of objects with an id")
    return list(dict.fromkeys(ids))
