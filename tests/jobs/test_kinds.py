import pytest

from supplier_agent.text.errors import SetupError
from supplier_bot.jobs.alerts import Alert
from supplier_bot.jobs.kinds import KINDS, LANES
from supplier_bot.serve import open_doors
from tests.books.connecting import books_settings
from tests.harness import copy_pack
from tests.standins.mailbox import Mailbox
from tests.stores.write import Receiver

NO_SLACK = {"SLACK_BOT_TOKEN": "", "SLACK_SIGNING_SECRET": "", "APPROVAL_CHANNEL": "", "GROUP_DIRECTORS": "dana"}
DROPPED = ("publish", "sweep", "announce", "webhook", "mail", "mail_supplier", "redraw_home")
DROPPED += ("books", "books_news", "books_write")


def offered(run):
    return [kind for door in open_doors(run) for kind in door.handlers]


def test_with_every_door_open_each_kind_has_one_handler_and_a_lane(office):
    with Mailbox() as mailbox, Receiver() as receiver:
        books = books_settings("xero", "http://127.0.0.1:9")
        run = office.open(**mailbox.env(), **receiver.env(), **books, GROUP_PAYABLES="UOMAR,UDEV")
        run.slack.sign_in()
        assert sorted(offered(run)) == sorted(KINDS)
    assert {kind.lane for kind in KINDS.values()} <= LANES.keys()


def test_without_its_door_a_job_is_dropped_or_waits(office):
    run = office.open(**NO_SLACK)
    left = [kind for name, kind in KINDS.items() if name not in offered(run)]
    handlers = run.parts.queue.start({}, {})
    assert handlers.keys() == KINDS.keys()
    for kind in left:
        run.jobs.add(kind.name, "left", {}, kind.lane)
        job = run.jobs.claim_key(f"{kind.name}:left")
        if kind.name in DROPPED:
            handlers[kind.name](job)
        else:
            with pytest.raises(SetupError, match="Slack, which is no longer set up"):
                handlers[kind.name](job)


def test_an_admin_who_has_only_an_address_gets_each_alert_once_by_mail(office):
    with Mailbox() as mailbox:
        office.env["POLICY_DIR"] = str(pack := copy_pack(office.folder / "pack"))
        rules = pack / "rules.toml"
        rules.write_text('mail_domains = ["example.com"]\n' + rules.read_text())
        office.start(**mailbox.env(), GROUP_ADMINS="UADA,ida@example.com")
        for _ in range(2):
            office.run.parts.queue.alert(Alert("The disk is full.", "<!channel> 0 bytes left"))
        office.settle()
        (mail,) = mailbox.to("ida@example.com")
    assert mail.text.splitlines() == ["The disk is full.", "", "<!channel> 0 bytes left"]
    assert [message.text for message in office.ada.dms()] == ["The disk is full.\n<!channel> 0 bytes left"]
