"""Payables take an account from entered to payable through each door."""

from dataclasses import replace

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.events import Called
from supplier_agent.domain.approval.fold import apply
from supplier_bot.mail.letters import letters
from tests.harness import a_request
from tests.payables.desk import FIRST, NAME, OTHER, PHONE, who
from tests.web.rest import client, failure, token_for
from tests.web.visitor import Visitor

PAYABLES = "UPAM,UPAT,UPIA"
PDF = b"%PDF-1.4 a fictional form"


def test_the_terminal_takes_an_account_from_entered_to_erased(cli):
    def run(*words, by):
        return cli(*words, "--as", by, "--json", GROUP_PAYABLES=PAYABLES, GROUP_AUDITORS="UAUD")

    bought = run("submit", a_request(supplier_name=NAME), by="URITA").json["request_id"]
    assert run("decide", bought, "approve", "--called", PHONE, by="UDANA").code == 2
    run("decide", bought, "approve", by="UDANA")
    assert run("details", "contact", NAME, "--phone", PHONE, by="URITA").json["phone_last4"] == "0000"
    assert run("details", "submit", NAME, FIRST, by="URITA").code == 1
    assert run("details", "submit", NAME, FIRST | {"iban": "GB00"}, by="UPAM").code == 2
    asked = run("details", "submit", NAME, FIRST, by="UPAM").json
    assert (asked["status"], asked["flags"]) == ("PENDING", [])

    waiting = run("details", "show", asked["request_id"], "--reveal", by="UPAT").json
    assert (waiting["payable"], "iban" in waiting, waiting["waiting"]["phone_on_file"]) == (False, False, PHONE)
    decide = ("decide", asked["request_id"], "approve")
    assert run(*decide, by="UPAT").json["refused"] == "needs_number"
    assert run(*decide, "--called", "020 7946 0000", "--found", "The contract", by="UPAT").json["status"] == "PENDING"
    assert run(*decide, by="UPIA").json["status"] == "APPROVED_AND_RECORDED"

    shown = run("details", "show", NAME, "--reveal", by="UPAM").json
    assert (shown["payable"], shown["account_last4"], shown["iban"]) == (True, "6819", FIRST["iban"])
    assert run("details", "show", NAME, by="UAUD").json["account_last4"] is None
    assert [row["request_id"] for row in cli("list", "--json").json] == [bought]
    assert "everyone who signed had authority" in cli("replay", asked["request_id"]).out
    assert run("details", "erase", NAME, "--reason", "They asked.", by="UPAM").code == 0
    assert run("details", "show", NAME, "--reveal", by="UPAM").code == 1


def test_the_dashboard_takes_an_account_from_entered_to_erased(desk):
    pam, pat, pia, auditor = (Visitor(desk.run, person) for person in ("UPAM", "UPAT", "UPIA", "UAUD"))
    assert "It has no approved account." in pam.follow("Payables").words
    pam.follow(NAME).follow("Enter details").press("Continue", {"country": "GB"})
    typed = {"legal_name": NAME, "address": "1 Sample Row", "account_holder": NAME, "sort_code": "60-16-13"}
    assert pam.press("Send the details", typed | {"account_number": "319"}).status == 400
    pam.press("Send the details", {"account_number": "31926819"}, {"tax_form": ("w8.pdf", PDF)})
    case = desk.settled(desk.details.waiting(who("UPAM"))[0].id)

    assert "Account ending 6819" in pat.open("/payables").follow("first bank account").words
    assert "31926819" not in pat.words
    assert PHONE in pat.press("Reveal").words
    assert pat.response.headers["cache-control"] == "no-store"
    assert "not the number that was on file" in pat.press("Record the call-back", {"called": "+442079460999"}).words
    assert "found nowhere else" in pat.press("Record the call-back", {"called": PHONE}).words
    desk.settled(case.id)
    assert "UPAT called the number on file" in auditor.open(f"/requests/{case.id}").words
    assert not {"6819", "Reveal"} & set(auditor.words.replace(".", " ").split())
    assert auditor.client.post(f"/payables/requests/{case.id}/reveal", data=auditor.token).status_code == 403
    pia.open("/").follow(case.id).press("Approve")
    desk.settled(case.id)

    assert "Approved Payable" in Visitor(desk.run, "UDANA").open("/suppliers").words
    assert pam.open("/payables").follow(NAME).press("Reveal").press("Download the tax form").response.content == PDF
    change = desk.record(OTHER)
    assert "Do not pay this account" in pam.open(f"/requests/{change.id}").press("Stop it").words
    assert "Not payable" in pam.open("/payables").follow(NAME).press("Erase", {"reason": "They asked."}).words


def test_a_mail_about_an_account_has_no_link_that_signs(desk):
    case = desk.submit()
    apply(
        case,
        replace(case.entries[-1], seq=len(case.entries) + 1, event=Called(people=("pat@example.com",), why="turn")),
    )
    assert [(letter.link, "6819" in letter.text) for letter in letters(case, "")] == [(None, False)]


def test_nothing_shows_until_payables_are_named(office, cli):
    auditor = Visitor(office.open(GROUP_AUDITORS="UOMAR"), "UOMAR")
    assert ("Payables" in auditor.tabs, auditor.open("/payables").status) == (False, 404)
    assert "/details" not in cli("openapi").out
    assert "/details/requests" in cli("openapi", GROUP_PAYABLES=PAYABLES).out


def test_slack_and_rest_sign_an_account_that_the_channel_never_sees(office):
    pam, pat, pia = (office.slack.add_user(each, each[1:].title()) for each in PAYABLES.split(","))
    run = office.start(GROUP_PAYABLES=PAYABLES).run
    bought = run.service.submit(a_request(supplier_name=NAME), who("URITA")).case.id
    office.settle()
    run.service.execute(bought, Approve(None), who("UDANA"))
    office.settle()
    run.contacts.give(NAME, PHONE, None, who("URITA"))
    enters, approves = (client(office, token_for(office, person)) for person in ("UPAM", "UPIA"))
    owners = [{"name": "Sample Holdings", "percent": 60, "owners": [{"name": "Kim Sample", "percent": 100}]}]
    asked = enters.post("/details", params={"supplier": NAME}, json=FIRST | {"owners": owners}).json()
    here = f"/details/requests/{asked['request_id']}"
    assert failure(enters.get(f"/requests/{asked['request_id']}")) == (404, "not_found")
    assert [row["request_id"] for row in enters.get("/requests").json()["items"]] == []

    card = office.told(pat, "Call the number on file, ending 0000")
    assert "Account ending 6819." in card.text
    office.fill(pat, card, "Record the call-back", called="+44 20 7946 0000", reason="Read out 31926819.")
    assert "Approve" in office.told(pia, "found nowhere else").buttons
    assert "Called back by" in office.details(office.told(pia, "found nowhere else"), pia)
    verdict = {"verdict": "approve", "digest": asked["digest"]}
    assert failure(enters.post(f"{here}/decide", json=verdict)) == (403, "own_details")
    assert approves.post(f"{here}/decide", json=verdict).json()["status"] == "APPROVED_AND_RECORDED"
    assert approves.get("/details", params={"supplier": NAME}).json()["account_last4"] == "6819"
    office.told(pam, "Payable from")
    office.told(pat, "Signed in your name")
    office.settle()

    assert not [message for message in office.slack.messages() + office.rita.dms() if "PAY-" in message.text]
    stored = b"".join(file.read_bytes() for file in (office.folder / "data").glob("*.db*"))
    sent = repr([call.args for call in office.slack.calls]).encode()
    assert [value for value in (b"7946 0000", b"79460000", b"31926819") if value in stored + sent] == []
