"""Lists hold the same rows whether tags lead them or not."""

import pytest

from supplier_agent.audit.verify.whole_store import verify
from supplier_agent.domain.approval.people import Caller
from supplier_agent.store.derived.tags import FEW
from supplier_agent.store.rebuild import rebuild
from supplier_agent.store.schema import tags
from tests.harness import in_days
from tests.register.test_renewals import HEADER, decide, load, submit

RITA, DANA = Caller("URITA", "terminal"), Caller("UDANA", "terminal")


@pytest.fixture
def store(either_store):
    return either_store


def test_lists_are_the_same_with_rare_tags_and_common_ones_and_verify_misses_none(office):
    run = office.open()
    queries, suppliers = run.service.queries, run.service.suppliers
    decide(run, submit(run, request_id="R-1001", supplier_name="Café Lumen Ltd"))
    submit(run, request_id="R-1002", supplier_name="Pellucid Print")
    submit(run, request_id="R-1003", supplier_name="Larkspur Print", needed_by=in_days(3))
    load(run, f"{HEADER}Lumen Freight,omar@example.com,900,{in_days(80)},30\n")

    def lists():
        searches = {text: queries.search(RITA, text=text, limit=9).rows for text in ("CAFE LUM", "en ltd", "1002")}
        return {text: [row["request_id"] for row in rows] for text, rows in searches.items()} | {
            "queue": [case.id for case in queries.queue(DANA, 1)],
            "suppliers": sorted(each.name for each in suppliers.find("lumen", RITA)),
            "mine": len(queries.search(DANA, mine=True, limit=9).rows),
        }

    expected = {"CAFE LUM": ["R-1001"], "en ltd": ["R-1001"], "1002": ["R-1002"], "queue": ["R-1003"], "mine": 0}
    expected["suppliers"] = ["Café Lumen Ltd", "Lumen Freight"]
    assert lists() == expected
    assert [person.upper() for person in queries.people(9)] in (["OMAR@EXAMPLE.COM", "URITA"], ["UOMAR", "URITA"])

    with run.database.write() as connection:
        common = ("lume", "umen", "1002", "decides directors", "reads @urita", "owns @udana")
        connection.execute(tags.insert(), [{"request_id": str(n), "tag": t} for t in common for n in range(FEW + 1)])
    assert lists() == expected

    with run.database.write() as connection:
        connection.execute(tags.delete().where(tags.c.tag.in_(["cafe", "frei"])))
    faults = verify(run.cases).faults
    assert [(fault.stream[:8], fault.derived) for fault in faults] == [("request/", True), ("supplier", True)]
    rebuild(run.cases)
    assert verify(run.cases).faults == []
