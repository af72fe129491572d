"""The pack that is in force, and search over it: the last approved change, or the folder until there is one."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.rulebook import DetailsTerms
from supplier_agent.policy.pack import Pack, load_pack, pack_paths
from supplier_agent.policy.pack_files import Files, read_cases
from supplier_agent.policy.search.index import Found, PolicyIndex
from supplier_agent.policy.search.tables import SAVE_EVERY, Progress
from supplier_agent.policy.versions import Adopted
from supplier_agent.text.errors import SetupError

_SPARE_ROUNDS = 3
_LONGEST_WAIT_SECONDS = 120
_HELD = (
    "The policy folder was edited, but the last approved change stays in force. To publish the folder, "
    "propose it on the Rules page, or run `supplier-bot policies propose`."
)
log = logging.getLogger(__name__)


class LivePack:
    def __init__(self, folder: Path, index: PolicyIndex, adopted: Callable[[], Adopted | None] = lambda: None) -> None:
        self.folder, self.index, self.adopted = folder, index, adopted
        self._is_adopted = False
        self._on_disk: tuple[object, str] = (None, "")
        self.fault = ""  # Why the files on disk are not the pack in force.
        self._loaded: Pack | None = None
        self._seen: object = None
        self._lock = threading.Lock()

    @property
    def prose(self) -> Pack:
        """Return the pack unchecked, which is enough for search. It never waits for a reload."""
        if self._loaded is None:
            self.follow()
        assert self._loaded is not None
        return self._loaded

    @property
    def pack(self) -> Pack:
        """Return the pack that decides. It follows the files, but a broken edit keeps the last good version."""
        self.follow()
        return self.prose.checked()

    def pack_or(self, last_good: Callable[[], Pack | None]) -> Pack:
        """Return the pack that decides. If the files were broken from the start, the last good one stands in."""
        try:
            return self.pack
        except SetupError as error:
            if (earlier := last_good()) is None:
                raise
            self._loaded, self._seen, self.fault = earlier, self._fingerprint(), str(error)
            return earlier

    def follow(self) -> None:
        """Take up an approved change. Until there is one, take up an edit to the files, unless it breaks them."""
        if adopted := self.adopted():
            with self._lock:
                self._loaded, self.fault, self._is_adopted = adopted.pack, "", True
        else:
            self._follow_folder()

    def _follow_folder(self) -> None:
        with self._lock:
            if self._loaded is None:
                self._seen, self._loaded = self._fingerprint(), load_pack(self.folder)
            in_force = self._loaded
            if not self._is_adopted and (now := self._fingerprint()) != self._seen:
                self._seen = now
                try:
                    self._loaded, self.fault = _successor(in_force, load_pack(self.folder)), ""
                except (SetupError, OSError) as error:
                    self.fault = str(error)
                    log.warning("The edited policy pack cannot be used, so the last good one stays: %s", error)

    def files(self) -> Files:
        """Return the files in force, with the pack's cases."""
        adopted = self.adopted()
        return adopted.files if adopted else self.unadopted_files()

    def unadopted_files(self) -> Files:
        """Return the files in force while no change was ever approved. It does not read the store."""
        self._follow_folder()
        return {**self.prose.files, **read_cases(self.folder)}

    def fixed_at(self, pack: Pack) -> "LivePack":
        """Return a stand-in in which a draft is in force. It is for the rules, and must not be searched."""
        return LivePack(self.folder, self.index, lambda: Adopted(pack, pack.files, ""))

    def folder_version(self) -> str:
        """Return the version of the files on disk, or nothing if they cannot be read."""
        if (now := self._fingerprint()) != self._on_disk[0]:
            try:
                self._on_disk = now, load_pack(self.folder).version
            except (SetupError, OSError):
                self._on_disk = now, ""
        return self._on_disk[1]

    @property
    def held(self) -> str:
        """Say so if the folder was edited after an approved change, which it must not undo."""
        adopted = self.adopted()
        return _HELD if adopted and self.folder_version() not in ("", adopted.folder, adopted.pack.version) else ""

    @property
    def source(self) -> str:
        """Say which pack is in force, if it is not the folder's."""
        if not (adopted := self.adopted()):
            return ""
        same = "holds the same" if self.folder_version() == adopted.pack.version else "is not used"
        said = f"In force is the last approved change, version {adopted.pack.version[:12]}. {self.folder} {same}."
        return f"{said} {self.held}".strip()

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.prose.gate.book.fields

    @property
    def details(self) -> DetailsTerms:
        """Return the folder's `[details]` table, even after an approved change: only the operator may set it."""
        if not self.adopted():
            return self.pack.gate.book.details
        try:
            return load_pack(self.folder).gate.book.details
        except (SetupError, OSError) as error:
            raise SetupError(f"The [details] table comes from {self.folder}, which cannot be used. {error}") from error

    def warm(self) -> None:
        """Check the pack and index it, so that the first request does not wait for either."""
        if note := self.index.sync(self.pack.passages):
            log.info(note)
        if self.index.retry_after:
            threading.Thread(target=self.finish_index, args=(note,), name="indexing", daemon=True).start()

    def finish_index(self, note: str, progress: Progress | None = None) -> str:
        """Waits out the rate limit that left this note, as often as the pack needs, and returns the last note."""
        for _ in range(len(self.prose.passages) // SAVE_EVERY + _SPARE_ROUNDS):
            if not 0 < (wait := self.index.retry_after) <= _LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
            note = self.index.sync(self.prose.passages, progress=progress)
        return note

    def search(self, query: str, limit: int) -> Found:
        return self.index.search(self.prose.passages, query, limit)

    def _fingerprint(self) -> object:
        try:
            stats = {name: path.stat() for name, path in pack_paths(self.folder).items()}
        except (SetupError, OSError):
            return None
        return {name: (stat.st_mtime_ns, stat.st_size) for name, stat in stats.items()}


def _successor(old: Pack, new: Pack) -> Pack:
    for file in old.by_id.keys() & new.files.keys() - new.by_id.keys():
        raise SetupError(next((fault for fault in new.skipped if fault.startswith(file)), f"{file} cannot be read."))
    return new.checked() if old.has_rules or new.has_rules else new
