import urllib.error
import urllib.request

import pytest

from tests.harness import NORTHSTAR, SMALL, UNREVIEWED, copy_pack, set_threshold

FORM = {"handles_customer_data": "no", "sanctions_screening": "clear"}


def test_the_form_has_no_defaults_and_shows_errors_beside_their_field(bot):
    bot.rita.command("")
    assert not any(bot.rita.modal().values.values())
    ack = bot.rita.submit(FORM | {"supplier_name": "Acme", "annual_spend_usd": "75.000", "term_months": "ever"})
    assert set(ack.errors) == {"annual_spend_usd", "term_months"}
    assert bot.rita.submit({"annual_spend_usd": "$75,000", "term_months": "3 years"}).errors == {}
    assert "USD 225,000 in total over 36 months" in bot.slack.wait(bot.slack.messages)[0].text
    assert "Received" in bot.told(bot.rita, "SUP-").text


def test_other_text_prefills_the_form(bot):
    bot.rita.command("Help Scout spend=-4 data=Y")
    form = bot.rita.modal()
    given = {name: value for name, value in form.values.items() if value}
    assert given == {"supplier_name": "Help Scout", "annual_spend_usd": "-4", "handles_customer_data": "yes"}
    assert "cannot be negative" in str(form.view)
    assert bot.run.service.queries.requests(10) == []


def test_the_card_holds_what_a_director_needs(bot):
    card = bot.ask(f'{NORTHSTAR} purpose="Funnel reports"')
    for words in (
        "Northstar Analytics",
        "USD 75,000 a year",
        "Asked by <@URITA>",
        "Funnel reports",
        "On the requester's word: handles customer data, security review done, sanctions clear.",
        "“Annual spend of USD 50,000 or more",
        "directors (<!subteam^SDIRECTORS>)",
    ):
        assert words in card.text
    assert "Written by a template" in bot.details(card)
    assert card.buttons == ["Approve", "Reject", "Ask", "Details"]
    assert "confirm" in next(block for block in card.blocks if block["type"] == "actions")["elements"][0]


def test_a_blocked_request_has_no_approve_button_and_says_what_would_unblock_it(bot):
    card = bot.ask(UNREVIEWED)
    assert card.buttons == ["Reject", "Details"]
    assert "Have the security review finished" in card.text
    assert "Have the security review finished" in bot.told(bot.rita, "is blocked").text


def test_what_people_type_stays_text_at_any_length(bot):
    name = "<!channel> @here *A* & <https://evil.example|B>"
    card = bot.ask(f'supplier="{name}" spend=1 data=no security=no sanctions=clear purpose="{"<&>" * 1000}"')
    bot.reject(bot.dana, card, "<!here>" * 280)
    bot.settle()
    assert card.blocks[0]["text"]["text"] == f"{name}: USD 1 a year"
    sent = [*bot.slack.messages(), *bot.slack.replies(card), *bot.rita.dms()]
    assert "<&>" * 900 in bot.slack.replies(card)[0].text
    assert not any("<!channel" in message.fallback or "<!here" in message.fallback for message in sent)


def test_status_is_for_those_who_may_read_the_request(bot):
    bot.ask(f"{NORTHSTAR} id=REQ-1")
    for reader in (bot.rita, bot.dana, bot.ada):
        reader.command("status req-1")
        assert "Northstar" in bot.told(reader, "Waiting for").text
    bot.omar.command("status REQ-1")
    assert "Northstar" not in bot.told(bot.omar, "no such request that you may read").text
    bot.omar.command("status")
    bot.told(bot.omar, "You have no requests yet")
    bot.rita.command("status")
    assert "REQ-1 · Waiting for a decision" in bot.told(bot.rita, "Your latest requests").text


def test_help(bot):
    bot.omar.command("help")
    assert "sanctions=clear" in bot.omar.private()[0].text


def test_eval_is_for_admins_and_stores_nothing(bot):
    bot.omar.command("eval")
    bot.told(bot.omar, "Only admins")
    bot.ada.command("eval")
    assert "PASS large spend: DIRECTOR_REVIEW_REQUIRED" in bot.told(bot.ada, "EVALUATION: ").text
    assert bot.run.service.queries.requests(10) == []


def test_the_channel_may_be_given_by_name(office):
    assert office.start(APPROVAL_CHANNEL="#Supplier-Approvals").ask(SMALL).channel == office.slack.channel


def test_an_unsigned_request_is_refused(bot):
    body = f"command=/supplier-request&user_id=URITA&text={SMALL}".encode()
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"{bot.url}/slack/events", body)
    assert bot.run.jobs.backlog() == 0


def test_typing_an_approved_request_again_makes_no_second_one(bot):
    card = bot.ask()
    bot.dana.click(card, "Approve")
    bot.shows(card, "and recorded")
    bot.rita.command(NORTHSTAR)
    bot.told(bot.rita, "was already submitted, so nothing has changed. Approved")
    assert bot.ask(f"{NORTHSTAR} purpose=More seats").buttons == ["Approve", "Reject", "Ask", "Details"]


def test_a_running_bot_follows_an_edit_and_outlives_a_broken_one(office, tmp_path):
    rules = copy_pack(tmp_path / "pack") / "rules.toml"
    bot = office.start(POLICY_DIR=str(rules.parent))
    set_threshold(rules.parent, 500)
    assert "(POL-FIN-002)" in bot.ask(SMALL).text
    rules.write_text("[[rule")
    assert "(POL-FIN-002)" in bot.ask(SMALL).text
    bot.ada.command("eval")
    bot.told(bot.ada, "rules.toml is not valid TOML")
