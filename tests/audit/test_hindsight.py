"""Replay, backtest and drift over requests that the real service decided."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from supplier_agent.audit.replay.backtest import LISTED, backtest
from supplier_agent.audit.replay.edits import bounds_of
from supplier_agent.audit.replay.friction_report import drift
from supplier_agent.domain.approval import actions as c
from supplier_agent.domain.approval import events as e
from supplier_agent.domain.approval.fold import fold
from supplier_agent.domain.approval.people import SYSTEM, Actor, Caller
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.store.ledger import assessments
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request, copy_pack, in_days, write_rules

RULES = """
[auto_clear]
when = "annual_spend_usd < 1000"

[[rule]]
name = "Notice"
when = 'annual_spend_usd >= 1000 && !("renewal_notice_days" in missing) && renewal_notice_days > 30'
then = "exception"
by = ["legal"]

[[rule]]
when = "annual_spend_usd >= 50000"
then = "approve"
by = ["directors"]
stage = 2

[[rule]]
when = 'sanctions_screening != "clear"'
then = "block"
""".replace("[[rule]]", '[[rule]]\npolicy = "POL-PRC-004"')
NEW_RULE = '\n[[rule]]\npolicy = "POL-PRC-004"\nwhen = "{}"\nthen = "approve"\nby = ["finance"]\n'


class Firm:
    def __init__(self, run, env):
        self.run, self.env = run, env

    def submit(self, name, **answers):
        raw = a_request(request_id=name, supplier_name=f"Supplier {name}", **answers)
        self.run.service.submit(raw, Caller("URITA", "terminal"))
        self.run.finish(name)

    def act(self, name, person, command=c.Approve, **terms):
        outcome = self.run.service.execute(name, command(None, comment="Agreed.", **terms), Caller(person, "terminal"))
        assert outcome.refusal is None
        self.run.finish(name)

    def write(self, stream, event, actor=SYSTEM):
        """Properly signed, as a faulty release would write it."""
        with self.run.database.write() as connection:
            self.run.cases.ledger.append(connection, stream, [event], actor)

    def forge(self, name, person, **changes):
        act = {"digest": self.run.cases.get(name).digest, "step": "2:approve:directors", "group": "directors"}
        self.write(f"request/{name}", e.Approved(**act | changes), Actor(person, "terminal"))

    def faults(self, name):
        return [fault for found in self.run.replayer.replay(name).events for fault in found.faults]


def pack_with(folder, rules):
    return write_rules(copy_pack(folder), rules)


@pytest.fixture
def firm(tmp_path, store):
    env = {"DATA_DIR": str(tmp_path / "data"), "POLICY_DIR": str(pack_with(tmp_path / "pack", RULES))} | store
    groups = {"GROUP_DIRECTORS": "UDANA,UDEV", "GROUP_LEGAL": "ULEO", "EMBEDDINGS": "off"}
    with Runtime(parse_settings(env | groups)) as run:
        yield Firm(run, env)


def test_replay_passes_honest_requests_whatever_the_settings_are_now(firm, cli):
    firm.submit("SMALL", annual_spend_usd=500)
    firm.submit("OPEN")
    firm.submit("NO")
    firm.act("NO", "UDEV", c.Reject)
    firm.submit("LONG", sanctions_screening="pending", renewal_notice_days=60)
    firm.run.service.amend("LONG", {"sanctions_screening": "clear"}, Caller("URITA", "terminal"))
    firm.run.finish("LONG")
    firm.write("system", e.GroupObserved(group="legal", members=("UOTHER",)))
    firm.write("system", e.GroupObserved(group="directors", members=("UDEV",)))
    firm.act("LONG", "ULEO", until=in_days(30))
    firm.run.service.delegations.begin(Caller("UDANA", "terminal"), "UOMAR", None, in_days(2))
    firm.act("LONG", "UOMAR")
    firm.run.service.delegations.end(Caller("UDANA", "terminal"))
    firm.write("system", e.GroupObserved(group="directors", members=("UDANA",)))

    now = firm.env | {"POLICY_DIR": "gone", "GROUP_DIRECTORS": "UNEW"}
    assert [cli("replay", name, "--json", **now).json["ok"] for name in ("SMALL", "OPEN", "NO")] == [True] * 3
    replay = cli("replay", "long", "--json", **now)
    assert (replay.code, replay.json["status"]) == (0, "APPROVED_AND_RECORDED")
    assert [(found["event"], found["revision"], found["notes"]) for found in replay.json["events"]] == [
        ("Assessed", 1, []),
        ("Assessed", 2, []),
        ("Approved", 2, ["The look-ups of legal before and after this did not list ULEO."]),
        ("Approved", 2, []),
        ("Recorded", 2, []),
    ]
    assert "by UOMAR for UDANA, as directors" in cli("replay", "LONG", **now).out
    assert cli("replay", "NONE", "--json", **now).json == {
        "ok": False,
        "error": "There is no request NONE. Check the id.",
    }


def test_replay_fails_signed_events_that_the_rules_do_not_allow(firm, cli):
    firm.run.service.delegations.begin(Caller("UDANA", "terminal"), "UOMAR", None, in_days(2))
    firm.run.service.delegations.end(Caller("UDANA", "terminal"))
    firm.run.service.delegations.begin(Caller("UDEV", "terminal"), "UOMAR", in_days(3), in_days(4))
    forgeries = [
        ("URITA", {}, "URITA is a party to the request"),
        ("UDANA", {"digest": "old"}, "it answered a card that was no longer current"),
        ("ULEO", {"group": "legal"}, "legal could not decide the step 2:approve:directors"),
        ("UOMAR", {"on_behalf_of": "UDANA"}, "no delegation from UDANA was in force"),
        ("UOMAR", {"on_behalf_of": "UDEV"}, "no delegation from UDEV was in force"),
    ]
    for number, (person, changes, fault) in enumerate(forgeries):
        firm.submit(f"F{number}")
        firm.forge(f"F{number}", person, **changes)
        assert firm.faults(f"F{number}") == [fault]

    firm.submit("EARLY", renewal_notice_days=60)
    firm.forge("EARLY", "UDANA")
    assert firm.faults("EARLY") == ["the step 2:approve:directors was not open"]

    firm.submit("TWICE", renewal_notice_days=60)
    firm.act("TWICE", "ULEO", until=in_days(30))
    firm.forge("TWICE", "ULEO")
    assert firm.faults("TWICE") == ["one person filled two roles"]

    firm.submit("SMALL", annual_spend_usd=500)
    firm.submit("LAX")
    small, lax = firm.run.cases.get("SMALL"), firm.run.cases.get("LAX")
    firm.write("request/LAX", small.record)
    firm.write("request/LAX", lax.assessed.model_copy(update={"assessment": small.assessed.assessment}))
    failed = cli("replay", "LAX", **firm.env)
    assert failed.code == 1
    assert "Fault: the request was not open and fully approved." in failed.out
    assert "Fault: the pinned rules give DIRECTOR_REVIEW_REQUIRED" in failed.out

    with closing(sqlite3.connect(firm.run.data_dir / "ledger.db")) as db, db:
        db.execute("UPDATE events SET body = replace(body, '500.00', '5.00') WHERE stream = 'request/SMALL'")
    assert cli("replay", "SMALL", "--json", **firm.env).json["halted"] == "event 1 does not match its hash"
    tested = cli("policies", "backtest", firm.env["POLICY_DIR"], "--json", **firm.env)
    assert (tested.code, tested.json["damaged_ids"]) == (1, ["SMALL"])


def test_a_store_of_the_first_release_replays_and_backtests(cli, tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "stores/0.1.0/data", tmp_path / "old")
    assert [cli("replay", name, DATA_DIR=old).code for name in ("PAUSED-1", "BLOCKED-1", "RECORDED-1")] == [0, 0, 0]
    same = cli("policies", "backtest", copy_pack(tmp_path / "starter"), DATA_DIR=old)
    assert same.out.startswith("0 of 3 requests would change.")
    full = cli("policies", "backtest", copy_pack(tmp_path / "full", "full"), DATA_DIR=old)
    assert "The draft needs supplier_total, absent from 3 requests." in full.out


class TestOnEitherStore:
    @pytest.fixture
    def store(self, either_store):
        return either_store

    def test_backtest_lists_changes_work_and_lacking_facts(self, firm, cli, tmp_path):
        firm.submit("A", annual_spend_usd=500)
        firm.submit("B", annual_spend_usd=500, term_months=6, sanctions_screening="pending")
        firm.run.service.amend(
            "B", {"annual_spend_usd": 2e4, "sanctions_screening": "clear"}, Caller("URITA", "terminal")
        )
        firm.run.finish("B")
        firm.submit("C", term_months=36, purpose="Dashboards")
        firm.submit("D")
        rules = RULES.replace("50000", "10000") + NEW_RULE.format("annual_spend_usd > 1000 && term_months > 24")
        draft = pack_with(tmp_path / "draft", rules)

        found = cli("policies", "backtest", draft, "--json", "--out", "all.jsonl", **firm.env).json
        assert [(one["request_id"], one["before"]["gate_status"]) for one in found["changes"]] == [
            ("B", "HUMAN_REVIEW_REQUIRED"),
            ("C", "DIRECTOR_REVIEW_REQUIRED"),
        ]
        assert [tuple(row.values()) for row in found["work"]] == [("directors", 2, 2, 0), ("finance", 0, 1, 1)]
        assert (found["requests"], found["undecided_ids"]) == (4, ["D"])
        assert {"fact": "term_months", "absent": 2, "undecided": 1} in found["lacking"]
        lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
        assert [line["lacks"] for line in lines] == [[], [], ["term_months"]]
        assert cli("policies", "backtest", draft, "--out", "all.jsonl", **firm.env).code == 2

        every = []
        many = list(assessments.past_requests(firm.run.database, lambda *_: None)) * LISTED
        result = backtest(many, Gate(parse_rules(rules)), each=every.append)
        assert (result.changed, len(result.changes), len(every)) == (2 * LISTED, LISTED, 3 * LISTED)


def test_an_answer_of_another_type_counts_as_absent(firm):
    firm.submit("A", renewal_notice_days=60)
    field = '[[field]]\nname = "renewal_notice_days"\ntype = "yesno"\n'
    draft = Gate(parse_rules(field + NEW_RULE.format("renewal_notice_days")))
    assert backtest(assessments.past_requests(firm.run.database, lambda *_: None), draft).needed == {
        "renewal_notice_days": 1
    }


def test_with_no_store_nothing_is_made(cli, tmp_path):
    draft = copy_pack(tmp_path / "draft")
    assert cli("policies", "backtest", draft).out.startswith("There are no past requests")
    assert cli("policies", "drift").out.startswith("Too little history")
    assert (cli("replay", "A").code, cli("policies", "backtest", "nowhere").code) == (1, 2)
    assert list(tmp_path.iterdir()) == [draft]


def test_drift_suggests_a_threshold_and_a_cure_for_the_slowest_step(firm, cli):
    for days in (45, 60, 40, 90, 60):
        name = f"N{len(firm.run.service.queries.requests(9))}"
        firm.submit(name, renewal_notice_days=days)
        firm.act(name, "ULEO", until=in_days(30))
        firm.act(name, "UDANA")
    firm.submit("NO", renewal_notice_days=80)
    firm.act("NO", "ULEO", c.Reject)

    (found,) = cli("policies", "drift", "--json", **firm.env).json["suggestions"]
    assert found["finding"] == "The exception to “Notice” (POL-PRC-004) was accepted on 5 of 6 requests."
    assert (found["supporting"], found["contrary"]) == (["N0", "N1", "N2", "N3", "N4"], ["NO"])
    (edit,) = found["edits"]
    assert (edit["line"], edit["new"]) == (8, edit["old"].replace("days > 30", "days > 60"))
    assert found["backtest"]["work"][1] == {"group": "legal", "before": 6, "after": 2, "change": -4}
    rules = Path(firm.env["POLICY_DIR"], "rules.toml")
    assert rules.read_text() == RULES

    # The printed line can be pasted in, and then there is nothing more to suggest.
    printed = next(line for line in cli("policies", "drift", **firm.env).out.splitlines() if "+ when" in line)
    rules.write_text(RULES.replace(f"when = '{edit['old']}'", printed.removeprefix("    + ")))
    assert cli("policies", "drift", **firm.env).out.startswith("No recurring friction in 6 requests.")

    def advice(slow, rules=RULES):
        """The same history, had this person taken 30 hours."""
        history = []
        for name in found["supporting"]:
            entries = firm.run.cases.get(name).entries
            start = next(entry.seq for entry in entries if entry.actor == slow)
            later = [replace(one, at=one.at + timedelta(hours=30 * (one.seq >= start))) for one in entries]
            history.append(fold(name, later))
        return {
            one.kind: (one.edits, test.changed) for one, test in drift(history, Gate(parse_rules(rules))).suggestions
        }

    assert advice("UDANA")["slow"] == ([(2, "stage", 2, 1)], 5)
    assert advice("ULEO")["slow"] == ([(None, "after_hours", 24, 12)], 0)
    without_threshold = RULES.replace(edit["old"], "handles_customer_data")
    assert advice("ULEO", without_threshold)["excepted"] == ([(1, None, None, None)], 5)


@pytest.mark.parametrize(
    ("when", "reach", "moved"),
    [
        ("annual_spend_usd >= 50000", "25000.00", ["annual_spend_usd > 75000"]),
        ("confidential && 99.9 > uptime_percent", "0.4", ["confidential && uptime_percent < 99.5"]),
        ("12.0 * annual_spend_usd > 5.0", "1", []),
    ],
)
def test_a_threshold_moves_outwards_however_it_is_written(when, reach, moved):
    bounds = bounds_of(parse_rules(NEW_RULE.format(when)), 1)
    assert [bound.moved(Decimal(reach)).new for bound in bounds] == moved


def test_replay_knows_who_the_manager_was(firm):
    rule = NEW_RULE.format("true").replace("finance", "manager")
    Path(firm.env["POLICY_DIR"], "rules.toml").write_text(f'[managers]\nURITA = "UMINA"\n{rule}')
    firm.submit("A")
    firm.act("A", "UMINA")
    firm.submit("B")
    firm.forge("B", "UDANA", step="1:approve:manager", group="manager")
    assert (firm.faults("A"), firm.faults("B")) == ([], ["UDANA was not named as manager"])
