"""An approver corrects a misread term, and what the old value raised stays until its own approvers agree."""

import html
import re

import httpx
import pytest

from supplier_agent.audit.replay.replayer import Replayer
from supplier_agent.domain.approval.actions import Approve, Correct
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.rules.contracts import fees_in
from supplier_agent.domain.rules.findings import Mention, Reading, Term, Unsettled
from supplier_agent.domain.rules.typed_terms import as_read, read_typed, with_term
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError, NotFound
from tests.harness import a_request, in_days
from tests.register.test_background import Desk
from tests.web.rest import client, token_for

RITA, DANA, OMAR, ADA = (Caller(person, "terminal") for person in ("URITA", "UDANA", "UOMAR", "UADA"))
RULES = """
[auto_clear]
when = "annual_spend_usd < 1000"
[[rule]]
when = '!("renewal_notice_days" in missing) && renewal_notice_days > 100'
then = "block"
[[rule]]
when = '!("renewal_notice_days" in missing) && renewal_notice_days > 30'
then = "exception"
by = "directors"
repeat = true
[[rule]]
when = "annual_spend_usd >= 50000"
then = "approve"
by = "admins"
"""
ADMINS_APPROVE = '[[rule]]\nwhen = "true"\nthen = "approve"\nby = "admins"\n'


def contract(days=90, fee="900"):
    text = f"""# Master Services Agreement

This Agreement is between Alder Tools (the "Supplier") and the Customer.

## Fees
The annual fee is ${fee}.

## Term
This Agreement renews automatically unless either party gives {days} days' notice of non-renewal.
"""
    return Upload("msa.md", text.encode())


def submit(desk, *files, **answers):
    request = a_request(supplier_name="Alder Tools", annual_spend_usd=900, handles_customer_data=False, **answers)
    return desk.then(desk.run.service.submit(request, RITA, files=files))


def correction(value, term="renewal_notice_days", digest=None, reason="Clause 4."):
    return Correct(digest, reason, term, value)


def refusal(desk, case, command, by):
    return desk.run.service.execute(case.id, command, by).refusal


def steps(case):
    return [step.key for step in case.steps]


def replays(desk, case):
    return Replayer(desk.run.cases, desk.run.versions).replay(case.id).ok


@pytest.fixture
def desk(office):
    return Desk(office.rules(RULES).open(GROUP_DIRECTORS="UDANA,UOMAR"))


def test_a_step_stays_until_another_of_its_approvers_agrees_and_nothing_clears_by_itself(desk):
    first = submit(desk, contract())
    assert refusal(desk, first, correction("30"), RITA) == "own_request"
    assert refusal(desk, first, correction("30", reason=" "), DANA) == "needs_reason"
    assert refusal(desk, first, correction("3 months"), DANA) == "unchanged"

    desk.do(first, correction("20"))
    case = desk.do(first, correction("30 days"))
    assert [(f.value, f.source) for f in case.facts if f.name == "renewal_notice_days"] == [("30", "corrected")]
    assert steps(case) == steps(first) == ["1:exception:directors", "1:approve:directors"]
    assert refusal(desk, case, correction("30"), DANA) == "needs_another"
    assert refusal(desk, case, correction("30", digest=first.digest), OMAR) == "stale"

    case = desk.do(case, correction("1 month"), OMAR)
    assert (case.status, steps(case)) == ("PENDING", ["1:approve:directors"])
    assert desk.do(case, Approve(None)).record.status == "APPROVED"
    assert replays(desk, case)


def test_a_kept_step_can_simply_be_signed(desk):
    case = desk.do(submit(desk, contract()), correction("30"))
    desk.do(case, Approve(None, "It was misread.", in_days(30), "exception"))
    assert desk.do(case, Approve(None)).record.status == "APPROVED_WITH_EXCEPTION"


def test_a_block_is_lifted_only_by_a_director_who_is_not_the_corrector(desk):
    case = desk.do(submit(desk, contract(days=120)), correction("12"))
    assert (case.status, "UOMAR" in case.called) == ("BLOCKED", True)
    assert [refusal(desk, case, correction("12"), by) for by in (DANA, ADA)] == ["needs_another"] * 2
    assert desk.do(case, correction("12"), OMAR).status == "PENDING"
    assert replays(desk, case)


def test_a_sole_director_can_agree_with_an_admin(desk):
    case = desk.do(submit(desk, contract(days=120)), correction("12"), ADA)
    assert (case.status, desk.do(case, correction("12")).status) == ("BLOCKED", "PENDING")


def test_directors_see_a_blocked_confidential_request_only_once_their_agreement_is_needed(office):
    desk = Desk(office.rules(RULES.replace('by = "directors"', 'by = "admins"') + ADMINS_APPROVE).open())
    case = submit(desk, contract(days=120), confidential=True)
    assert (case.status, "directors" in case.reader_groups) == ("BLOCKED", False)
    with pytest.raises(NotFound):
        desk.do(case, correction("12"))
    assert "directors" in desk.do(case, correction("12"), ADA).reader_groups
    assert desk.do(case, correction("12")).status == "PENDING"


def test_a_higher_fee_adds_its_step_at_once_and_displaces_none(desk):
    case = desk.do(submit(desk, contract()), correction("$75k a year", "annual spend"))
    assert {"1:approve:admins", "1:approve:directors"} < set(steps(case))
    assert case.annual_spend == "75000.00"


def test_a_lower_fee_is_recorded_once_the_step_that_the_old_one_raised_is_signed(desk):
    case = desk.do(submit(desk, contract(30, "90,000")), correction("900", "annual spend"), ADA)
    assert steps(case) == ["1:approve:admins"]
    assert desk.do(case, Approve(None), ADA).record.annual_spend == "900.00"
    assert replays(desk, case)


def test_replacing_the_file_voids_its_corrections_and_still_needs_a_person(desk):
    case = desk.do(submit(desk, contract()), correction("60"))
    case = desk.then(desk.run.service.amend(case.id, {}, RITA, files=[contract(days=15)]))
    assert [fact.value for fact in case.facts if fact.name == "renewal_notice_days"] == ["15"]
    assert (case.status, case.context.kept) == ("PENDING", ())
    assert "since been replaced" in case.context.flags[-1].text


def test_with_no_contract_there_is_nothing_to_correct(desk):
    case = desk.submit("Birch Print", 5000)
    assert "correct" not in [offer.action.name for offer in desk.run.service.queries.offers(case, DANA)]
    assert refusal(desk, case, correction("30"), DANA) == "no_contract"


@pytest.mark.parametrize(
    ("term", "typed", "value"),
    [
        ("Days of notice", " 6  Weeks ", "42"),
        ("term_months", "2 years", 24),
        ("annual_value_usd", "€5k/month", "EUR 60000.00"),
        ("One-off fees", "1,500", "USD 1500.00"),
        ("auto_renews", "Yes", True),
        ("uptime_percent", "99,9 %", "99.9"),
        ("liability_cap_usd", "$75k", "75000.00"),
    ],
)
def test_values_are_read_as_people_type_them(term, typed, value):
    assert read_typed(term, typed)[1] == value


@pytest.mark.parametrize(
    ("term", "typed", "words"),
    [
        ("colour", "red", "one of: "),
        ("renewal_notice_days", "-5", "number of days"),
        ("annual spend", "90k once", "as a total"),
        ("uptime_percent", "999", "up to 100"),
        ("governing_law", " ", "what the contract says"),
    ],
)
def test_a_faulty_value_is_told_how_to_mend(term, typed, words):
    with pytest.raises(InputError, match=words):
        read_typed(term, typed)


def test_a_price_that_was_unclear_is_settled_in_the_currency_of_its_file():
    unclear = Reading(
        name="order.md",
        kind="contract",
        terms={"currency": Term(value="EUR", quote="EUR")},
        unsettled={"annual_value": Unsettled(why="depends", mentions=(Term(value=9, quote="9"),))},
        unexplained=(Mention(about="annual_value", quote="Or 80.", amount="80"),),
    )
    settled = with_term(unclear, *read_typed("annual spend", "75k", [unclear]), "Page 2.")
    assert [as_read("annual_value", [each]) for each in (unclear, settled)] == ["unclear", "€75,000"]
    assert [str(fee.price) for fee in fees_in(settled)] == ["EUR 75,000 a year"]
    assert (settled.unsettled, settled.unexplained) == ({}, ())


def test_every_door_takes_a_correction_and_names_who_made_it(office, cli):
    office.rules(RULES).start()
    request_id = office.run.service.submit(a_request(annual_spend_usd=900), RITA, files=[contract()]).case.id
    card = office.slack.wait(office.slack.messages)[0]
    assert "Correct a term" not in card.buttons
    office.details(card, dana := office.dana)
    dana.click(dana.modal(), "Correct a term")
    office.slack.wait(lambda: dana.modal().title == "Correct a term")
    given = {"term": "renewal_notice_days", "value": "soon", "reason": "Clause 4."}
    assert "number of days" in str(dana.submit(given))
    dana.submit(given | {"value": "30 days"})
    office.shows(card, "Days of notice: 90 → 30, corrected by <@UDANA>")
    office.settle()

    with httpx.Client(trust_env=False, follow_redirects=True) as web:
        web.post(office.run.dashboard_entry.link("UDANA"))
        page = web.get(url := f"{office.url}/dashboard/requests/{request_id}").text
        assert "90 → 30, corrected by Dana" in page
        form = re.search(r'aria-label="Correct a term">(.*?)</form>', page, re.DOTALL)[1]
        hidden = {key: html.unescape(value) for key, value in re.findall(r'hidden" name="(\w+)" value="(.*?)"', form)}
        web.post(url, data=hidden | {"term": "governing_law", "value": "<b>Ohio</b>", "comment": "Clause 9."})
    office.shows(card, "not found → <b>Ohio</b>")
    office.settle()

    rest = client(office, token_for(office, "UDANA"))
    body = {"verdict": "correct", "term": "auto_renews", "value": False, "comment": "Struck out."}
    digest = rest.get(f"/requests/{request_id}").json()["digest"]
    assert rest.post(f"/requests/{request_id}/decide", json=body | {"digest": digest}).status_code == 200
    office.settle()
    office.stop()

    words = ("--term", "term_months", "--value", "2 years", "--comment", "Page 1.", "--as", "UDANA")
    shown = cli("decide", request_id, "correct", *words, **office.env).out
    assert "Contract term: not found → 24 months, corrected by UDANA" in shown
    assert "Renews by itself: yes → no" in shown
