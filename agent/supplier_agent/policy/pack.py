"""A policy pack: prose that is searched and quoted, and the rules that decide."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import rfc8785

from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.passage import Passage
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.files.decoding import decode
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.policy.prose import PROSE_SUFFIXES, UNSUPPORTED_SUFFIXES, Prose, read_prose
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import nearest

RULES_FILE = "rules.toml"
CASES_FOLDER = "evals"
MAX_RULES_BYTES = 1_000_000
_CLUTTER = (".", "~$", "__macosx", "lost+found", "thumbs.db", "desktop.ini", "icon\r")


class Pack:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.listing = rfc8785.dumps({name: content_hash(data) for name, data in files.items()})
        self.version = content_hash(self.listing)

    @cached_property
    def _prose(self) -> Prose:
        return read_prose({name: data for name, data in self.files.items() if name != RULES_FILE})

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self._prose.passages

    @property
    def skipped(self) -> tuple[str, ...]:
        """Give one sentence for each file that was not read in full: its name, the cause and the remedy."""
        return self._prose.skipped

    @cached_property
    def by_id(self) -> dict[str, Passage]:
        """Map ids to passages. A file's name stands for its first passage, so that a rule can cite a whole page."""
        first = {p.file: Passage(p.file, p.title, p.text, p.file) for p in reversed(self.passages)}
        return first | {passage.policy_id: passage for passage in self.passages}

    @property
    def rules_text(self) -> str:
        if len(self.files[RULES_FILE]) > MAX_RULES_BYTES:
            raise InputError(f"{RULES_FILE} is larger than the limit of {MAX_RULES_BYTES:,} bytes. Shorten it.")
        return decode(self.files[RULES_FILE], RULES_FILE)

    @cached_property
    def gate(self) -> Gate:
        if RULES_FILE not in self.files:
            raise SetupError(
                f"The policy pack has no {RULES_FILE}, so it can be searched but takes no requests. "
                "Add one; `supplier-bot init DIR` writes an example."
            )
        try:
            return Gate(parse_rules(self.rules_text))
        except InputError as error:
            raise SetupError(str(error)) from error

    def checked(self) -> "Pack":
        """Raise unless the pack can take requests."""
        for policy_id in self.gate.book.policy_ids:
            if policy_id not in self.by_id:
                guess = f" Did you mean {nearest(policy_id, self.by_id)}?" if self.by_id else ""
                file = policy_id.partition("#")[0]
                hint = next((f" {fault}" for fault in self.skipped if fault.startswith(f"{file} ")), guess)
                raise SetupError(f"{RULES_FILE} names the policy {policy_id}, which the pack does not hold.{hint}")
        return self


def is_clutter(name: str) -> bool:
    """Say whether the name is one that editors and file managers leave in a folder."""
    return name.lower().startswith(_CLUTTER)


def pack_paths(folder: Path) -> dict[str, Path]:
    if folder.is_file():
        raise SetupError(f"{folder} is a file, but a policy pack is a folder. Give the folder that holds it.")
    if not folder.is_dir():
        raise SetupError(
            f"The policy folder {folder} does not exist. Correct POLICY_DIR, or run `supplier-bot init DIR`."
        )
    found = {}
    for path in _files(folder, ()):
        name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())  # The same id on macOS and Linux.
        if name.lower() == RULES_FILE and (name == RULES_FILE or RULES_FILE not in found):
            found[RULES_FILE] = path
        elif path.suffix.lower() in PROSE_SUFFIXES:
            found[name.encode(errors="replace").decode()] = path
    if not found:
        raise SetupError(f"The policy folder {folder} holds no policies. Correct POLICY_DIR, or add some.")
    return found


def _files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Walk the folder. Unlike rglob, this follows linked folders and does not pass over one that it cannot open."""
    if (real := folder.resolve()) in above:
        return
    try:
        for path in sorted(folder.iterdir()):
            if is_clutter(path.name) or (not above and path.name == CASES_FOLDER):
                continue
            if path.is_dir():
                yield from _files(path, (*above, real))
            elif path.is_file() or not path.exists():  # A broken link is named later, as a file that cannot be opened.
                yield path
    except OSError as error:
        raise SetupError(f"{folder} cannot be opened ({error.strerror}). Check its permissions.") from error


def load_pack(folder: Path) -> Pack:
    return Pack({name: _contents(path) for name, path in pack_paths(folder).items()})


def _contents(path: Path) -> bytes:
    """Read a file, but of one that will be skipped only enough to say why, because a pack's bytes are stored."""
    suffix = path.suffix.lower()
    if suffix in UNSUPPORTED_SUFFIXES:
        return b""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        if suffix in {".json", ".toml"}:
            raise SetupError(f"{path} cannot be opened ({error.strerror}). Check its permissions.") from error
        return b""
