"""An admin corrects requests and approvals, and can approve nothing by doing so."""

import json
from datetime import UTC, datetime

import pytest

from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.actions import Approve, Cancel, ChangeOwner, Reassign, Recode, Withdraw
from supplier_agent.domain.approval.people import SYSTEM, Actor, Caller
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from supplier_bot.wording.history import history
from tests.harness import a_request, copy_pack, in_days
from tests.web.visitor import Visitor

RULES = """
fallback = "directors"
price_cut_keeps_approvals = true
[auto_clear]
when = "annual_spend_usd < 1000"
[managers]
"rita@example.com" = "max@example.com"
"omar@example.com" = "ada@example.com"
"olga@example.com" = "mia@example.com"
[[field]]
name = "department"
label = "Department"
type = "choice"
choices = ["Sales", "Research", "Finance"]
[[rule]]
when = "annual_spend_usd >= 5000"
then = "approve"
by = "manager"
[[rule]]
when = 'department == "Research"'
then = "approve"
by = "scientists"
[[rule]]
when = 'department == "Finance"'
then = "approve"
by = "admins"
[[rule]]
when = "annual_spend_usd >= 50000"
then = "approve"
by = "directors"
stage = 2
""".replace("[[rule]]", '[[rule]]\npolicy = "POL-PRC-004"')


def at(name):
    return f"{name}@example.com"


def as_(name):
    return Caller(at(name), "terminal")


class Company:
    def __init__(self, folder, rules=RULES):
        pack = copy_pack(folder / "pack")
        for matrix in pack.glob("approvals.*"):
            matrix.unlink()
        (pack / "rules.toml").write_text(rules)
        self.env = {"DATA_DIR": str(folder / "data"), "POLICY_DIR": str(pack), "EMBEDDINGS": "off"}
        self.env |= {"GROUP_DIRECTORS": f"{at('dana')},{at('dev')}", "GROUP_SCIENTISTS": at("sam")}
        self.env |= {"GROUP_ADMINS": f"{at('ada')},{at('abe')}"}
        self.run = Runtime(parse_settings(self.env))
        self.service = self.run.service

    def settled(self, outcome):
        self.run.finish(outcome.case.id)
        return self.service.queries.case(outcome.case.id)

    def submit(self, spend=60000, department="Sales", by="rita", **more):
        request = a_request(annual_spend_usd=spend, department=department, **more)
        return self.settled(self.service.submit(request, as_(by)))

    def do(self, case, command, by="ada"):
        outcome = self.service.execute(case.id, command, as_(by))
        assert outcome.refusal is None
        return self.settled(outcome)

    def refusal(self, case, command, by="ada"):
        return self.service.execute(case.id, command, as_(by)).refusal

    def approve(self, case, *people):
        for person in people:
            case = self.do(case, Approve(None), person)
        return case

    def amend(self, case, **changes):
        return self.settled(self.service.amend(case.id, changes, as_("rita")))

    def delegate(self, principal, delegate):
        ends = datetime.fromisoformat(in_days(9)).replace(tzinfo=UTC)
        event = e.Delegated(principal=at(principal), delegate=at(delegate), starts=datetime.now(UTC), ends=ends)
        with self.run.database.write() as connection:
            for person in (principal, delegate):
                self.run.cases.ledger.append(connection, f"person/{at(person)}", [event], SYSTEM)

    def forge(self, case, by, *events):
        """Stores events that `decide` never saw."""
        with self.run.cases.changing(case.id) as (connection, held):
            self.run.cases.save(connection, held, events, Actor(at(by), "terminal"))

    def faults(self, case):
        return [fault for finding in self.run.replayer.replay(case.id).events for fault in finding.faults]


@pytest.fixture
def company(tmp_path):
    company = Company(tmp_path)
    with company.run:
        yield company


def steps(case):
    return {group for step in case.steps for group in step.groups}


def story(case):
    return "\n".join(f"{line.words} {line.detail}" for line in history(case))


def test_a_recoding_adds_steps_drops_none_and_gives_none_to_its_admin(company):
    case = company.approve(company.submit(6000, "Research"), "max")
    case = company.do(case, Recode("Wrong code.", department="finance"))
    assert (case.department, steps(case), case.approvals) == ("Finance", {"manager", "scientists", "admins"}, [])
    assert "Earlier approvals are void. Department: Research → Finance\nReason: Wrong code." in story(case)
    assert company.refusal(case, Approve(None)) == "own_change"

    case = company.amend(case, purpose="Dashboards")
    assert "scientists" in steps(case)
    case = company.approve(case, "max", "sam", "abe")
    assert (case.status, company.faults(case)) == ("APPROVED_AND_RECORDED", [])

    after = company.do(case, Recode("Moved.", department="Sales"))
    assert (after.department, after.record, after.status) == ("Sales", case.record, case.status)


def test_a_recoding_clears_nothing_and_the_requesters_own_choice_ends_it(company):
    case = company.do(company.submit(900, "Research"), Recode("Wrong code.", department="Sales"))
    assert (case.status, steps(case)) == ("PENDING", {"scientists"})
    assert steps(company.amend(case, department="Finance")) == {"admins"}


def test_a_new_owner_brings_their_manager_and_the_former_stays_barred(company):
    case = company.submit(on_behalf_of=at("dana"))
    case = company.do(case, ChangeOwner("Dana left the project.", to=at("omar")))
    assert company.refusal(case, Approve(None)) == "own_change"  # Ada is Omar's manager.
    case = company.do(case, ChangeOwner("Olga has it.", to=at("olga")))
    assert case.named_for(case.open_steps[0]) == [at("mia")]

    case = company.approve(company.amend(case, purpose="Dashboards"), "mia")
    assert company.refusal(case, Approve(None), "dana") == "own_request"
    case = company.approve(case, "dev")
    assert (case.record.owner, company.faults(case)) == (at("olga"), [])


def test_a_reassigned_step_is_the_assignees_alone(company):
    case = company.do(company.submit(), Reassign("Max is ill.", to=at("lee")))
    case = company.do(case, Reassign("Dev knows them.", to=at("dev"), step="directors"))
    assert company.refusal(case, Approve(None), "max") == "not_entitled"
    assert [each.id for each in company.service.queries.queue(as_("lee"), 5)] == [case.id]
    assert at("lee") in case.called

    company.delegate("lee", "ada")
    assert company.refusal(case, Approve(None)) == "own_change"
    case = company.approve(case, "lee")
    assert company.refusal(case, Approve(None), "dana") == "not_entitled"
    case = company.approve(case, "dev")
    assert (case.record.approved_by, company.faults(case)) == ((at("lee"), at("dev")), [])


def test_each_refusal_changes_nothing(company):
    company.delegate("ada", "dora")
    company.delegate("rita", "remy")
    case, own = company.approve(company.submit(), "max"), company.submit(by="abe", supplier_name="Birch Print")
    closed = company.do(company.submit(supplier_name="Cedar Hosting"), Withdraw(), "rita")
    tried = [
        ("not_admin", case, Recode("Why.", department="Finance"), "dana"),
        ("needs_reason", case, Recode(" ", department="Finance"), "ada"),
        ("unchanged", case, Recode("Why.", department="Sales"), "ada"),
        ("unchanged", case, ChangeOwner("Why.", to=at("rita")), "ada"),
        ("own_correction", own, Recode("Why.", department="Finance"), "abe"),
        ("own_correction", own, Reassign("Why.", to=at("dev")), "abe"),
        ("own_correction", own, ChangeOwner("Why.", to=at("olga")), "abe"),
        ("picks_self", case, Reassign("Why.", to="ADA@example.com"), "ada"),
        ("picks_self", case, Reassign("Why.", to=at("dora")), "ada"),
        ("picks_self", case, ChangeOwner("Why.", to=at("ada")), "ada"),
        ("picks_party", case, Reassign("Why.", to=at("rita")), "ada"),
        ("picks_party", case, Reassign("Why.", to=at("remy")), "ada"),
        ("picks_signer", case, Reassign("Why.", to=at("max")), "ada"),
        ("picks_outside_group", case, Reassign("Why.", to=at("lee")), "ada"),
        ("no_step", case, Reassign("Why.", to=at("lee"), step="manager"), "ada"),
        ("not_cancellable", case, Cancel("Why."), "ada"),
        ("already_decided", closed, ChangeOwner("Why.", to=at("olga")), "ada"),
    ]
    assert [company.refusal(*rest) for _, *rest in tried] == [reason for reason, *_ in tried]
    assert company.service.queries.case(case.id).moves == case.moves
    with pytest.raises(InputError, match="Sales"):
        company.refusal(case, Recode("Why.", department="Marketing"))


def test_record_and_replay_refuse_a_step_that_left_its_group(company):
    case = company.approve(company.submit(), "max")
    key = case.open_steps[0].key
    company.forge(case, "ada", e.Reassigned(step=key, to=at("lee"), reason="Quicker."))
    case = company.approve(case, "lee")
    assert case.status == "HALTED"
    assert f"the step {key} was reassigned outside its group" in company.faults(case)


def test_a_pure_price_cut_keeps_its_approvals(company):
    case = company.amend(company.approve(company.submit(90000), "max"), annual_spend_usd=70000)
    assert ([each.by for each in case.approvals], case.stage) == ([at("max")], 2)
    assert "void" not in story(case)

    case = company.amend(case, annual_spend_usd=40000)  # Below the directors' limit.
    assert (case.record.annual_spend, case.record.approved_by) == ("40000.00", (at("max"),))
    assert company.faults(case) == []


@pytest.mark.parametrize("changes", [{"annual_spend_usd": 91000}, {"annual_spend_usd": 70000, "purpose": "Other"}])
def test_any_other_amendment_voids_them_and_record_and_replay_check_that(company, changes):
    signed = company.approve(company.submit(90000), "max")
    case = company.amend(signed, **changes)
    assert case.approvals == []

    company.forge(case, "ada", e.Carried(approvals=(signed.approvals[0].entry.seq,)))
    assert company.approve(case, "dana").status == "HALTED"
    assert company.faults(case) == ["the pinned rules do not let those approvals outlast the amendment"]


def test_without_the_settings_a_price_cut_voids_approvals_and_nothing_is_recoded(tmp_path):
    rules = '[[rule]]\npolicy = "POL-PRC-004"\nwhen = "true"\nthen = "approve"\nby = "directors"\ncount = 2'
    company = Company(tmp_path, rules)
    with company.run:
        case = company.approve(company.settled(company.service.submit(a_request(), as_("rita"))), "dana")
        assert company.amend(case, annual_spend_usd=100).approvals == []
        assert company.refusal(case, Recode("Why.", department="Sales")) == "no_department"


def test_a_cancelled_approval_leaves_the_register_and_one_in_use_stays(company, cli, tmp_path):
    unused, used = company.submit(900, term_months=1), company.submit(900, supplier_name="Birch Print")
    (tmp_path / "paid.csv").write_text(f"Date,Supplier,Amount\n{in_days(0)},Birch Print Ltd,100\n")
    cli("import", "spend", "paid.csv", "--currency", "USD", **company.env)
    assert company.refusal(used, Cancel("Not needed.")) == "in_use"
    assert unused.id in cli("renewals", **company.env).out

    said = cli(
        "correct", "cancel", unused.id, "--reason", "Not needed.", "--as", at("ada"), "--json", **company.env
    ).json
    assert (said["status"], said["standing"]) == ("APPROVED_AND_RECORDED", "CANCELLED")
    assert said["record"].items() >= unused.record.model_dump(mode="json").items()
    assert company.refusal(unused, Recode("Why.", department="Finance")) == "cancelled"
    assert "Cancelled" in cli("list", **company.env).out
    assert unused.id not in cli("renewals", **company.env).out
    assert "Northstar" not in cli("export", "records", "--format", "xero", **company.env).out
    records = map(json.loads, cli("export", "records", **company.env).out.splitlines())
    assert ["cancelled_at" in record for record in records] == [True, False]
    assert [f.value for f in company.submit(500).facts if f.name == "supplier_total_usd"] == ["500.00"]

    cli("audit", "--from", in_days(-1), "--to", in_days(1), "--out", "audit.html", **company.env)
    assert "Approval cancelled" in (tmp_path / "audit.html").read_text()
    assert cli("verify", **company.env).code == 0


def test_a_hand_over_moves_all_that_a_leaver_has(company, cli, tmp_path):
    approval, waiting = company.submit(900, by="max"), company.submit(supplier_name="Birch Print")
    own = company.submit(900, "Research", by="max", supplier_name="Cedar Hosting")
    heirs = company.submit(supplier_name="Dogwood Design")
    company.forge(heirs, "abe", e.OwnerChanged(owner=at("olga"), was=at("rita"), reason="Hers."))
    (tmp_path / "old.csv").write_text(f"Supplier,Owner\nElm Cleaning,{at('max')}\n")
    cli("import", "suppliers", "old.csv", **company.env)
    with pytest.raises(Denied, match="Only admins"):
        company.service.desk.hand_over(at("max"), at("olga"), "Max left.", as_("dana"))
    with pytest.raises(Denied, match="yourself"):
        company.service.desk.hand_over(at("max"), at("ada"), "Max left.", as_("ada"))

    words = ("correct", "hand-over", at("max"), at("olga"), "--reason", "Max left.", "--as", at("ada"), "--json")
    said = cli(*words, **company.env)
    assert [(each["supplier_name"], each["what"], each["refusal"]) for each in said.json["items"]] == [
        ("Birch Print", "step", None),
        ("Cedar Hosting", "request", None),
        ("Dogwood Design", "step", "picks_party"),
        ("Elm Cleaning", "supplier", None),
        ("Northstar Analytics", "approval", None),
    ]
    assert said.code == 1
    assert [company.service.queries.case(each.id).owner for each in (approval, own)] == [at("olga")] * 2
    assert company.approve(waiting, "olga").stage == 2
    assert [each["id"] for each in cli(*words, **company.env).json["items"]] == [heirs.id]
    assert cli("verify", **company.env).code == 0


def test_only_admins_see_the_forms_on_the_dashboard(company):
    case = company.submit()
    dana = Visitor(company.run, at("dana"))
    assert "Corrections" not in dana.open(f"/requests/{case.id}").words
    assert dana.open("/hand-over").status == 403

    ada = Visitor(company.run, at("ada")).open(f"/requests/{case.id}")
    assert "You cannot pick yourself" in ada.press("Reassign", {"to": at("ada"), "comment": "Max is ill."}).words
    assert "Waiting for the manager (reassigned to lee@example.com)" in ada.press("Reassign", {"to": at("lee")}).words
    ada.follow("Hand over").press("Hand over", {"leaver": at("lee"), "to": at("mia"), "comment": "Lee left."})
    assert "1 of 1 handed over." in ada.words
