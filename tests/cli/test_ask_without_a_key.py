"""What a question gets from the rules, the register and the passages' own words."""

import pytest

from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.text.plain_questions import need_asked_about, price_asked_about
from tests.harness import SMALL, copy_pack


@pytest.mark.parametrize(
    ("question", "price"),
    [
        ("Who approves a 60k contract?", "60k"),
        ("who signs off £5,000 a month?", "£5,000 a month"),
        ("Who approves 800?", "800"),
        ("Who approves a monthly spend of 5k?", ""),
        ("Who approves spend over 50k?", ""),
        ("Who approves 10k or 60k?", ""),
        ("Who approves £5,000 with customer data?", ""),
        ("Who approves a 3 year contract?", ""),
        ("Who signs off ISO 27001?", ""),
        ("Is a $60 gift allowed?", ""),
    ],
)
def test_only_a_plain_price_goes_to_the_rules(question, price):
    assert price_asked_about(question) == price


def test_only_a_question_about_suppliers_goes_to_the_register():
    asked = ("Do we have a tool for video calls?", "is there a design tool", "Do we have a policy for suppliers?")
    assert [need_asked_about(each) for each in asked] == ["video calls", "design", ""]


def test_the_rules_say_who_approves_and_a_miss_says_so(cli, tmp_path):
    (tmp_path / "q.txt").write_text("Who approves 5k a month?\nWho approves $500?\nMay I bring my dog to a review?")
    out = cli("policies", "ask", "--file", "q.txt", POLICY_DIR=copy_pack(tmp_path / "pack", "full")).out
    assert "USD 5,000 a month goes to the manager and the budget owner; then legal; then directors" in out
    assert "needs no approver: the rules clear it (spend.md#small-purchases)." in out
    assert out.strip().endswith("I found nothing close in the policies. Try other words.")


def test_a_direct_message_finds_approved_suppliers_and_gives_status(bot):
    def reply(person, text):
        said = person.say(text, channel=person.dm_channel)
        return bot.slack.wait(lambda: bot.slack.replies(said))[0].text

    card = bot.ask(f'{SMALL} id=R-1 purpose="Printing of posters"')
    assert "I found no approved supplier" in reply(bot.omar, "Do we have a supplier for posters?")
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    assert "Pellucid Print: Printing of posters" in reply(bot.omar, "Do we have a supplier for posters?")
    assert "R-1" in reply(bot.rita, "status")
    assert "no such request that you may read" in reply(bot.omar, "Status R-1?")
    bot.run.register.set_suspended("Pellucid Print", True, "Late.", SYSTEM)
    assert bot.run.asker.ask("Do we have a supplier for posters?").suppliers == ()
