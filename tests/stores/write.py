"""Writes a store with this version, for later versions to open: python -m tests.stores.write NAME"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import httpx

from supplier_agent.policy.shipped import copy_pack
from supplier_bot.admin.backups import back_up
from supplier_bot.sandbox.screens import buttons_in
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.books.connecting import books_settings
from tests.harness import NORTHSTAR, SMALL, UNREVIEWED, Office, in_days
from tests.standins.loopback import Raw, StandIn
from tests.standins.mailbox import Mailbox
from tests.standins.quickbooks import QuickBooksStandIn
from tests.stores import finance

STORES = Path(__file__).parent
WEBHOOK_SECRET = "whsec_" + "ZmljdGlvbmFs" * 3
CONTRACT = b"""MASTER SERVICES AGREEMENT
This Agreement is made between Pellucid Print and Quillon Ltd (the parties). The term is twelve (12) months.
Either party may terminate this Agreement. This Agreement is governed by the laws of the State of Delaware."""


class Receiver(StandIn):
    """Takes the webhook's messages."""

    def __init__(self):
        self.got = []

    def respond(self, path, headers, body):
        self.got.append(json.loads(body))
        return Raw(200)

    def env(self):
        return {"WEBHOOK_URL": self.url, "WEBHOOK_SECRET": WEBHOOK_SECRET}


def sql(office, script):
    with closing(sqlite3.connect(Path(office.env["DATA_DIR"]) / "ledger.db", timeout=20)) as database, database:
        return database.execute(script).fetchall()


def hold(office, *kinds):
    """New jobs of these kinds, or of any kind, stay queued as if a dead process held them."""
    which = f"WHEN NEW.kind IN ({', '.join(map(repr, kinds))})" if kinds else ""
    lease = "UPDATE jobs SET leased_until = 1e18 WHERE key = NEW.key"
    sql(office, "DROP TRIGGER IF EXISTS held")
    sql(office, f"CREATE TRIGGER held AFTER INSERT ON jobs {which} BEGIN {lease}; END")


def queued(office, *kinds):
    office.slack.wait(lambda: set(kinds) <= {kind for (kind,) in sql(office, "SELECT kind FROM jobs")})


def with_button(office, messages, label):
    return office.slack.wait(lambda: [message for message in messages() if label in message.buttons])[-1]


def ask_the_supplier(office, name, address):
    """Returns the card of a request whose question was sent on."""
    card = office.ask(f"{NORTHSTAR.replace('Northstar', name)} id={name.upper()}-1")
    office.fill(office.dana, card, "Ask", reason="Where is the data kept?")
    card = with_button(office, lambda: [office.slack.current(card)], "Ask the supplier")
    office.fill(office.rita, card, "Ask the supplier", address=address)
    return card


def play(office, mailbox, intuit):
    """Returns what a later version must find."""
    finance.hire_payables(office)
    rita, dana, ada = office.start().rita, office.dana, office.ada
    finance.import_lists(office)
    rita.command(f"{SMALL.replace(' sanctions=clear', '')} id=RECORDED-1")
    rita.submit({"sanctions_screening": "clear", "attachments": [("contract.txt", CONTRACT)]})
    recorded = with_button(office, office.slack.messages, "Approve")
    dana.click(recorded, "Approve")
    approved = office.told(rita, "was approved by")
    office.ask(f"{UNREVIEWED} id=BLOCKED-1")
    blocked = office.told(rita, "is blocked")
    paused = office.ask(f"{NORTHSTAR} id=PAUSED-1")
    clicked = office.ask(f"{SMALL.replace('Pellucid', 'Tern')} id=CLICKED-1")
    ending = office.ask(f"{SMALL.replace('Pellucid', 'Wren')} term=1 id=ENDING-1")
    dana.click(ending, "Approve")
    office.shows(ending, "and recorded")
    office.run.jobs.add("renewals", "recurring", {}, "timers")
    renewal = with_button(office, rita.dms, "Do not renew")

    asked = ask_the_supplier(office, "Alder", "kim@alder.example")
    agreement = with_button(office, lambda: office.slack.replies(asked), "Agree to send")
    answered = ask_the_supplier(office, "Birch", "lee@birch.example")
    dana.click(with_button(office, lambda: office.slack.replies(answered), "Agree to send"), "Agree to send")
    link = office.slack.wait(lambda: mailbox.to("lee@birch.example"))[0].link
    httpx.post(link, data={"comment": "In Dublin."}, trust_env=False).raise_for_status()
    reply = with_button(office, rita.dms, "Use as my answer")
    details = finance.guard_an_account(office)
    office.settle()
    finance.keep_books(office, intuit)
    office.settle()

    hold(office, "webhook")
    office.reject(dana, office.ask(f"{SMALL.replace('Pellucid', 'Rook')} id=REJECTED-1"))
    queued(office, "webhook")
    hold(office, "mail", "announce", "reply", "hand_over")
    office.dev.command("away")
    office.dev.submit({"delegate": "UOMAR", "last": in_days(300)})
    office.ask(f"{SMALL.replace('Pellucid', 'Lark')} id=POSTED-1")
    queued(office, "mail", "announce", "reply", "hand_over")
    hold(office, "drive", "publish", "alert")
    rita.command(f"{SMALL.replace('Pellucid', 'Heron')} id=UNASSESSED-1")
    scan = Path(office.env["POLICY_DIR"]) / "scan.pdf"
    scan.write_bytes(b"%PDF-1.4")
    queued(office, "drive", "publish", "alert")

    hold(office)
    scan.unlink()
    finance.adopt_a_change(office)
    dana.click(clicked, "Approve")
    dana.click(agreement, "Agree to send")
    dana.click(office.slack.current(recorded), "Evidence")
    dana.open_home()
    rita.click(reply, "Use as my answer")
    rita.click(renewal, "Do not renew")
    office.fill(rita, office.slack.current(asked), "Ask the supplier", address="sam@alder.example")
    office.fill(rita, blocked, "Amend and resubmit", security_review_complete="yes")
    office.fill(rita, approved, "Attach signed contract", attachments=[("signed.txt", CONTRACT)])
    rita.command(f"{SMALL.replace('Pellucid', 'Finch')} id=QUEUED-1")
    for text in ("status", f"check {SMALL}", "ask Who approves 60k?", "dashboard", "supplier Pellucid Print", "back"):
        rita.command(text)
    ada.command("eval")
    ada.command("away")
    ada.submit({"delegate": "UOMAR", "last": in_days(300)})
    ada.command("suspend Rook Print")
    ada.submit({"reason": "It went into administration."})
    queued(office, "home")

    people = (rita, dana, ada, office.dev, office.omar, office.pam, office.pat, office.pia)
    channels = [office.slack.channel, *(person.dm_channel for person in people)]
    posts = [post for channel in channels for post in office.slack.messages(channel)]
    return {
        "statuses": {row["request_id"]: row["status"] for row in office.run.service.queries.requests(100)},
        "records": office.records(),
        "evidence": office.run.service.queries.evidence("RECORDED-1", None).decode(),
        "paused": "PAUSED-1",
        "buttons": buttons_in(paused.blocks),
        "slack_url": office.slack.url,
        "messages": [asdict(message) for post in posts for message in (post, *office.slack.replies(post))],
        "details": details,
        "finance": finance.seen_by_finance(office.run),
        "books": intuit.rows,
    }


def write(target):
    target.mkdir()  # Fails if it is there: a kept store is never written again.
    copy_pack("starter", target / "pack", "GBP")
    with (
        tempfile.TemporaryDirectory() as folder,
        Mailbox() as mailbox,
        Receiver() as receiver,
        QuickBooksStandIn() as intuit,
    ):
        intuit.currency = "GBP"
        settings = mailbox.env() | receiver.env() | books_settings("quickbooks", intuit.url)
        settings |= {"RENEWAL_WARNING_DAYS": "40", "POLICY_DIR": str(target / "pack")}
        with closing(Office(Path(folder), **settings)) as office:
            expected = play(office, mailbox, intuit)
        sql(office, "DROP TRIGGER held")
        sql(office, "UPDATE jobs SET leased_until = 0")
        data = Path(office.env["DATA_DIR"])
        with Runtime(parse_settings(office.env)) as run:
            back_up(run, target / "store.backup")
        (target / "data").mkdir()
        for name in ("signing.key", "vault.key"):
            shutil.copy(data / name, target / "data")
        for name in ("ledger.db", "checkpoints.db"):
            with closing(sqlite3.connect(data / name)) as database:
                database.execute("VACUUM INTO ?", [str(target / "data" / name)])
    (target / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    write(STORES / sys.argv[1])
