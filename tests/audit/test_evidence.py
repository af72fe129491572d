"""Evidence bundles: from the terminal and from Slack, and what `verify FILE` says of them."""

import hashlib
import json
import random
import shutil
import sqlite3
from contextlib import closing

from supplier_agent.audit.verify.bundle_check import check_bundle
from supplier_agent.files.assets import asset
from tests.audit.bundles import CURRENT, FIRST, STRANGER, broken, intact
from tests.harness import NORTHSTAR


def verify(cli, tmp_path, data, *flags, **env):
    (tmp_path / "bundle.json").write_bytes(data)
    return cli("verify", "bundle.json", *flags, **env)


def test_a_bundle_holds_the_history_the_policy_as_it_stood_and_the_attachments(cli, tmp_path, made):
    assert cli("evidence", "APPROVED", "--out", "out.json", "--json", **made.env).json["ok"] is True

    bundle = json.loads((tmp_path / "out.json").read_bytes())
    (policy,) = bundle["policies"]
    assert [item["event"]["type"] for item in bundle["events"]][-3:] == ["Refused", "Approved", "Recorded"]
    assert policy["rules"] == (asset("policies") / "starter" / "rules.toml").read_text()
    assert "POL-FIN-002" in [passage["policy_id"] for passage in policy["passages"]]
    notes = hashlib.sha256(b"Seats for the data team.").hexdigest()
    assert bundle["attachments"] == [{"name": "notes.txt", "sha256": notes}]
    assert ["rules_base64" in policy for policy in json.loads(made.bundles["open"])["policies"]] == [False, True]
    assert cli("evidence", "absent", "--out", "none.json", **made.env).code == 1


def test_intact_bundles_pass_and_broken_ones_fail_with_no_store(cli, tmp_path, made):
    for name, data in intact(made).items():
        result = verify(cli, tmp_path, data, "--trust", CURRENT.fingerprint, "--json")
        assert (result.code, result.json["ok"], result.json["signer_confirmed"]) == (0, True, True), name
    for name, (data, words) in broken(made).items():
        result = verify(cli, tmp_path, data, "--trust", CURRENT.fingerprint, "--json")
        assert (result.code, result.json["ok"], result.json["fault"][: len(words)]) == (1, False, words), name

    unknown = verify(cli, tmp_path, broken(made)["signed again"][0])
    assert (unknown.code, "NOT confirmed" in unknown.out, STRANGER.fingerprint in unknown.out) == (0, True, True)
    assert [path.name for path in tmp_path.iterdir()] == ["bundle.json"]


def test_a_fingerprint_may_be_of_an_older_key_and_typed_loosely(cli, tmp_path, made):
    loose = bytes.fromhex(FIRST.fingerprint).hex(":").upper().replace(":", " ", 3)
    typed = [loose, FIRST.id, STRANGER.id, FIRST.id[:15], "", "g" * 16]

    codes = [verify(cli, tmp_path, made.bundles["approved"], "--trust", words).code for words in typed]
    assert codes == [0, 0, 1, 2, 2, 2]


def test_without_a_fingerprint_the_store_on_this_machine_is_trusted(cli, tmp_path, made):
    forged = [broken(made)[name][0] for name in ("signed again", "rewritten by a retired key")]

    results = [verify(cli, tmp_path, data, **made.env) for data in (made.bundles["approved"], made.early, *forged)]
    assert [(result.code, result.out[:6]) for result in results] == [(0, "PASSED")] * 2 + [(1, "FAILED")] * 2


def test_a_halted_request_gives_no_bundle(cli, tmp_path, made):
    store = shutil.copytree(made.env["DATA_DIR"], tmp_path / "copy")
    with closing(sqlite3.connect(store / "ledger.db")) as database, database:
        database.execute("UPDATE events SET body = replace(body, 'Too dear', 'Too cheap')")

    result = cli("evidence", "rejected", "--out", "out.json", **made.env | {"DATA_DIR": store})
    assert (result.code, "halted" in result.err, "does not match its hash" in result.err) == (1, True, True)
    assert not (tmp_path / "out.json").exists()


def test_the_button_sends_the_bundle_only_to_those_who_may_read_the_request(bot):
    card = bot.ask(NORTHSTAR)
    bot.dana.click(card, "Approve")
    card = bot.shows(card, "and recorded")

    bot.omar.click(card, "Evidence")
    bot.rita.click(card, "Evidence")
    bot.told(bot.omar, "no such request that you may read")
    bot.told(bot.rita, "is in your direct messages")
    ((name, data),) = [file for message in bot.rita.dms() for file in message.files]
    checked = check_bundle(data)
    assert (name, checked.fault) == (f"{checked.request_id}-evidence.json", "")
    assert checked.is_from(bot.run.cases.ledger.key.fingerprint)

    bot.slack.fail("files.getUploadURLExternal", error="missing_scope")
    bot.dana.click(card, "Evidence")
    bot.told(bot.dana, "Slack did not take the file")
    assert not any(message.files for message in bot.omar.dms() + bot.dana.dms() + bot.slack.messages())


def slots(value):
    """Every place in a JSON value, as its container and its key."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def change_a_byte(data, dice):
    at, byte = dice.randrange(len(data)), bytes([dice.choice([dice.randrange(256), *b' \n"0aA,}'])])
    flipped = bytes([data[at] ^ 1 << dice.randrange(8)])
    return data[:at] + dice.choice([b"", byte, flipped, byte + data[at : at + 1]]) + data[at + 1 :]


def change_a_value(data, dice):
    bundle = json.loads(data)
    places = list(slots(bundle))
    (parent, key), (elsewhere, other) = dice.choice(places), dice.choice(places)
    borrowed = json.loads(json.dumps(elsewhere[other]))
    match dice.choice(["replace", "borrow", "remove", "add", "move"]):
        case "replace":
            parent[key] = dice.choice([None, True, False, 0, 1, 1.0, 2**60, "", "\ud800", [], {}, str(parent[key])])
        case "borrow":
            parent[key] = borrowed
        case "remove":
            del parent[key]
        case kind:
            value = borrowed if kind == "add" else parent.pop(key)
            if isinstance(parent, list):
                parent.insert(dice.randrange(len(parent) + 1), value)
            else:
                parent[dice.choice([key, f"{key}_"])] = value
    return json.dumps(bundle).encode()


def content(data):
    """What a file says, whatever its spacing and key order. It shares no code with the check."""

    def members(pairs):
        return {"members": sorted(pairs, key=lambda pair: pair[0])}

    def number(digits):
        return {"number": float(digits)}

    try:
        return json.loads(data.decode(), object_pairs_hook=members, parse_int=number, parse_float=number)
    except ValueError:
        return None


def test_every_single_change_that_alters_content_is_caught_and_no_other(made, request):
    dice, altered = random.Random(7), 0
    originals = [(data, content(data)) for data in made.bundles.values()]
    rounds = 10_000 if request.config.getoption("--long") else 300
    for number in range(rounds):
        data, said = dice.choice(originals)
        changed = dice.choice([change_a_byte, change_a_value])(data, dice)
        differs, checked = content(changed) != said, check_bundle(changed)
        assert bool(checked.fault) == differs, (number, checked)
        altered += differs
    print(f"{rounds:,} changes: {altered:,} altered content and were caught; the others passed.")
    assert altered > rounds * 0.8
