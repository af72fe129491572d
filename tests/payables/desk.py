"""A company with payables, in process: no Slack, no server, and a clock that can be moved on."""

from datetime import UTC, datetime, timedelta

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_bot.settings import Settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request, copy_pack

NAME, PHONE = "Pellucid Print", "+442079460000"
FIRST = {"account_holder": NAME, "country": "GB", "iban": "GB29NWBK60161331926819"}
OTHER = FIRST | {"iban": "GB82WEST12345698765432"}


def who(person):
    return Caller(person, "terminal")


class Desk:
    def __init__(self, folder, **more):
        self.ahead, self.pack = timedelta(), copy_pack(folder / "pack")
        groups = {"directors": ["UDANA"], "admins": ["UADA"], "auditors": ["UAUD"]}
        groups["payables"] = ["UPAM", "UPAT", "UPIA", "URAY"]
        settings = Settings(data_dir=folder / "data", policy_dir=self.pack, embeddings="off", groups=groups, **more)
        self.run = Runtime(settings, lambda: datetime.now(UTC) + self.ahead)
        self.service, self.details = self.run.service, self.run.details

    def settled(self, request_id):
        self.run.finish(request_id)
        return self.run.cases.get(request_id)

    def approve_supplier(self, name=NAME, by="URAY", **answers):
        case = self.settled(self.service.submit(a_request(supplier_name=name, **answers), who(by)).case.id)
        assert self.sign(case, "UDANA") is None
        return self.run.cases.get(case.id).record.supplier_id

    def give_phone(self, supplier_id, phone=PHONE, by="URAY"):
        with self.run.database.write() as connection:
            self.run.contact_book.give(connection, supplier_id, NAME, {"phone": phone}, Actor(by, "rest"), age_days=30)

    def submit(self, details=FIRST, by="UPAM", name=NAME):
        return self.settled(self.details.submit(name, details, who(by)).case.id)

    def sign(self, case, by, called="", **more):
        refusal = self.service.execute(case.id, Approve(None, called=called, **more), who(by)).refusal
        self.run.finish(case.id)
        return refusal

    def record(self, details=FIRST, name=NAME, called=PHONE):
        case = self.submit(details, name=name)
        assert (self.sign(case, "UPAT", called), self.sign(case, "UPIA")) == (None, None)
        return self.run.cases.get(case.id)

    def shown(self, name=NAME):
        shown = self.run.service.showing.show(name, who("UPAM"))
        return shown.payable, shown.account_last4
