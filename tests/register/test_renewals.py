"""Warnings before a deadline, their two buttons, and suppliers from before the bot."""

from datetime import date, timedelta
from pathlib import Path

import pytest

from supplier_agent.diligence.rescreen import rescreen
from supplier_agent.domain.approval.actions import Approve, DeclineRenewal, Reject
from supplier_agent.domain.approval.events import Noticed
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.form.currency import Exchange
from supplier_agent.files.tables.table import TableFile
from supplier_agent.register.imports.supplier_list import read_suppliers
from supplier_agent.register.imports.suppliers import import_suppliers
from supplier_agent.register.renewals import Renewals
from supplier_agent.service.uploads import Upload
from supplier_agent.store.derived import deadlines
from supplier_agent.store.rebuild import counts_differ, rebuild
from supplier_agent.store.schema import register
from supplier_agent.text.clock import today, utc_now
from supplier_agent.text.errors import Denied, InputError
from tests.diligence.test_requests import listing
from tests.harness import a_request, in_days

RITA, OMAR, DANA, DEV, ADA = (Caller(name, "terminal") for name in ("URITA", "UOMAR", "UDANA", "UDEV", "UADA"))
HEADER = "Supplier,Owner,Annual spend,End date,Notice days\n"
RULES = """
[[rule]]
name = "Review"
when = "handles_customer_data"
then = "confirm"
fact = "security_review_complete"
by = "directors"

[[rule]]
name = "Large"
when = "annual_spend_usd > 70000"
then = "exception"
by = "directors"
stage = 2
"""


def load(run, text):
    file = TableFile(text.encode(), "suppliers.csv")
    return import_suppliers(run.cases, run.directory.ids, file, read_suppliers(file, Exchange()), lambda *_: None)


def submit(run, by=RITA, files=(), **changes):
    case = run.service.submit(a_request(**changes), by, files=files).case
    run.finish(case.id)
    return run.service.queries.case(case.id)


def decide(run, case, command=None, by=DANA):
    assert run.service.execute(case.id, command or Approve(None), by).refusal is None
    run.finish(case.id)
    return run.service.queries.case(case.id)


def warn(run, after=0):
    Renewals(run.cases, run.directory, lambda: utc_now() + timedelta(after)).warn(30)


def total(case):
    return next(fact.value for fact in case.facts if fact.name == "supplier_total_usd")


def test_the_owner_is_warned_and_renews_or_declines_in_slack(office):
    run = office.open()
    old = decide(run, submit(run, renewal_notice_days=350, purpose="Dashboards", request_id="R-1"))
    rows = f"Acme Ltd,rita@example.com,30000,{in_days(80)},60\nOrphan Co,gone@example.com,5,{in_days(9)},\n"
    load(run, HEADER + rows + f"Wren Inc,UOMAR,900,{in_days(70)},45\n")
    bot = office.start()

    warning = bot.told(bot.rita, "renewal: R-1")
    assert f"It ends on {old.record.ends_on}, with 350 days' notice." in warning.text
    assert warning.buttons == ["Renew", "Do not renew"]
    assert bot.told(bot.ada, "No message can reach its owner, gone@example.com").buttons == []
    bot.rita.click(warning, "Renew")
    filled = {name for name, value in bot.rita.modal().values.items() if value}
    assert filled == {"supplier_name", "kind", "annual_spend_usd", "purpose", "renewal_notice_days"}
    vouched = {"handles_customer_data": "no", "sanctions_screening": "clear"}
    bot.rita.submit({"annual_spend_usd": "90k", **vouched})
    bot.slack.wait(lambda: any("USD 75,000 → USD 90,000 a year (+20.0%)" in m.text for m in bot.slack.messages()))
    bot.rita.click(warning, "Do not renew")
    bot.told(bot.rita, "is already there to replace R-1")

    bot.fill(bot.rita, bot.told(bot.rita, "Acme Ltd: It ends"), "Renew", annual_spend_usd="27k", **vouched)
    card = bot.slack.wait(lambda: next((m for m in bot.slack.messages() if "Acme Ltd" in m.text), None))
    assert "USD 30,000 → USD 27,000 a year (-10.0%)" in card.text

    bot.omar.click(bot.told(bot.omar, "Wren Inc"), "Do not renew")
    bot.told(bot.omar, f"notice by {in_days(25)}. The bot does not give notice.")
    bot.omar.command("supplier wren")
    bot.told(bot.omar, "Imported: an existing supplier, not approved here")
    assert [each.supplier_name for each in run.service.suppliers.falling_due(90, None)] == ["Orphan Co"]
    bot.settle()
    assert [each.warned for each in run.service.suppliers.falling_due(90, None)] == [True]


def test_each_deadline_is_told_once_and_only_while_it_matters(office):
    run = office.rules(RULES).open(GROUP_DIRECTORS="UDANA,UDEV,UADA")
    certificate = f"CERTIFICATE OF LIABILITY INSURANCE\nInsured: Northstar Analytics\nExpiration date: {in_days(50)}"
    case = submit(run, files=[Upload("cover.txt", certificate.encode())], confidential=True)
    case = decide(run, case, Approve(None, until=in_days(100)))
    case = decide(run, case, Approve(None, "For now.", in_days(150), "exception"), DEV)
    case = decide(run, case, by=ADA)

    def told(after):
        warn(run, after)
        return [notice.kind for notice in run.service.queries.case(case.id).all_of(Noticed)]

    calls = len(office.slack.calls)
    assert (told(0), len(office.slack.calls)) == ([], calls)
    assert list(deadlines.to_warn(run.database, today(), date.fromisoformat(in_days(30)))) == []
    assert told(20) == told(21) == ["certificate"]
    assert told(125) == ["certificate", "confirmation", "exception"]
    assert [len(run.service.suppliers.falling_due(400, who)) for who in (RITA, ADA, OMAR)] == [4, 4, 0]

    renewal = submit(run, supersedes=case.id, confidential=True)
    assert len(told(350)) == 3
    decide(run, renewal, Reject(None, "Too dear."), DEV)
    assert told(350)[3:] == ["renewal"]
    assert run.service.execute(case.id, DeclineRenewal(), DEV).refusal == "not_requester"
    assert run.service.execute(renewal.id, DeclineRenewal(), RITA).refusal == "no_term"
    assert [run.service.decline_renewal(case.id, RITA) for _ in range(2)] == [True, False]
    assert run.service.suppliers.falling_due(400, None) == []
    assert submit(run, supersedes=renewal.id, confidential=True).supersedes == case.id


def test_an_imported_supplier_counts_until_its_renewal_replaces_it(office, either_store):
    run = office.open(**either_store)
    first = f"{HEADER}Acme Ltd,URITA,30000,{in_days(40)},30\nBare Co,,,,\n"
    assert [(row.name, len(row.lacks)) for row in load(run, first).incomplete] == [("Bare Co", 4)]
    assert load(run, "Vendor,Amount\nACME Limited,40k\n").updated == 1
    assert load(run, first).repeated
    warn(run)
    [due] = run.service.suppliers.falling_due(30, RITA)
    assert (due.due_on, due.warned, due.imported) == (in_days(10), False, True)

    more = submit(run, OMAR, supplier_name="Acme Inc", annual_spend_usd=5)
    assert (total(more), more.context.flags[0].kind) == ("40005.00", "duplicate")
    decide(run, more, Reject(None, "No."))
    with pytest.raises(Denied):
        submit(run, OMAR, supplier_name="Acme", supersedes=due.id)
    with pytest.raises(InputError):
        submit(run, request_id=due.id)

    with run.database.write() as connection:
        before = sorted(connection.execute(register.select()).all())
        connection.execute(register.delete().where(register.c.status == "IMPORTED"))
    assert counts_differ(run.database)
    rebuild(run.cases)
    with run.database.read() as connection:
        assert sorted(connection.execute(register.select()).all()) == before

    renewal = decide(run, submit(run, supplier_name="ACME Limited", annual_spend_usd=44000, supersedes=due.id))
    assert total(renewal) == "44000.00"
    assert total(submit(run, supplier_name="Acme", annual_spend_usd=1)) == "44001.00"
    assert [record["request_id"] for record in run.service.queries.records()] == [renewal.id]
    assert [supplier.imported for supplier in run.service.suppliers.find("acme", None)] == [None]
    assert "is approved here" in load(run, "Vendor,Amount\nAcme,7\n").problems[0].reason


def test_the_terminal_imports_and_lists(cli):
    Path("own.csv").write_text(f"{HEADER}Acme Ltd,Rita Lee,EUR 5,{in_days(40)},soon\n,URITA,5,,\nAcme,,,,\n")
    result = cli("import", "suppliers", "own.csv", "--json").json
    assert (result["rows"], [problem["line"] for problem in result["problems"]]) == (1, [2, 2, 3, 4])
    assert result["incomplete"][0]["lacks"] == ["amount", "notice days", "owner's mail address or Slack id"]
    assert "imported, and not approved here" in cli("supplier", "acme").out
    assert [each["due_on"] for each in cli("renewals", "--json").json] == [in_days(40)]
    assert cli("export", "records").out == ""
    Path("empty.csv").write_text(HEADER)
    assert cli("import", "suppliers", "empty.csv").code == 2


def test_an_imported_supplier_that_is_listed_later_alerts_the_admins(office):
    run = office.open()
    load(run, "Name\nVexmoor Shipping LLC\nHarmless Bakery\n")
    run.sanctions.load(listing("VEXMOOR SHIPPING LLC"))
    [(line_id, _)] = rescreen(run.cases, run.sanctions, run.directory)
    assert rescreen(run.cases, run.sanctions, run.directory) == []
    assert "UADA" in run.renewals.get(line_id).entries[-1].event.people


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Vendor Contact List\n\nVendor,Company name,Country,Email,Open Balance\nAcme,Acme Ltd,UK,a@a.example,90\n"
            '"Monday, Jan 5, 2026 10:14 AM GMT"\n',
            {"country": "GB"},
        ),
        (
            "*ContactName,AccountNumber,EmailAddress,POCountry,TaxNumber\nAcme,7,a@acme.example,Germany,DE811\n",
            {"country": "DE", "tax_id": "DE811"},
        ),
        (
            "Name;Owner;Monthly cost;Expiry;Notice (months)\nAcme;Rita <r@example.com>;1.000,50;31.03.2031;2\n"
            "Total;;1.000,50;;2\n",
            {"owner": "r@example.com", "annual_spend_usd": "12006.00", "ends_on": "2031-03-31", "notice_days": 62},
        ),
        ("Name,Type,End date,Notice\nAcme,Supplier,03/04/2031,n/a\n", {}),
        ("Name,Type,Owner\nAcme,Vendor,URITA\n", {"owner": "URITA"}),
    ],
)
def test_lists_are_read_as_people_and_accounting_systems_write_them(text, expected):
    [(_, terms)] = read_suppliers(TableFile(text.encode(), "list.csv"), Exchange()).suppliers.values()
    assert terms.model_dump(exclude_defaults=True) == {"name": "Acme", **expected}
