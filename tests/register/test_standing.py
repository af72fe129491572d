"""Whether an approval still holds, as each door says it."""

from decimal import Decimal

from supplier_agent.domain.approval.actions import Approve
from supplier_bot.wording.json import case_json, supplier_json
from supplier_bot.wording.plain_text import case_text, list_text, supplier_text
from tests.harness import SMALL, in_days
from tests.register.test_renewals import ADA, DANA, DEV, OMAR, RITA, RULES, decide, submit
from tests.web.test_dashboard import signed_in


def test_a_suspended_or_replaced_approval_says_so_at_every_door(bot):
    run, service = bot.run, bot.run.service
    card = bot.ask(SMALL)
    old = service.queries.case(service.queries.requests(1)[0]["request_id"])
    service.execute(old.id, Approve(None), DANA)
    bot.shows(card, "Approved and recorded")
    web, _ = signed_in(run, bot.url, "URITA")

    def standing():
        shown = case_json(service.queries.case(old.id))
        return shown["status"], shown["standing"]

    assert standing() == ("APPROVED_AND_RECORDED", "APPROVED")
    for reason in ("An inquiry.", "Fraud was found."):
        service.suppliers.suspend(old.supplier_name, reason, ADA)
    assert service.suppliers.find(old.supplier_name, None)[0].suspended == "Fraud was found."
    assert standing() == ("APPROVED_AND_RECORDED", "SUSPENDED")
    assert "Approved and recorded" not in bot.shows(card, "do not buy from it: Fraud was found.").text
    bot.rita.command(SMALL)
    assert "Fraud was found." in bot.told(bot.rita, "was already submitted").text
    assert "Fraud was found." in case_text(service.queries.case(old.id), "")
    assert "Suspended" in list_text(service.queries.requests(5))
    assert [">Suspended<" in web.get(path).text for path in ("/", f"/requests/{old.id}")] == [True, True]

    service.suppliers.suspend(old.supplier_name, "Cleared.", ADA, suspended=False)
    bot.shows(card, "Approved and recorded")
    new = service.submit({**old.given, "annual_spend_usd": 950, "supersedes": old.id}, RITA).case
    bot.settle()
    service.execute(new.id, Approve(None), DANA)
    bot.shows(card, f"This approval was replaced by {new.id}.")
    assert standing() == ("APPROVED_AND_RECORDED", "REPLACED")
    assert sum(service.queries.trends(3, ADA).spend.values()) == Decimal(950)


def test_the_look_up_tells_each_person_what_they_may_know(office, either_store):
    run = office.rules(RULES).open(GROUP_DIRECTORS="UDANA,UDEV,UADA", **either_store)

    def standings(name):
        return [[each.standing for each in run.service.suppliers.find(name, who)] for who in (RITA, OMAR)]

    submit(run, supplier_name="Wren Print")
    assert standings("wren") == [["PENDING"], ["PENDING"]]
    case = decide(run, submit(run, confidential=True), Approve(None, until=in_days(100)))
    case = decide(run, case, Approve(None, "For now.", in_days(150), "exception"), DEV)
    case = decide(run, case, by=ADA)
    assert standings("northstar") == [["APPROVED"], []]
    [found] = run.service.suppliers.find("northstar", RITA)
    assert f"It is confidential. An exception ends on {in_days(150)}." in supplier_text(found)
    assert supplier_json(found)["approvals"][0]["exception_until"] == in_days(150)
    office.days_later = 400
    assert run.service.queries.case(case.id).standing.state == "EXPIRED"
