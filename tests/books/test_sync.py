from datetime import timedelta

import pytest

from supplier_agent.domain.approval.people import Actor
from supplier_agent.domain.books.system import Busy
from supplier_agent.service.books.sync import NotPreviewed
from supplier_agent.store.queue.lease import Held
from supplier_agent.text.errors import Denied, InputError, Unavailable
from supplier_bot.wording.history import history
from supplier_bot.wording.payables.books_sync import lines
from tests.payables.desk import FIRST, NAME, OTHER, Desk, who
from tests.standins.loopback import Raw
from tests.web.visitor import Visitor

THIEFS = "DE89370400440532013000"


@pytest.fixture
def desk(tmp_path, xero):
    desk = Desk(tmp_path, **{name.lower(): value for name, value in xero.settings().items()})
    with desk.run:
        xero.connect(desk.run)
        desk.sync = desk.run.books_sync
        yield desk


def held(xero):
    return {contact["Name"]: contact.get("BankAccountDetails") for contact in xero.contacts.values()}


def did(desk, **how):
    return [change.action for change in desk.sync.run(**how).changes]


def approval(desk, supplier_id):
    return desk.run.cases.get(desk.sync.suppliers.one(supplier_id).request_id)


def test_an_account_follows_once_it_is_payable_and_never_replaces_a_strangers(desk, xero):
    desk.give_phone(desk.approve_supplier())
    first = desk.record()
    with pytest.raises(NotPreviewed):
        desk.sync.run()
    with pytest.raises(Denied):
        desk.sync.preview(who("UPAM"))
    assert lines(desk.sync.preview(who("UADA")))[:3] == [
        "Would create (1):",
        f"  {NAME}",
        "Would write the account of (1):",
    ]
    assert held(xero) == {}

    xero.lose_reply()
    assert did(desk) == ["create", "account"]
    assert (did(desk), held(xero)) == ([], {NAME: FIRST["iban"]})
    assert history(desk.run.cases.get(first.id))[-1].words == "Xero holds this account."

    change = desk.record(OTHER)
    assert desk.sync.news_in(change.id) == pytest.approx(48 * 3600, abs=600)
    calls = len(xero.calls)
    desk.sync.catch_up()
    assert len(xero.calls) == calls
    desk.ahead = timedelta(hours=49)
    [contact] = xero.contacts
    xero.edit_contact(contact, BankAccountDetails=THIEFS)
    assert (desk.sync.run().alarms, held(xero)) == (1, {NAME: THIEFS})
    xero.edit_contact(contact, BankAccountDetails=FIRST["iban"])
    assert (did(desk), held(xero)) == (["account"], {NAME: OTHER["iban"]})


def test_what_xero_cannot_do_becomes_a_task_once(desk, xero):
    supplier_id = desk.approve_supplier()
    desk.give_phone(supplier_id)
    paid = desk.record()
    desk.sync.preview(None)
    xero.drop_silently("BankAccountDetails")
    assert did(desk) == ["create", "account_by_hand"]
    desk.run.register.set_suspended(NAME, True, "Fraud.", Actor("UADA", "terminal"))
    assert (did(desk), did(desk)) == (["suspend_by_hand"], [])
    assert [(task.what, task.groups) for task in approval(desk, supplier_id).open_tasks] == [
        (f"Key the account of {NAME} into Xero, as approved in {paid.id}", ("payables",)),
        (f"Stop payments to {NAME} in Xero: it is suspended", ("payables",)),
    ]


def test_payables_settle_a_doubt(desk, xero):
    like = xero.add_contact("Pellucid Printing", IsSupplier=True)
    xero.add_contact("Alder Freight", IsCustomer=True)
    desk.approve_supplier()
    desk.approve_supplier("Alder Freight")
    desk.sync.preview(None)
    linking = desk.run.linking
    assert did(desk) == ["doubt", "doubt"]
    assert linking.doubts()[1].candidates == ((like, "Pellucid Printing"),)
    for outsider in ("UDANA", "URAY"):
        with pytest.raises(Denied):
            linking.link(NAME, like, who(outsider))
    with pytest.raises(InputError, match="tells the two apart"):
        linking.create("Alder Freight", who("UPAM"))
    linking.link(NAME, "pellucid printing", who("UPAM"))
    with pytest.raises(Denied, match="linked to another supplier"):
        linking.link("Alder Freight", like, who("UPAM"))
    linking.create("Alder Freight", who("UPAM"), "Alder Freight (supplier)")
    assert (did(desk), linking.doubts()) == (["create"], [])
    assert list(held(xero)) == ["Pellucid Printing", "Alder Freight", "Alder Freight (supplier)"]


def test_a_confidential_supplier_goes_only_when_its_owner_says_so(desk, xero):
    case = approval(desk, desk.approve_supplier(confidential=True))
    assert NAME not in "".join(lines(desk.sync.preview(None)))
    assert (did(desk), held(xero)) == (["confidential"], {})
    assert Visitor(desk.run, "UADA").open(f"/books/send/{case.id}").status == 403
    assert "next sync" in Visitor(desk.run, "URAY").open(f"/books/send/{case.id}").press("Send it").words
    desk.sync.catch_up()
    assert held(xero) == {NAME: None}


def test_a_batch_survives_a_limit_an_outage_and_a_lost_reply(desk, xero):
    desk.approve_supplier()
    desk.approve_supplier("Alder Freight")
    desk.sync.preview(None)
    with desk.sync.lease.held(0), pytest.raises(Held):
        desk.sync.run()
    xero.throttle("40")
    with pytest.raises(Busy):
        desk.sync.run()
    assert "pause of 40 seconds" in desk.sync.status().fault
    xero.lose_reply()
    xero.reply_next(None, None, Raw(503, ""))
    with pytest.raises(Unavailable):
        desk.sync.run()
    xero.throttle("40")
    pauses = []
    assert did(desk, pause=pauses.append) == ["link", "link"]
    assert (sorted(held(xero)), pauses, desk.sync.status().fault) == (["Alder Freight", NAME], [40], "")


def test_writes_beyond_the_days_calls_wait_for_tomorrow(desk, xero):
    desk.approve_supplier()
    desk.sync.preview(None)
    desk.sync.lease.leave({"company": desk.sync.company, "day": f"{desk.run.clock():%F}", "calls": 650})
    assert (len(desk.sync.run().waiting), held(xero)) == (1, {})
    desk.approve_supplier("Alder Freight")
    desk.sync.catch_up()
    assert list(held(xero)) == ["Alder Freight"]
    desk.ahead = timedelta(days=1)
    desk.sync.catch_up()
    assert list(held(xero)) == ["Alder Freight", NAME]


def test_the_running_bot_writes_after_an_approval_and_the_thread_links_to_it(office, xero, cli):
    office.env |= xero.settings()
    xero.connect(office.open())
    office.start()
    office.run.parts.queue.add("books_write", "now", {})
    office.told(office.ada, "The first sync with Xero waits for you")
    refused = cli("books", "sync", **office.env)
    assert (refused.code, "--dry-run" in refused.err) == (1, True)
    assert cli("books", "sync", "--dry-run", "--json", **office.env).json["changes"] == []
    card = office.ask()
    office.dana.click(card, "Approve")
    reply = office.slack.wait(lambda: [c for c in office.slack.calls if "created in Xero" in c.args.get("text", "")])
    [contact] = xero.contacts
    assert f"{contact}|Open it>" in reply[0].args["text"]
