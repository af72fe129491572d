"""Owners and public registers, from a request for an account to a later change of the lists."""

import pytest

from supplier_agent.domain.approval.events import Noticed
from supplier_agent.files.tables.table import TableFile
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.admin.doctor import examine
from supplier_bot.settings import parse_settings
from tests.diligence.test_requests import listing
from tests.payables.desk import FIRST, NAME, PHONE, Desk, who
from tests.standins.registers import KEY, PublicRegisters
from tests.web.visitor import Visitor

LISTED = "Xanthe Quorvane"
HOLDING = {"name": "Birchwood Holdings", "percent": 50, "owners": [{"name": LISTED, "percent": 50}]}
OWNED = FIRST | {"owners": [HOLDING]}


def stored(desk):
    return b"".join(path.read_bytes() for path in desk.run.data_dir.glob("*.db*"))


def test_a_listed_owner_blocks_until_a_director_clears_the_namesake(desk):
    desk.run.sanctions.load(listing(LISTED))
    case = desk.submit(OWNED)
    assert (case.status, case.flag_codes) == ("BLOCKED", ["listed_owner"])
    assert desk.submit(FIRST).flag_codes == ["owners_changed"]
    desk.submit(OWNED)
    clear = desk.run.namesakes.clear
    with pytest.raises(Denied, match="Only directors"):
        clear(case.id, "1.1", "Trust me", who("UPAT"))
    with pytest.raises(Denied, match=r"positions: 1\.1"):
        clear(case.id, "1", "Born in another year", who("UDANA"))
    with pytest.raises(InputError):
        clear(case.id, "1.1", " ", who("UDANA"))
    assert clear(case.id, "1.1", f"{LISTED} was born in another year", who("UDANA")) == ("OFAC SDN 1",)
    case = desk.settled(case.id)
    assert (case.status, "Cleared as namesakes: 1." in case.checked.notes[0]) == ("PENDING", True)
    assert (desk.sign(case, "UPAT", PHONE), desk.sign(case, "UPIA")) == (None, None)
    assert desk.run.details_rescreen.everyone().matches == []
    assert desk.shown()[0]
    assert b"Quorvane" not in stored(desk)


def test_a_later_listing_holds_payment_and_is_told_once(desk):
    case = desk.record(OWNED)
    assert "Sanctioned owners: not known, as no sanctions list is loaded." in case.checked.notes
    desk.run.sanctions.load(listing(LISTED))
    [(about, text)] = desk.run.details_rescreen.everyone().matches
    assert (about, text.endswith("Its account is not payable.")) == (case.id, True)
    assert not desk.shown()[0]
    assert desk.run.details_rescreen.everyone().matches == []
    payment = TableFile(f"Payee,Amount,IBAN\n{NAME},10,{FIRST['iban']}\n".encode(), "run.csv")
    assert [line.result for line in desk.run.payments.check(payment, None).lines] == ["not_payable"]
    assert Visitor(desk.run, "UPAT").open("/namesake").status == 403
    page = Visitor(desk.run, "UDANA").open("/namesake")
    page.press("Clear this owner", {"id": case.id, "owner": "1.1", "reason": "Another nationality"})
    assert "this owner is not OFAC SDN 1" in page.words
    assert desk.shown()[0]
    assert desk.run.payments.check(payment, None).ok
    told = [each for each in desk.run.cases.get(case.id).all_of(Noticed) if each.kind != "signature"]
    assert [each.kind for each in told] == ["sanctions", "sanctions_lifted"]
    assert told[0].people == ("UADA", "UPAM", "UPAT", "UPIA", "URAY")


def test_a_bank_that_is_listed_later_holds_payment_until_it_is_delisted(desk):
    desk.record(FIRST | {"bank_name": "Zelbrith Merchant Bank"})
    for name, payable in (("ZELBRITH MERCHANT BANK", False), ("OMBRASK OIL", True)):
        desk.run.sanctions.load(listing(name))
        desk.run.details_rescreen.everyone()
        assert desk.shown()[0] is payable


def test_an_open_request_is_assessed_again_at_the_record_and_when_a_list_changes(desk):
    owners = [{"name": LISTED, "percent": 25}, {"name": "Ysolde Zelbrith", "percent": 25}]
    case = desk.submit(FIRST | {"owners": owners})
    desk.sign(case, "UPAT", PHONE)
    desk.run.sanctions.load(listing(LISTED))
    desk.sign(case, "UPIA")
    case = desk.settled(case.id)
    assert (case.status, case.flag_codes, case.approvals) == ("PENDING", ["listed_owner"], [])
    desk.run.sanctions.load(listing(LISTED, "Ysolde Zelbrith"))
    assert len(desk.run.details_rescreen.everyone().matches) == 1
    desk.run.finish_all()
    assert desk.run.cases.get(case.id).status == "BLOCKED"


def test_registers_are_asked_once_and_only_about_public_suppliers(tmp_path):
    with PublicRegisters() as public:
        given = parse_settings(public.env())
        desk = Desk(tmp_path, **{name: getattr(given, name) for name in map(str.lower, public.env())})
        with desk.run:
            public.companies["07654321"] = {"company_name": NAME, "company_status": "dissolved"}
            desk.give_phone(desk.approve_supplier())
            case = desk.record(FIRST | {"company_number": "7654321"})
            [flag] = case.checked.findings
            assert flag.text.startswith("Companies House: invalid on 20")
            assert case.checked.notes[-1].startswith("GLEIF: unknown on 20")
            desk.approve_supplier("Ombrask Oil", confidential=True, request_id="SECRET-1")
            secret = desk.submit(FIRST | {"company_number": "1234567"}, name="SECRET-1")
            assert "not asked" in secret.checked.notes[-1]
            assert len(public.asked) == 2
            assert b"7654321" not in stored(desk) and KEY.encode() not in stored(desk)
            found = [each.level for each in examine(desk.run) if each.subject == "Public registers"]
            assert found == ["OK"] * 3
