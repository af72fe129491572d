"""Roundabout ways in which one admin might come to decide a step, or be rid of one."""

import pytest

from supplier_agent.domain.approval.actions import Approve, ChangeOwner, Recode
from supplier_agent.files.tables.table import TableFile
from supplier_agent.text.errors import Denied, InputError
from tests.harness import in_days
from tests.service.test_desk import RULES, Company, as_, at, steps
from tests.web.visitor import Visitor

OVER_BUDGET = '[[rule]]\npolicy = "POL-PRC-004"\nwhen = "over_budget"\nthen = "approve"\nby = "scientists"\n'


@pytest.fixture
def open_with(tmp_path):
    opened = []

    def open_one(rules=RULES):
        opened.append(Company(tmp_path, rules))
        return opened[-1]

    yield open_one
    for company in opened:
        company.run.cleanup.close()


def reporting_to(manager):
    return TableFile(f"Email,Name,Manager\n{at('rita')},Rita,{at(manager)}".encode(), "hr.csv")


def reassess(company, case, by):
    company.service.reassess(case.id, as_(by))
    company.run.finish(case.id)
    return company.run.cases.get(case.id)


def test_an_import_gives_its_admin_no_step_that_was_signed_and_is_then_reopened(open_with):
    company = open_with()
    case = company.approve(company.submit(), "max")
    loaded = company.run.lists.load("people", reporting_to("ada"), as_("ada"), reason="A new team.")
    assert company.run.changes.approve(as_("abe"), loaded.change).requests == ()
    case = reassess(company, case, "abe")
    assert (case.named_in(["manager"]), company.refusal(case, Approve(None))) == ([at("ada")], "own_change")


def test_an_import_needs_a_second_person_if_it_favours_a_stand_in_or_is_made_namelessly(open_with):
    company = open_with()
    lists = company.run.lists
    with pytest.raises(InputError, match="gives an admin"):
        lists.load("people", reporting_to("ada"), None)
    company.delegate("mia", "ada")
    assert lists.load("people", reporting_to("mia"), as_("ada"), reason="A new team.").outcome == "waiting"
    assert company.run.directory.staff() == {}


def test_a_row_with_ones_own_address_in_the_folder_gives_nothing_by_reassessing(open_with, tmp_path):
    company = open_with()
    case = company.submit(6000)
    (tmp_path / "pack/approvals.csv").write_text(f"From,Approver,Policy\n0,{at('ada')},POL-PRC-004\n")
    case = reassess(company, case, "ada")
    assert (at("ada") in steps(case), company.refusal(case, Approve(None))) == (True, "own_change")


def test_making_ones_group_the_fallback_gives_no_step_that_waited(open_with, tmp_path):
    folder = tmp_path / "pack"
    rules = 'fallback = "{}"\n[[rule]]\npolicy = "spend.md"\nwhen = "true"\nthen = "approve"\nby = "manager"\n'
    rules += '[[field]]\nname = "department"\nlabel = "Department"\ntype = "text"\n'
    company = open_with(rules.format("directors"))
    (folder / "spend.md").write_text("# Spend\n\nA manager approves.\n")
    case, run = company.submit(), company.run
    draft = run.drafts.edit(as_("ada"), "", {"rules.toml": rules.format("admins").encode()})
    run.changes.approve(as_("abe"), run.drafts.propose(as_("ada"), draft.id, "Directors are busy.").id)
    case = reassess(company, case, "ada")
    assert (company.refusal(case, Approve(None)), case.groups_for(case.steps[0])) == ("not_entitled", ("manager",))


def test_a_director_does_not_become_the_managers_fallback_by_changing_the_owner(open_with):
    company = open_with()
    company.run.directory.groups["directors"] = [at("ada"), at("dana")]
    case = company.do(company.submit(), ChangeOwner("She left.", to=at("noor")))
    assert case.groups_for(case.steps[0]) == ("manager", "directors")
    assert company.refusal(case, Approve(None)) == "own_change"
    assert company.approve(case, "dana", "ada").record


def test_freeing_a_budget_and_reassessing_drops_no_step(open_with):
    company = open_with(RULES + OVER_BUDGET)
    year = int(in_days(0)[:4])
    budgets = TableFile(f"Department,{year},{year + 1}\nSales,10000,10000".encode(), "budgets.csv")
    company.run.lists.load("budgets", budgets, None)
    first, second = company.submit(6000), company.submit(7000, supplier_name="Larkspur Helpdesk")
    assert "scientists" in steps(second)
    company.do(first, Recode("Wrong code.", department="Finance"))
    with pytest.raises(Denied, match="would lose a step"):
        company.service.reassess(second.id, as_("ada"))
    with pytest.raises(Denied, match="no open request"):
        company.service.reassess("no such/id", as_("ada"))


def test_a_changes_page_does_not_name_a_request_that_its_reader_may_not_open(open_with):
    company = open_with()
    case = company.submit(6000, confidential=True)
    change = company.run.lists.load("people", reporting_to("mia"), as_("ada"), reason="A new team.").change
    admin, director = (Visitor(company.run, at(name)).open(f"/changes/{change}").words for name in ("abe", "dana"))
    assert (case.id in admin, case.id in director, "may not open" in director) == (True, False, True)
