"""Imported people and budgets, and the requests that they route."""

from dataclasses import replace

import pytest

from supplier_agent.domain.approval.actions import Approve, Cancel, Recode, Withdraw
from supplier_agent.domain.approval.people import Caller
from supplier_agent.files.tables.table import TableFile
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.admin.doctor import examine
from supplier_bot.wording.brief import brief
from supplier_bot.wording.findings import awaited
from tests.harness import a_request, in_days

ADA, DANA = Caller("UADA", "terminal"), Caller("UDANA", "terminal")
YEAR = int(in_days(0)[:4])
RULES = """
fallback = "directors"
[[field]]
name = "department"
label = "Department"
type = "choice"
choices = ["Sales", "R&D"]
required = false
[[rule]]
when = "true"
then = "approve"
by = "manager"
[[rule]]
when = "annual_spend >= 50000"
then = "approve"
by = "directors"
[[rule]]
when = "over_budget"
then = "approve"
by = "budget_owner"
stage = 2
"""


def people(manager):
    return TableFile(f"Email,Name,Manager,Department\nrita@example.com,Rita Vale,{manager},r and d".encode(), "hr.csv")


def budgets(amount):
    text = f"Department,Owner,{YEAR},{YEAR + 1}\nR&D,dana@example.com,{amount},{amount}"
    return TableFile(text.encode(), "budgets.csv")


def submit(run, name, spend, **more):
    answers = a_request(supplier_name=name, annual_spend_usd=spend, **more)
    request_id = run.service.submit(answers, Caller("URITA", "terminal")).case.id
    run.finish(request_id)
    return run.cases.get(request_id)


def left(case):
    return next((fact.value for fact in case.facts if fact.name == "budget_left"), None)


def test_a_new_manager_takes_over_once_a_second_person_agrees_and_other_approvals_stand(office):
    mina = office.slack.add_user("UMINA", "Mina", email="mina@example.com")
    ben = office.slack.add_user("UBEN", "Ben", email="ben@example.com")
    bot = office.rules(RULES + '[managers]\nURITA = "UOMAR"').start()
    run = bot.run
    assert run.lists.load("people", people("mina@example.com"), None).outcome == "imported"
    card = bot.ask("supplier=Acme spend=75k data=no sanctions=clear id=R-1")
    assert run.cases.get("R-1").department == "R&D"
    assert list(map(run.directory.names(), ["URITA", "UDANA", "UNOBODY"])) == ["Rita Vale", "Dana", "UNOBODY"]
    bot.dev.click(bot.shows(card, "UMINA"), "Approve")
    bot.slack.wait(lambda: run.cases.get("R-1").approvals)

    with pytest.raises(InputError, match="second person"):
        run.lists.load("people", people("ben@example.com"), None)
    loaded = run.lists.load("people", people("ben@example.com"), ADA, reason="Rita moved.")
    assert (loaded.outcome, loaded.rerouted) == ("waiting", ["R-1"])
    assert run.cases.get("R-1").context.people["manager"] == ("UMINA",)
    run.changes.approve(DANA, loaded.change)
    mina.click(bot.shows(card, "UBEN"), "Approve")
    bot.told(ben, "Acme")
    ben.click(bot.slack.current(card), "Approve")
    bot.shows(card, "Approved and recorded")
    assert set(run.cases.get("R-1").record.approved_by) == {"UDEV", "UBEN"}
    assert run.replayer.replay("R-1").ok


def test_making_oneself_a_manager_needs_approval_and_only_admins_import(office):
    office.slack.add_user("UEVE", "Eve", email="eve@example.com")
    run = office.rules(RULES).open(GROUP_ADMINS="UEVE")
    with pytest.raises(Denied):
        run.lists.load("people", people("dana@example.com"), DANA)
    loaded = run.lists.load("people", people("eve@example.com"), Caller("UEVE", "terminal"), reason="Mine now.")
    assert (loaded.outcome, run.directory.staff()) == ("waiting", {})


def test_a_budget_counts_what_is_public_and_a_cut_reroutes_only_after_approval(office):
    run = office.rules(RULES).open()
    run.lists.load("budgets", budgets(10_000), None)
    assert left(submit(run, "Elsewhere", 500, department="Sales")) is None
    assert left(submit(run, "Secret", 3_000, department="R&D", confidential=True)) == "7000.00"
    first, second = submit(run, "Acme", 4_000, department="R&D"), submit(run, "Birch", 7_000, department="R&D")
    assert "Budget left after this: USD 6,000 (R&D" in brief(first).terms
    assert any("USD 1,000 over the budget of R&D" in worry for worry in brief(second).worries)
    assert second.named_for(second.steps[-1]) == ["UDANA"]

    loaded = run.lists.load("budgets", budgets(20_000), ADA, reason="More money.")
    assert (loaded.outcome, loaded.rerouted) == ("waiting", [second.id])
    run.changes.approve(DANA, loaded.change)
    run.finish(second.id)
    assert left(run.cases.get(second.id)) == "9000.00"


def test_an_agreement_draws_on_each_year_of_its_term_until_it_is_cancelled_or_recoded(office):
    run = office.rules(RULES).open()
    run.lists.load("budgets", budgets(10_000), None)
    approved = []
    for name, months in (("Long", 24), ("Short", 12)):
        case = submit(run, name, 1_000, department="R&D", term_months=months, starts_on=f"{YEAR}-06-01")
        run.service.execute(case.id, Approve(case.digest), DANA)
        run.finish(case.id)
        approved.append(case.id)
    gone = submit(run, "Gone", 500, department="R&D", starts_on=f"{YEAR + 1}-02-01")
    run.service.execute(gone.id, Withdraw(), Caller("URITA", "terminal"))
    assert left(submit(run, "Next", 100, department="R&D", starts_on=f"{YEAR + 1}-02-01")) == "8900.00"
    assert left(submit(run, "Now", 100, department="R&D", starts_on=f"{YEAR}-07-01")) == "7900.00"
    assert run.service.execute(approved[0], Cancel("Never signed."), ADA).refusal is None
    assert run.service.execute(approved[1], Recode("Wrong code.", department="Sales"), ADA).refusal is None
    assert left(submit(run, "Last", 100, department="R&D", starts_on=f"{YEAR}-07-01")) == "9800.00"


def test_slack_names_the_manager_only_when_it_is_switched_on(office):
    workspace = office.slack._workspace
    workspace.users["URITA"] = replace(workspace.users["URITA"], manager="UOMAR")
    office.rules(RULES)
    case = submit(office.open(), "Acme", 900)
    assert awaited(case) == "the manager or directors as the fallback"
    workspace.manifest = replace(workspace.manifest, scopes=workspace.manifest.scopes | {"users.profile:read"})
    run = office.open(SLACK_MANAGER_FIELD="manager")
    assert submit(run, "Birch", 900).context.people["manager"] == ("UOMAR",)
    assert [each.level for each in examine(run) if each.subject == "SLACK_MANAGER_FIELD"] == ["NOTE"]


def test_the_terminal_imports_lists_and_takes_back(cli, tmp_path):
    (tmp_path / "hr.csv").write_bytes(people("mina@example.com").data)
    assert cli("import", "people", "hr.csv", "--dry-run", "--json").json["outcome"] == "dry_run"
    done = cli("import", "people", "hr.csv", "--json").json
    assert (done["rows"], done["columns"]["manager"], done["outcome"]) == (1, "Manager", "imported")
    assert "Nothing is new" in cli("import", "people", "hr.csv").out
    assert (cli("import", "undo", "hr.csv").code, cli("verify").code) == (0, 0)
    assert cli("import", "list", "--json").json == {"imports": []}
