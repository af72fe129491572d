"""Work that is shared among processes gives what one process gives."""

from supplier_agent.audit.cores import ONE_CORE, Cores
from supplier_agent.audit.replay.backtest import backtest_store
from supplier_agent.audit.verify.whole_store import verify
from supplier_agent.domain.approval.events import Undelegated
from supplier_agent.domain.approval.people import OPERATOR
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.store.ledger.assessments import PAGE
from supplier_agent.store.ledger.keys import SigningKey, new_secret
from tests.audit.test_verify import history
from tests.flow.test_ledger import sql

TWO = Cores(2, least=0)


def test_two_processes_find_what_one_finds(office):
    run = history(office.open())
    assessed, copies = run.cases.get("R-3").assessed, PAGE // 2 + 10
    with run.database.write() as connection:
        for number in range(copies):
            run.cases.ledger.append(connection, f"person/{number}", [Undelegated(principal="U1")], OPERATOR)
            run.cases.ledger.append(connection, f"request/C-{number:03}", [assessed], OPERATOR)
        run.cases.ledger.rotate(connection, SigningKey(secret := new_secret()), OPERATOR)
    run = office.open(LEDGER_SIGNING_KEY=secret)
    sql(run, "UPDATE events SET body = replace(body, 'Quillon', 'Quillan') WHERE stream = 'request/R-2'")
    sql(run, "UPDATE events SET signature = hash WHERE stream = 'person/7'")
    sql(run, "UPDATE register SET spend_cents = 1 WHERE request_id = 'R-1'")

    plain, pooled = (verify(run.cases, halt=False, cores=cores) for cores in (ONE_CORE, TWO))
    assert pooled == plain
    assert str(pooled.faults[0]) == "person/7: event 1 has no valid signature."
    assert {str(fault) for fault in pooled.faults} >= {
        "request/R-1: the table register differs from the ledger in spend_cents.",
        "request/R-2: event 1 does not match its hash.",
    }

    book = run.live_pack.prose.gate.book
    block = book.rules[0].model_copy(update={"when": "true", "then": "block", "document": ""})
    draft, alone, shared = Gate(book.model_copy(update={"rules": (block,)})), [], []
    plain = backtest_store(run.database, draft, ONE_CORE, lambda *_: None, alone.append)
    pooled = backtest_store(run.database, draft, TWO, lambda *_: None, shared.append)
    assert (pooled.as_json(), shared) == (plain.as_json(), alone)
    assert (pooled.changed, pooled.damaged_ids) == (copies + 2, ["R-2"])
