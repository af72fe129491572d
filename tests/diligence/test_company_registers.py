"""VIES, Companies House and GLEIF, through real HTTP."""

import json
import logging
from datetime import UTC, datetime

import pytest

from supplier_agent.diligence.company_registers.checks import Registers
from supplier_agent.diligence.company_registers.companies_house import CompaniesHouse
from supplier_agent.diligence.company_registers.gleif import Gleif
from supplier_agent.diligence.company_registers.vies import Vies
from supplier_agent.domain.details.values import Details
from tests.shared_data import SHARED, needs_shared
from tests.standins.loopback import Drip, Raw
from tests.standins.registers import KEY, PublicRegisters, lei_record, vies_error

NAME, VAT = "Pellucid Print Ltd", "DE136695976"


@pytest.fixture
def public():
    with PublicRegisters() as stand_in:
        yield stand_in


def check(public, source, country, name=NAME, confidential=False, deadline=20, key=KEY, **given):
    sources = {
        "vies": Vies(f"{public.url}/vies"),
        "gleif": Gleif(f"{public.url}/gleif/"),
        "uk": CompaniesHouse(f"{public.url}/companies_house", key),
    }
    registers = Registers([sources[source]], lambda: datetime(2026, 3, 4, tzinfo=UTC), deadline)
    found = registers.check(Details(name, country, None, **given), name, confidential)
    return found[0] if found else None


@pytest.mark.parametrize(("country", "typed"), [("GR", "GR 094259216"), ("GR", "094259216"), ("US", "el094259216")])
def test_greece_is_asked_as_el_with_no_prefix_or_space(public, country, typed):
    public.vat_numbers["EL094259216"] = "PELLUCID PRINT"
    found = check(public, "vies", country, tax_id=typed)
    assert str(found) == "VIES: valid on 2026-03-04 (the VAT number is in the supplier's name)."
    assert public.asked == [("/vies/check-vat-number", {"countryCode": "EL", "vatNumber": "094259216"})]


@pytest.mark.parametrize(
    ("holder", "result", "look"), [("---", "valid", False), ("Ann Other", "valid", True), (None, "invalid", True)]
)
def test_vies_names_are_compared_and_never_kept(public, holder, result, look):
    public.vat_numbers[VAT] = holder
    found = check(public, "vies", "DE", tax_id=VAT)
    assert (found.result, found.needs_a_look) == (result, look)
    assert "Ann" not in found.model_dump_json()


def test_a_busy_vies_is_asked_again(public):
    public.vat_numbers[VAT], public.next_replies = "---", [vies_error("MS_MAX_CONCURRENT_REQ")]
    assert check(public, "vies", "DE", tax_id=VAT).result == "valid"


@pytest.mark.parametrize(
    "reply", [vies_error("IP_BLOCKED"), Raw(200, "<html>"), Raw(200, {"valid": None}), Raw(404), Raw(429), Raw(302)]
)
def test_an_error_is_unknown_even_with_status_200(public, reply):
    public.always = reply
    found = check(public, "vies", "DE", tax_id=VAT)
    assert (found.result, found.needs_a_look, len(public.asked)) == ("unknown", False, 1)


def test_an_answer_that_never_ends_is_unknown(public):
    public.always = Drip()
    assert check(public, "vies", "DE", tax_id=VAT, deadline=0.1).note == "it did not answer in time"


def test_other_tax_ids_and_confidential_suppliers_are_not_sent(public):
    assert check(public, "vies", "US", tax_id="13-6695976") is None
    assert check(public, "vies", "GB", tax_id="GB980780684") is None
    assert check(public, "vies", "DE") is None
    assert check(public, "vies", "DE", tax_id=VAT, confidential=True).result == "unknown"
    assert public.asked == []


@pytest.mark.parametrize(
    ("typed", "profile", "result"),
    [
        ("123 456", {}, "valid"),
        ("sc1234", {}, "valid"),
        ("123456", {"company_status": "dissolved"}, "invalid"),
        ("123456", {"company_status_detail": "active-proposal-to-strike-off"}, "invalid"),
        ("123456", {"company_name": "OMBRASK OIL LIMITED"}, "invalid"),
        ("999", {}, "invalid"),
        ("../../x", {}, "unknown"),
    ],
)
def test_companies_house_gets_a_padded_number_that_reaches_no_log(public, caplog, typed, profile, result):
    caplog.set_level(logging.DEBUG)
    profile = {"company_name": "PELLUCID PRINT LIMITED", "company_status": "active", **profile}
    public.companies = dict.fromkeys(["00123456", "SC001234"], profile)
    assert check(public, "uk", "GB", company_number=typed).result == result
    assert "00123456" not in caplog.text
    assert KEY not in caplog.text


def test_a_wrong_key_is_unknown(public):
    assert check(public, "uk", "GB", company_number="123456", key="wrong").note == "it refused access"


def test_gleifs_first_hit_is_not_taken_and_a_lapsed_lei_is_no_fault(public):
    public.lei_records = [
        lei_record(NAME, "00123456", status="INACTIVE", registration="DUPLICATE"),
        lei_record(NAME, "00123456", country="IE", status="INACTIVE"),
        lei_record(NAME, None, status="INACTIVE"),
        lei_record("Ombrask Oil", "00123456", status="INACTIVE"),
    ]
    assert check(public, "gleif", "GB", company_number="123456").result == "unknown"
    assert check(public, "gleif", "IE", company_number="123456").result == "invalid"
    public.lei_records.append(lei_record(NAME, "00 123 456", registration="LAPSED"))
    found = check(public, "gleif", "GB", company_number="123456")
    assert (found.result, "not renewed" in found.note) == ("valid", True)


@needs_shared
def test_recorded_replies_are_understood(public):
    folder = SHARED / "registries"
    public.lei_records = [json.loads(path.read_bytes())["data"] for path in folder.glob("gleif/*.record.json")]
    public.companies = {path.name[:8]: json.loads(path.read_bytes()) for path in folder.glob("*/*.profile.json")}
    assert check(public, "gleif", "US", "Microsoft", company_number="600413485").result == "valid"
    assert check(public, "gleif", "GB", "Lovefilm UK", company_number="6528297").other_name
    lapsed = check(public, "gleif", "IE", "UK Equity Fund (Offshore)", company_number="549300LBI3LRIZ2V8V66")
    assert lapsed.result == "valid"
    assert check(public, "uk", "GB", "Carillion", company_number="3782379").note == "the company is in liquidation"
    active = public.companies["04138203"]["company_name"]
    assert check(public, "uk", "GB", active, company_number="4138203").result == "valid"
