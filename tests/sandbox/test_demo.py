"""The demo, started as a person would start it."""

import re
import subprocess
import sysconfig
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from supplier_bot.sandbox import paying
from tests import browser as chromium

PROGRAM = Path(sysconfig.get_path("scripts")) / "supplier-bot"
REQUEST = '/supplier-request supplier="Tern Legal Research" spend=60k data=no security=no sanctions=clear'
THREE_STAGES = (
    '/supplier-request supplier="Northstar Analytics" spend=75k term=24 data=yes security=no sanctions=clear '
    'purpose="Product analytics for the mobile app" department=Engineering within_budget=yes data_location=Germany '
    "auto_renews=yes renewal_notice_days=60"
)
PHONE = {"width": 375, "height": 667}

browser, page = chromium.browser, chromium.page  # Fixtures.
expect.set_options(timeout=30_000)  # A real bot answers these pages, maybe on a busy machine.


@pytest.fixture
def pack():
    return "starter"


@pytest.fixture
def web_demo(page, tmp_path, pack):
    """The page, open on a demo of its own. Afterwards the demo must stop cleanly and leave nothing."""
    command = [PROGRAM, "demo", "--web", "--no-browser", "--pack", pack]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+\S*", demo.stdout.readline())
            assert address, "The demo did not say where it is."
            page.goto(address[0])
            yield page
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert list(tmp_path.iterdir()) == []


def type_message(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def act_as(page, user):
    """Returns once the page shows this person's view."""
    with page.expect_response(lambda response: f"user={user}" in response.url):
        page.get_by_label("Acting as").select_option(user)


def card_for(page, supplier):
    return page.get_by_role("article").filter(has=page.get_by_role("heading", name=supplier))


def approve(page, card):
    card.get_by_role("button", name="Approve").click()
    page.get_by_role("alertdialog", name="Approve this supplier?").get_by_role("button", name="Approve").click()


def test_the_demo_prints_an_approval_a_refusal_and_a_block(tmp_path):
    (tmp_path / ".env").write_text("POLICY_DIR=absent\nDATA_DIR=mine\n")  # The demo must not read this.

    demo = subprocess.run([PROGRAM, "demo"], cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert (demo.returncode, demo.stderr) == (0, "")
    _, asked, refused, approved, blocked, tampered = re.split(r"^\d\. ", demo.stdout, flags=re.MULTILINE)
    assert "(POL-FIN-002)" in asked
    assert "[ Approve ] [ Reject ]" in asked
    assert re.search(r"Only Omar Reyes sees\s+│ You may not decide SUP-", refused)
    assert "APPROVED_AND_RECORDED" in approved
    assert re.search(r"Ledger head: [0-9a-f]{64}", approved)
    assert "[ Approve ]" not in approved + blocked
    assert "003 is halted" in tampered
    assert "Have the security review finished" in re.sub(r"\s+│", "", blocked)
    assert "(POL-SEC-001)" in blocked
    assert [path.name for path in tmp_path.iterdir()] == [".env"]


def test_a_request_goes_from_the_form_to_the_ledger_in_a_browser(web_demo):
    page = web_demo
    type_message(page, "/supplier-request Northstar Analytics")
    form = page.get_by_role("dialog", name="Request a supplier")
    expect(form.get_by_role("textbox", name="Supplier")).to_have_value("Northstar Analytics")
    amount = form.get_by_label("Price")
    amount.fill("75.000")
    form.get_by_role("radiogroup", name="customer data").get_by_label("Yes").check()
    form.get_by_role("radiogroup", name="security review").get_by_label("Yes").check()
    form.get_by_role("radiogroup", name="Sanctions screening").get_by_label("Clear").check()
    form.get_by_role("button", name="Submit").click()
    expect(amount).to_have_accessible_description(re.compile("“75.000” is ambiguous"))

    amount.fill("75k")
    form.get_by_role("button", name="Submit").click()
    expect(form).to_be_hidden()
    card = card_for(page, "Northstar Analytics")
    expect(card).to_contain_text("Northstar Analytics: USD 75,000 a year")
    expect(card).to_contain_text("Asked by @Rita Okafor")

    act_as(page, "UOMAR")
    approve(page, card)
    expect(page.get_by_role("article").filter(has_text="You may not decide")).to_contain_text("Only visible to you")
    expect(card).to_contain_text("Waiting for directors")

    act_as(page, "UDANA")
    approve(page, card)
    expect(card).to_contain_text("Approved and recorded, by @Dana Lindqvist")
    expect(card.get_by_role("button")).to_have_text(["Evidence", "Details", "3 replies"])
    card.get_by_role("button", name="3 replies").click()
    expect(page.get_by_role("log", name="Replies")).to_contain_text(
        re.compile(
            r"Submitted by @Rita Okafor.*Assessed: a director must decide.*"
            r"Approved by @Dana Lindqvist.*Recorded in the ledger.*Ledger head: [0-9a-f]{64}",
            re.DOTALL,
        )
    )


def test_a_rejection_on_a_phone_takes_its_reason_to_the_requester(web_demo):
    page = web_demo
    page.set_viewport_size({"width": 360, "height": 740})
    type_message(page, REQUEST)
    card = card_for(page, "Tern Legal Research")
    expect(card).to_contain_text("Waiting for directors")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    act_as(page, "UDANA")
    card.get_by_role("button", name="Reject").click()
    form = page.get_by_role("dialog", name="Reject")
    form.get_by_label("Why are you rejecting").fill("We already pay for this.")
    form.get_by_role("button", name="Reject").click()
    expect(card).to_contain_text("Rejected by @Dana Lindqvist")
    expect(card.get_by_role("button", name="Approve")).to_have_count(0)

    act_as(page, "URITA")
    page.get_by_role("navigation").get_by_role("button", name=re.compile("new$")).click()
    notice = page.get_by_role("article").filter(has_text="was rejected by @Dana Lindqvist")
    expect(notice).to_contain_text("Reason: We already pay for this.")


def go_to(page, place):
    page.locator(f"#place-{place}").click()
    expect(page.locator(f"#place-{place}")).to_have_attribute("aria-current", "true")


def fill_in(page, title, verb, answers):
    form = page.get_by_role("dialog", name=title)
    for label, answer in answers.items():
        form.get_by_label(label).fill(answer)
    form.get_by_role("button", name=verb, exact=True).click()
    expect(form).to_be_hidden()


@pytest.mark.parametrize("pack", ["full"])
def test_three_stages_with_a_question_an_amendment_and_an_exception_fit_a_phone(web_demo):
    page = web_demo
    page.set_viewport_size(PHONE)
    card, home = card_for(page, "Northstar Analytics"), page.get_by_role("region", name="App Home")

    def card_says(words):
        go_to(page, "channel")
        expect(card).to_contain_text(words)
        # Measured in one call, because the page may redraw the card between two.
        assert page.evaluate("document.querySelector('article:has(h3)').offsetHeight") <= 2 * PHONE["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    def at_home(user):
        act_as(page, user)
        go_to(page, "home")
        return home

    type_message(page, THREE_STAGES)
    card_says("Waiting for the manager")

    at_home("UMINA").get_by_role("button", name="Ask").click()
    fill_in(page, "Ask", "Ask a question", {"Your question": "Does the price include support?"})
    card_says("Asked: Does the price include support?")

    act_as(page, "URITA")
    go_to(page, "dm")
    page.get_by_role("button", name="Answer").click()
    fill_in(page, "Answer", "Send answer", {"Your answer": "No. I will add it."})
    card_says("Waiting for the manager")
    at_home("URITA").get_by_role("button", name="Amend").click()
    fill_in(page, "Amend", "Submit", {"Price": "80k"})
    card_says("Revision 2")

    expect(at_home("UMINA")).to_contain_text("Revision 2")  # Until it is drawn again, its button is the old one.
    approve(page, home)
    expect(home).to_contain_text("Nothing waits for you.")
    card_says("Manager: @Mina Haddad")
    act_as(page, "UBEN")
    approve(page, card)
    card_says("Budget owner: @Ben Achterberg")

    act_as(page, "USAM")
    go_to(page, "dm")
    page.get_by_role("button", name="Confirm").click()
    fill_in(page, "Confirm", "Confirm", {})
    card_says("confirmed by @Sam Whitlock")
    at_home("ULENA").get_by_role("button", name="Accept exception").click()
    expiry = (datetime.now(UTC).date() + timedelta(days=90)).isoformat()
    fill_in(page, "Accept exception", "Accept exception", {"Why is this": "The price is fixed.", "Last day": expiry})
    card_says(f"by @Lena Moravec, until {expiry}")
    approve(page, card)
    card_says("Legal review: @Lena Moravec")
    act_as(page, "UFELIX")
    approve(page, card)
    card_says("Waiting for directors")
    expect(card).to_contain_text("Accepted: “The price is fixed.”")

    act_as(page, "UDANA")
    approve(page, card)
    card_says("Approved with an exception and recorded")


def test_the_printed_demo_sends_the_full_pack_to_the_browser(tmp_path):
    demo = subprocess.run([PROGRAM, "demo", "--pack", "full"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (demo.returncode, "demo --web --pack full" in demo.stderr) == (2, True)


def follow(page, link):
    """Opens a link in a phone's browser that runs no script."""
    phone = page.context.browser.new_page(viewport=PHONE, java_script_enabled=False)
    phone.goto(link.get_attribute("href"))
    return phone


def press(page, label):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_role("button", name=label).last.click()


def test_the_tour_makes_a_supplier_payable_and_stops_a_thief_on_a_phone(web_demo):
    page, hint = web_demo, web_demo.locator("#hint")
    page.set_viewport_size(PHONE)
    type_message(page, '/supplier-request supplier="Northstar Analytics" spend=75k data=no security=no sanctions=clear')
    act_as(page, "UDANA")
    approve(page, card_for(page, "Northstar Analytics"))
    expect(hint).to_contain_text("Now to pay it")

    act_as(page, "URITA")
    go_to(page, "dm")
    press(page, "Give the supplier's contact")
    fill_in(page, "Supplier's contact", "Save", {"Phone number": paying.PHONE, "Mail address": paying.ADDRESS})
    expect(hint).to_contain_text("2 of 6")

    act_as(page, "UKIM")
    with closing(follow(page, page.get_by_role("link", name="/supplier/form/"))) as form:
        form.get_by_label("Your company's country").select_option(label="United Kingdom")
        press(form, "Continue")
        typed = {"Legal name": "Northstar Analytics Ltd", "Registered address": "1 Example Way, London"}
        typed |= {"Name on the account": "Northstar Analytics", "Sort code": "60-16", "Account number": paying.NUMBER}
        for label, answer in typed.items():
            form.get_by_label(label).fill(answer)
        form.get_by_label("A signed form").set_input_files(
            {"name": "w8.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4"}
        )
        press(form, "Send the details")
        expect(form.get_by_label("Sort code")).to_have_accessible_description(re.compile("digits"))
        expect(form.get_by_label("Send w8.pdf")).to_be_checked()
        form.get_by_label("Sort code").fill(paying.SORT_CODE)
        form.keyboard.press("Enter")
        expect(form.get_by_role("heading")).to_have_text("Thank you")

    act_as(page, "UPAT")
    expect(page.get_by_role("log", name="Messages")).to_contain_text("Account ending 6819")
    press(page, "Record the call-back")
    fill_in(page, "call-back", "Record the call-back", {"Which number": "020 7946 0142", "Where else": "Contract"})
    expect(hint).to_contain_text("4 of 6")
    act_as(page, "UPAZ")
    expect(page.get_by_role("log", name="Messages")).to_contain_text("called the number on file")
    press(page, "Approve")
    page.get_by_role("alertdialog").get_by_role("button", name="Approve").click()
    expect(hint).to_contain_text("5 of 6")

    act_as(page, "UPAT")
    type_message(page, "/supplier-request dashboard")
    with closing(follow(page, page.get_by_role("link", name="Open the dashboard"))) as dashboard:
        dashboard.get_by_role("button").click()
        for link in ("Payables", "Northstar Analytics", "Enter details"):
            dashboard.get_by_role("link", name=link).click()
        dashboard.get_by_label("Its country").select_option(label="United Kingdom")
        dashboard.get_by_label("bank's country").select_option(label="Lithuania")
        press(dashboard, "Continue")
        for label, answer in [*list(typed.items())[:3], ("IBAN", paying.THIEFS_IBAN)]:
            dashboard.get_by_label(label).fill(answer)
        press(dashboard, "Send the details")
    expect(hint).to_contain_text("6 of 6")

    act_as(page, "UKIM")
    with closing(follow(page, page.get_by_role("link", name="/supplier/stop/"))) as warning:
        press(warning, "This was not us")
        expect(warning.get_by_role("heading")).to_have_text("The change is stopped")
    act_as(page, "UPAZ")
    expect(page.get_by_role("log", name="Messages")).to_contain_text("A supplier disowned a change of account")
    expect(hint).to_contain_text("the old account stays in force")
