"""What people read in Slack holds no codes."""

import re

from tests.harness import NORTHSTAR, UNREVIEWED

CODE_LIKE = re.compile(r"\b(?:[A-Za-z]+_\w+|PENDING|BLOCKED|ASSESSING|WITHDRAWN|True|False|\d{4,}\.00)\b")


def test_no_surface_of_an_approved_a_blocked_and_a_waiting_request_shows_a_code(bot):
    approved, blocked = bot.ask(f"{NORTHSTAR} id=R-1"), bot.ask(f"{UNREVIEWED} id=R-2")
    waiting = bot.ask("supplier=Tarn spend=60k/month term=1 data=no security=no sanctions=clear id=R-3")
    cards = [approved, blocked, waiting]
    seen = [text for card in cards for text in (card.text, bot.details(card))]
    bot.omar.click(approved, "Approve")
    bot.told(bot.omar, "You may not decide")
    bot.dana.click(approved, "Approve")
    bot.told(bot.rita, "was approved")
    for command, answer in (
        ("status R-2", "*R-2*"),
        ("check spend=75k data=yes security=no sanctions=clear", "Dry run"),
        ("status", "R-1 · Approved"),
    ):
        bot.rita.command(command)
        bot.told(bot.rita, answer)

    messages = [each for card in cards for each in (bot.slack.current(card), *bot.slack.replies(card))]
    messages += [each for person in (bot.rita, bot.dana, bot.omar) for each in (*person.dms(), *person.private())]
    text = "\n".join([*seen, *(message.text for message in messages)])
    assert CODE_LIKE.findall(re.sub(r"<!date[^>]*>", "", text)) == []
    assert ("over 1 month" in text, "1 months" in text, "embedding" in text) == (True, False, False)


def test_a_faulty_price_is_named_as_people_type_it(bot):
    bot.rita.command("supplier=Tarn spend=lots data=no security=no sanctions=clear")
    assert "\nspend: " in bot.told(bot.rita, "Nothing was submitted yet").text
