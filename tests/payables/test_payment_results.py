"""Each line's result, given the suppliers."""

import pytest

from supplier_agent.domain.details.account import Account
from supplier_agent.files.payments.reading import read_run
from supplier_agent.files.tables.table import TableFile
from supplier_agent.payables.payments.check import check_run
from supplier_agent.payables.payments.payees import Payee
from tests.payment_files import IBAN, entry, nacha, pain, transfer


def payee(name, *other_names, **known):
    return Payee(name, {name, *other_names}, **known)


def us(number):
    return Account(routing_number="021000021", account_number=number)


SUPPLIERS = [
    payee("Müller & Söhne GmbH", "Alder Factoring AG", account=Account(iban=IBAN)),
    payee("Birch Print Ltd", account=Account(sort_code="601613", account_number="31926819")),
    payee("Elm Ltd", account=Account(iban="GB33BUKB20201555555555")),
    payee("Oak Inc", account=us("0012345"), cooling=us("777777"), former=[us("888888")]),
    payee("Ash Pte", account=Account(account_number="5550001", bic="DBSSSGSG")),
    payee("Yew", account=us("111111"), suspended=True),
    payee("Fir"),
    payee("Northern Lights Trading East", account=us("222222")),
    payee("Northern Lights Trading West", account=us("333333"), suspended=True),
    payee("J. P. Willow, Hazel & Partners", account=us("444444")),
]


def check(text):
    return check_run(read_run(TableFile(text.encode(), "run")), SUPPLIERS)


@pytest.mark.parametrize(
    ("row", "result", "reason"),
    [
        (f"MUELLER + SOEHNE GMBH,,{IBAN}", "ok", ""),
        (f"Muller and Sohne,,{IBAN}", "ok", ""),
        (f"Alder Factoring AG,,{IBAN}", "ok", ""),
        (f"Miller & Söhne GmbH,,{IBAN}", "unknown_supplier", "No approved supplier"),
        (f"{IBAN},,{IBAN}", "unknown_supplier", ""),
        ("Birch Print Limited,60-16-13,31926819", "ok", ""),
        ("Birch Print,,GB29 NWBK 6016 1331 9268 19", "ok", ""),
        ("Birch Print,,GB28 NWBK 6016 1331 9268 19", "wrong_account", "ends like"),
        ("Birch Print,60-16-14,31926819", "wrong_account", "ends like"),
        ("Birch Print,,31926819", "wrong_account", "names no bank"),
        ("Birch Print,,", "wrong_account", "gives no account"),
        (f"Birch Print,,{IBAN}", "wrong_account", "…3000 is not"),
        ("Birch,60-16-13,31926819", "unknown_supplier", ""),
        ("Elm,202015,55555555", "ok", ""),
        ("Oak,021000021,0012345", "ok", ""),
        ("Oak,021000021,12345", "wrong_account", "Zeros"),
        ("Oak,21000021,0012345", "wrong_account", "Zeros"),
        ("Oak,021000021,1.2345E+04", "wrong_account", "rounded"),
        ("Oak,021000021,777777", "wrong_account", "cooling off"),
        ("Oak,021000021,888888", "wrong_account", "no longer"),
        ("Ash Pte,,5550001,DBSSSGSGXXX", "ok", ""),
        ("Ash Pte,,5550001,OCBCSGSG", "wrong_account", ""),
        ("Ash Pte,,5550001", "wrong_account", ""),
        ("Yew,021000021,111111", "suspended", ""),
        ("Fir,021000021,111111", "not_payable", ""),
        ("Northern Lights Tradin,021000021,222222", "unknown_supplier", ""),  # A table has no field to fill.
    ],
)
def test_a_rows_result(row, result, reason):
    run = check(f"Amount,Payee,Bank code,Account,BIC\n5.00,{row}")
    assert (run.lines[0].result, run.ok) == (result, result == "ok")
    assert reason in run.lines[0].reason
    assert IBAN not in repr(run)


@pytest.mark.parametrize(
    ("name", "number", "result"),
    [
        ("NORTHERN LIGHTS TRADING EAST", "222222", "ok"),
        ("NORTHERN LIGHTS TRADING EAST", "333333", "suspended"),
        ("NORTHERN LIGHTS", "222222", "unknown_supplier"),
        ("J P WILLOW HAZEL PARTNERS", "444444", "ok"),
        ("J. P. Willow, Hazel & Partners", "444444", "ok"),  # It is cut at a space.
        ("J. P. Willow, Hazel & Partners", "222222", "wrong_account"),
    ],
)
def test_a_cut_name_counts_only_where_it_fills_its_field(name, number, result):
    assert check(nacha(entry(name, number))).lines[0].result == result


def test_an_approved_ultimate_creditor_clears_nobody():
    ultimate = "<UltmtCdtr><Nm>Alder Factoring AG</Nm></UltmtCdtr>"
    assert check(pain(transfer("Stranger", more=ultimate))).lines[0].result == "unknown_supplier"


def test_a_run_that_is_empty_or_partly_unreadable_is_not_ok():
    assert not check("Payee,IBAN,Amount\n").ok
    assert not check(nacha(entry("Oak", code=27))).ok
    assert not check(f"Payee,IBAN,Amount\nAlder Factoring,{IBAN},5\nAlder Factoring,{IBAN},soon").ok
