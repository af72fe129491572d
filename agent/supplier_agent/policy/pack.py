"""A policy pack: prose that is searched and quoted, and the rules that decide."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import rfc8785

from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.passage import Passage
from supplier_agent.domain.rules.rulebook import Rulebook, parse_rules
from supplier_agent.files.decoding import decode
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.policy.matrix.rows import Matrix, read_matrix
from supplier_agent.policy.matrix.sheet import MATRIX_CSV, MATRIX_FILES, MatrixError, Sheet, read_sheet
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
        rules = (RULES_FILE, *self._matrix_files)
        return read_prose({name: data for name, data in self.files.items() if name not in rules})

    @property
    def _matrix_files(self) -> list[str]:
        """Name the matrix's files. The first release stored a spreadsheet as no bytes, and that is no matrix."""
        return [name for name in MATRIX_FILES if self.files.get(name)]

    @property
    def matrix_file(self) -> str | None:
        return next(iter(self._matrix_files), None)

    @property
    def has_rules(self) -> bool:
        return RULES_FILE in self.files or bool(self.matrix_file)

    @cached_property
    def sheet(self) -> Sheet | None:
        """Give the matrix's cells as they were typed."""
        if len(self._matrix_files) > 1:
            raise SetupError(f"The pack has both {' and '.join(MATRIX_FILES)}. Remove the one that is out of date.")
        return read_sheet(self.files[self.matrix_file], self.matrix_file) if self.matrix_file else None

    @cached_property
    def matrix(self) -> Matrix | None:
        """Give the matrix's rules, with the faults of its cells."""
        return read_matrix(self.sheet, parse_rules(self.rules_text, with_matrix=True)) if self.sheet else None

    def row_of(self, rule: int) -> int | None:
        """Give the matrix's row that made this rule, counted from 1, or None for a rule of rules.toml."""
        rows = list(self.matrix.rows) if self.matrix else []
        at = rule - 1 - (len(self._book().rules) - len(rows))
        return rows[at] if at >= 0 else None

    def _book(self) -> Rulebook:
        if self.matrix and self.matrix.faults:
            raise MatrixError(str(self.matrix_file), self.matrix.faults)
        return self.matrix.book if self.matrix else parse_rules(self.rules_text)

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
        if len(self.files.get(RULES_FILE, b"")) > MAX_RULES_BYTES:
            raise InputError(f"{RULES_FILE} is larger than the limit of {MAX_RULES_BYTES:,} bytes. Shorten it.")
        return decode(self.files[RULES_FILE], RULES_FILE) if RULES_FILE in self.files else ""

    @cached_property
    def gate(self) -> Gate:
        if not self.has_rules:
            raise SetupError(
                f"The policy pack has no {RULES_FILE} and no {MATRIX_CSV}, so it can be searched but takes no "
                "requests. Add one; `supplier-bot init DIR` writes an example."
            )
        try:
            return Gate(self._book())
        except InputError as error:
            raise SetupError(str(error)) from error

    def checked(self) -> "Pack":
        """Raise unless the pack can take requests."""
        for policy_id in self.gate.book.policy_ids:
            if policy_id not in self.by_id:
                guess = f" Did you mean {nearest(policy_id, self.by_id)}?" if self.by_id else ""
                file = policy_id.partition("#")[0]
                hint = next((f" {fault}" for fault in self.skipped if fault.startswith(f"{file} ")), guess)
                fault = f"names the policy {policy_id}, which the pack does not hold.{hint}"
                for row, rule in self.matrix.rows.items() if self.matrix else ():
                    if self.matrix and rule.policy == policy_id:
                        raise MatrixError(str(self.matrix_file), [self.matrix.fault(row, "policy", f"This {fault}")])
                raise SetupError(f"{RULES_FILE} {fault}")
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
        if name.lower() in (RULES_FILE, *MATRIX_FILES) and (name.islower() or name.lower() not in found):
            found[name.lower()] = path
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
    return Pack({name: _contents(name, path) for name, path in pack_paths(folder).items()})


def _contents(name: str, path: Path) -> bytes:
    """Read a file, but of one that will be skipped only enough to say why, because a pack's bytes are stored."""
    suffix = path.suffix.lower()
    if suffix in UNSUPPORTED_SUFFIXES and name not in MATRIX_FILES:
        return b""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        if suffix in {".json", ".toml"} or name in MATRIX_FILES:
            raise SetupError(f"{path} cannot be opened ({error.strerror}). Check its permissions.") from error
        return b""
    if not data and name in MATRIX_FILES:
        raise SetupError(f"{path} is empty. Save it again, or remove it.")
    return data
