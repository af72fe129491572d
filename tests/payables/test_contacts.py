"""A supplier's contact, its form and the mails that it gets, with no server."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from lxml import html

from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.text.errors import Denied, FieldErrors
from supplier_bot.jobs.notifier import Notifier
from supplier_bot.mail.suppliers import supplier_mail_door
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.supplier.pages import supplier_door
from supplier_bot.wording.payables.requests import worries
from tests.payables.desk import NAME, OTHER, PHONE, Desk, who
from tests.web.visitor import Visitor

KIM, THIEF, NEW_PHONE = "kim@pellucid.example", "thief@elsewhere.example", "+44 20 7946 0999"
TYPED = {"country": "GB", "layout": "GB/GB", "legal_name": "Pellucid Print Ltd", "address": "1 <b>Example</b> Way"}
TYPED |= {"account_holder": NAME, "sort_code": "60-16-13", "account_number": "31926819"}


class Company(Desk):
    def __init__(self, folder, mailbox=None):
        super().__init__(folder, **{name.lower(): value for name, value in (mailbox.env() if mailbox else {}).items()})
        self.contacts, self.supplier_id = self.run.contacts, self.approve_supplier(country="GB")
        self.web = TestClient(supplier_door(self.contacts.links, RateLimit(20), "Quillon Ltd"))

    def give(self, phone=PHONE, email=KIM, by="URAY"):
        given = self.contacts.give(NAME, phone, email, who(by))
        self.catch_up()
        return given

    def catch_up(self, about=None):
        """Runs the jobs that follow an event."""
        job = SimpleNamespace(payload={"request_id": about or imported_id(self.supplier_id)})
        supplier_mail_door(self.contacts.links, self.run.smtp).handlers["mail_supplier"](job)
        Notifier(self.run.parts, []).notify(job)

    def notices(self):
        return " ".join(notice.line for notice in self.service.queries.notices(who("UPAT"), 20))

    def serving(self):
        return self.contacts.shown(NAME, who("UPAM")).phone_last4

    def waiting(self):
        return [self.settled(case.id) for case in self.details.waiting(who("UPAM"))]


@pytest.fixture
def company(tmp_path, mailbox):
    company = Company(tmp_path, mailbox)
    with company.run:
        yield company


@pytest.fixture
def without_mail(tmp_path):
    company = Company(tmp_path)
    with company.run:
        yield company


def path_in(text):
    return re.search(r"/supplier(/(?:form|stop)/\S+)", text)[1]


def slips(response):
    return {each.get("id").removesuffix("-note") for each in html.fromstring(response.text).find_class("error")}


def test_a_changed_contact_ages_and_the_old_one_can_stop_it(company, mailbox):
    assert company.give("020 7946 0000").serves_from is None
    with pytest.raises(Denied, match="owner and payables"):
        company.give(NEW_PHONE, by="UDANA")
    with pytest.raises(FieldErrors) as faults:
        company.give("12", "kim")
    assert set(faults.value.errors) == {"phone", "email"}
    assert not company.give().changed

    assert company.give(NEW_PHONE, THIEF).serves_from
    company.catch_up()
    assert (company.serving(), mailbox.to(THIEF)) == ("0000", [])
    assert "phone number is being changed" in company.notices()
    [warning] = mailbox.to(KIM, "is being changed")
    assert "This was not us" in company.web.get(path_in(warning.text)).text
    company.ahead = timedelta(31)
    assert company.serving() == "0999"

    assert "The change is stopped" in company.web.post(path_in(warning.text)).text
    company.catch_up()
    assert company.serving() == "0000"
    assert "disowned a change of its contact" in company.notices()


def test_erasing_resets_no_wait_and_ends_the_link(without_mail):
    link = path_in(without_mail.give().offered.link)
    without_mail.details.erase(NAME, "Asked to.", who("UPAM"))

    again = without_mail.give(NEW_PHONE)

    assert (bool(again.serves_from), again.offered, without_mail.serving()) == (True, None, "")
    assert without_mail.web.get(link).status_code == 410
    assert "was not told that its contact changes" in without_mail.notices()


def test_the_form_keeps_what_was_typed_and_chosen_and_works_once(company, mailbox):
    assert company.give().offered.link == ""
    link, web = path_in(mailbox.to(KIM)[0].text), company.web
    opened = web.get(link)
    assert (opened.headers["cache-control"], opened.headers["referrer-policy"]) == ("no-store", "no-referrer")
    assert 'name="sort_code"' in opened.text
    assert 'name="routing_number"' in web.post(link, data=TYPED | {"bank_country": "US"}).text
    assert slips(web.post(link, data=TYPED, files={"tax_form": ("w8.exe", b"MZ")})) == {"tax_form"}
    large = web.post(link, data=TYPED, files={"tax_form": ("w8.pdf", b"%PDF-" + bytes(10_200_000))})
    assert (large.status_code, slips(large), "31926819" in large.text) == (413, {"tax_form"}, True)

    wrong = {"sort_code": "6016", "legal_name": " ", "owner_1_name": "Holdco", "owner_1_1_name": "Kim Lee"}
    refused = web.post(link, data=TYPED | wrong, files={"tax_form": ("w8.pdf", b"%PDF-1.4 signed")})
    assert slips(refused) == {"sort_code", "legal_name", "owner_1_percent", "owner_1_1_percent"}
    kept = dict(html.fromstring(refused.text).forms[0].form_values())
    assert kept["address"] == TYPED["address"]

    mended = kept | TYPED | {"owner_1_percent": "60 %", "owner_1_1_percent": "100"}
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: web.post(link, data=mended).status_code, range(2))) == [200, 410]
    [case] = company.waiting()
    revealed = company.run.service.revealing.reveal_request(case.id, who("UPAM"))
    assert (case.revision, revealed.entries["tax_form"].file) == (1, b"%PDF-1.4 signed")
    assert revealed.details.owners[0].owners[0].name == "Kim Lee"
    assert web.get(link).status_code == 410


def test_whoever_holds_the_link_has_entered_the_details(without_mail):
    company, web = without_mail, without_mail.web
    first = path_in(company.give().offered.link)
    page = Visitor(company.run, "UPAT").open(f"/contact/{NAME}").press("Send a new link")
    assert web.get(first).status_code == 410

    assert web.post(path_in(page.words), data=TYPED).status_code == 200

    [case] = company.waiting()
    assert company.sign(case, "UPAT", PHONE)
    assert company.sign(case, "UPIA", PHONE) is None
    link = path_in(company.contacts.send_link(NAME, who("UPAM")).link)
    assert [web.get(link).status_code for _ in range(21)][-2:] == [200, 429]


def test_the_old_contact_stops_a_change_of_account_while_it_cools_off(company, mailbox):
    company.give()
    company.record()
    change = company.submit(OTHER)
    assert "has not been told of this change yet" in worries(change)[-1]
    company.catch_up(change.id)
    assert (company.sign(change, "UPAT", PHONE), company.sign(change, "UPIA")) == (None, None)
    for _ in range(2):
        company.catch_up(change.id)
    asked, approved = mailbox.to(KIM, "bank account")
    assert ("ending in 5432" in asked.text, "98765432" in asked.text) == (True, False)
    assert "It takes effect on" in approved.text
    company.web.get(path_in(asked.text))
    assert not company.settled(change.id).stop

    assert "The change is stopped" in company.web.post(path_in(asked.text)).text

    company.catch_up(change.id)
    company.ahead = timedelta(3)
    assert company.shown() == (True, "6819")
    assert f"disowned a change of account, so {change.id} is stopped" in company.notices()
    assert "already ended" in company.web.post(path_in(approved.text)).text


def test_the_card_says_so_if_nobody_could_be_told(without_mail):
    without_mail.give()
    without_mail.record()
    change = without_mail.submit(OTHER)

    without_mail.catch_up(change.id)

    assert "Nobody at the supplier could be told" in worries(without_mail.settled(change.id))[-1]


def test_an_owner_without_slack_is_asked_for_the_contact_and_gives_it_on_the_dashboard(without_mail):
    company, owner = without_mail, "rita@example.com"
    company.approve_supplier("Tern Legal", by=owner)
    company.catch_up(company.service.queries.requests(1)[0]["request_id"])
    [asked] = company.service.queries.notices(who(owner), 5)
    page = Visitor(company.run, owner).open(asked.detail.rpartition("/dashboard")[2])

    assert slips(page.press("Save", {"phone": "020 7946", "email": "kim@tern.example"}).response) == {"phone"}
    page.press("Save", {"phone": NEW_PHONE})
    assert "ends in 0999, and a mail address" in page.words
    assert company.web.get(path_in(page.words)).status_code == 200

    assert "will serve from" in page.press("Save", {"phone": PHONE}).words
    assert "serves from" not in page.press("Stop the change").words
    assert page.open(f"/contact/{NAME}").status == 403
