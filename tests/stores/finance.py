"""Finance's part of a kept store: a pack in pounds, imports, the vault and the books."""

from pathlib import Path

from supplier_agent.files.tables.table import TableFile
from supplier_agent.service.imports import Sent
from tests.books.connecting import connect
from tests.harness import in_days
from tests.payables.desk import FIRST, NAME, OTHER, PHONE, who
from tests.standins.quickbooks import REALM

PAYABLES = ("UPAM", "UPAT", "UPIA")


def hire_payables(office):
    office.env["GROUP_PAYABLES"] = ",".join(PAYABLES)
    office.pam, office.pat, office.pia = (office.slack.add_user(each, each[1:].title()) for each in PAYABLES)


def import_lists(office):
    files = {
        "people": "Email,Name,Manager,Department\nrita@example.com,Rita Sample,dana@example.com,Design\n",
        "budgets": f"Department,Year,Budget\nDesign,{in_days(0)[:4]},500000\n",
        "suppliers": f"Supplier,Owner,Annual spend,End date\nOld Mill,URITA,8000,{in_days(200)}\n",
        "spend": f"Date,Supplier,Amount\n{in_days(-3)},Old Mill,120\n",
        "sla": f"Supplier,Month,Uptime\nOld Mill,{in_days(-40)[:7]},99.1\n",
    }
    for kind, text in files.items():
        office.run.imports.load(kind, Sent(TableFile(text.encode(), f"{kind}.csv")), who("UADA"))


def guard_an_account(office):
    """Records a first account, and returns the id of a change that waits for its call-back."""
    run = office.run
    run.contacts.give(NAME, PHONE, None, who("URITA"))
    first = run.details.submit(NAME, FIRST, who("UPAM")).case.id
    call_back_and_approve(office, first)
    change = run.details.submit(NAME, OTHER, who("UPAM")).case.id
    card_of(office, office.pat, change, "Record the call-back")
    return change


def card_of(office, person, request_id, button):
    return office.slack.wait(lambda: [m for m in person.dms() if request_id in m.text and button in m.buttons])[-1]


def call_back_and_approve(office, request_id):
    button = "Record the call-back"
    office.fill(office.pat, card_of(office, office.pat, request_id, button), button, called=PHONE)
    office.slack.wait(lambda: office.run.cases.get(request_id).call_back)
    office.pia.click(card_of(office, office.pia, request_id, "Approve"), "Approve")
    office.slack.wait(lambda: office.run.cases.get(request_id).account_record)


def keep_books(office, intuit):
    """Links the approved suppliers to vendors, and raises an alarm about a bill from anyone else."""
    run = office.run
    connect(run, REALM, "access-0", "refresh-0")
    run.books_sync.preview(who("UADA"))
    run.books_sync.run()
    intuit.add_bill(intuit.add_vendor("Nightjar Consulting"), 4000, in_days(0))
    run.books_sync.run()


def adopt_a_change(office):
    run, matrix = office.run, (Path(office.env["POLICY_DIR"]) / "approvals.csv").read_bytes()
    row = b"Second director,50000,,no,,,approve,directors,2,POL-FIN-002,,,\n"
    draft = run.drafts.edit(who("UADA"), "", {"approvals.csv": matrix + row})
    run.changes.approve(who("UDANA"), run.drafts.propose(who("UADA"), draft.id, "The board asked.").id)


def seen_by_finance(run):
    account = run.service.showing.show(NAME, who("UPAM"))
    return {
        "pack": [run.live_pack.pack.version, run.live_pack.pack.gate.book.currency],
        "changes": [[change.id, change.status] for change in run.changes.all(who("UADA"))],
        "imports": [each.kind for each in run.imports.standing(who("UADA"))],
        "account": [account.payable, account.account_last4],
        "alarms": [[alarm.id, alarm.difference.kind] for alarm in run.alarms.board().open],
    }
