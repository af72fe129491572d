"""The flags on a request for an account. The listed parties written here are fictional."""

import json
import zlib
from dataclasses import replace

import pytest

from supplier_agent.diligence.sanctions.files import read_list
from supplier_agent.diligence.sanctions.identifiers import IdentifierIndex, identifiers_in
from supplier_agent.domain.approval.actions import Reject
from supplier_agent.domain.details.parse import parse_details
from supplier_agent.payables.flags.employees import Contact, employee_flags
from supplier_agent.payables.flags.likeness import holder_flags, mail_flags
from supplier_agent.payables.flags.listed import listed_flags
from supplier_agent.people.directory import Directory, Person
from supplier_agent.store.derived.lookup import approved_ids
from supplier_agent.store.sanctions_lists import lists_in_force, put_list
from supplier_agent.text.errors import Unavailable
from tests.diligence.test_sanctions import ofac
from tests.payables.desk import FIRST, NAME, OTHER, PHONE, who
from tests.shared_data import SHARED, needs_shared

GERMAN = FIRST | {"country": "DE", "iban": "DE89370400440532013000"}
REMARKS = "SWIFT/BIC WESTGB2L; Tax ID No. 7709000111 (Russia); Company Number 00451234 (United Kingdom)."
SDN = f'1,"TELVORIX BANK PUBLIC JOINT STOCK COMPANY",-0- ,"EXAMPLE"{",-0- " * 7},"{REMARKS}"\r\n\x1a'.encode()


def approved_id(desk, supplier_id):
    with desk.run.database.read() as connection:
        return approved_ids(connection, supplier_id)[0]


def flags(case):
    return [(flag.code, flag.text) for flag in case.checked.findings]


def test_a_thiefs_change_is_flagged_without_its_values_and_remembered_once_rejected(desk):
    assert flags(desk.record(FIRST | {"email": "kim@pellucid.example"})) == []
    theft = GERMAN | {"account_holder": "Quill Trading", "email": "kim@pelluc1d.example"}
    case = desk.submit(theft)
    assert flags(case) == [
        ("bank_country", "The bank is in another country than the last account."),
        ("holder_name", "The name on the account is not the supplier's."),
        (
            "mail_domain",
            "The mail address in these details is at a domain that looks like the one on file, but is another.",
        ),
    ]
    assert desk.service.execute(case.id, Reject(None, "Not them."), who("UPAT")).refusal is None
    desk.settled(case.id)
    assert ("shared_account", "This account was rejected or stopped before.") in flags(desk.submit(theft))


def test_what_another_supplier_has_is_flagged_and_a_confidential_one_is_not_named(desk):
    desk.submit()
    secret_id = desk.approve_supplier("Harrow Legal", confidential=True)
    desk.give_phone(secret_id, "+442079460001")
    desk.submit(OTHER, name=approved_id(desk, secret_id))
    desk.give_phone(desk.approve_supplier("Birch Tools"))
    parts = {
        "account_holder": "BIRCH TOOLS LTD",
        "country": "UK",
        "sort_code": "60-16-13",
        "account_number": "31926819",
    }
    assert flags(desk.submit(parts, name="Birch Tools")) == [
        ("shared_account", f"This account was also given for {NAME}."),
        ("shared_contact", f"The phone number on file was also given for {NAME}."),
    ]
    secret = flags(desk.submit(OTHER, name="Birch Tools"))
    assert ("shared_account", "This account was also given for another supplier.") in secret


def test_a_bank_that_is_listed_before_the_last_signature_is_never_payable(desk):
    case = desk.submit(OTHER)
    assert "Bank and tax numbers: not screened, as no sanctions list is loaded." in case.checked.notes
    assert desk.sign(case, "UPAT", PHONE) is None
    desk.run.sanctions.load({"sdn.csv": SDN})
    desk.sign(case, "UPIA")
    case = desk.settled(case.id)
    assert (case.gate_status, flags(case)[0][0], desk.shown()) == ("BLOCKED", "listed_bank", (False, ""))


def test_listed_codes_block_and_a_list_stored_without_them_says_so(desk):
    def found(**given):
        return [(flag.code, flag.blocks) for flag in listed_flags(parse_details(GERMAN | given), desk.run.sanctions)]

    desk.run.sanctions.load({"sdn.csv": SDN})
    assert found() == found(company_number="451234") == []
    assert found(bic="westgb2lxxx") == found(bank_name="Telvorix Bank") == [("listed_bank", True)]
    assert found(tax_id="7709 000 111") == found(country="GB", company_number="451234") == [("listed_number", True)]

    with desk.run.database.write() as connection:
        (stored,) = lists_in_force(connection, with_data=True)
        kept = json.loads(zlib.decompress(stored.data))
        old = {"parties": [party[:7] for party in kept["parties"]], "aliases": {}, "comments": {}, "stated_date": ""}
        put_list(connection, replace(stored, hash="older", data=zlib.compress(json.dumps(old).encode())))
    assert found(bic="WESTGB2L") == [("lists_incomplete", False)]
    desk.run.sanctions.load({"sdn.csv": SDN})
    assert found(bic="WESTGB2L") == [("listed_bank", True)]


def test_a_bank_is_not_blocked_for_a_short_name_that_a_listed_one_shares(desk):
    desk.run.sanctions.load({"sdn.csv": ofac("N26 BANK", "BANK-E TAT")})
    namesake = parse_details(GERMAN | {"iban": "DE92100110010000000001", "bank_name": "KT Bank"})
    assert [(flag.code, flag.blocks) for flag in listed_flags(namesake, desk.run.sanctions)] == [("bank_name", False)]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("V.A.T. Number BG 200431000 (Bulgaria); Passport 1234567", ("number:BG200431000:Bulgaria",)),
        ("SWIFT/BIC, ZZZZRUMM; Tax ID No., 7709000111, RU", ("bic:ZZZZRUMM", "number:7709000111:RU")),
        ("Vessel Registration Identification IMO 9000001; uses SWIFT transfers", ()),
    ],
)
def test_identifiers_are_read_from_remarks(text, terms):
    assert identifiers_in(text) == terms


@pytest.mark.parametrize(
    "file",
    [
        b'<export xmlns="urn:x"><sanctionEntity euReferenceNumber="1"><nameAlias wholeName="Drelmont"/>'
        b'<identification identificationTypeCode="swiftbic" number="ZZZZRUMM"/><identification '
        b'identificationTypeCode="regnumber" number="1027700000001" countryIso2Code="RU"/></sanctionEntity></export>',
        b"Unique ID,Name 6,Name type,Business registration number (s),Other Information\n"
        b"X1,Drelmont,Primary name,Russia 1027700000001,SWIFT: ZZZZRUMM\n",
        b'source,name,alt_names,programs,ids\nSSI,Drelmont,,,"Registration ID, 1027700000001; SWIFT/BIC, ZZZZRUMM"\n',
    ],
)
def test_other_publishers_give_identifiers_too(file):
    index = IdentifierIndex({"list": read_list("list", file).parties})
    assert index.with_bic("ZZZZRUMM") == index.with_number("1027700000001", "DE") == {"list"}


@needs_shared
def test_an_iban_leads_to_a_bank_in_the_real_list():
    index = IdentifierIndex({"SDN": read_list("sdn.csv", (SHARED / "sanctions/sdn.csv").read_bytes()).parties})
    for iban, lists in (("DE83203103000000000001", {"SDN"}), (GERMAN["iban"], set())):
        bics, _ = parse_details(GERMAN | {"iban": iban}).account.banks()
        assert set().union(*map(index.with_bic, bics)) == lists


@pytest.mark.parametrize(
    ("holder", "name", "flagged"),
    [
        ("MUELLER DRUCK GMBH", "Müller Druck", False),
        ("Kim Lee", "Kim Lee t/a Birch Print", False),
        ("NORTHSTAR ANALYTICS INTERNA", "Northstar Analytics International", False),
        ("Quill Ltd t/a Birch Print", "Birch Print", True),
        ("Birch Print Payments", "Birch Print", True),
    ],
)
def test_a_holder_may_differ_only_in_spelling(holder, name, flagged):
    assert bool(list(holder_flags(parse_details(FIRST | {"account_holder": holder}), [name]))) == flagged


@pytest.mark.parametrize(
    ("domain", "on_file", "words"),
    [
        ("mail.acme.co.uk", ["acme.co.uk"], None),
        ("acme.example", [], None),
        ("gmail.com", ["gmail.com"], "free"),
        ("hey.com", [], "free"),
        ("yahoo.co.uk", [], "free"),
        ("mail.acme.com", [], None),
        ("mailinator.com", [], "throw-away"),
        ("acrne.example", ["acme.example"], "looks like the one on file"),
        ("acme.example.pay-portal.test", ["acme.example"], "looks like the one on file"),
        ("acrne.example", [], "looks like the supplier's name"),
        ("elm.co.uk", ["acme.co.uk"], "another domain"),
    ],
)
def test_a_mail_domain_must_equal_the_one_on_file(domain, on_file, words):
    found = [flag.text for flag in mail_flags(f"kim@{domain}", "It", on_file, "Acme Ltd")]
    assert [words in text for text in found] == ([True] if words else [])


def test_a_contact_is_compared_with_employees_but_not_with_guests():
    class Chat:
        down = False

        def everyone(self):
            if self.down:
                raise Unavailable("No answer.")
            return [Person("U1", phone="020 7946 0000 x12"), Person("U2", "guest@birch.example", guest=True)]

    chat = Chat()
    directory = Directory({}, None, chat, staff=lambda: {"ray@corp.example": None})
    contacts = [
        Contact("phone", PHONE, "A"),
        Contact("email", "Ray+pay@corp.example", "B"),
        Contact("email", "guest@birch.example", "C"),
    ]
    assert [flag.text[0] for flag in employee_flags(contacts, directory)] == ["A", "B"]
    chat.down = True
    assert [flag.code for flag in employee_flags(contacts, directory)] == ["contact_unchecked", "employee_contact"]
