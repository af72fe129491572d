from datetime import timedelta

import pytest

from supplier_agent.audit.report.contents import ALARMS, Period
from supplier_agent.audit.report.making import make_report
from supplier_agent.store.ledger.streams import rows_of
from supplier_agent.text.errors import Denied, InputError
from supplier_bot.admin.vault import rotate
from supplier_bot.jobs.notifier import notices_door
from supplier_bot.jobs.worker import Worker
from tests.payables.desk import FIRST, NAME, OTHER, Desk, who
from tests.standins.loopback import Raw
from tests.web.visitor import Visitor

THIRD = "DE89370400440532013000"


class Watched(Desk):
    """One approved supplier, whose account is in Xero, beside one from before the connection."""

    def __init__(self, folder, xero):
        super().__init__(folder, **{name.lower(): value for name, value in xero.settings().items()})
        self.xero, self.books = xero, xero.connect(self.run)
        self.old = xero.add_contact("Old Mill", BankAccountDetails=THIRD)
        xero.add_bill(self.old, 900_000, day="2019-03-01")
        self.give_phone(self.approve_supplier())
        self.record()
        self.run.books_sync.preview(who("UADA"))
        self.sync()
        self.contact = xero.named(NAME)[0]["ContactID"]

    def sync(self):
        self.run.books_sync.run()

    def hold(self, account):
        self.xero.edit_contact(self.contact, BankAccountDetails=account)

    def open(self):
        board = self.run.alarms.check(self.books).board
        return [(alarm.id, alarm.difference.kind, bool(alarm.gone_at)) for alarm in board.open]

    def close(self, alarm, by="UPAM", reason="I called them."):
        return self.run.alarms.close(alarm, reason, who(by))


@pytest.fixture
def desk(tmp_path, xero):
    desk = Watched(tmp_path, xero)
    with desk.run:
        yield desk


def test_an_alarm_is_raised_once_and_waits_for_a_person(desk):
    assert desk.open() == []
    desk.hold(OTHER["iban"])
    assert desk.open() == desk.open() == [("ALM-1", "wrong_account", False)]
    desk.hold(FIRST["iban"])
    assert desk.open() == [("ALM-1", "wrong_account", True)]
    for by, words in (("UAUD", "Only payables and admins"), ("URAY", "requested or owned")):
        with pytest.raises(Denied, match=words):
            desk.close("ALM-1", by)
    with pytest.raises(InputError, match="Say what you found"):
        desk.close("ALM-1", reason=" ")
    assert desk.close("alm-1") == desk.close("1")
    with pytest.raises(Denied, match="already closed by UPAM"):
        desk.close("ALM-1", "UPAT")
    assert desk.open() == []

    desk.hold(OTHER["iban"])
    assert desk.open() == [("ALM-2", "wrong_account", False)]
    desk.close("ALM-2", reason=f"They use {OTHER['iban']} now.")
    desk.hold("gb82 west 1234 5698 7654 32")
    assert (desk.open(), desk.shown()) == ([], (True, "6819"))
    desk.hold(THIRD)
    assert desk.open() == [("ALM-3", "wrong_account", False)]
    with desk.run.database.read() as connection:
        stored = "".join(row.body for row in rows_of(connection, "alarms"))
    assert not any(account[-8:] in stored for account in (FIRST["iban"], OTHER["iban"], THIRD))
    with make_report(desk.run.cases, desk.run.versions, Period.typed(None, None), lambda *_: None, str) as report:
        assert ALARMS in report.tables
        assert [row[-2:] for row in report.rows.of(ALARMS)][::2] == [("UPAM", "I called them."), ("", "")]


def test_our_own_change_is_no_alarm_but_going_back_on_it_is_and_outlasts_a_new_vault_key(desk):
    desk.record(OTHER)
    desk.ahead = desk.xero.elapsed = timedelta(hours=49)
    assert desk.open() == []
    desk.sync()
    assert desk.open() == []
    desk.hold(FIRST["iban"])
    assert desk.open() == [("ALM-1", "wrong_account", False)]

    rotate(desk.run, None)
    desk.service.suppliers.suspend(NAME, "Fraud", who("UADA"))
    desk.xero.add_bill(desk.contact, 10)
    assert desk.open() == [("ALM-1", "wrong_account", False), ("ALM-2", "while_suspended", False)]


def test_the_terminal_lists_alarms_and_payables_hear_once(desk, xero, cli):
    settings = desk.run.settings
    env = xero.settings() | {"DATA_DIR": settings.data_dir, "POLICY_DIR": desk.pack, "GROUP_PAYABLES": "UPAM,UPAT"}
    assert cli("books", "check", **env).code == 0
    xero.reply_next(Raw(503, "", {}))
    outage = cli("books", "check", "--json", **env)
    assert (outage.code, outage.json["ok"]) == (1, False)

    xero.add_bill(xero.add_contact("Nightjar Consulting"), 4_000)
    xero.add_bill(desk.contact, 5_000_000)
    xero.edit_contact(desk.old, BankAccountDetails=OTHER["iban"])
    calls = len(xero.calls)
    result = cli("books", "check", "--json", **env)
    assert (result.code, result.json["ok"]) == (1, False)
    assert [(each["supplier_name"], each["kind"]) for each in result.json["differences"]] == [
        ("Old Mill", "wrong_account"),
        ("Nightjar Consulting", "unapproved_supplier"),
        (NAME, "over_approved"),
    ]
    assert {call.split()[0] for call in xero.calls[calls:]} == {"GET"}
    assert "That approves nothing" in cli("books", "close", "ALM-2", "--reason", "Known", "--as", "UPAT", **env).out
    assert "UPAT said: Known" in cli("books", "check", **env).out

    sent = []
    handlers = notices_door(desk.run.parts, [lambda notice: sent.append(notice) or True]).handlers
    with Worker(desk.run.jobs, handlers, lanes={}) as worker:
        worker.run_now("tell_alarms:ALM-1")
        desk.open()
        worker.run_now("tell_alarms:ALM-1")
    assert sorted(notice.person for notice in sent) == ["UPAM", "UPAT", "UPIA", "URAY"]
    assert sent[0].line.endswith("2 new alarms")


def test_the_books_page_leads_from_a_dry_run_to_a_closed_alarm(tmp_path, xero):
    desk = Desk(tmp_path, **{name.lower(): value for name, value in xero.settings().items()})
    with desk.run as run:
        xero.connect(run)
        xero.add_bill(xero.add_contact("Pellucid Prints"), 10)
        desk.approve_supplier()
        admin = Visitor(run, "UADA").follow("Books")
        assert "have not been compared yet" in admin.words
        assert "Would ask payables" in admin.press("Show a dry run").words
        assert not run.books_sync.status().previewed
        assert "The first sync is queued" in admin.press("Go ahead").words
        run.books_sync.run()
        xero.add_bill(xero.add_contact("<b>Nightjar</b>"), 4_000)
        run.books_sync.run()

        assert Visitor(run, "UDANA").open("/books").status in (403, 404)
        auditor = Visitor(run, "UAUD").follow("Books")
        assert "<b>Nightjar</b>" in auditor.words
        assert not auditor.page.xpath("//main//form")
        clerk = Visitor(run, "UPAM").follow("Books")
        assert "Linked to Pellucid Prints." in clerk.press("It is Pellucid Prints").words
        assert "Say what you found" in clerk.press("Close ALM-1", {"reason": " "}).words
        assert "ALM-1 is closed" in clerk.press("Close ALM-1", {"reason": "Known to us"}).words
        assert "No alarm is open" in clerk.words
