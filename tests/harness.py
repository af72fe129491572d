"""An office for tests: the sandbox, a cast, and the real bot in this process or in its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from supplier_agent.files.assets import asset
from supplier_bot import serve
from supplier_bot.sandbox import Sandbox
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime

NORTHSTAR = 'supplier="Northstar Analytics" spend=75k data=yes security=yes sanctions=clear'
SMALL = 'supplier="Pellucid Print" spend=900 data=no security=no sanctions=clear'
UNREVIEWED = 'supplier="Larkspur Helpdesk" spend=10k data=yes security=no sanctions=clear'
PROGRAM = [sys.executable, "-c", "from supplier_bot.cli import main; main()"]


def a_request(**changes):
    return {
        "supplier_name": "Northstar Analytics",
        "annual_spend_usd": 75000,
        "handles_customer_data": True,
        "security_review_complete": True,
        "sanctions_screening": "clear",
    } | changes


def copy_pack(folder, name="starter"):
    return shutil.copytree(asset("policies") / name, folder)


def write_rules(pack, text):
    """Make these the pack's only rules."""
    (pack / "approvals.csv").unlink(missing_ok=True)
    (pack / "rules.toml").write_text(text)
    return pack


def set_threshold(pack, typed):
    """Retype the From cell of the starter's Spend row."""
    matrix = pack / "approvals.csv"
    assert "Spend,50000," in matrix.read_text()
    matrix.write_text(matrix.read_text().replace("Spend,50000,", f"Spend,{typed},"))
    return pack


def in_days(days):
    return (datetime.now(UTC).date() + timedelta(days)).isoformat()


def honest_draft(body, **changes):
    """What a well-behaved model answers."""
    deciding = json.loads(body["input"])["deciding_policy_ids"]
    return {"recommendation": "REVIEW", "rationale": "A person should look.", "cited_policy_ids": deciding} | changes


class Office:
    def __init__(self, folder, mode="http", **settings):
        self.folder = folder
        self.slack = slack = Sandbox(mode=mode).start()
        self.rita = slack.add_user("URITA", "Rita", email="rita@example.com")
        self.dana = slack.add_user("UDANA", "Dana", email="dana@example.com")
        self.dev = slack.add_user("UDEV", "Dev")
        self.omar = slack.add_user("UOMAR", "Omar")
        self.ada = slack.add_user("UADA", "Ada")
        slack.set_group("SDIRECTORS", "directors", ["UDANA", "UDEV"])
        own = {"DATA_DIR": str(folder / "data"), "PORT": "0", "EMBEDDINGS": "off", "SLACK_POST_INTERVAL": "0"}
        self.env = slack.env() | own | {"GROUP_DIRECTORS": "SDIRECTORS", "GROUP_ADMINS": "UADA"} | settings
        self.days_later = 0  # Moves the clock of a bot in this process.
        self._running = ExitStack()

    def clock(self):
        return datetime.now(UTC) + timedelta(self.days_later)

    def open(self, **settings):
        """The bot's parts with nothing started, as a terminal command has them."""
        return self._running.enter_context(Runtime(parse_settings(self.env | settings), self.clock))

    def start(self, **settings):
        self.env |= settings
        self.run = self.open()
        self.url = serve.start(self.run).url
        self._connect(self.url)
        return self

    def spawn(self):
        """`supplier-bot serve` in a process of its own."""
        process = subprocess.Popen(
            [*PROGRAM, "serve"], env=os.environ | self.env, cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        self._running.callback(self.kill, process)
        process.url = re.search(r"Health: (\S+)/health", process.stdout.readline())[1]
        self._connect(process.url)
        return process

    def kill(self, process):
        process.kill()
        process.wait()
        process.stdout.close()
        address = f"{getattr(process, 'url', '')}/slack/events"
        self.slack.request_urls = [url for url in self.slack.request_urls if url != address]

    def _connect(self, url):
        if self.slack.mode == "http":
            self.slack.request_urls = [*self.slack.request_urls, f"{url}/slack/events"]
        else:
            self.slack.wait(lambda: self.slack.connections)

    def stop(self):
        self._running.close()
        self.slack.request_urls = []

    def close(self):
        self.slack.latency = 0
        self.stop()
        self.slack.stop()

    def ask(self, text=NORTHSTAR, by=None):
        """Submit inline, and return the card."""
        before = len(self.slack.messages())
        (by or self.rita).command(text)
        return self.slack.wait(lambda: self.slack.messages()[before:])[0]

    def reject(self, person, card, reason="Too dear."):
        person.click(card, "Reject")
        person.modal()
        return person.submit({"reason": reason})

    def fill(self, person, surface, label, **values):
        """Click a button, and submit the modal that it opens."""
        person.click(surface, label)
        person.modal()
        return person.submit(values)

    def rules(self, text):
        """Use a pack with the starter's prose and these rules."""
        self.env["POLICY_DIR"] = str(pack := copy_pack(self.folder / "pack"))
        write_rules(pack, text.replace("[[rule]]", '[[rule]]\npolicy = "POL-PRC-004"'))
        return self

    def shows(self, card, words):
        """The card, once it holds these words."""
        return self.slack.wait(lambda: words in (now := self.slack.current(card)).text and now)

    def details(self, card, person=None):
        """What the card's Details button shows."""
        person = person or self.rita
        person.click(self.slack.current(card), "Details")
        return self.slack.wait(lambda: (modal := person.open_modal) and modal.title != "Details" and modal).text

    def told(self, person, words):
        """A private reply or DM that holds these words."""
        return self.slack.wait(lambda: next((m for m in person.private() + person.dms() if words in m.text), None))

    def settle(self):
        """Wait until no job is due or running."""
        jobs = (getattr(self, "run", None) or self.open()).jobs
        self.slack.wait(lambda: not jobs.backlog())

    def records(self):
        with Runtime(parse_settings(self.env)) as run:
            return list(run.service.queries.records())
