"""Commands and clicks that keep flowing while processes die, with a note of each that was acknowledged."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from supplier_agent.domain.approval.people import Caller
from supplier_agent.files.tables.table import TableFile
from supplier_agent.service.imports import Sent
from supplier_agent.store.ledger.keys import new_secret
from supplier_bot.sandbox.errors import NotAcknowledged
from tests.faults.people import ask, directors, supplier_on

MAX_OPEN = 40  # The requester waits while so many are undecided, so the load fits the machine.
FORM_SECONDS = 2
MAX_OPEN_ACCOUNTS = 2
PHONE = "+44 20 7946 0000"


class Traffic:
    def __init__(self, office, seed, payables):
        self._office, self._chance = office, random.Random(seed)
        self._rejecters = itertools.cycle(directors(office, 50))  # A form that opens late then misleads nobody.
        self._stop, self._payables = threading.Event(), payables
        self._tried = 0  # Cards.
        self.asked = []  # Suppliers.
        self.decided = {}  # Each supplier's decider, and the status that must follow.
        self.unacknowledged = []

    def __enter__(self):
        self._pool = ThreadPoolExecutor(3)
        self._flows = [self._pool.submit(flow) for flow in (self._ask, self._decide, self._pay)]
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for flow in self._flows:
            flow.result()

    def _ask(self):
        suppliers = (f"Supplier {n}" for n in itertools.count())
        while not self._stop.wait(0.05):
            if len(self.asked) - self._tried < MAX_OPEN:
                supplier = next(suppliers)
                try:
                    ask(self._office.rita, supplier)
                    self.asked.append(supplier)
                except NotAcknowledged:
                    self.unacknowledged.append(supplier)

    def _decide(self):
        """Each card gets one try. A second could hide the loss of the first."""
        while not self._stop.wait(0.05):
            for card in self._office.slack.messages()[self._tried : self._tried + 1]:
                self._tried += 1
                try:
                    self.decided[supplier_on(card)] = self._chance.choice([self._approve, self._reject])(card)
                except (NotAcknowledged, TimeoutError):
                    self.unacknowledged.append(supplier_on(card))

    def _pay(self):
        while not self._stop.wait(0.05):
            self._payables.step()

    def _approve(self, card):
        self._office.dana.click(card, "Approve")
        return self._office.dana.id, "APPROVED_AND_RECORDED"

    def _reject(self, card):
        """The decision is the form's submission. The click before it only opens the form, and stores nothing."""
        person = next(self._rejecters)
        person.click(card, "Reject")
        person.modal(FORM_SECONDS)
        person.submit({"reason": "Too dear."})
        return person.id, "REJECTED_BY_HUMAN"


class Payables:
    """Imports phones and enters accounts beside the replicas, and signs them in Slack. Each card gets one try."""

    def __init__(self, office):
        self._office, self._ended = office, set()
        self._caller, self._approver = (office.slack.add_user(f"U{name.upper()}", name) for name in ("Pat", "Pia"))
        office.slack.add_user("UPAM", "Pam")
        office.env |= {"GROUP_PAYABLES": "UPAM,UPAT,UPIA", "VAULT_KEY": new_secret()}
        self.run = None  # The parts through which Pam works.
        self.entered = {}  # Each request's last acknowledged step: 0 its entry, 1 the call-back, 2 the approval.

    def step(self):
        if len(self.entered) - len(self._ended) < MAX_OPEN_ACCOUNTS:
            self._enter(len(self.entered))
        for request_id, done in list(self.entered.items()):
            person = self._approver if done else self._caller
            if request_id not in self._ended and (card := self._card(person, request_id, done)):
                try:
                    (self._approve if done else self._call_back)(card, request_id)
                    self.entered[request_id] += 1
                except (NotAcknowledged, TimeoutError):
                    self._ended.add(request_id)
                if done:
                    self._ended.add(request_id)

    def _card(self, person, request_id, done):
        cards = (dm for dm in person.dms() if request_id in dm.text and dm.buttons)
        return next((card for card in cards if ("Approve" in card.buttons) == bool(done)), None)

    def _enter(self, number):
        name, pam, pat = f"Payee {number}", Caller("UPAM", "terminal"), Caller("UPAT", "terminal")
        listed = TableFile(f"Supplier,Phone\n{name},{PHONE}\n".encode(), "books.csv")
        offered = self.run.imports.suppliers(Sent(listed), None, importer=pam).details
        self.run.imports.details.accept(self.run.imports.details.one(offered.id, pat), pat)
        details = {"account_holder": name, "country": "GB", "sort_code": "601613", "account_number": f"9{number:07}"}
        self.entered[self.run.details.submit(name, details, pam).case.id] = 0

    def _call_back(self, card, request_id):
        person = self._caller
        person.click(card, card.buttons[0])
        # The form of an earlier click may open late.
        self._office.slack.wait(lambda: request_id in str(person.open_modal and person.open_modal.view), FORM_SECONDS)
        person.submit({"called": PHONE, "found_at": "Their website"})

    def _approve(self, card, _):
        self._approver.click(card, "Approve")

    def faults(self):
        """Once the bot is idle: each acknowledged step that was lost, and each that was stored twice."""
        due = ["DetailsSubmitted", "CalledBack", "DetailsApproved", "DetailsRecorded"]
        for request_id, done in self.entered.items():
            case = self.run.cases.get(request_id)
            kinds = [kind for entry in case.entries if (kind := type(entry.event).__name__) in due]
            with self.run.database.read() as connection:
                accounts = self.run.accounts.of(connection, case.submission.supplier_id).accounts
            whole = kinds in (due[:1], due[:2], due) and len(kinds) > done and len(accounts) == (kinds == due)
            if not whole or case.status not in ("PENDING", "APPROVED_AND_RECORDED"):
                yield f"{request_id}: {case.status}, with {kinds} and {len(accounts)} accounts after step {done}"
