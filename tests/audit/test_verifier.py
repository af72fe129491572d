"""The standalone page, opened from disk in Chromium, on the same files as `verify FILE`."""

import json

import pytest
from playwright.sync_api import expect

from tests.audit.bundles import CURRENT, FIRST, MARKUP, STRANGER, broken, intact, rewrite
from tests.payables.desk import FIRST as ACCOUNT
from tests.payables.desk import NAME, OTHER, PHONE, Desk

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.json"));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture
def verifier(cli, tmp_path, page):
    """Afterwards, it must have asked for nothing but itself."""
    assert cli("verifier", "--out", "verifier.html").code == 0
    address, requested = (tmp_path / "verifier.html").as_uri(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    yield page
    assert requested == [address]


def verdict(page, name, data):
    page.set_input_files("#file", {"name": f"{name}.json", "mimeType": "application/json", "buffer": data})
    page.get_by_role("definition").get_by_text(f"{name}.json", exact=True).wait_for()
    return page.get_by_role("status").inner_text()


def test_the_page_agrees_with_the_command(verifier, made):
    verifier.get_by_label("Trusted fingerprint").fill(CURRENT.fingerprint)

    for name, data in intact(made).items():
        assert verdict(verifier, name, data).startswith("✓ Passed"), name
    verdict(verifier, "files", made.bundles["with files"])
    with verifier.expect_download() as saved:
        verifier.get_by_role("link", name="notes.txt").click()
    assert saved.value.path().read_bytes() == b"Seats for the data team."
    for name, (data, words) in broken(made).items():
        assert verdict(verifier, name, data).startswith(f"✕ Failed\n\n{words}"), name


def test_an_auditor_reads_the_timeline_and_confirms_the_signer(verifier, made):
    status, events = verifier.get_by_role("status"), verifier.get_by_role("listitem")
    verifier.evaluate(DROP, made.bundles["approved"].decode())

    expect(status).to_contain_text("the signer is not confirmed")
    assert CURRENT.fingerprint in status.inner_text().replace(" ", "")
    expect(events.first).to_contain_text(f"Purpose: {MARKUP}")
    expect(events).to_contain_text(["An attempt by URITA", "Approved by UDANA from a terminal", "Recorded as approved"])
    assert verifier.locator("img").count() == 0

    verifier.keyboard.press("Tab")
    expect(verifier.locator("#file")).to_be_focused()
    verifier.keyboard.press("Tab")
    verifier.keyboard.type("12ab")
    expect(status).to_contain_text("not a fingerprint")
    for key, words in ((STRANGER, "Failed"), (FIRST, "Passed")):
        verifier.get_by_label("Trusted fingerprint").fill(bytes.fromhex(key.id).hex(":").upper())
        expect(status).to_contain_text(words)

    verdict(verifier, "spliced", broken(made)["spliced"][0])
    expect(events).to_have_count(3)
    expect(events.last).to_contain_text("Event 3 belongs to another request")

    newer = json.loads(made.bundles["approved"])
    newer["events"][-1]["event"] |= {"type": "BudgetMoved", "door": "pigeon_post", "data": {"cost_centre": "R&D"}}
    rewrite(newer, FIRST)
    assert verdict(verifier, "newer", json.dumps(newer).encode()).startswith("✓ Passed")
    expect(events.last).to_contain_text("Budget moved, by supplier-bot through pigeon post.")


def test_an_auditor_sees_who_signed_for_an_account_and_checks_one_value(verifier, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUP_PAYABLES", "UPAM,UPAT,UPIA")

    def proof(field, user="UPAM"):
        return cli("details", "show", NAME, "--reveal", "--proof", field, "--as", user, "--json")

    def checked(value, salt):
        verifier.get_by_label("Value").fill(value)
        verifier.get_by_label("Salt").fill(salt)
        return cli("verify", "evidence.json", "--value", value, "--salt", salt)

    desk = Desk(tmp_path)
    with desk.run:
        desk.give_phone(desk.approve_supplier())
        assert desk.sign(desk.submit(OTHER), "UPIA", PHONE) is None
        early = proof("account").json
        case = desk.record(ACCOUNT)
    account, called = proof("iban").json, proof("called").json
    assert (account["request_id"], account["value"], called["value"]) == (case.id, ACCOUNT["iban"], PHONE)
    assert (proof("account", "UDANA").code, proof("colour").code) == (1, 2)
    assert cli("details", "erase", NAME, "--reason", "Asked for.", "--as", "UPAM").code == 0
    assert proof("account").code == 1

    fingerprint = cli("evidence", case.id, "--out", "evidence.json", "--json").json["fingerprint"]
    data = (tmp_path / "evidence.json").read_bytes()
    assert not any(secret.encode() in data for secret in (ACCOUNT["iban"][8:], PHONE[3:], account["salt"]))
    signed = cli("verify", "evidence.json", "--json").json["details"]
    assert signed["account"] == account["commitment"]
    assert (signed["called_back"]["by"], signed["approved"]["by"]) == ("UPAT", "UPIA")

    verifier.get_by_label("Trusted fingerprint").fill(fingerprint)
    words = verdict(verifier, "account", data)
    assert words.startswith("✓ Passed")
    assert f"{account['commitment']}\nCalled back by\nUPAT, at {signed['called_back']['at'][:10]}" in words
    assert "Approved by\nUPIA, at " in words
    for value, salt, code, answer in (
        ("gb29 nwbk 6016 1331 9268 19", account["salt"], 0, "matches the commitment to “account”."),
        (OTHER["iban"], account["salt"], 1, "holds no commitment to this value"),
        (OTHER["iban"], early["salt"], 0, "which a later edit replaced"),
        (PHONE, called["salt"].upper(), 0, "matches the commitment to “called”."),
        (PHONE, "abc", 2, "A salt is 64 hex digits"),
    ):
        result = checked(value, salt)
        assert (result.code, answer in result.out + result.err) == (code, True)
        expect(verifier.locator("#match")).to_contain_text(answer)
