"""Near misses of a subcommand or a key."""

import pytest

from supplier_agent.domain.form.fields import BUILT_IN
from supplier_agent.domain.form.words import inline_facts
from supplier_bot.slack.command_text import meant_subcommand
from tests.harness import SMALL

FACTS = "spend=75k data=no security=no sanctions=clear"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (f"chek {FACTS}", "check"),
        (f"Chcek Acme {FACTS}", "check"),
        ("withdrw SUP-1", "withdraw"),
        ("Status 1", "status"),
        ("hlep", "help"),
        ("amend my request", "amend"),
        ("Help Scout", None),
        (f"Slack {FACTS}", None),
        (f"status page {FACTS}", None),
        (f'supplier="chek" {FACTS}', None),
        ("", None),
    ],
)
def test_the_subcommand_that_was_meant(text, meant):
    assert meant_subcommand(text) == meant


def test_a_purpose_keeps_its_own_equals_sign_but_not_a_misspelt_key():
    facts, _ = inline_facts("purpose=Seats for tier=gold confidental=yes", BUILT_IN)
    assert facts == {"purpose": "Seats for tier=gold", "confidental": "yes"}


def test_a_near_miss_submits_nothing_and_says_what_was_meant(bot):
    for text, words in {
        f"chek {FACTS}": "Did you mean `check`?",
        "amend": "`/supplier-request amend ID`",
        "withdraw": "`/supplier-request withdraw ID`",
        "pending": "Home tab",
        "status 1": "status SUP-2026-001",
    }.items():
        assert words in bot.rita.command(text).body["text"]
    assert bot.rita.open_modal is None
    assert "Did you mean confidential?" in bot.rita.command(f"{SMALL} purpose=A merger confidental=yes").body["text"]
    bot.settle()
    assert bot.run.service.queries.requests(1) == []
