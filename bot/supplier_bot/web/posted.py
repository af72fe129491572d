"""What a posted form holds."""

from starlette.datastructures import FormData, UploadFile

from supplier_agent.service.uploads import Upload

MAX_FORM_BYTES = 50_000_000
MAX_FILE_PARTS = 100  # Above the limit on attachments, so that the service can word that one.


def texts(form: FormData) -> dict[str, str]:
    """Gives the typed values. A browser sends each line break as two characters, but counted it as one."""
    return {name: value.replace("\r\n", "\n") for name, value in form.items() if isinstance(value, str)}


def uploads(form: FormData, name: str) -> list[Upload]:
    """Reads the files from disk. A browser sends one part with no file name when nothing was chosen."""
    files = [file for file in form.getlist(name) if isinstance(file, UploadFile)]
    return [Upload(file.filename or "", file.file.read()) for file in files if file.filename or file.size]
