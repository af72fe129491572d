"""The 50% rule, and the screening of declared owners."""

from decimal import Decimal

import pytest

from supplier_agent.diligence.sanctions.index import NameIndex
from supplier_agent.diligence.sanctions.parties import Party
from supplier_agent.domain.details.fifty_percent import blocked_parties
from supplier_agent.domain.details.ownership import screen_owners
from supplier_agent.domain.details.values import Owner
from supplier_agent.domain.rules.findings import ListState, Match, Screening

LISTED = {"Xan Quorvane": "1", "Ysolde Zelbrith": "2"}
X, Y = LISTED


def screen(name, stale=False):
    entry = {"source": "OFAC SDN", "name": name, "matched_name": name, "programs": (), "score": "1.00"}
    matches = (Match(list_id=LISTED[name], list_date="2026-01-01", **entry),) if name in LISTED else ()
    return Screening(lists=(ListState(source="OFAC SDN", list_date="2026-01-01", stale=stale),), matches=matches)


def owner(name, percent, *owners):
    return Owner(name, Decimal(percent), owners)


@pytest.mark.parametrize(
    ("holdings", "blocked"),
    [
        ({"X": {"A": 50}, "A": {"B": 50}}, "AB"),
        ({"X": {"A": 50, "B": 50}, "A": {"C": 25}, "B": {"C": 25}}, "ABC"),
        ({"X": {"A": 50, "B": 10}, "A": {"B": 40}}, "AB"),
        ({"X": {"A": 50, "B": 25}, "A": {"C": 25}, "B": {"C": 25}}, "A"),
        ({"X": {"A": 25, "B": 25}, "A": {"C": 50}, "B": {"C": 50}}, ""),
        ({"X": {"B": 25}, "Y": {"B": 25}}, "B"),
        ({"X": {"A": 50}, "A": {"B": 50, "C": 30}, "B": {"A": 50}}, "AB"),
    ],
)
def test_the_rule_cascades_as_in_ofacs_cases_and_survives_a_circle(holdings, blocked):
    assert blocked_parties(holdings, "XY") == {"X", "Y", *blocked}


@pytest.mark.parametrize(
    ("owners", "positions", "blocks"),
    [
        ([owner(X, 50)], ["1"], True),
        ([owner("Ann", 50), owner(X, "49.99")], ["2"], False),
        ([owner("A", 50, owner(X, 50))], ["1.1"], True),
        ([owner("A", 25, owner(X, 50)), owner("B", 25, owner(X, 50))], ["1.1", "2.1"], True),
        ([owner(X, 10), owner("A", 40, owner(X, 50))], ["1", "2.1"], True),
        ([owner("A", 50, owner(X, 25)), owner("B", 50, owner(X, 25))], ["1.1", "2.1"], False),
        ([owner(X, 25), owner(Y, 25)], ["1", "2"], True),
        ([owner(X, 25), owner(X, 25)], ["1", "2"], True),
        ([owner("A Ltd", 25, owner(X, 50)), owner("B", 25, owner("a ltd.", 100))], ["1.1"], True),
        ([owner("A", 50, owner(X, 25)), owner("B", 50, owner("A", 100, owner(X, 25)))], ["1.1", "2.1.1"], False),
    ],
)
def test_half_blocks_and_less_is_a_flag_that_names_nobody(owners, positions, blocks):
    found = screen_owners(owners, screen)
    assert [(each.position, each.blocks) for each in found.listed] == [(position, blocks) for position in positions]
    assert "OFAC SDN 1" in str(found.listed[0])
    assert "Quorvane" not in f"{found} {found.listed[0]}"


def test_a_cleared_namesake_no_longer_counts():
    owners = [owner(X, 30), owner(Y, 30)]
    found = screen_owners(owners, screen, cleared=screen_owners(owners, screen).listed[0].keys)
    assert [(each.position, each.blocks) for each in found.listed] == [("2", False)]
    assert "Cleared as namesakes: 1." in found.note


@pytest.mark.parametrize(
    ("owners", "lists", "why"),
    [
        ([], screen, "not known, as no owners were declared"),
        ([owner(X, 100)], lambda _: Screening(), "not known, as no sanctions list is loaded"),
        ([owner("Ann", 100)], lambda name: screen(name, stale=True), "not known, as the sanctions lists are out"),
        ([owner("Ann", 30)], screen, "half or more of the supplier is not known"),
    ],
)
def test_what_could_not_be_screened_is_not_known(owners, lists, why):
    found = screen_owners(owners, lists)
    assert found.listed == ()
    assert why in found.note


@pytest.mark.parametrize(
    ("listed", "declared", "found"),
    [
        ("QUORVANE, Xan Zelbrithovich", "Xan Quorvane", True),
        ("QUORVANE, Xan Zelbrithovich", "quorvane, xan", True),
        ("Xan Zelbrithovich Quorvane", "Xan Quorvane", True),
        ("QUORVANE, Xan Zelbrithovich", "Ysolde Quorvane", False),
        ("QUORVANE OMBRASK, Xan Zelbrith", "Xan Quorvane", False),
    ],
)
def test_a_person_is_found_without_a_middle_name(listed, declared, found):
    assert bool(NameIndex({"UN": [Party("1", "person", listed)]}).find(declared)) is found
