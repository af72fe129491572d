"""A whole pack, cases included, as files: read from a folder, written to one, or zipped."""

import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from supplier_agent.files.json_files import MAX_JSON_BYTES
from supplier_agent.policy.pack import CASES_FOLDER, Pack, is_clutter, load_pack

Files = Mapping[str, bytes]


def read_folder(folder: Path) -> Files:
    return {**load_pack(folder).files, **read_cases(folder)}


def read_cases(folder: Path) -> Files:
    found = {}
    for path in sorted((folder / CASES_FOLDER).rglob("*")):
        inside = path.relative_to(folder)
        if path.is_file() and not any(map(is_clutter, inside.parts)):
            with path.open("rb") as file:
                found[inside.as_posix()] = file.read(MAX_JSON_BYTES + 1)
    return found


def without_cases(files: Files) -> Pack:
    return Pack({name: data for name, data in files.items() if not name.startswith(f"{CASES_FOLDER}/")})


def write_folder(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@contextmanager
def as_folder(files: Files) -> Iterator[Path]:
    """Lay the files out in a temporary folder, so that they are read exactly as POLICY_DIR would be."""
    with tempfile.TemporaryDirectory() as folder:
        write_folder(files, Path(folder))
        yield Path(folder)


def zipped(files: Files) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in sorted(files.items()):
            writer.writestr(f"policies/{name}", data)
    return archive.getvalue()
