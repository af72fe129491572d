import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from openpyxl import load_workbook

from supplier_agent.audit.groups import observe_groups
from supplier_agent.audit.report.contents import Period, Report
from supplier_agent.audit.report.summary import summarise
from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.events import GroupObserved
from supplier_agent.domain.approval.people import SYSTEM, Caller
from supplier_agent.model.gemini import Gemini
from supplier_agent.store.ledger.keys import SigningKey, new_secret
from tests.browser import browser, page  # noqa: F401
from tests.harness import a_request, in_days

RULES = """
[auto_clear]
policy = "POL-PRC-004"
when = "annual_spend_usd < 1000"

[[rule]]
when = "annual_spend_usd >= 90000"
then = "exception"
by = ["directors"]
message = "It is above the budget."
"""
DANA, DEV = "Dana [UDANA] (directors)", "Dev [UDEV] (directors)"
MARKUP = "=<img src=x onerror=alert(1)> Müller"


def sheets(file):
    return {sheet.title: [list(row) for row in sheet.values][1:] for sheet in load_workbook(file)}


def submit(run, name, spend, **more):
    case = run.service.submit(
        a_request(supplier_name=name, annual_spend_usd=spend, **more), Caller("URITA", "slack")
    ).case
    run.finish(case.id)
    return case.id


def approve(run, request_id, by, door="slack", comment="", until=None):
    run.service.execute(request_id, Approve(run.cases.get(request_id).digest, comment, until), Caller(by, door))
    run.finish(request_id)


def a_busy_day(office):
    run = office.rules(RULES).open()
    rules = office.folder / "pack" / "rules.toml"
    original = rules.read_text()
    observe_groups(run.cases, run.directory)
    approve(run, first := submit(run, MARKUP, 5000), "URITA")
    approve(run, first, "UDANA", "terminal")
    rules.write_text(original.replace("< 1000", "< 10000"))
    submit(run, "Pellucid Print", 900)
    rules.write_text(original)
    run.service.delegations.begin(Caller("UDANA", "slack"), "UOMAR", None, in_days(3))
    approve(run, dear := submit(run, "Northstar Analytics", 95000), "UOMAR", "slack", "Agreed at board.", in_days(30))
    approve(run, dear, "UDEV")
    secret = submit(run, "Nightjar Advisers", 91234, confidential=True)
    approve(run, secret, "UDEV", "terminal", "For the Nightjar merger.", in_days(30))
    approve(run, secret, "UDANA")
    submit(run, "Larkspur Helpdesk", 7000)
    office.slack.set_group("SDIRECTORS", "directors", ["UDANA", "UOMAR"])
    observe_groups(run.cases, run.directory)
    with run.database.write() as connection:
        run.cases.ledger.rotate(connection, SigningKey(key := new_secret()), SYSTEM)
    return office.env | {"LEDGER_SIGNING_KEY": key}


def test_the_report_holds_the_whole_period_and_no_secret(office, cli, gemini, page):  # noqa: F811
    env = a_busy_day(office)
    done = cli("audit", "--out", "a.xlsx", "--json", **env)
    assert (done.code, done.json["worded_by"]) == (0, "the template, because no Gemini key is set")
    assert done.json["summary"].startswith(
        "5 requests were handled in the period. 4 requests were approved and 1 request was still open at the end. "
        "Approvals that are not confidential come to USD 100,900 a year."
    )
    book = sheets("a.xlsx")
    assert [row[2:7] for row in book["Requests"]] == [
        [f"'{MARKUP}", 5000, "Rita [URITA]", "Approved", DANA],
        ["Pellucid Print", 900, "Rita [URITA]", "Approved", "The rules"],
        ["Northstar Analytics", 95000, "Rita [URITA]", "Approved with exception", f"Omar [UOMAR] for {DANA}; {DEV}"],
        ["(confidential)", None, "Rita [URITA]", "Approved with exception", f"{DEV}; {DANA}"],
        ["Larkspur Helpdesk", 7000, "Rita [URITA]", "Pending", None],
    ]
    assert isinstance(book["Requests"][0][8], timedelta)
    assert [row[5:7] for row in book["Exceptions"]] == [
        ["Omar [UOMAR]", "Agreed at board."],
        ["Dev [UDEV]", "(confidential)"],
    ]
    assert [(row[3], row[5]) for row in book["Decisions to look at"]] == [
        ("Approved", "terminal"),
        ("Approved", "automatic"),
        ("Accepted an exception", "delegated"),
        ("Accepted an exception", "terminal"),
    ]
    assert [row[3:] for row in book["Refused attempts"]] == [["Rita [URITA]", "slack", "Approve", "Their own request"]]
    assert book["Rule changes"][0][1] == book["Rule changes"][2][1] != book["Rule changes"][1][1]
    assert [row[4] for row in book["Changed lines"] if row[3] == "added"] == [
        'when = "annual_spend_usd < 10000"',
        'when = "annual_spend_usd < 1000"',
    ]
    assert book["Group changes"][-1][1:5] == ["directors", "Omar [UOMAR]", "Dev [UDEV]", "Dana [UDANA], Omar [UOMAR]"]
    assert [row[2] for row in book["Signing keys"]] == ["Added", "Added", "Retired"]
    assert "Nightjar" not in str(book)

    assert cli("audit", "--to", in_days(-1), "--out", "b.xlsx", "--json", **env).json["figures"]["requests"] == 0
    cli("audit", "--from", in_days(1), "--to", in_days(2), "--out", "b.xlsx", **env)
    later = sheets("b.xlsx")
    assert [row[2] for row in later.pop("Requests")] == ["Larkspur Helpdesk"]
    assert [title for title, rows in later.items() if rows] == ["Summary"]

    with closing(sqlite3.connect("data/ledger.db")) as database, database:
        database.execute("UPDATE events SET body = replace(body, 'UOMAR', 'UDANA') WHERE body LIKE '%at board%'")
    gemini.answer = lambda body: {"summary": "; ".join(f"{{{name}}}" for name in json.loads(body["input"])["must_use"])}
    assert cli("audit", "--out", "a.html", **env | gemini.env()).code == 1
    page.goto((office.folder / "a.html").as_uri())
    text = page.inner_text("body")
    assert "1 request was halted by a failed check; 5 requests were handled in the period; 3 requests were ap" in text
    assert "worded by Gemini" in text and "does not match its hash" in page.inner_text(".failed")
    assert MARKUP in text and page.locator("img").count() == 0
    assert "Nightjar" not in text and "91,234" not in text and "at board" not in text
    assert not any(word in json.dumps(gemini.requests) for word in ("Northstar", "onerror", "URITA", "rules.toml"))


def test_a_summary_with_a_figure_of_the_models_own_is_discarded(gemini):
    report, model = Report(Period.typed(None, None), "key"), Gemini(gemini.api_key, "gemini-test", gemini.url)
    report.tally["halted"] = 2
    for words, fault in {
        "{halted}, out of 90.": "stated a figure of its own",
        "{halted}, and twelve were fine.": "stated a figure of its own",
        "{halted}, but most were fine.": "stated a figure of its own",
        "{halted} and {savings}.": "stated a figure of its own",
        "{approved}.": "left out a figure",
        "{halted}. See example.com.": "held more than plain words",
    }.items():
        gemini.answer = lambda body, words=words: {"summary": words}
        summary = summarise(report, model, "")
        assert summary.worded_by.endswith(fault)
        assert summary.text == "2 requests were halted by a failed check. No request was handled in the period."
    report.rows.close()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "a.pdf"], "End its name with .xlsx"),
        (["--out", "absent/a.html"], "a folder that exists"),
        (["--out", "a.html", "--from", "2026-05-01", "--to", "1 April 2026"], "Correct the dates"),
        (["--out", "a.html", "--from", "03/04/2026"], "ambiguous"),
    ],
)
def test_bad_input_names_its_remedy(cli, arguments, words):
    done = cli("audit", *arguments)
    assert done.code == 2 and words in done.err


def test_only_a_change_to_a_group_is_recorded(office, either_store):
    def observed(run):
        observe_groups(run.cases, run.directory)
        with run.database.read() as connection:
            events = [entry.event for entry in run.cases.ledger.whole(connection, "system")]
        return [(event.group, *event.members) for event in events if isinstance(event, GroupObserved)]

    run = office.open(**either_store, GROUP_LEGAL="rita@example.com")
    first = [("admins", "UADA"), ("directors", "UDANA", "UDEV"), ("legal", "URITA")]
    assert observed(run) == observed(run) == first
    office.slack.set_group("SDIRECTORS", "directors", ["UDEV"])
    office.slack.fail("usergroups.list", error="internal_error")
    assert observed(run) == first
    without_legal = office.open(**either_store)
    assert observed(without_legal) == observed(without_legal) == [*first, ("directors", "UDEV"), ("legal",)]


def test_serve_looks_at_the_groups_later_and_not_at_its_start(bot):
    assert "usergroups.list" not in [call.method for call in bot.slack.calls]
    with bot.run.database.write() as connection:
        assert connection.exec_driver_sql("UPDATE jobs SET due_at = 0 WHERE kind = 'groups'").rowcount == 1
    bot.slack.wait(lambda: "usergroups.list" in [call.method for call in bot.slack.calls])
