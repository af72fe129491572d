"""Reads an ISO 20022 pain.001 file of any version. Elements are found by path and local name."""

import re
from decimal import Decimal
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from supplier_agent.files.payments.run import MAX_NAME_CHARS, Destination, Line, Run, compact, within_limit
from supplier_agent.text.errors import InputError

MAX_TAGS = 2_000_000
_DECIMAL = re.compile(r"\+?(?:[0-9]{1,18}(?:\.[0-9]{0,17})?|\.[0-9]{1,17})")
_NAME_WIDTHS = (70, 140)
_CLEARING = {"GBDSC": "GB", "USABA": "US"}
_MEMBER = "CdtrAgt/FinInstnId/ClrSysMmbId"


class _Unreadable(Exception):
    """One payment cannot be read."""


def read_pain(text: str, name: str) -> Run:
    root, run = _parsed(text, name), Run("pain.001")
    if next(root.iter("DrctDbtTxInf"), None) is not None:
        raise InputError(f"{name} collects money (pain.008), and is not a payment run. Give the pain.001 file.")
    if next(root.iter("PmtInf"), None) is None and next(root.iter("CstmrCdtTrfInitn"), None) is None:
        raise InputError(f"{name} is XML or a web page, but not pain.001. Give a CSV, XLSX, pain.001 or NACHA file.")
    amounts: dict[Element, Decimal] = {}
    for number, payment in enumerate(root.iter("CdtTrfTxInf"), 1):
        within_limit(number, name)
        try:
            run.lines.append(_line(payment, f"Payment {number}"))
            amounts[payment] = run.lines[-1].amount
        except _Unreadable as error:
            run.problems.append(f"Payment {number}: {error} Export the run again.")
    if not run.problems:
        _compare_totals(run, root, amounts)
    return run


def _parsed(text: str, name: str) -> Element:
    if text.count("<") > MAX_TAGS:
        raise InputError(f"{name} has more than {MAX_TAGS:,} tags. Split it.")
    try:
        root: Element = fromstring(text, forbid_dtd=True)
    except DefusedXmlException:
        raise InputError(f"{name} has a DOCTYPE, which pain.001 never has. Give the file for the bank.") from None
    except ParseError as error:
        raise InputError(f"{name} is broken XML at line {error.position[0]}. Export the run again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _one(parent: Element, path: str) -> Element | None:
    """Find the only element at a path. Of two, a bank might read the one that was not checked."""
    for tag in path.split("/"):
        found = parent.findall(tag)
        if len(found) > 1:
            raise _Unreadable(f"It has {tag} twice.")
        if not found:
            return None
        parent = found[0]
    if len(parent):
        raise _Unreadable(f"Its {parent.tag} holds more than text.")
    return parent


def _text(parent: Element, path: str) -> str:
    found = _one(parent, path)
    return "" if found is None else " ".join((found.text or "").split())


def _decimal(text: str | None) -> Decimal | None:
    return Decimal(text) if text and _DECIMAL.fullmatch(text.strip()) else None


def _line(payment: Element, place: str) -> Line:
    given = [each for path in ("Amt/InstdAmt", "Amt/EqvtAmt/Amt") if (each := _one(payment, path)) is not None]
    if len(given) != 1 or (amount := _decimal(given[0].text)) is None:
        raise _Unreadable("Its amount cannot be read.")
    currency = given[0].get("Ccy", "").strip().upper()
    if not re.fullmatch("[A-Z]{3}", currency):
        raise _Unreadable("Its currency cannot be read.")
    payee = _text(payment, "Cdtr/Nm")[:MAX_NAME_CHARS]
    cut_at = next((width for width in _NAME_WIDTHS if width - len(payee) in (0, 1)), 0)
    return Line(place, payee, amount, currency, _destination(payment), cut_at)


def _destination(payment: Element) -> Destination:
    iban, other = _text(payment, "CdtrAcct/Id/IBAN"), _text(payment, "CdtrAcct/Id/Othr/Id")
    if iban and other:
        return Destination(doubt="The payment gives two accounts.")
    if iban:
        return Destination(compact(iban))
    member, system = compact(_text(payment, f"{_MEMBER}/MmbId")), _text(payment, f"{_MEMBER}/ClrSysId/Cd").upper()
    if member[:5] in _CLEARING and system in ("", member[:5]):
        system, member = member[:5], member[5:]
    bic = _text(payment, "CdtrAgt/FinInstnId/BICFI") or _text(payment, "CdtrAgt/FinInstnId/BIC")
    return Destination(compact(other), member, _CLEARING.get(system, system[:2]), compact(bic))


def _compare_totals(run: Run, root: Element, amounts: dict[Element, Decimal]) -> None:
    """Check each block's totals and each message's. A control sum adds across currencies."""
    blocks = 0
    for message in root.iter():
        own: list[Decimal] = []
        for block in message.findall("PmtInf"):
            blocks += 1
            paid = [amounts[payment] for payment in block.findall("CdtTrfTxInf")]
            _compare(run, f"Block {blocks}'s", block, paid)
            own += paid
        for header in message.findall("GrpHdr"):
            _compare(run, "The file's", header, own)


def _compare(run: Run, whose: str, holder: Element, paid: list[Decimal]) -> None:
    for count in holder.findall("NbOfTxs"):
        run.compare(f"{whose} number of payments", _decimal(count.text), len(paid))
    for total in holder.findall("CtrlSum"):
        run.compare(f"{whose} control sum", _decimal(total.text), sum(paid, Decimal(0)))
