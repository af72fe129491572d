"""A draft of the pack: the files that were in force, with some replaced, added or removed."""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property
from itertools import islice
from typing import Literal

import rfc8785

from supplier_agent.files.decoding import decode
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.policy.pack import MAX_RULES_BYTES, RULES_FILE, Pack
from supplier_agent.policy.pack_files import Files, as_folder, read_folder, without_cases
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import shorten

MAX_FILES = 2000
MAX_DRAFT_BYTES = 200_000_000
MAX_NAME_BYTES = 200
MAX_DIFF_LINES = 5000
FIXED_TABLE = "details"  # It guards bank accounts, so no change made this way may weaken it.
Fate = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class Draft:
    files: Files
    before: Files
    stale: bool = False  # What it started from is no longer in force.

    @cached_property
    def base(self) -> str:
        return Pack(self.before).version

    @cached_property
    def stored(self) -> bytes:
        """Gives the form in which it is kept, which names two stored listings."""
        return rfc8785.dumps({"base": self.base, "files": Pack(self.files).version})

    @property
    def id(self) -> str:
        """Is empty for the pack in force, which is not stored as a draft."""
        return content_hash(self.stored) if self.edits else ""

    @cached_property
    def pack(self) -> Pack:
        return without_cases(self.files)

    @property
    def edits(self) -> list[tuple[str, Fate]]:
        fates: dict[str, Fate] = {name: "removed" for name in self.before if name not in self.files}
        for name, data in self.files.items():
            if data != self.before.get(name):
                fates[name] = "changed" if name in self.before else "added"
        return sorted(fates.items())

    def diff(self, name: str) -> list[str]:
        """Lists the lines that go and come, each after - or +. A file that is not short text has none."""
        if name.lower().endswith((".pdf", ".docx", ".xlsx")):
            return []
        try:
            old, new = (_text(files, name).splitlines() for files in (self.before, self.files))
        except InputError:
            return []
        if max(len(old), len(new)) > MAX_DIFF_LINES:
            return []
        return [line for line in islice(unified_diff(old, new, n=0, lineterm=""), 2, None) if line[0] in "+-"]

    def edited(self, edits: Mapping[str, bytes | None]) -> "Draft":
        """Replaces, adds or removes files. A name in other letter case is the same file, as on most desks."""
        files = dict(self.files)
        spelled = {name.casefold(): name for name in files}
        for typed, data in edits.items():
            name = unicodedata.normalize("NFC", typed.strip())
            name = name if name in files else spelled.setdefault(name.casefold(), name)
            if data is None:
                files.pop(name, None)
            else:
                _check_file(name, data)
                files[name] = data
        return self.holding(_as_read(files))

    def holding(self, files: Files, *, as_installed: bool = False) -> "Draft":
        """`as_installed`: these are the files of the policy folder, whose fixed table is in force anyway."""
        if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_DRAFT_BYTES:
            raise InputError(f"A pack may hold {MAX_FILES:,} files and {MAX_DRAFT_BYTES:,} bytes. Remove some.")
        new = _fixed_table(files)
        if not as_installed and new not in (None, _fixed_table(self.before) or {}, _fixed_table(self.files)):
            raise InputError(f"The [{FIXED_TABLE}] table of {RULES_FILE} cannot be changed here. Leave it as it was.")
        return Draft(files, self.before, self.stale)


def _check_file(name: str, data: bytes) -> None:
    odd = not name.isprintable() or "\\" in name or ":" in name or {"", ".", ".."} & set(name.split("/"))
    if odd or len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"{shorten(name, 60)!r} cannot name a file of the pack. Use a short name, such as gifts.md.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Split it.")


def _as_read(files: Files) -> Files:
    """Keeps the files as a folder would give them, so that a download is the same pack."""
    try:
        with as_folder(files) as folder:
            read = read_folder(folder)
    except SetupError as error:
        raise InputError("That would leave the pack with no policies and no rules. Keep at least one file.") from error
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError("A file and a folder of the pack would have the same name. Rename one.") from error
    kept = {name.casefold() for name in read}
    for name in files:
        if name.casefold() not in kept:
            raise InputError(f"A pack does not read {name}. Save a policy as PDF, Word (.docx), Markdown or text.")
    return read


def _text(files: Files, name: str) -> str:
    return decode(files[name], name) if files.get(name) else ""


def _fixed_table(files: Files) -> dict[str, object] | None:
    """Gives None for rules that cannot be read. Such a draft has a fault, and cannot be proposed."""
    if len(files.get(RULES_FILE, b"")) > MAX_RULES_BYTES:
        return None
    try:
        tables = tomllib.loads(_text(files, RULES_FILE))
    except (InputError, ValueError, RecursionError):
        return None
    return {name: table for name, table in tables.items() if name.casefold() == FIXED_TABLE}
