"""The dashboard in Chromium, with scripts off, and over plain HTTP for what a browser would not send."""

import json
import re

import httpx
import pytest

from supplier_agent.domain.approval.actions import Approve, Ask, Reject
from supplier_agent.domain.approval.events import Answered
from supplier_agent.domain.approval.people import Caller
from supplier_bot import serve
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.browser import browser  # noqa: F401
from tests.harness import NORTHSTAR, a_request, in_days

MARKUP = "<img src=//example.invalid/x> Quillon"
RULES = """
default_policy = "POL-PRC-004"
[[rule]]
name = "Term"
when = '"term_months" in missing'
then = "ask"
fact = "term_months"
[[rule]]
name = "Security review"
when = "handles_customer_data"
then = "confirm"
fact = "security_review_complete"
valid_months = 12
by = ["admins"]
[[rule]]
name = "Long term"
when = '!("term_months" in missing) && term_months > 36'
then = "exception"
by = ["directors"]
stage = 2
"""


@pytest.fixture
def enter(browser):  # noqa: F811
    """Opens a link on a phone with scripts off. No page may ask another host for anything, or break its own policy."""
    contexts, strays = [], []

    def follow(link):
        contexts.append(browser.new_context(java_script_enabled=False, viewport={"width": 375, "height": 800}))
        page, origin = contexts[-1].new_page(), link.partition("/dashboard")[0]
        page.on("request", lambda request: request.url.startswith(f"{origin}/") or strays.append(request.url))
        page.on("console", lambda message: "Security Policy" in message.text and strays.append(message.text))
        page.goto(link)
        press(page, "Open the dashboard")
        return page

    yield follow
    for context in contexts:
        context.close()
    assert strays == []


def press(page, name, role="button"):
    """By keyboard. The page that follows must fit the phone, and label every control."""
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.press("Enter")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    controls = "[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]"
    assert page.evaluate(f"{controls}.every(control => control.labels.length)")


def words(page):
    return page.locator("main").inner_text()


def reopened(office, page, case_id):
    office.settle()
    page.goto(f"{office.url}/dashboard/requests/{case_id}")
    return page


def signed_in(run, url, person):
    """A client that sends the session's cookie, and the token of its forms."""
    link = run.dashboard_entry.link(person)
    cookie = httpx.post(f"{url}/dashboard/enter/{link.rpartition('/')[2]}").headers["set-cookie"]
    client = httpx.Client(base_url=f"{url}/dashboard", headers={"cookie": cookie.partition(";")[0]})
    return client, {"_csrf": re.search(r'"_csrf" value="(.+?)"', client.get("/").text)[1]}


def test_a_request_goes_from_the_form_to_the_charts_and_shows_on_its_card(office, enter):
    office.rules(RULES).start()
    office.rita.command("dashboard")
    link = re.search(r"<(http[^|]+)\|", office.told(office.rita, "Open the dashboard").fallback)[1]
    assert [httpx.get(link).status_code, httpx.head(link).status_code] == [200, 200]  # Previews.
    rita = enter(link)
    assert httpx.post(link).status_code == 401
    assert "No requests yet" in words(rita)

    press(rita, "New request", "link")
    rita.get_by_label("Supplier", exact=True).fill(MARKUP)
    rita.get_by_label("Price").fill("a lot")
    rita.get_by_label("What is it for?").fill("Deliveries")
    rita.locator("[name=handles_customer_data][value=yes]").press("Space")
    notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Notes from a call."}
    rita.get_by_label("Documents").set_input_files(notes)
    press(rita, "Submit")
    assert rita.get_by_label("Price").get_attribute("aria-invalid") == "true"
    assert "choose them again: notes.txt" in words(rita)
    rita.get_by_label("Price").fill("75k")
    rita.get_by_label("Documents").set_input_files(notes)
    press(rita, "Submit")
    card = office.slack.wait(office.slack.messages)[0]
    case = office.run.service.queries.case(office.run.service.queries.requests(1)[0]["request_id"])
    assert (case.supplier_name, case.answers["purpose"], case.attachments[0].name) == (
        MARKUP,
        "Deliveries",
        "notes.txt",
    )

    press(reopened(office, rita, case.id), "Answer", "link")
    rita.locator("[name=term_months]").fill("4 years")
    press(rita, "Send")
    assert reopened(office, rita, case.id).get_by_role("button", name="Confirm").count() == 0

    ada = enter(office.run.dashboard_entry.link("UADA"))
    assert "To decide" in words(ada)
    press(ada, MARKUP, "link")
    ada.get_by_text("Ask a question…").press("Enter")
    ada.get_by_label("Your question").fill("Which data?")
    press(ada, "Ask a question")
    reopened(office, rita, case.id).get_by_label("Your answer").fill("Addresses.")
    press(rita, "Send answer")
    reopened(office, ada, case.id).locator("#confirm-comment").fill("Reviewed.")
    press(ada, "Confirm")
    assert "Confirmed by Ada on the dashboard" in ada.get_by_role("status").first.inner_text()

    press(ada, "Month end", "link")
    paid = f"Date,Payee,Amount,Memo\n{in_days(0)},City Tax Office,$700,Q3\n{in_days(0)},Larkspur Helpdesk,$90,\n"
    ada.get_by_label("File", exact=True).set_input_files(notes | {"name": "paid.csv", "buffer": paid.encode()})
    press(ada, "Preview")
    press(ada, "Import")
    press(ada, "Ignore: tax")
    press(ada, "Back to Month end", "link")
    assert "City Tax Office is ignored (Ada" in words(ada)

    dana = reopened(office, enter(office.run.dashboard_entry.link("dana@example.com")), case.id)
    dana.get_by_label("Why is this acceptable?").fill("The price is fixed.")
    dana.get_by_label("Last day").fill(in_days(30))
    press(dana, "Accept exception")
    press(reopened(office, enter(office.run.dashboard_entry.link("UDEV")), case.id), "Approve")
    office.shows(card, "Approved with an exception and recorded")

    with reopened(office, dana, case.id).expect_download() as download:
        dana.get_by_role("link", name="Download evidence").press("Enter")
    assert case.id in json.dumps(json.loads(download.value.path().read_text()))
    press(dana, "Suppliers", "link")
    assert "Long term" in dana.get_by_role("region", name="Coming renewals").inner_text()
    assert "USD 75,000 a year" in dana.get_by_role("region", name="The register").inner_text()
    press(dana, "Charts", "link")
    assert dana.get_by_role("table", name="Exceptions by rule").get_by_role("row", name="Long term 1").count() == 1
    press(reopened(office, rita, case.id), "Renew", "link")
    assert rita.get_by_label("Supplier", exact=True).input_value() == MARKUP
    rita.locator("[name=handles_customer_data][value=yes]").press("Space")
    press(rita, "Submit")
    assert (
        office.run.service.queries.case(office.run.service.queries.requests(1)[0]["request_id"]).supersedes == case.id
    )
    press(dana, "Sign out")
    assert dana.goto(f"{office.url}/dashboard/").status == 401


def test_only_a_members_own_session_and_forms_count(bot):
    bot.ask()
    case = bot.run.service.queries.case(bot.run.service.queries.requests(1)[0]["request_id"])
    here, approval = f"/requests/{case.id}", {"do": "approve", "digest": case.digest}
    for path in ("", "/", "/new", "/suppliers", "/charts", here, f"{here}/evidence", f"{here}/x", "/enter/x", "/x"):
        answer = httpx.get(f"{bot.url}/dashboard{path}")
        assert (answer.status_code, "/supplier-request dashboard" in answer.text) == (401, True), path
        assert answer.headers["cache-control"] == "no-store"

    for path in ("", "/download?file=requests.csv", "/imports/x"):
        assert httpx.get(f"{bot.url}/dashboard/month{path}").status_code == 401

    (dana, token), (omar, omars), (rita, ritas) = (signed_in(bot.run, bot.url, p) for p in ("UDANA", "UOMAR", "URITA"))
    for path in (here, f"{here}/amend", "/new", "/month/import", "/leave"):
        assert [dana.post(path, data=approval | wrong).status_code for wrong in ({}, omars)] == [403, 403]
    assert dana.post(here, data=approval | token, headers={"sec-fetch-site": "cross-site"}).status_code == 403
    assert omar.post(here, data=approval | omars).text == omar.get("/requests/SUP-1999-001").text
    assert [omar.get(here + more).status_code for more in ("", "/evidence", "/amend")] == [404] * 3
    assert "your own request" in rita.post(here, data=approval | ritas).text
    stale = dana.post(here, data=approval | token | {"digest": "old", "comment": "My words"})
    assert (stale.status_code, "My words" in stale.text) == (409, True)
    for path in ("/?status=x", "/?before=x", "/?mine=x", "/charts?months=999", f"{here}/x"):
        assert dana.get(path).status_code == 400, path

    assert [dana.post(here, data=approval | token).status_code for _ in range(2)] == [303, 303]
    bot.shows(bot.slack.messages()[0], "Approved and recorded")
    assert "75,000" in dana.get("/suppliers").text
    assert "Northstar" in omar.get("/suppliers").text
    assert not [
        path for path in ("/", "/suppliers", "/suppliers?q=north", "/charts") if "75,000" in omar.get(path).text
    ]

    bot.slack.add_user("UDANA", "Dana", deleted=True)
    assert dana.get(here).status_code == 403
    rita.post("/leave", data=ritas)
    assert rita.get("/").status_code == 401


def test_a_question_goes_to_the_supplier_and_their_answer_is_taken_over(office, mailbox, enter):
    bot = office.start(**mailbox.env())
    bot.ask(f"{NORTHSTAR} id=R1")
    bot.run.service.execute("R1", Ask(None, "Where is the data kept?"), Caller("UDANA", "terminal"))
    rita, dana = (enter(bot.run.dashboard_entry.link(person)) for person in ("URITA", "UDANA"))
    reopened(bot, rita, "R1").get_by_text("Ask the supplier…").press("Enter")
    rita.get_by_label("The supplier's mail address").fill("kim@supplier.example")
    press(rita, "Send the question")
    assert "waits for an approver to agree" in words(rita)
    assert reopened(bot, rita, "R1").get_by_role("button", name="Agree to send").count() == len(mailbox.mails) == 0

    press(reopened(bot, dana, "R1"), "Agree to send")
    bot.settle()
    assert httpx.post(mailbox.mails[0].link, data={"comment": "In Dublin."}).is_success
    earlier = reopened(bot, enter(bot.run.dashboard_entry.link("URITA")), "R1")
    press(reopened(bot, rita, "R1"), "Use as my answer")
    assert bot.run.service.queries.case("R1").all_of(Answered)[0].text == "In Dublin."

    bot.run.service.execute("R1", Ask(None, "Who audits them?"), Caller("UDEV", "terminal"))
    earlier.get_by_label("Your answer").fill("In Cork.")
    press(earlier, "Send answer")
    assert "has changed" in earlier.get_by_role("alert").inner_text()
    assert len(bot.run.service.queries.case("R1").all_of(Answered)) == 1


def test_it_works_with_no_slack_settings(tmp_path, cli, either_store):
    env = {"DATA_DIR": str(tmp_path / "data"), "GROUP_DIRECTORS": "dana@example.com", "EMBEDDINGS": "off"}
    env |= either_store | {"PUBLIC_URL": "https://127.0.0.1:1"}
    with Runtime(parse_settings(env | {"PORT": "0"})) as run:
        url = serve.start(run).url
        link = cli("dashboard", "--as", "rita@example.com", "--json", **env).json["url"]
        cookie = httpx.post(link.replace(env["PUBLIC_URL"], url)).headers["set-cookie"]
        assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/dashboard"} <= set(cookie.split("; "))

        (rita, ritas), (dana, _) = (signed_in(run, url, f"{name}@example.com") for name in ("rita", "dana"))
        forms = [
            a_request(supplier_name=name, confidential=name == "Quillon") for name in ("Quillon", "Larkspur", "Vela")
        ]
        places = [rita.post("/new", data=form | ritas).headers["location"] for form in [*forms, forms[0]]]
        assert places[0] == places[3]  # A double click.
        ids = [re.search(r"SUP[\d-]+", place)[0] for place in places[:3]]
        for request_id, verdict in zip(ids, (Approve, Approve, Reject), strict=True):
            run.finish(request_id)
            run.service.execute(request_id, verdict(None, "Seen."), Caller("dana@example.com", "terminal"))
            run.finish(request_id)

        seen, unseen = (
            run.service.queries.trends(3, Caller(f"{name}@example.com", "dashboard")) for name in ("dana", "omar")
        )
        assert (seen.approved, seen.rejected, seen.waits["Under an hour"], sum(seen.spend.values())) == (
            2,
            1,
            3,
            150000,
        )
        assert (unseen.approved, unseen.rejected, unseen.median_wait) == (0, 0, None)
        assert re.findall("Quillon|Larkspur|Vela", dana.get("/suppliers").text) == ["Larkspur"]
        assert re.findall("Quillon|Larkspur|Vela", dana.get("/?status=REJECTED_BY_HUMAN").text) == ["Vela"]

        first = run.service.submit(a_request(), Caller("rita@example.com", "terminal")).case.id
        run.finish(first)
        changed = rita.post(f"/requests/{first}/amend", data=ritas | {"_revision": "1", "annual_spend_usd": "60k"})
        assert (changed.status_code, run.service.queries.case(first).annual_spend) == (303, "60000.00")
        rita.post(f"/requests/{first}", data=ritas | {"do": "withdraw"})
        assert run.service.queries.case(first).status == "WITHDRAWN"
