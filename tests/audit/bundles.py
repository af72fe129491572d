"""Real evidence bundles, and the ways to break one. The command and the page are tested on the same files."""

import base64
import copy
import json
from types import SimpleNamespace

import pytest

from supplier_agent.audit.verify.bundle_check import digest
from supplier_agent.domain.approval.actions import Approve, Reject, Withdraw
from supplier_agent.domain.approval.people import SYSTEM, Caller
from supplier_agent.service.uploads import Upload
from supplier_agent.store.ledger.keys import SigningKey
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request, copy_pack

SECRETS = [digit * 64 for digit in "1234"]
FIRST, SECOND, CURRENT, STRANGER = map(SigningKey, SECRETS)
RITA, DANA = Caller("URITA", "terminal"), Caller("UDANA", "terminal")
MARKUP = 'Zoë & "Søn": <img src=x onerror=alert(1)> \\ 🙂'
NOT_OURS = "The bundle was not signed with"


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A store whose key was rotated twice and whose rules were saved again, with a bundle of each kind."""
    folder = tmp_path_factory.mktemp("bundles")
    rules = copy_pack(folder / "pack") / "rules.toml"
    env = {"DATA_DIR": str(folder / "data"), "POLICY_DIR": str(rules.parent), "EMBEDDINGS": "off"}
    env["GROUP_DIRECTORS"] = "UDANA"

    def opened(secret):
        return Runtime(parse_settings(env | {"LEDGER_SIGNING_KEY": secret}))

    def rotate(run, key):
        with run.database.write() as connection:
            run.cases.ledger.rotate(connection, key, SYSTEM)

    def act(run, name, command, caller):
        run.service.execute(name, command, caller)
        run.finish(name)

    with opened(SECRETS[0]) as run:
        for name in ("approved", "rejected", "withdrawn", "open"):
            files = [Upload("notes.txt", b"Seats for the data team.")] if name == "approved" else []
            run.service.submit(
                a_request(request_id=name, supplier_name=f"{name} ltd", purpose=MARKUP), RITA, files=files
            )
            run.finish(name)
        act(run, "rejected", Reject(run.service.queries.case("rejected").digest, "Too dear."), DANA)
        act(run, "withdrawn", Withdraw("Not needed."), RITA)
        early = run.service.queries.evidence("approved", None)
        rotate(run, SECOND)
    rules.write_bytes(rules.read_text().replace("\n", "\r\n").encode("utf-16"))
    with opened(SECRETS[1]) as run:
        run.service.amend("open", {"annual_spend_usd": 80000}, RITA)
        run.finish("open")
        for person in (RITA, DANA):
            act(run, "approved", Approve(run.service.queries.case("approved").digest), person)
        rotate(run, CURRENT)
    with opened(SECRETS[2]) as run:
        run.service.submit(a_request(request_id="new"), RITA)
        names = ("approved", "rejected", "withdrawn", "open", "new")
        bundles = {name: run.service.queries.evidence(name, RITA) for name in names}
        bundles["with files"] = run.service.queries.evidence("approved", RITA, with_files=True)
    return SimpleNamespace(env=env | {"LEDGER_SIGNING_KEY": SECRETS[2]}, bundles=bundles, early=early)


def signed(event, key):
    event = event | {"key_id": key.id}
    return {"event": event, "hash": digest(event), "signature": key.sign(digest(event))}


def sign_again(bundle, key):
    """With a manifest that fits whatever the bundle now holds."""
    parts = {name: digest(bundle[name]) for name in bundle["manifest"]["parts"]}
    bundle["manifest"] |= {"count": len(bundle["events"]), "head": bundle["events"][-1]["hash"], "parts": parts}
    bundle["signature"] = key.sign(digest(bundle["manifest"]))


def rewrite(bundle, key):
    """The whole history, as if this key had always been the only one."""
    head, bundle["keys"] = None, {"public_keys": [key.public_key], "rotations": []}
    for item in bundle["events"]:
        item |= signed(item["event"] | {"prev": head}, key)
        head = item["hash"]
    sign_again(bundle, key)


def rotation(old, new, *, added_by, retired_by):
    def naming(kind, key, signer):
        return signed({"stream": "system", "type": kind, "data": {"public_key": key.public_key}}, signer)

    return {"KeyAdded": naming("KeyAdded", new, added_by), "KeyRetired": naming("KeyRetired", old, retired_by)}


def broken(made):
    """Each file by its defect, with the start of what must be said when the current key is trusted."""
    good, other = (json.loads(made.bundles[name]) for name in ("approved", "rejected"))
    text, last = made.bundles["approved"].decode(), len(good["events"])

    def changed(*changes):
        bundle = copy.deepcopy(good)
        for change in changes:
            change(bundle)
        return json.dumps(bundle)

    def drop_last(bundle):
        bundle["events"].pop()

    def loosen_rules(bundle):
        bundle["policies"][0]["rules"] += "# Anything goes."

    def drop_matrix(bundle):
        del bundle["policies"][0]["matrix"]

    def handed_to(key, by):
        def change(bundle):
            bundle["keys"]["public_keys"].append(key.public_key)
            bundle["keys"]["rotations"].append(rotation(CURRENT, key, added_by=by, retired_by=key))
            sign_again(bundle, key)

        return change

    spare_bits = good["signature"][:-3] + chr(ord(good["signature"][-3]) + 1) + "=="
    assert base64.b64decode(spare_bits) == base64.b64decode(good["signature"])
    files = {
        "edited": (text.replace('"actor": "UDANA"', '"actor": "UOMAR"'), f"Event {last - 1} does not match its hash"),
        "edited and hashed": (
            changed(lambda b: b["events"][1].update(signed(b["events"][1]["event"] | {"actor": "U"}, STRANGER))),
            "Event 2 has no valid signature",
        ),
        "reordered": (
            changed(lambda b: b["events"].insert(2, b["events"].pop(3))),
            "Event 3 is missing or out of place",
        ),
        "cut short": (changed(drop_last), f"Event {last} is missing: the bundle was cut short"),
        "cut short and recounted": (
            changed(drop_last, lambda b: b["manifest"].update(count=last - 1, head=b["events"][-1]["hash"])),
            "The manifest has no valid signature",
        ),
        "spliced": (changed(lambda b: b["events"].insert(2, other["events"][2])), "Event 3 belongs to another request"),
        "signed again": (changed(lambda b: rewrite(b, STRANGER)), NOT_OURS),
        "signed by a key that names ours": (changed(drop_last, handed_to(STRANGER, STRANGER)), "The list of keys"),
        "signed by a retired key": (changed(drop_last, lambda b: sign_again(b, FIRST)), "The manifest has no valid"),
        "rewritten by a retired key": (changed(lambda b: rewrite(b, FIRST)), NOT_OURS),
        "handed on by a retired key": (changed(handed_to(STRANGER, FIRST)), "The list of keys has no valid signature"),
        "other rules": (changed(loosen_rules), "The bundle was changed in its part “policies”"),
        "no matrix, signed": (changed(drop_matrix, lambda b: sign_again(b, CURRENT)), "The policy has other rules"),
        "other rules, signed": (changed(loosen_rules, lambda b: sign_again(b, CURRENT)), "The policy has other rules"),
        "other file, signed": (
            changed(lambda b: b["attachments"][0].update(base64="T3RoZXIu"), lambda b: sign_again(b, CURRENT)),
            "An attachment does not match its hash",
        ),
        "renamed file, signed": (
            changed(lambda b: b["attachments"][0].update(name="other.txt"), lambda b: sign_again(b, CURRENT)),
            "An attachment is not one that the events name",
        ),
        "added key": (changed(lambda b: b.update(note="Fine")), "The bundle has a part added"),
        "duplicate key": (text.replace('"actor":', '"\\u0061ctor": "U", "actor":', 1), "The file was edited: a key"),
        "infinite": (text.replace('"prev": null', '"prev": 1e999', 1), "Event 1 is damaged"),
        "spare bits": (changed(lambda b: b.update(signature=spare_bits)), "The manifest has no valid signature"),
        "newer": (changed(lambda b: b.update(version=2)), "The file is not in format version 1"),
        "half a file": (text[: len(text) // 2], "The file is not whole JSON"),
        "empty": ("", "The file is not whole JSON"),
        "other JSON": ("[1]", "The file is not an evidence bundle"),
    }
    return {name: (content.encode(), words) for name, (content, words) in files.items()}


def intact(made):
    """Every kind of request, and one bundle as other programs save it."""
    text = made.bundles["approved"].decode()
    return made.bundles | {
        "compact": json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")).encode(),
        "notepad": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "powershell": text.encode("utf-16"),
    }
