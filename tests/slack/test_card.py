"""The card says little, in one order, and Details holds the rest."""

import re

from supplier_agent.text.excerpts import deciding_sentence
from supplier_bot.wording.brief import in_whole_words
from tests.harness import NORTHSTAR, UNREVIEWED, copy_pack

STAGED = (
    'supplier="Northstar Analytics" spend=75k term=12 data=no sanctions=clear department=Marketing within_budget=yes '
    'auto_renews=yes renewal_notice_days=90 purpose="Product analytics for Growth."'
)


def count(card):
    words = len(re.findall(r"\S*\w\S*", f"{card.text} {' '.join(card.buttons)}"))
    print(f"{words} words:\n{card.text}")
    return words


def test_a_clean_card_answers_in_order_within_90_words_and_details_has_the_rest(bot):
    card = bot.ask(f'{NORTHSTAR} term=12 starts=2031-02-01 purpose="Product analytics for Growth."')
    parts = [
        "Northstar Analytics: USD 75,000 a year",
        "12 months from 2031-02-01",
        "Product analytics for Growth.",
        "Asked by <@URITA>",
        "On the requester's word: handles customer data, security review done, sanctions clear.",
        "Waiting for directors",
        "Yours because “Annual spend of USD 50,000 or more with one supplier needs the approval of a director.”",
    ]
    assert sorted(parts, key=card.text.index) == parts
    assert (count(card) <= 90, card.text.count("75,000"), "✅" in card.text) == (True, 1, False)
    assert card.fallback.startswith("<@URITA> asks for Northstar Analytics: USD 75,000 a year.")

    details = bot.details(card, bot.dana)
    assert all(words in details for words in ("other than the requester", "declared by the requester", "Submitted by"))
    assert "Northstar" not in bot.details(card, bot.omar)


def test_a_blocked_card_says_what_is_wrong_and_whose_move_it_is(bot):
    card = bot.ask(UNREVIEWED)
    assert all(words in card.text for words in ("security review is not finished", "It is <@URITA>'s move"))
    assert count(card) <= 90


def test_a_staged_card_with_a_departure_has_at_most_130_words(office):
    groups = {f"GROUP_{name}": "UOMAR" for name in ("LEGAL", "FINANCE", "SECURITY")}
    card = office.start(POLICY_DIR=str(copy_pack(office.folder / "pack", "full")), **groups).ask(STAGED)
    assert all(words in card.text for words in ("⚠️ Days of notice: 90. The standard is 30 days.", ", then "))
    assert count(card) <= 130


def test_a_policy_is_quoted_by_the_sentence_that_decides_and_never_cut_in_a_word():
    policy = "We buy with care. Spend of 50,000 or more needs a director. Keep the receipts."
    assert deciding_sentence(policy, "The total is 50,000 or more.") == "Spend of 50,000 or more needs a director."
    assert in_whole_words("needs the approval of a director", 16) == "needs the…"
