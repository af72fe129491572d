"""What the register knows closes the ways round the rules."""

import pytest
from openpyxl import load_workbook

from supplier_agent.domain.approval.actions import Approve, Distinguish
from supplier_agent.domain.approval.people import Caller
from tests.harness import a_request

RITA, DANA, ADA = (Caller(person, "terminal") for person in ("URITA", "UDANA", "UADA"))
RULES = """
[auto_clear]
when = "supplier_total_usd < 1000"
[[field]]
name = "iban"
type = "text"
describes_supplier = true
[[rule]]
when = "supplier_total_usd >= 50000"
then = "approve"
by = "directors"
"""


class Desk:
    """Gives commands, and returns each request once the graph has done its work."""

    def __init__(self, run):
        self.run, self.case = run, run.service.queries.case

    def then(self, outcome):
        assert outcome.refusal is None
        self.run.finish(outcome.case.id)
        self.run.finish_all()
        return self.case(outcome.case.id)

    def submit(self, name, spend, **more):
        request = a_request(supplier_name=name, annual_spend_usd=spend, handles_customer_data=False, **more)
        return self.then(self.run.service.submit(request, RITA))

    def do(self, case, command, by=DANA):
        return self.then(self.run.service.execute(case.id, command, by))


@pytest.fixture
def desk(office):
    return Desk(office.rules(RULES).open())


def flags(case):
    return [flag.text for flag in case.context.flags]


def test_an_approval_is_replaced_once_even_under_a_new_name(desk):
    old = desk.submit("Alder Tools", 300, request_id="R-1")
    first = desk.submit("Rowan Works", 400, supersedes=old.id, request_id="R-2")
    second = desk.submit("Alder Tools", 500, supersedes=old.id)
    assert "It would replace the approval R-1" in flags(first)[0]
    assert desk.do(first, Approve(None)).status == "APPROVED_AND_RECORDED"
    assert desk.run.service.suppliers.find("Alder Tools", RITA)[0].approvals == []
    for late in (desk.do(second, Approve(None)), desk.submit("Alder Tools", 600, supersedes=old.id)):
        assert [check.message for check in late.assessed.assessment.blocks] == [
            "R-1 has already been replaced, by R-2."
        ]


def test_a_suspended_supplier_does_not_come_back_under_another_name(desk):
    old = desk.submit("Kestrel Media", 300, tax_id="GB123456789")
    desk.run.service.suppliers.suspend("Kestrel Media", "Fraud.", ADA)
    for name in ("Kestral Media", "Kestrel Media Partners"):
        near = desk.submit(name, 400)
        assert (near.status, flags(near)) == ("PENDING", ["The name is like Kestrel Media, which is suspended."])
    blocked = desk.submit("Osprey Films", 400, tax_id="GB123456789")
    amended = desk.then(desk.run.service.amend(blocked.id, {"tax_id": None}, RITA))
    again, renamed = desk.submit("Osprey films", 400), desk.submit("Heron Sound", 400, supersedes=old.id)
    assert [case.status for case in (blocked, amended, again, renamed)] == ["BLOCKED"] * 4
    assert desk.submit("Linnet Media", 400).status == "APPROVED_AND_RECORDED"


def test_an_admin_with_no_seat_parts_a_request_from_a_suspended_supplier_but_never_their_own(desk, office, cli):
    def refusal(case, by, digest=None, reason="Another firm."):
        return service.execute(case.id, Distinguish(digest, reason), by).refusal

    service = desk.run.service
    desk.submit("Kestrel Media", 300, tax_id="GB123456789")
    other = desk.submit("Osprey Films", 60000, tax_id="GB123456789")
    assert refusal(other, ADA) == "not_entitled"
    service.suppliers.suspend("Kestrel Media", "Fraud.", ADA)
    own = desk.submit("Heron Sound", 400, tax_id="GB123456789", on_behalf_of="UADA")
    assert (own.status, desk.case(other.id).status) == ("BLOCKED", "BLOCKED")
    assert (refusal(own, ADA), refusal(other, DANA)) == ("own_request", "blocked")
    assert (refusal(other, ADA, other.digest), refusal(other, ADA, reason="")) == ("stale", "needs_reason")
    assert "distinguish" in [offer.action.name for offer in service.queries.offers(desk.case(other.id), ADA)]

    assert desk.do(other, Distinguish(None, "Another firm."), ADA).status == "PENDING"
    assert desk.do(other, Approve(None)).status == "APPROVED_AND_RECORDED"
    replay = cli("replay", other.id, DATA_DIR=office.env["DATA_DIR"])
    assert (replay.code, "by UADA, as admins" in replay.out) == (0, True)
    assert cli("audit", "--out", "audit.xlsx", DATA_DIR=office.env["DATA_DIR"]).code == 0
    rows = load_workbook("audit.xlsx")["Decisions to look at"].values
    assert ("Declared a different supplier", "UADA (admins)", "terminal, suspension") in [row[3:6] for row in rows]


def test_the_same_open_request_in_capitals_is_a_likely_duplicate(desk):
    desk.submit("Alder Tools", 5000, request_id="R-1")
    assert flags(desk.submit("ALDER TOOLS", 5000)) == [
        "Likely duplicate of Alder Tools (R-1): still open, for the same amount."
    ]
    assert flags(desk.submit("Alder Tools", 7000)) == []


def test_a_changed_answer_that_describes_the_supplier_goes_to_a_person_and_into_the_record(desk):
    desk.submit("Alder Tools", 100, iban="GB82WEST12345698765432")
    assert desk.submit("Alder Tools", 101, iban="gb82 west 1234 5698 7654 32").gate_status == "AUTO_CLEARED"
    desk.submit("Alder Tools", 102)
    changed = desk.submit("Alder Tools", 103, iban="DE89370400440532013000")
    assert changed.status == "PENDING"
    assert desk.do(changed, Approve(None)).record.changes == (
        "The supplier's “Iban” changes from gb82 west 1234 5698 7654 32 to DE89370400440532013000.",
    )
