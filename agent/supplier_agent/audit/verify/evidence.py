"""Makes the evidence bundle: one signed file that proves a request's history away from this server."""

import base64
import json
from datetime import UTC, datetime
from pathlib import Path

from supplier_agent.audit.verify.bundle_check import (
    FORMAT,
    MAX_BUNDLE_BYTES,
    VERSION,
    Checked,
    Json,
    check_bundle,
    digest,
)
from supplier_agent.audit.verify.seals import require_sealed
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.attachments import all_files
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.rules.assessment import Citation
from supplier_agent.files.decoding import decode
from supplier_agent.policy.matrix.sheet import MATRIX_FILES
from supplier_agent.policy.pack import RULES_FILE
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Connection
from supplier_agent.store.ledger.blobs import get_blob
from supplier_agent.store.ledger.chain import Row
from supplier_agent.store.ledger.keys import PublicKey, SigningKey
from supplier_agent.store.ledger.streams import rows_of
from supplier_agent.text.errors import InputError, LedgerError

VERIFIER = Path(__file__).with_name("verifier.html")


def make_bundle(cases: Cases, case: Case, with_files: bool = False) -> bytes:
    """Make a request's bundle, and check it: nothing is handed out that would not pass."""
    try:
        if case.halted:
            raise LedgerError(f"it is halted ({case.halted})")
        with cases.database.read() as connection:
            cases.ledger.learn_keys(connection)
            require_sealed(cases.ledger, connection, case)
            key = cases.ledger.key
            rows = rows_of(connection, f"request/{case.id}")[: len(case.entries)]
            parts = {
                "events": [_readable(row) for row in rows],
                "policies": [_policy(connection, *pinned) for pinned in _passages_by_version(case).items()],
                "attachments": _attachments(connection, case, with_files),
                "keys": _keys(connection, key),
            }
        data = _signed_file(case, parts, key)
        if with_files and len(data) > MAX_BUNDLE_BYTES:
            raise InputError(
                f"With its files, the evidence for {case.id} is over {MAX_BUNDLE_BYTES // 10**6} MB. "
                "Get it without them, and save each file by itself: the bundle has their hashes."
            )
        if fault := check_bundle(data).fault:
            raise LedgerError(fault.rstrip("."))
    except LedgerError as error:
        remedy = "An admin should run `supplier-bot verify`."
        raise LedgerError(f"No evidence can be given for {case.id}: {error}. {remedy}") from error
    return data


def is_ours(cases: Cases, checked: Checked) -> bool:
    """Tell whether we signed it. A retired key may be stolen, so it counts only for what the ledger holds too."""
    with cases.database.read() as connection:
        if checked.is_from(cases.ledger.key.fingerprint):
            return True
        cases.ledger.learn_keys(connection)
        events = (cases.ledger.keyring.open(row).entry.event for row in rows_of(connection, "system", e.KeyRetired))
        retired = {PublicKey(event.public_key).fingerprint for event in events if isinstance(event, e.KeyRetired)}
        if checked.fingerprints[-1] not in retired:
            return False
        return any(entry.hash == checked.head for entry in cases.load(connection, str(checked.request_id)).entries)


def _signed_file(case: Case, parts: Json, key: SigningKey) -> bytes:
    label = {"format": FORMAT, "version": VERSION}
    manifest = {
        "request_id": case.id,
        "exported_at": e.stamp(datetime.now(UTC)),
        "count": len(case.entries),
        "head": case.entries[-1].hash,
        "parts": {name: digest(part) for name, part in (label | parts).items()},
    }
    bundle = {**label, "manifest": manifest, "signature": key.sign(digest(manifest)), **parts}
    return f"{json.dumps(bundle, indent=2, ensure_ascii=False)}\n".encode()


def _readable(row: Row) -> Json:
    try:
        return {"event": json.loads(row.body), "hash": row.hash, "signature": row.signature}
    except ValueError:
        raise LedgerError("a stored event is damaged") from None


def _keys(connection: Connection, current: PublicKey) -> Json:
    added, retired = (rows_of(connection, "system", kind) for kind in (e.KeyAdded, e.KeyRetired))
    # The first key added itself, which is no rotation.
    pairs = zip(map(_readable, added[1:]), map(_readable, retired), strict=False)
    rotations = [{"KeyAdded": new, "KeyRetired": old} for new, old in pairs]
    earlier = [rotation["KeyRetired"]["event"].get("data", {}).get("public_key") for rotation in rotations]
    return {"public_keys": [*earlier, current.public_key], "rotations": rotations}


def _passages_by_version(case: Case) -> dict[str, list[Citation]]:
    found: dict[str, list[Citation]] = {}
    passages: list[Citation] = []
    for entry in case.entries:
        if isinstance(entry.event, e.Assessed) and not case.is_details:  # No rule of the pack judges an account.
            passages = found.setdefault(entry.event.policy_version, [])
        elif isinstance(entry.event, e.Drafted):
            passages.extend(passage for passage in entry.event.retrieved if passage not in passages)
    return found


def _policy(connection: Connection, version: str, passages: list[Citation]) -> Json:
    files = json.loads(get_blob(connection, version))
    saved = get_blob(connection, files[RULES_FILE]) if RULES_FILE in files else b""
    rules = decode(saved, RULES_FILE) if saved else ""
    exact: Json = {} if rules.encode() == saved else {"rules_base64": base64.b64encode(saved).decode()}
    for name in files.keys() & MATRIX_FILES:
        if matrix := get_blob(connection, files[name]):
            exact["matrix"] = {"name": name, "base64": base64.b64encode(matrix).decode()}
    quoted = [passage.model_dump(mode="json") for passage in passages]
    return {"version": version, "files": files, "rules": rules, **exact, "passages": quoted}


def _attachments(connection: Connection, case: Case, with_files: bool) -> list[Json]:
    """List the name and hash of the files of every revision and, if wanted, their content."""
    listed = [{"name": file.name, "sha256": file.hash} for file in all_files(case)]
    if with_files:
        for item in listed:
            item["base64"] = base64.b64encode(get_blob(connection, item["sha256"])).decode()
    return listed
