"""Every door offers every action from the one table, and runs the one dry run."""

import re

import httpx
import typer

from supplier_agent.domain.approval.actions import ACTIONS, AgreeToSend, Approve, Ask, SendOn
from supplier_agent.domain.approval.people import Caller
from supplier_bot.cli import program
from supplier_bot.cli.requests import Verdict
from supplier_bot.sandbox.screens import buttons_in
from supplier_bot.wording.actions import LABELS
from tests.harness import SMALL, a_request
from tests.payables.desk import FIRST, PHONE
from tests.service.test_corrections import contract
from tests.web.rest import client, token_for
from tests.web.visitor import Visitor

RITA, DANA, ADA = (Caller(person, "terminal") for person in ("URITA", "UDANA", "UADA"))
RULES = '[[field]]\nname = "department"\nlabel = "Department"\ntype = "text"\nrequired = false\n'
RULES += "".join(
    f'[[rule]]\nwhen = "annual_spend_usd >= 50000"\nthen = "{kind}"\nby = ["directors"]\nrepeat = true\n'
    for kind in ("approve", "confirm", "exception")
)
RULES += '[[rule]]\nwhen = "true"\nthen = "task"\nby = ["directors"]\nmessage = "Raise the order."\n'
LEFT_OUT = {
    "slack": {"recode", "reassign", "change_owner", "cancel"},
    "dashboard": {"signed"},
    "rest": {"signed", "send_on", "agree_to_send", "take_over", "decline_renewal"},
    "terminal": {"decline_renewal"},
}
OF_ACCOUNTS = {"confirm", "approve", "reject", "withdraw"}  # A mail has no link for any of them.
LEFT_OUT_OF_ACCOUNTS = {"slack": {"withdraw"}, "dashboard": set(), "rest": {"withdraw"}, "terminal": set()}


def every_state(office):
    """Returns the ids of requests in which, between them, each action is open."""
    service = office.run.service

    def submit(name, files=(), **more):
        request_id = service.submit(a_request(supplier_name=name, **more), RITA, files=files).case.id
        office.settle()
        return request_id

    approved = submit("Alder Tools", annual_spend_usd=900, term_months=1)
    service.execute(approved, Approve(None), DANA)
    alike, asked = submit("Alder Tools Ltd"), submit("Birch Print", [contract()])
    office.run.renewals.warn(40)
    service.execute(asked, Ask(None, "Where is the data kept?"), DANA)
    service.execute(asked, SendOn("kim@birch.example"), RITA)
    number = service.execute(asked, SendOn("lee@birch.example"), RITA).case.entries[-1].seq
    service.execute(asked, AgreeToSend(number), DANA)
    service.answer_as_supplier(asked, number, "In Dublin.")
    office.settle()
    return approved, alike, asked


def in_slack(office):
    cards = office.slack.messages()
    posts = [
        *cards,
        *office.rita.dms(),
        *office.dana.dms(),
        *(reply for card in cards for reply in office.slack.replies(card)),
    ]
    office.details(next(card for card in cards if "Birch" in card.text), office.dana)
    posts.append(office.dana.modal())
    office.dana.dismiss()
    office.dana.click(next(card for card in cards if "Ask" in card.buttons), "Ask")
    choices = [block["element"].get("options", []) for block in office.dana.modal().blocks if "element" in block]
    buttons = {button["action_id"] for post in posts for button in buttons_in(post.blocks)}
    return buttons | {option["value"] for options in choices for option in options}


def on_the_dashboard(office, request_ids):
    pages = ""
    for person in ("URITA", "UDANA", "UADA"):
        with httpx.Client(trust_env=False) as web:
            web.post(office.run.dashboard_entry.link(person))
            pages += "".join(web.get(f"{office.url}/dashboard/requests/{each}").text for each in request_ids)
    return {*re.findall(r'name="do" value="(\w+)"', pages), *re.findall(r'href="[^"]*/requests/[\w-]+/(\w+)"', pages)}


def with_every_step(verdicts):
    """There `approve` signs a step of any kind."""
    return {*verdicts, *(name for name, action in ACTIONS.items() if action.kind and "approve" in verdicts)}


def in_rest(office):
    document = client(office, token_for(office, "UDANA")).get("/openapi.json").json()
    verdicts = document["components"]["schemas"]["Decision"]["properties"]["verdict"]["enum"]
    return with_every_step(verdicts) | {path.rpartition("/")[2] for path in document["paths"] if "{request_id}" in path}


def in_the_terminal():
    commands = typer.main.get_command(program()).commands
    verdicts = [verdict.value for verdict in Verdict]
    mail = {"ask": "send_on", "agree": "agree_to_send", "take-over": "take_over"}
    verdicts += [name.replace("-", "_") for name in commands["correct"].commands]
    return with_every_step(verdicts) | (set(commands) - {"ask"}) | {mail[name] for name in commands["mail"].commands}


def for_an_account(office, pia):
    """Finds what each door offers a member of payables, before the call-back and after it."""
    run, web = office.run, Visitor(office.run, "UPIA")
    run.contacts.give("Alder Tools", PHONE, None, RITA)
    request_id = run.details.submit("Alder Tools", FIRST, Caller("UPAM", "terminal")).case.id
    slack, dashboard = set(), set()
    for words in ("Call the number on file", "A second member"):
        slack |= {button["action_id"] for button in buttons_in(office.told(pia, words).blocks)}
        dashboard |= set(web.open(f"/requests/{request_id}").page.xpath("//input[@name='do']/@value"))
        run.service.execute(request_id, Approve(None, called=PHONE), Caller("UPAT", "terminal"))
    office.settle()
    paths = client(office, token_for(office, "UPIA")).get("/openapi.json").json()["paths"]
    body = paths["/details/requests/{request_id}/decide"]["post"]["requestBody"]["content"]["application/json"]
    rest = with_every_step(body["schema"]["properties"]["verdict"]["enum"])
    return {"slack": slack, "dashboard": dashboard, "rest": rest, "terminal": in_the_terminal()}


def test_each_action_is_on_every_door_or_named_as_left_out(mailbox, office):
    *_, pia = (office.slack.add_user(person, person[1:].title()) for person in ("UPAM", "UPAT", "UPIA"))
    office.rules(f'default_policy = "POL-PRC-004"\n{RULES}').start(**mailbox.env(), GROUP_PAYABLES="UPAM,UPAT,UPIA")
    request_ids = every_state(office)
    shown = {
        "slack": in_slack(office),
        "dashboard": on_the_dashboard(office, request_ids),
        "rest": in_rest(office),
        "terminal": in_the_terminal(),
    }
    assert {door: ACTIONS.keys() - names for door, names in shown.items()} == LEFT_OUT
    assert LABELS.keys() == ACTIONS.keys()
    assert {door: OF_ACCOUNTS - names for door, names in for_an_account(office, pia).items()} == LEFT_OUT_OF_ACCOUNTS


def test_the_terminal_and_slack_both_find_a_suspended_supplier_blocked(bot, cli, tmp_path):
    request = a_request(supplier_name="Pellucid Print", annual_spend_usd=900)
    alone = cli("check", request, "--json", DATA_DIR=tmp_path / "none").json
    assert (alone["gate_status"], "There is no store here" in alone["note"]) == ("HUMAN_REVIEW_REQUIRED", True)

    bot.ask(SMALL)
    bot.run.service.suppliers.suspend("Pellucid Print", "Fraud inquiry.", ADA)
    bot.omar.command(f"check {SMALL}")
    assert "blocked by the rules" in bot.told(bot.omar, "Fraud inquiry.").text
    here = cli("check", request, "--json", DATA_DIR=bot.env["DATA_DIR"]).json
    assert (here["gate_status"], here["note"]) == ("BLOCKED", "")
