"""The files that a request holds, and which of them a name means."""

from collections.abc import Iterable

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.assessment import Flag
from supplier_agent.domain.rules.findings import Attachment
from supplier_agent.text.errors import InputError, NotFound
from supplier_agent.text.values import shorten

SHORT_HASH = 12


def current_files(case: Case) -> list[Attachment]:
    """Lists the files of the latest revision, those that the supplier sent, and the signed contracts."""
    sent = [file for reply in case.all_of(e.SupplierAnswered) for file in reply.attachments]
    signed = [event.attachment for event in case.all_of(e.ContractSigned)]
    return _stored([*case.attachments, *sent, *signed])


def all_files(case: Case) -> list[Attachment]:
    """Lists the current files together with those that a revision removed or replaced."""
    revisions: list[e.Submitted | e.Amended] = [*case.all_of(e.Submitted), *case.all_of(e.Amended)]
    return _stored([*(file for revision in revisions for file in revision.attachments), *current_files(case)])


def _stored(files: Iterable[Attachment]) -> list[Attachment]:
    return [file for file in dict.fromkeys(files) if file.hash]


def file_named(case: Case, name: str) -> Attachment:
    """Finds a file by its name or its hash. A current file comes before an earlier one of that name."""
    for files in (current_files(case), all_files(case)):
        found = [file for file in files if name in (file.name, file.hash, file.hash[:SHORT_HASH])]
        hashes = list(dict.fromkeys(file.hash[:SHORT_HASH] for file in found))
        if len(hashes) > 1:
            raise InputError(
                f"{case.id} has several files of that name. Give one of their hashes: {', '.join(hashes)}."
            )
        if found:
            return found[0]
    names = ", ".join(dict.fromkeys(file.name for file in all_files(case))) or "none"
    raise NotFound(f"{case.id} has no file named {shorten(name, 100)}. Its files: {names}.")


def left_out_flags(case: Case, superseded: Case) -> list[Flag]:
    """Flags the files of a superseded request that this one lacks, since what they said is no longer tested."""
    kept = {file.hash for file in case.attachments}
    names = ", ".join(file.name for file in _stored(superseded.attachments) if file.hash not in kept)
    text = f"Removed or replaced since {superseded.id}: {shorten(names, 200)}."
    return [Flag(kind="history", text=text)] if names else []
