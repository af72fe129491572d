"""`python -m tests.screenshots` makes the manual's pictures from the real bot, at the width of a phone.

It needs Chromium, and a font with emoji, such as Noto Color Emoji.
"""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from supplier_bot.sandbox.demo import stage
from tests.browser import PROGRAMS, STAY_OFFLINE

IMAGES = Path(__file__).parent.parent / "docs" / "images"
PHONE = {"width": 375, "height": 812}
TALL = PHONE | {"height": 1600}  # So that no card is cut by the list that scrolls.
CLEAN = (
    'supplier="Northstar Analytics" spend=75k term=12 data=yes security=yes sanctions=clear '
    'purpose="Product analytics for the mobile app"'
)
BLOCKED = 'supplier="Larkspur Helpdesk" spend=10k data=yes security=no sanctions=clear purpose="Support tickets"'
STAGED = (
    'supplier="Quillon Freight" spend=75k term=12 data=no security=no sanctions=clear purpose="Deliveries to shops" '
    "department=Sales within_budget=yes auto_renews=yes renewal_notice_days=90"
)


def save_card(page, slack, requester, words, name):
    before = len(slack.messages())
    requester.command(words)
    card = slack.wait(lambda: slack.messages()[before:])[0]
    slack.wait(lambda: slack.replies(card))
    page.set_viewport_size(TALL)
    page.goto(slack.url)
    shown = page.get_by_role("article").filter(has=page.get_by_role("button", name="Details")).nth(before)
    shown.screenshot(path=IMAGES / f"{name}.png")


def save_form(page, slack):
    page.set_viewport_size(PHONE)
    page.goto(slack.url)
    page.get_by_role("textbox", name="Message").fill("/supplier-request I need Quillpad, about $400 a month")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("textbox").first).to_have_value("Quillpad")
    page.screenshot(path=IMAGES / "form.png")


def save_dashboard(page, slack, director):
    director.command("dashboard")
    reply = slack.wait(director.private)[-1]
    page.set_viewport_size(PHONE)
    page.goto(re.search(r"http[^\s|>\"]+/enter/[\w-]+", f"{reply.text} {reply.blocks}")[0])
    page.get_by_role("button").click()
    page.get_by_role("link", name="Northstar Analytics").first.click()
    page.wait_for_url("**/requests/*")
    page.screenshot(path=IMAGES / "dashboard.png")


def main():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise SystemExit("The screenshots need Chromium or Chrome on PATH.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=STAY_OFFLINE) as it:
        page = it.new_page(device_scale_factor=2, locale="en-GB", timezone_id="UTC")
        with stage() as (slack, cast, _):
            save_card(page, slack, cast["URITA"], CLEAN, "card-clean")
            save_card(page, slack, cast["URITA"], BLOCKED, "card-blocked")
            save_form(page, slack)
            save_dashboard(page, slack, cast["UDANA"])
        with stage(pack="full") as (slack, cast, _):
            save_card(page, slack, cast["URITA"], STAGED, "card-staged")


if __name__ == "__main__":
    main()
