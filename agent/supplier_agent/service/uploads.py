"""Files on their way into a request, or out of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS, Attachment
from supplier_agent.files.documents import MAX_FILE_BYTES, too_large
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import clean_text, shorten


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = b""
    fault: str = ""  # Why a door could not fetch it.

    @property
    def attachment(self) -> Attachment:
        name = " ".join(clean_text(shorten(self.name, 100), 100).split()) or "unnamed"
        fault = self.fault
        if len(self.data) > MAX_FILE_BYTES:
            fault = too_large(name)
        return Attachment(name=name, hash="" if fault else content_hash(self.data), fault=fault)


def attach(
    kept: Sequence[Attachment], uploads: Sequence[Upload], dropped: Collection[str] = ()
) -> tuple[Attachment, ...]:
    """Works out a revision's files. A new file replaces an earlier one of its name."""
    if unknown := set(dropped) - {file.name for file in kept}:
        raise InputError(f"No attachment is named {shorten(min(unknown), 100)}. Check the name.")
    new = [upload.attachment for upload in uploads]
    gone = {*dropped, *(file.name for file in new)}
    files = tuple(dict.fromkeys([*(file for file in kept if file.name not in gone), *new]))
    if len(files) > MAX_ATTACHMENTS:
        raise InputError(f"A request can have {MAX_ATTACHMENTS} files. Leave some out, or join them into one.")
    return files
