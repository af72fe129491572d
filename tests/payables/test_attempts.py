"""Ways to get an account paid without the two people, the call or the wait. Each must fail."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.details.parse import parse_details
from supplier_agent.files.tables.table import TableFile
from supplier_agent.service.imports import Sent
from supplier_agent.service.payables.links import LinkGone
from supplier_agent.text.errors import NotFound
from supplier_bot.web.supplier.pages import supplier_door
from tests.payables.desk import FIRST, NAME, OTHER, PHONE, Desk, who

NEW_PHONE, THIRD = "+442079460999", FIRST | {"iban": "DE89370400440532013000"}
OLD_ACCOUNT, NO_ACCOUNT = (True, "6819"), (False, "")
TWIN = "Clear Sheets"


@pytest.fixture
def desk(tmp_path):
    """The supplier is approved, its phone is on file, and its first account is payable."""
    desk = Desk(tmp_path / "pack")
    with desk.run:
        desk.give_phone(desk.approve_supplier(website="pellucid.example"))
        desk.record()
        yield desk


def at_once(*acts):
    start = threading.Barrier(len(acts))

    def run(act):
        start.wait()
        return act()

    with ThreadPoolExecutor(len(acts)) as pool:
        return [pool.submit(run, act) for act in acts]


def delegate(desk, away, to):
    until = datetime.now(UTC).date() + timedelta(2)
    desk.run.delegations.begin(desk.run.directory.member(who(away)), to, None, until)


def later(desk, **time):
    desk.ahead += timedelta(**time)
    return desk.shown()


def test_one_person_does_not_do_both_steps_by_any_door_or_delegate(desk):
    case = desk.submit(OTHER)
    assert [desk.sign(case, person, PHONE) for person in ("UPAM", "URAY", "UPAT")] == ["own_details"] * 2 + [None]

    for door in ("terminal", "rest", "mail", "dashboard"):
        for spelling in ("UPAT", " upat"):
            assert desk.service.execute(case.id, Approve(case.digest), Caller(spelling, door)).refusal, door
    delegate(desk, "UPAT", "UOMAR")
    delegate(desk, "UPIA", "UPAT")
    delegate(desk, "UPAM", "UDANA")

    assert desk.sign(case, "UPAT") == "already_signed"
    for person in ("UOMAR", "UDANA", "UADA"):
        with pytest.raises(NotFound):  # They may not even read it.
            desk.sign(case, person)
    delegate(desk, "UPAM", "UPIA")
    assert desk.sign(case, "UPIA") == "own_details"
    assert later(desk, days=3) == OLD_ACCOUNT


def test_the_call_back_does_not_go_to_the_number_that_came_with_the_change(desk):
    case = desk.submit(OTHER | {"phone": NEW_PHONE})

    refusals = [desk.sign(case, "UPAT", number) for number in (NEW_PHONE, "020 7946 0999", "")]

    assert refusals == ["wrong_number", "wrong_number", "needs_number"]
    assert desk.sign(case, "UPIA") == "needs_number"
    assert later(desk, days=40) == OLD_ACCOUNT
    assert desk.sign(desk.submit(THIRD), "UPAT", NEW_PHONE) == "wrong_number"


def test_a_phone_that_is_changed_first_does_not_serve_for_the_account_next(desk):
    desk.run.contacts.give(NAME, NEW_PHONE, None, who("URAY"))
    later(desk, days=29)
    case = desk.submit(OTHER)

    assert desk.sign(case, "UPAT", NEW_PHONE) == "wrong_number"
    assert later(desk, days=2) == OLD_ACCOUNT
    assert desk.sign(case, "UPAT", NEW_PHONE) == "wrong_number"  # It had not aged when the change was asked for.


def test_an_edit_after_the_call_back_needs_a_new_call(desk):
    called = desk.submit(OTHER)
    assert desk.sign(called, "UPAT", PHONE) is None
    desk.submit(THIRD)

    assert desk.service.execute(called.id, Approve(called.digest), Caller("UPIA", "rest")).refusal == "stale"
    assert desk.sign(called, "UPIA") == "needs_number"
    assert later(desk, days=3) == OLD_ACCOUNT


def test_an_edit_after_both_signatures_is_not_recorded_with_them(desk):
    case = desk.submit(OTHER)
    desk.sign(case, "UPAT", PHONE)
    assert desk.service.execute(case.id, Approve(None), who("UPIA")).refusal is None  # The graph has yet to run.

    assert (desk.submit(THIRD).status, later(desk, days=3)) == ("PENDING", OLD_ACCOUNT)


def test_a_link_is_not_used_twice_even_at_once(desk):
    contacts = desk.run.contacts
    replaced, secret = (contacts.send_link(NAME, who("UPAM")).link.rpartition("/")[2] for _ in range(2))
    invitation = contacts.links.invitation(secret)

    uses = at_once(
        *(lambda each=each: contacts.links.submit(invitation, parse_details(each), None) for each in (OTHER, THIRD))
    )

    assert sorted(isinstance(use.exception(), LinkGone) for use in uses) == [False, True]
    assert [case.revision for case in desk.details.waiting(who("UPAM"))] == [1]
    supplier = TestClient(supplier_door(contacts.links, desk.run.parts.limit, "Quillon"))
    assert [supplier.post(f"/form/{each}", data=THIRD).status_code for each in (secret, replaced)] == [410, 410]


def test_two_changes_that_race_are_one_request_and_the_signatures_hold_for_one_account(desk):
    given = at_once(*(lambda each=each: desk.details.submit(NAME, each, who("UPAM")) for each in (OTHER, THIRD)))

    (request_id,) = {each.result().case.id for each in given}
    case = desk.settled(request_id)
    on_the_card = desk.run.service.showing.last4(case).account
    assert desk.sign(case, "UPAT", PHONE) is None
    loser = OTHER if on_the_card == "3000" else THIRD
    last = Approve(case.digest), Caller("UPIA", "rest")
    raced = at_once(lambda: desk.service.execute(case.id, *last), lambda: desk.details.submit(NAME, loser, who("UPAM")))

    assert [each.exception() for each in raced] == [None, None]
    assert (desk.settled(request_id).status, later(desk, days=3)) == ("PENDING", OLD_ACCOUNT)


def test_erasing_skips_neither_wait(desk):
    desk.details.erase(NAME, "They asked.", who("UPAM"))
    desk.run.contacts.give(NAME, NEW_PHONE, None, who("URAY"))
    assert desk.sign(desk.submit(OTHER), "UPAT", NEW_PHONE) == "no_number"

    later(desk, days=31)
    desk.record(OTHER, called=NEW_PHONE)

    assert [later(desk, hours=47), later(desk, hours=2)] == [NO_ACCOUNT, (True, "5432")]


def twin_of(desk):
    """Imports a second name with the same website, which needs nobody's approval."""
    listed = f"Supplier,Website\n{TWIN},https://www.pellucid.example/\n"
    desk.run.imports.suppliers(Sent(TableFile(listed.encode(), "twin.csv")), None)


def test_a_twin_supplier_skips_neither_wait(desk):
    twin_of(desk)
    desk.run.contacts.give(TWIN, NEW_PHONE, None, who("UPAM"))
    early = desk.submit(OTHER, name=TWIN)
    assert [desk.sign(early, person, NEW_PHONE) for person in ("UPAT", "URAY")] == ["no_number", "own_details"]

    later(desk, days=31)
    assert not desk.record(OTHER, name=TWIN, called=NEW_PHONE).account_record.first
    assert desk.shown(TWIN) == NO_ACCOUNT


def test_a_supplier_that_is_renewed_under_new_names_skips_neither_wait(desk):
    for number, name in enumerate(("Larch Media", TWIN), 1):
        desk.approve_supplier(name, supersedes=f"SUP-{datetime.now(UTC).year}-00{number}")
    assert desk.run.contacts.give(TWIN, NEW_PHONE, None, who("URAY")).serves_from

    later(desk, days=31)
    change = desk.record(OTHER, name=TWIN, called=NEW_PHONE)

    assert (change.account_record.first, desk.shown(TWIN)) == (False, NO_ACCOUNT)


def test_twins_that_race_do_not_both_get_a_first_account(tmp_path):
    desk = Desk(tmp_path / "pack")
    with desk.run:
        desk.give_phone(desk.approve_supplier(website="pellucid.example"))
        twin_of(desk)
        desk.run.contacts.give(TWIN, NEW_PHONE, None, who("UPAM"))
        later(desk, days=31)
        second = desk.submit(OTHER, name=TWIN)
        assert (second.checked.first, desk.sign(second, "UPAT", NEW_PHONE)) == (True, None)
        desk.record()
        desk.sign(second, "UPIA")

        assert (desk.settled(second.id).checked.first, desk.shown(TWIN)) == (False, NO_ACCOUNT)


def test_a_supplier_that_declares_anothers_name_is_not_paid_under_it(desk):
    desk.give_phone(desk.approve_supplier("Shell Works"), NEW_PHONE)
    desk.record(OTHER | {"account_holder": "Quill Factors", "legal_name": f"{NAME} Ltd"}, "Shell Works", NEW_PHONE)
    rows = "".join(f"{name},5,{OTHER['iban']}\n" for name in (NAME, f"{NAME} Ltd", "Shell Works", "Quill Factors"))

    run = desk.run.payments.check(TableFile(f"Payee,Amount,IBAN\n{rows}".encode(), "run.csv"), None)

    assert [line.result for line in run.lines] == ["wrong_account", "wrong_account", "ok", "ok"]


def test_disowning_a_phone_late_stops_the_account_that_was_called_back_on_it(desk):
    contacts = desk.run.contacts
    [line] = contacts.give(NAME, NEW_PHONE, None, who("URAY")).waiting
    [mail] = contacts.mail.due(imported_id(desk.details.supplier(NAME).id))
    secret = contacts.links.link_for(mail).rpartition("/")[2]
    later(desk, days=31)
    change = desk.record(OTHER, called=NEW_PHONE)
    assert change.call_back.decision.called == line.commitment

    assert [contacts.links.disown(contacts.links.warning(secret)) for _ in range(2)] == [True, False]

    assert later(desk, days=3) == OLD_ACCOUNT
