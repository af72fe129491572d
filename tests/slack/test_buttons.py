"""What a press signs, and what someone is told who presses the wrong button."""

from supplier_agent.domain.approval.events import Approved

RULES = """
[managers]
"rita@example.com" = "UDANA"
[[rule]]
when = "true"
then = "approve"
by = "manager"
repeat = true
[[rule]]
when = "true"
then = "approve"
by = "directors"
[[rule]]
when = "true"
then = "confirm"
by = "admins"
"""


def test_a_wrong_button_names_the_right_one_and_one_approval_with_a_note_signs_two_steps(office):
    bot = office.rules(RULES).start()
    card = bot.ask()
    bot.ada.click(card, "Approve")
    assert "Press “Confirm”." in bot.slack.wait(bot.ada.private)[0].text
    bot.slack.wait(lambda: any("Press “Confirm”." in message.text for message in bot.ada.dms()))
    bot.dana.click(card, "Confirm")
    bot.slack.wait(lambda: bot.dana.open_modal and "Press “Approve”." in bot.dana.open_modal.text)

    bot.ada.click(card, "Details")
    bot.slack.wait(lambda: bot.ada.open_modal and "History" in bot.ada.open_modal.text)
    assert "Approve with a note" not in bot.ada.open_modal.buttons
    bot.dana.click(card, "Details")
    bot.slack.wait(lambda: bot.dana.open_modal and "Approve with a note" in bot.dana.open_modal.buttons)
    request_id = bot.dana.open_modal.title
    bot.dana.click(bot.dana.open_modal, "Approve with a note")
    bot.slack.wait(lambda: bot.dana.open_modal.title == "Approve")
    bot.dana.submit({"reason": "Review it in June."})
    bot.fill(bot.ada, card, "Confirm")
    bot.shows(card, "and recorded")
    signed = bot.run.service.queries.case(request_id).all_of(Approved)
    assert sorted((each.group, each.comment) for each in signed) == [
        ("admins", ""),
        ("directors", "Review it in June."),
        ("manager", "Review it in June."),
    ]
