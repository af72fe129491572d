"""A first or changed account as a request, through the service and the graph."""

import re
from datetime import timedelta

import pytest

from supplier_agent.audit.verify.whole_store import verify
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import Ask, Distinguish, Reject
from supplier_agent.domain.approval.people import Actor
from supplier_agent.store.rebuild import counts_differ, rebuild
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_agent.workflow.reminders import Reminding
from tests.harness import a_request, in_days
from tests.payables.desk import NAME, OTHER, PHONE, Desk, who


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    with desk.run:
        desk.supplier_id = desk.approve_supplier()
        desk.give_phone(desk.supplier_id)
        yield desk


def test_a_first_account_is_payable_after_a_call_back_and_a_second_person(desk):
    case = desk.submit()
    assert (case.id[:4], case.status, desk.shown()) == ("PAY-", "PENDING", (False, ""))
    assert [desk.sign(case, person, PHONE) for person in ("UPAM", "URAY")] == ["own_details"] * 2
    assert [desk.sign(case, "UPAT", number) for number in ("", "+442079460999")] == ["needs_number", "wrong_number"]
    assert desk.service.execute(case.id, Ask(None, "Why?"), who("UPAT")).refusal == "not_for_details"
    assert desk.sign(case, "UPAT", "020 7946 0000", found_at="Their site shows 020 7946 0000") is None
    assert desk.sign(case, "UPAT") == "already_signed"
    assert desk.sign(case, "UPIA") is None

    case = desk.run.cases.get(case.id)
    assert (case.status, desk.shown()) == ("APPROVED_AND_RECORDED", (True, "6819"))
    assert case.call_back.decision.found_at == "Their site shows [number]"
    assert [notice.people for notice in case.all_of(e.Noticed)] == [("UPAT",), ("UPIA",)]
    assert desk.run.service.revealing.reveal(NAME, who("UPAM")).as_json()["iban"] == "GB29NWBK60161331926819"
    assert desk.run.replayer.replay(case.id).ok
    assert (rebuild(desk.run.cases), counts_differ(desk.run.database), verify(desk.run.cases).faults) == (2, False, [])


def test_only_payables_and_auditors_read_it_and_no_list_of_purchases_has_it(desk):
    case, queries = desk.submit(), desk.service.queries
    assert [each.id for each in queries.queue(who("UPAT"), 10)] == [case.id]
    assert queries.read(case.id, who("UAUD")).id == case.id
    for person in ("UADA", "UDANA"):
        with pytest.raises(NotFound):
            queries.read(case.id, who(person))
    with pytest.raises(Denied):
        desk.run.service.revealing.reveal_request(case.id, who("UAUD"))
    with pytest.raises(Denied):
        desk.service.reassess(case.id, who("UADA"))
    listed = [*queries.requests(10), *queries.search(who("UAUD"), limit=10).rows]
    assert {row["request_id"][:4] for row in listed} == {"SUP-"}


def test_a_change_cools_off_and_a_stop_keeps_the_old_account(desk):
    desk.record()
    change = desk.record(OTHER)
    assert desk.shown() == (True, "6819")
    assert desk.details.stop(change.id, None).refusal is None
    desk.ahead = timedelta(hours=49)
    assert desk.shown() == (True, "6819")
    with desk.run.database.read() as connection:
        assert desk.run.accounts.refused(connection) == {change.submission.account}

    again = desk.record(OTHER)
    desk.ahead += timedelta(hours=48)
    assert desk.shown() == (True, "5432")
    desk.details.stop(again.id, who("UPAM"))
    assert desk.shown() == (False, "")


def test_an_edit_voids_the_call_back_and_bars_its_editor(desk):
    case = desk.submit()
    desk.sign(case, "UPAT", PHONE)
    assert desk.submit(by="UPIA").call_back  # The same details again are no edit.
    edited = desk.submit(OTHER, by="UPIA")
    assert (edited.id, edited.approvals, desk.sign(case, "UPIA", PHONE)) == (case.id, [], "own_details")
    assert desk.service.execute(case.id, Reject(None, "No."), who("UPAT")).case.status == "REJECTED_BY_HUMAN"


def test_erasing_resets_nothing(desk):
    desk.record()
    waiting = desk.submit(OTHER)
    assert desk.details.erase(NAME, "They asked.", who("UPAM")) > 0
    assert (desk.settled(waiting.id).status, desk.shown()) == ("WITHDRAWN", (False, ""))
    case = desk.submit(OTHER)
    assert (case.checked.first, desk.sign(case, "UPAT", PHONE)) == (False, "no_number")


def test_a_suspension_before_the_last_approval_blocks_it(desk):
    case = desk.submit()
    desk.sign(case, "UPAT", PHONE)
    desk.service.suppliers.suspend(NAME, "Under review.", who("UADA"))
    desk.sign(case, "UPIA")
    assert (desk.settled(case.id).status, desk.shown()) == ("BLOCKED", (False, ""))


def test_the_record_halts_on_a_signature_that_decide_would_have_refused(desk):
    case = desk.submit()
    desk.sign(case, "UPAT", PHONE)
    with desk.run.cases.changing(case.id) as (connection, held):
        step, account = held.open_steps[0].key, held.submission.account
        forged = e.DetailsApproved(digest=held.digest, step=step, group="payables", account=account)
        desk.run.cases.save(connection, held, [forged], Actor("UPAT", "rest"))
    assert (desk.settled(case.id).halted, desk.shown()) == ("one person filled two roles", (False, ""))
    assert not desk.run.replayer.replay(case.id).ok


def test_a_delegate_is_no_second_person(desk):
    case = desk.submit()
    for principal, delegate in (("UPAT", "UDEL"), ("UPAM", "UPIA")):
        desk.service.delegations.begin(who(principal), delegate, None, in_days(2))
    assert desk.sign(case, "UPIA", PHONE) == "own_details"
    assert desk.sign(case, "UDEL", PHONE) is None
    assert [desk.sign(case, person) for person in ("UPAT", "UDEL")] == ["already_signed"] * 2
    assert desk.run.cases.get(case.id).all_of(e.Noticed)[0].people == ("UDEL", "UPAT")


def test_a_twin_has_neither_a_first_account_nor_a_first_contact(desk):
    desk.approve_supplier(website="pellucid.example")
    desk.record()
    twin = desk.service.submit(a_request(supplier_name="Clear Ink", website="pellucid.example"), who("UPAT")).case
    desk.settled(twin.id)
    desk.service.execute(twin.id, Distinguish(None, "Another company."), who("UDANA"))
    desk.sign(desk.settled(twin.id), "UDANA")
    twin_id = desk.run.cases.get(twin.id).record.supplier_id
    desk.give_phone(twin_id, "+442079460777", by="UPAT")

    case = desk.submit(OTHER, name="Clear Ink")
    assert (twin_id != desk.supplier_id, case.checked.first, case.checked.cooling_off_hours) == (True, False, 48)
    assert [desk.sign(case, person, "+442079460777") for person in ("URAY", "UPIA")] == ["own_details", "no_number"]


def test_it_waits_when_payables_are_too_few_whatever_the_pack_says(desk):
    rules = desk.pack / "rules.toml"
    text = re.sub(r"(?m)^fallback.*$|^\[reminders\][^[]*", "", rules.read_text())
    rules.write_text(f'fallback = "directors"\n{text}\n[reminders]\nescalate_after_hours = 1\nescalate_to = "admins"\n')
    case = desk.submit()
    desk.ahead = timedelta(hours=2)
    desk.sign(case, "UPAT", PHONE)
    desk.run.directory.groups["payables"] = ["UPAM", "UPAT"]
    desk.ahead += timedelta(days=3)
    time_passes = Reminding(desk.run.cases, desk.run.directory, desk.run.delegations, desk.run.clock)
    book = desk.run.live_pack.pack.gate.book
    case = time_passes.attend(desk.run.cases.get(case.id), book)
    assert (book.fallback, book.reminders.escalate_to) == (("directors",), ("admins",))
    assert (case.turn.stalled, case.reroutes) == (("2:approve:payables",), [])
    assert not {"UADA", "UDANA"} & set(case.called)


def test_the_waiting_times_come_from_the_folder_even_after_a_published_change(desk):
    drafts, rules = desk.run.drafts, desk.pack / "rules.toml"
    weaker = f"{rules.read_text()}\n[details]\ncooling_off_hours = 1\n"
    with pytest.raises(InputError, match="cannot be changed here"):
        drafts.edit(who("UADA"), "", {"rules.toml": weaker.encode()})
    draft = drafts.edit(who("UADA"), "", {"gifts.md": b"# Gifts\n\nNobody may take a gift from a supplier.\n"})
    change = drafts.propose(who("UADA"), draft.id, "A new policy.")
    desk.run.changes.approve(who("UDANA"), change.id)
    assert desk.run.live_pack.adopted()
    rules.write_text(weaker)
    assert desk.run.live_pack.details.cooling_off_hours == 1
    assert drafts.from_folder(who("UADA")).edits == [("gifts.md", "removed"), ("rules.toml", "changed")]
