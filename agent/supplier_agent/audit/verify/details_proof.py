"""What a bundle proves about a supplier's account, and about one value with its salt. verifier.html does the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supplier_agent.audit.verify.bundle_check import Json, checking, parse
from supplier_agent.payables.commitments import commit
from supplier_agent.text.errors import InputError

_GIVEN = ("DetailsSubmitted", "DetailsAmended")


@dataclass(frozen=True)
class Signed:
    by: str
    at: str


@dataclass(frozen=True)
class Proof:
    account: str  # The commitment to the account, as it was last given.
    called_back: Signed | None
    approved: Signed | None
    stopped: bool


@dataclass(frozen=True)
class Match:
    field: str
    replaced: bool  # A later edit took its place.


def proof_in(data: bytes) -> Proof | None:
    """Say who signed for the account, in a bundle that has passed. One for a purchase has none."""
    with checking("The request for an account"):
        events = _events(data)
        given = [event["data"] for event in events if event["type"] in _GIVEN]
        if not given:
            return None
        account = str(given[-1]["commitments"]["account"])
        signed: dict[str, Signed] = {}
        for event in events:
            if event["type"] in (*_GIVEN, "Reopened"):
                signed.clear()
            elif event["data"].get("account") == account:
                behalf = event["data"].get("on_behalf_of")
                who = f"{event['actor']}, for {behalf}" if behalf else event["actor"]
                signed[event["type"]] = Signed(str(who), str(event["at"]))
        stopped = any(event["type"] == "DetailsStopped" for event in events)
        return Proof(account, signed.get("CalledBack"), signed.get("DetailsApproved"), stopped)


def match_value(data: bytes, value: str, salt: str) -> Match | None:
    """Find the commitment that a value and its salt open, in a bundle that has passed."""
    digits = re.sub(r"\s", "", salt)
    if not re.fullmatch("[0-9a-fA-F]{64}", digits):
        raise InputError("A salt is 64 hex digits. Copy it from `details show --reveal --proof FIELD`.")
    spellings = (value, value.strip(), re.sub(r"[\s-]", "", value).upper())
    with checking("The request for an account"):
        for match, supplier, name, commitment in _commitments(_events(data)):
            if any(commit(bytes.fromhex(digits), supplier, name, text) == commitment for text in spellings):
                return match
    return None


def _events(data: bytes) -> list[Json]:
    return [item["event"] for item in parse(data)["events"]]


def _commitments(events: list[Json]) -> Iterator[tuple[Match, str, str, str]]:
    """Yield each commitment with its supplier and its field in the vault, the latest first."""
    replaced = False
    for event in reversed(events):
        data = event["data"]
        if event["type"] == "CalledBack":
            yield Match("called", replaced), events[0]["data"]["supplier_id"], "phone", data["called"]
        elif event["type"] in _GIVEN:
            for name, commitment in data["commitments"].items():
                yield Match(name, replaced), data["supplier_id"], name, commitment
            replaced = True
