import base64
import hashlib
import json

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from sqlalchemy import text

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.events import Approved
from supplier_agent.domain.approval.people import Actor, Caller
from supplier_agent.store.ledger.keys import new_secret
from supplier_agent.text.errors import SetupError
from tests.harness import NORTHSTAR, a_request, copy_pack, write_rules


def sql(run, statement):
    with run.database.write() as connection:
        result = connection.execute(text(statement))
        return result.all() if result.returns_rows else None


def waiting(office, **settings):
    run = office.open(**settings)
    run.service.submit(a_request(request_id="R-1"), Caller("URITA", "terminal"))
    run.finish("R-1")
    return run


def test_every_event_is_chained_and_signed_as_documented(office):
    run = waiting(office)
    [(first,)] = sql(run, "SELECT body FROM events WHERE stream = 'system' AND seq = 1")
    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(json.loads(first)["data"]["public_key"]))
    previous, types = None, []
    for body, digest, signature in sql(
        run, "SELECT body, hash, signature FROM events WHERE stream = 'request/R-1' ORDER BY seq"
    ):
        event = json.loads(body)
        assert (event["prev"], hashlib.sha256(rfc8785.dumps(event)).hexdigest()) == (previous, digest)
        key.verify(base64.b64decode(signature), bytes.fromhex(digest))
        previous, types = digest, [*types, event["type"]]
    assert types == ["Submitted", "Assessed", "Drafted", "ReviewRequested"]


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE events SET body = replace(body, '75000', '7500') WHERE stream = 'request/R-1' AND seq = 1",
        "UPDATE events SET signature = 'AAAA' WHERE stream = 'request/R-1' AND seq = 3",
        "DELETE FROM events WHERE stream = 'request/R-1' AND seq = 2",
    ],
)
def test_a_tampered_ledger_halts_the_request(bot, tampering):
    card = bot.ask(f"{NORTHSTAR} id=R-1")
    bot.settle()
    sql(bot.run, tampering)
    bot.dana.click(card, "Approve")
    assert bot.shows(card, "is halted").buttons == []
    bot.told(bot.dana, "failed verification")
    assert bot.records() == []
    assert bot.run.service.queries.requests(1)[0]["status"] == "HALTED"


@pytest.mark.parametrize(("person", "group"), [("UOMAR", "interns"), ("URITA", "directors")])
def test_record_checks_the_steps_for_itself(office, person, group):
    run = waiting(office)
    with run.database.write() as connection:
        case = run.cases.load(connection, "R-1")
        run.cases.save(
            connection,
            case,
            [Approved(digest=case.digest, step=case.steps[0].key, group=group)],
            Actor(person, "terminal"),
        )
    run.finish("R-1")
    assert (run.service.queries.case("R-1").status, office.records()) == ("HALTED", [])


@pytest.mark.parametrize(("tamper", "status"), [(False, "APPROVED_AND_RECORDED"), (True, "HALTED")])
def test_a_request_is_recorded_under_the_pack_that_assessed_it(office, tmp_path, tamper, status):
    pack = copy_pack(tmp_path / "pack")
    waiting(office, POLICY_DIR=str(pack))
    write_rules(pack, '[[rule]]\npolicy = "POL-FIN-002"\nwhen = "true"\nthen = "approve"\nby = "legal"')
    run = office.open(POLICY_DIR=str(pack))
    if tamper:
        sql(run, "DELETE FROM blobs")
    run.service.execute("R-1", Approve(None), Caller("UDANA", "terminal"))
    run.finish("R-1")
    assert run.service.queries.case("R-1").status == status


def test_another_key_is_refused_before_it_can_halt_anything(office):
    waiting(office)
    with pytest.raises(SetupError, match="not signed with this key"):
        office.open(LEDGER_SIGNING_KEY=new_secret()).service.queries.case("R-1")


def test_a_start_brings_back_single_rows_that_were_lost(office):
    run = waiting(office)
    run.service.submit(a_request(request_id="R-2"), Caller("URITA", "terminal"))
    sql(run, "DELETE FROM requests WHERE request_id = 'R-1'")
    assert [row["request_id"] for row in office.start().run.service.queries.requests(10)] == ["R-2", "R-1"]
