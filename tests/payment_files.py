"""Writes small, fictional payment runs, and the suppliers that they pay."""

from datetime import timedelta

from supplier_agent.domain.approval.events import AccountRecorded, SupplierImported
from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.domain.approval.people import OPERATOR
from supplier_agent.store import imported
from supplier_agent.text.company_names import supplier_id_for

IBAN = "DE89370400440532013000"


def entry(name, number="12345678", cents=1250, code=22, routing="021000021"):
    return f"6{code}{routing}{number:17}{cents:010}{'':15}{name:22.22}  0{1:015}"


def nacha(*entries):
    debits = sum(int(each[29:39]) for each in entries if each[2] >= "5")
    sums = f"{0:010}{debits:012}{sum(int(each[29:39]) for each in entries) - debits:012}"
    head = ["101 021000021 1234567892701041200A094101EXAMPLE BANK", f"5200{'EXAMPLE CO':46}CCDSUPPLIERS"]
    records = [*head, *entries, f"8200{len(entries):06}{sums}", f"9{1:06}{1:06}{len(entries):08}{sums}"]
    return "".join(f"{record:94}\n" for record in records)


def transfer(name, iban=IBAN, more=""):
    return (
        f'<CdtTrfTxInf><Amt><InstdAmt Ccy="EUR">12.50</InstdAmt></Amt>{more}<Cdtr><Nm>{name}</Nm></Cdtr>'
        f"<CdtrAcct><Id><IBAN>{iban}</IBAN></Id></CdtrAcct></CdtTrfTxInf>"
    )


def pain(*transfers):
    payer = "<Dbtr><Nm>Example Co</Nm></Dbtr><DbtrAcct><Id><IBAN>GB33BUKB20201555555555</IBAN></Id></DbtrAcct>"
    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pain.001.001.03"><CstmrCdtTrfInitn><GrpHdr>'
        f"<NbOfTxs>{len(transfers)}</NbOfTxs><CtrlSum>{12.5 * len(transfers):.2f}</CtrlSum></GrpHdr>"
        f"{''.join(f'<PmtInf>{payer}{each}</PmtInf>' for each in transfers)}</CstmrCdtTrfInitn></Document>"
    )


def add_supplier(run, connection, name, account=None, **names):
    imported.save(
        run.cases, connection, imported_id(supplier_id_for(name)), [], [SupplierImported(name=name)], OPERATOR
    )
    if account:
        add_account(run, connection, name, account, **names)


def add_account(run, connection, name, account, in_hours=0, **names):
    supplier_id, values = (
        supplier_id_for(name),
        {"account": account, "account_holder": name, "legal_name": name} | names,
    )
    commitments = {field: run.vault.put(connection, supplier_id, field, value) for field, value in values.items()}
    since = run.clock() + timedelta(hours=in_hours)
    event = AccountRecorded(commitments=commitments, payable_from=since, first=not in_hours)
    run.cases.ledger.append(connection, f"supplier/{supplier_id}", [event], OPERATOR)
