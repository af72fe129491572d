"""Checks an evidence bundle with nothing but the file. verifier.html makes the same checks, in the same order."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import rfc8785

from supplier_agent.files.decoding import decode
from supplier_agent.store.ledger.blobs import content_hash
from supplier_agent.store.ledger.keys import PublicKey
from supplier_agent.text.errors import InputError, LedgerError

FORMAT = "supplier-bot-evidence"
VERSION = 1
MAX_BUNDLE_BYTES = 50_000_000
_EXACT_DIGITS = 16  # A longer number is read as a browser reads it.
Json = dict[str, Any]


@dataclass
class Checked:
    """What was established, up to the first fault."""

    fault: str = ""
    broken_event: int | None = None
    request_id: str | None = None
    exported_at: str | None = None
    events: int = 0
    head: str | None = None
    fingerprints: list[str] = field(default_factory=list)  # Oldest first. The last one signed the bundle.

    def is_from(self, trusted: str) -> bool:
        return any(fingerprint.startswith(trusted) for fingerprint in self.fingerprints)


def digest(value: Any) -> str:
    return content_hash(rfc8785.dumps(value))


def parse_fingerprint(typed: str) -> str:
    digits = re.sub(r"[\s:]", "", typed).lower()
    if not re.fullmatch(r"[0-9a-f]{16,64}", digits):
        raise InputError("That is not a fingerprint. Give 16 to 64 of its hex digits, from the start.")
    return digits


def check_bundle(data: bytes) -> Checked:
    """Check that the bundle is as its signer made it. Who the signer is, `Checked.is_from` tells."""
    checked = Checked()
    try:
        with checking("The file"):
            bundle = parse(data)
        with checking("The list of keys"):
            keys = _line_of_keys(bundle["keys"])
        with checking("The manifest"):
            manifest = bundle["manifest"]
            _require(_signed(keys[-1], digest(manifest), bundle["signature"]), "has no valid signature")
            checked.request_id, checked.exported_at = str(manifest["request_id"]), str(manifest["exported_at"])
            checked.fingerprints = [key.fingerprint for key in keys]
        with checking("The list of events"):
            _check_events(bundle["events"], manifest, keys, checked)
        with checking("The bundle"):
            _check_parts(bundle, manifest["parts"])
        with checking("The policy"):
            _check_policies(bundle)
        with checking("An attachment"):
            _check_attachments(bundle)
    except LedgerError as error:
        checked.fault = str(error)
    return checked


class _Broken(Exception):
    """The rest of a sentence that `checking` begins."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Broken(otherwise)


@contextmanager
def checking(subject: str) -> Iterator[None]:
    try:
        yield
    except _Broken as broken:
        raise LedgerError(f"{subject} {broken}.") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise LedgerError(f"{subject} is damaged.") from None


def parse(data: bytes) -> Json:
    _require(len(data) <= MAX_BUNDLE_BYTES, f"is larger than {MAX_BUNDLE_BYTES // 10**6} MB, which no bundle is")
    try:
        bundle: Json = json.loads(decode(data, "The file"), object_pairs_hook=_unique, parse_int=_number)
    except (InputError, json.JSONDecodeError):
        raise _Broken("is not whole JSON: it was cut short or edited, or is not an evidence bundle") from None
    _require(isinstance(bundle, dict) and bundle.get("format") == FORMAT, "is not an evidence bundle")
    _require(bundle.get("version") == VERSION, f"is not in format version {VERSION}: it was edited, or is newer")
    return bundle


def _number(digits: str) -> float:
    return int(digits) if len(digits) < _EXACT_DIGITS else float(digits)


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Refuse an object with two equal keys: a person might read the first while the second is checked."""
    _require(len(dict(pairs)) == len(pairs), "was edited: a key stands twice in one object")
    return dict(pairs)


def _signed(key: PublicKey, hashed: str, signature: str) -> bool:
    """Check a signature. Base64 has spare bits, so only one spelling of it counts."""
    return key.signed(hashed, signature) and base64.b64encode(base64.b64decode(signature)).decode() == signature


def _open(item: Json, keys: list[PublicKey]) -> Json:
    event: Json = item["event"]
    _require(digest(event) == item["hash"], "does not match its hash")
    valid = any(key.id == event["key_id"] and _signed(key, item["hash"], item["signature"]) for key in keys)
    _require(valid, "has no valid signature")
    return event


def _line_of_keys(listed: Json) -> list[PublicKey]:
    """Check that each key has signed for its neighbours, so that trust in one reaches all and no stranger."""
    keys = [PublicKey(text) for text in listed["public_keys"]]
    _require(len(keys) == len(listed["rotations"]) + 1, "does not fit its rotations")
    for old, new, rotation in zip(keys, keys[1:], listed["rotations"], strict=False):
        for kind, signer, named in (("KeyAdded", old, new), ("KeyRetired", new, old)):
            event = _open(rotation[kind], [signer])
            found = (event["stream"], event["type"], event["data"]["public_key"])
            _require(found == ("system", kind, named.public_key), "does not fit its rotations")
    return keys


def _check_events(items: list[Json], manifest: Json, keys: list[PublicKey], checked: Checked) -> None:
    for number in range(1, max(len(items), manifest["count"], 1) + 1):
        checked.broken_event = number
        with checking(f"Event {number}"):
            _require(number <= len(items), "is missing: the bundle was cut short")
            event, hashed = _open(items[number - 1], keys), items[number - 1]["hash"]
            _require(event["stream"] == f"request/{checked.request_id}", "belongs to another request")
            _require((event["seq"], event["prev"]) == (number, checked.head), "is missing or out of place")
            _require(number <= manifest["count"], "was added after the export")
            _require(number < manifest["count"] or hashed == manifest["head"], "is not the one that was exported")
        checked.broken_event, checked.events, checked.head = None, number, hashed


def _check_parts(bundle: Json, hashes: Json) -> None:
    _require(bundle.keys() == {*hashes, "manifest", "signature"}, "has a part added or removed")
    for name in sorted(hashes):
        _require(digest(bundle[name]) == hashes[name], f"was changed in its part “{name}”")


def _check_policies(bundle: Json) -> None:
    events = [item["event"] for item in bundle["events"]]
    pinned = {event["data"]["policy_version"] for event in events if event["type"] == "Assessed"}
    _require(pinned == {policy["version"] for policy in bundle["policies"]}, "is not the one that the events name")
    quoted = {digest(cited) for event in events if event["type"] == "Drafted" for cited in event["data"]["retrieved"]}
    for policy in bundle["policies"]:
        files = policy["files"]
        rules = base64.b64decode(policy["rules_base64"]) if "rules_base64" in policy else policy["rules"].encode()
        _require(digest(files) == policy["version"], "has other files than its version")
        given = {"rules.toml": rules}
        if "matrix" in policy:
            given[policy["matrix"]["name"]] = base64.b64decode(policy["matrix"]["base64"])
        for name in {*given, "approvals.csv", "approvals.xlsx"}:  # A file that is absent counts as empty.
            same = content_hash(given.get(name, b"")) == files.get(name, content_hash(b""))
            _require(same, "has other rules than its version")
        known = all(cited["file"] in files and digest(cited) in quoted for cited in policy["passages"])
        _require(known, "has other text than the events quote")


def _check_attachments(bundle: Json) -> None:
    named = set()
    for item in bundle["events"]:
        data = item["event"]["data"]
        files = [data["attachment"]] if "attachment" in data else data.get("attachments", [])
        named |= {(file["name"], file["hash"]) for file in files}
    for file in bundle["attachments"]:
        _require((file["name"], file["sha256"]) in named, "is not one that the events name")
        if "base64" in file:
            content = base64.b64decode(file["base64"], validate=True)
            _require(content_hash(content) == file["sha256"], "does not match its hash")
