"""What the large stores hold: the company's rules, and one supplier of each kind, taken through the real service."""

from supplier_agent.domain.approval.actions import Approve, Done, Reject, Withdraw
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.files.tables.table import TableFile
from supplier_agent.service.imports import Sent
from supplier_agent.service.uploads import Upload
from tests.harness import a_request, in_days

DEPARTMENTS = ("Engineering", "Marketing", "Operations", "Sales", "Support", "People", "Research", "Facilities")
GROUPS = {
    "GROUP_DIRECTORS": "UDANA,UDEV",
    "GROUP_ADMINS": "UADA",
    "GROUP_FINANCE": "UADA",
    "GROUP_LEGAL": "ULEA",
    "GROUP_REVIEWERS": "UREV",
    "GROUP_PAYABLES": "UPAM,UPAT,UPIA",
}
RULES = f"""
default_policy = "POL-PRC-004"
auto_clear = {{ policy = "POL-PRC-004", when = "annual_spend_usd < 1000" }}
field = [{{ name = "department", type = "choice", choices = {list(DEPARTMENTS)}, question = "Who pays?" }}]
rule = [
  {{ policy = "POL-CMP-003", when = 'sanctions_screening != "clear"', then = "block" }},
  {{ policy = "POL-PRC-004", when = "annual_spend_usd >= 200k and department is missing", then = "ask", fact = "department" }},
  {{ policy = "POL-PRC-004", when = "annual_spend_usd >= 100k", then = "approve", by = ["legal"] }},
  {{ policy = "POL-FIN-002", when = "annual_spend_usd >= 50k", then = "approve", by = ["directors"], stage = 2 }},
  {{ policy = "POL-FIN-002", when = "annual_spend_usd >= 100k", then = "task", by = ["finance"], name = "Order", deadline_days = 30 }},
]
"""  # noqa: E501
REQUESTER, DEPARTMENT, PHONE = "UTEMPLATE", DEPARTMENTS[0], "+442079460000"
ACCOUNT = {"country": "GB", "iban": "GB29NWBK60161331926819"}
QUOTE = "Quote for a year of reports, at the price that was discussed. Payment is due 30 days after the invoice."


class Supplier:
    """Each method takes it one step further."""

    def __init__(self, run, name):
        self.run, self.name, self.ids = run, name, []

    def ask(self, spend, files=(), **answers):
        given = {"annual_spend_usd": spend, "handles_customer_data": False, "department": DEPARTMENT} | answers
        request = a_request(supplier_name=self.name, purpose=f"Reports from {self.name}", **given)
        request = {name: value for name, value in request.items() if value is not None}
        return self._began(self.run.service.submit(request, _who(REQUESTER), files=files))

    def do(self, command, person):
        assert self.run.service.execute(self.ids[-1], command, _who(person)).refusal is None
        self.run.finish(self.ids[-1])
        return self

    def approve(self, *people):
        for person in people:
            self.do(Approve(None), person)
        return self

    def renew(self, spend):
        return self.ask(spend, supersedes=self.ids[-1])

    def give_account(self, by="UPAM"):
        with self.run.database.write() as connection:
            supplier_id, actor = (
                self.run.cases.load(connection, self.ids[0]).record.supplier_id,
                Actor(REQUESTER, "rest"),
            )
            self.run.contact_book.give(connection, supplier_id, self.name, {"phone": PHONE}, actor, age_days=30)
        return self._began(self.run.details.submit(self.name, ACCOUNT | {"account_holder": self.name}, _who(by)))

    def confirm_account(self):
        return self.do(Approve(None, called=PHONE), "UPAT").approve("UPIA")

    def suspend(self):
        self.run.service.suppliers.suspend(self.name, "Deliveries have stopped.", _who("UADA"))
        return self

    def bring_in(self, renews):
        rows = "Name,Owner,Annual spend,End date,Notice days,Renews\n"
        rows += f"{self.name},{REQUESTER},12000,{in_days(900)},60,{renews}"
        self.run.imports.suppliers(Sent(TableFile(rows.encode(), "suppliers.csv", "", [])), None)
        return self

    def _began(self, outcome):
        self.ids.append(outcome.case.id)
        self.run.finish(outcome.case.id)
        return self


def _who(person):
    return Caller(person, "terminal")


OPEN, OLD = 30, 3 * 365  # The most days since it was asked for.
# Each kind's share of 200 suppliers, its greatest age, and its story.
KINDS = {
    "cleared by the rules": (23, OLD, lambda s: s.ask(600)),
    "approved by a reviewer": (33, OLD, lambda s: s.ask(12_000).approve("UREV")),
    "approved with a quote": (20, OLD, lambda s: s.ask(75_000, [Upload("quote.txt", QUOTE.encode())]).approve("UDANA")),
    "approved in stages": (12, OLD, lambda s: s.ask(150_000).approve("ULEA", "UDEV").do(Done("PO-7"), "UADA")),
    "confidential": (4, OLD, lambda s: s.ask(60_000, confidential=True).approve("UDEV")),
    "renewed": (8, OLD, lambda s: s.ask(20_000).approve("UREV").renew(21_000).approve("UREV")),
    "payable": (12, OLD, lambda s: s.ask(30_000).approve("UREV").give_account().confirm_account()),
    "suspended": (1, OLD, lambda s: s.ask(9_000).approve("UREV").suspend()),
    "rejected": (14, OLD, lambda s: s.ask(80_000).do(Reject(None, "Too dear."), "UDANA")),
    "withdrawn": (6, OLD, lambda s: s.ask(15_000).do(Withdraw(), REQUESTER)),
    "imported": (20, OLD, lambda s: s.bring_in("no")),
    "imported, renewing itself": (10, OLD, lambda s: s.bring_in("yes")),
    "waiting for a director": (5, OPEN, lambda s: s.ask(70_000)),
    "waiting for a reviewer": (5, OPEN, lambda s: s.ask(8_000)),
    "in its first stage": (3, OPEN, lambda s: s.ask(120_000)),
    "in its second stage": (3, OPEN, lambda s: s.ask(130_000).approve("ULEA")),
    "waiting for an answer": (3, OPEN, lambda s: s.ask(250_000, department=None)),
    "blocked": (3, OPEN, lambda s: s.ask(5_000, sanctions_screening="pending")),
    "with an open task": (7, OPEN, lambda s: s.ask(140_000).approve("ULEA", "UDANA")),
    "with an account that Pam entered": (2, OPEN, lambda s: s.ask(25_000).approve("UREV").give_account()),
    "with an account that Pat entered": (6, OPEN, lambda s: s.ask(26_000).approve("UREV").give_account("UPAT")),
}
