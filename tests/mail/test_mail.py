"""Mail through a real SMTP server, and the pages behind its links."""

import re
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from supplier_agent.domain.approval.actions import Ask, SendOn
from supplier_agent.domain.approval.events import Act, Called
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.service.uploads import Upload
from supplier_agent.text.addresses import is_within, parse_address
from supplier_agent.text.errors import InputError, SetupError, Unavailable
from supplier_bot.admin.doctor import examine
from supplier_bot.mail.server import parse_server
from supplier_bot.mail.smtp import Smtp
from supplier_bot.settings import parse_settings
from tests.browser import browser, page  # noqa: F401
from tests.harness import NORTHSTAR, a_request, in_days
from tests.standins.mailbox import Mailbox

CHAIR, VICE, KIM, RITA = "chair@example.com", "vice@example.com", "kim@northstar.example", "rita@example.com"
RULES = """mail_domains = ["Example.COM"]
[[rule]]
name = "Spend"
when = "annual_spend_usd >= 50000"
then = "approve"
by = ["directors"]
[[rule]]
name = "Very large spend"
when = "annual_spend_usd >= 500000"
then = "exception"
by = ["directors"]
repeat = true
stage = 2
[[rule]]
name = "Contract"
when = "annual_spend_usd == 60000"
then = "ask"
document = "contract"
"""
CONTRACT = b"""MASTER SERVICES AGREEMENT
This Agreement is made between Northstar Analytics and Quillon Ltd (the parties). The term is twelve (12) months.
Either party may terminate this Agreement. This Agreement is governed by the laws of the State of Delaware."""


@pytest.fixture
def web():
    with httpx.Client(trust_env=False, timeout=30) as client:
        yield client


def mail(bot, mailbox, address, subject="", number=1):
    return bot.slack.wait(lambda: mailbox.to(address, subject)[number - 1 :])[0]


def reply(bot, card, words):
    return bot.slack.wait(lambda: [message for message in bot.slack.replies(card) if words in message.text])[-1]


def test_an_approver_outside_slack_decides_once_by_link_and_the_card_shows_it(mailbox, office, web):
    office.slack.add_user("UGONE", "Gone", email="gone@example.com", deleted=True)
    office.slack.add_user("UGUEST", "Guest", email="guest@example.com", guest=True)
    office.slack.add_user("UVIC", "Vic", email="vic@example.com")
    others = "gone@example.com,guest@example.com,far@eu.example.com,vic@example.com"
    bot = office.rules(RULES).start(**mailbox.env(), GROUP_DIRECTORS=f"{CHAIR},{VICE},{others}")
    mailbox.answers[VICE] = "451 Later"
    card = bot.ask(NORTHSTAR.replace("75k", "750k").replace("Northstar", "<b>Northstar"))
    link = mail(bot, mailbox, CHAIR, "your turn").link
    bot.told(bot.ada, "answered with the code 451")
    mailbox.answers.clear()
    vices = mail(bot, mailbox, VICE).link
    bot.settle()
    assert [sent.recipient for sent in mailbox.mails] == [CHAIR, VICE]

    request_id = bot.run.service.queries.requests(1)[0]["request_id"]
    before = bot.run.service.queries.case(request_id).entries
    shown = web.get(link)
    assert all(words in shown.text for words in ("&lt;b&gt;Northstar", "750,000", "Findings", "POL-PRC-004"))
    assert "Asked by Rita" in shown.text
    assert "Asked by Rita" in mail(bot, mailbox, CHAIR, "your turn").text
    assert (shown.headers["referrer-policy"], shown.headers["cache-control"]) == ("no-referrer", "no-store")
    assert (web.head(link).status_code, web.get(link[:-1]).status_code) == (200, 410)
    assert bot.run.service.queries.case(request_id).entries == before

    terms = bot.run.tokens.find("link", link.rpartition("/")[2]).terms
    assert web.get(f"{bot.url}/link/{bot.run.tokens.issue('link', CHAIR, terms, -1)[0]}").status_code == 410
    bot.run.cases.update(request_id, lambda _: [Called(people=(CHAIR,), why="reminder")])
    reminder = mail(bot, mailbox, CHAIR, "A reminder").link
    assert web.get(reminder).is_success

    for mistake in ({}, {"do": "reject"}, {"do": "withdraw"}, {"do": "confirm"}, {"do": "ask", "comment": "x" * 2001}):
        assert web.post(link, data=mistake).status_code == 400
    bot.slack.add_user("UVICE", "Vice", email=VICE, guest=True)
    assert web.post(vices, data={"do": "approve"}).status_code == 403
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: web.post(link, data={"do": "approve"}), range(4)))
    assert len(bot.run.service.queries.case(request_id).all_of(Act)) == 1
    assert web.get(link).status_code == 410
    reply(bot, card, f"Approved by {CHAIR} by a link in a mail")

    assert web.post(reminder, data={"do": "reject", "comment": "No."}).status_code == 410
    second, exception = mail(bot, mailbox, CHAIR, "your turn", 2).link, {"do": "exception", "comment": "Sole source."}
    refused = web.post(second, data=exception | {"until": in_days(-1)})
    assert "needs a last day" in refused.text
    assert "Sole source." in refused.text
    assert "Exception accepted" in web.post(second, data=exception | {"until": in_days(30)}).text
    bot.shows(card, f"recorded*, by {CHAIR}")

    found = [f"{finding.level} {finding.message}" for finding in examine(bot.run)]
    for words in (
        f"NOTE {CHAIR} is not in Slack",
        "FAIL far@eu.example.com is outside",
        "FAIL gone@example.com is not",
    ):
        assert any(line.startswith(words) for line in found)


def test_a_supplier_sees_only_the_question_and_answers_only_for_themselves(mailbox, office, web):
    bot = office.rules(RULES).start(**mailbox.env())
    card = bot.ask()
    bot.fill(bot.dana, card, "Ask", reason="For 75k, where is the data kept?")
    asked = bot.told(bot.rita, "has a question")
    assert "address" in bot.fill(bot.rita, asked, "Ask the supplier", address=f"{KIM}, a@b.example").body["errors"]
    bot.rita.submit({"address": f"Kim <{KIM}>", "wording": "Where is the data kept?"})
    agreement = reply(bot, card, "May this one mail")
    bot.rita.click(agreement, "Agree to send")
    bot.told(bot.rita, "your own request")
    bot.omar.click(agreement, "Agree to send")
    bot.told(bot.omar, "Only its requester and approvers")
    bot.settle()
    assert mailbox.mails == []

    bot.dev.click(agreement, "Agree to send")
    sent = mail(bot, mailbox, KIM, "A question from Quillon Ltd")
    pages = [web.get(sent.link).text, web.post(sent.link, data={"do": "approve"}).text]
    for text in (sent.text.replace(sent.link, ""), *(shown.partition("</style>")[2] for shown in pages)):
        assert "Where is the data kept?" in text
        assert not re.search("75|SUP-|DANA|Dana|RITA|rita|Spend", text)
    assert 'type="file"' in pages[0]
    assert "has reached Quillon" in web.post(sent.link, data={"comment": "In Dublin. <!channel>"}).text
    assert web.post(sent.link, data={"comment": "In Oslo."}).status_code == 410
    reply(bot, card, "The supplier answered")
    request_id = bot.run.service.queries.requests(1)[0]["request_id"]
    assert bot.run.service.queries.case(request_id).status == "NEEDS_INFO"

    mailbox.answers["typo@northstar.example"] = "550 No such user"
    bot.fill(bot.dana, bot.slack.current(card), "Ask the supplier", address="typo@northstar.example")
    reply(bot, card, "refused an address")
    bot.fill(bot.rita, asked, "Ask the supplier", address=KIM)
    bot.slack.wait(lambda: len([m for m in bot.slack.replies(card) if "agree" in m.text and m.buttons]) == 1)
    bot.rita.click(bot.told(bot.rita, "The supplier answered"), "Use as my answer")
    assert "In Dublin" in reply(bot, card, "Answered by <@URITA>").text
    bot.settle()
    assert len(mailbox.mails) == 1

    service, rita = bot.run.service, Caller("URITA", "terminal")
    secret = service.submit(a_request(supplier_name="Hush Works", confidential=True), rita).case.id
    bot.run.finish(secret)
    service.execute(secret, Ask(None, "Why?"), Caller("UDANA", "terminal"))
    assert service.execute(secret, SendOn("kim@example.com"), rita).refusal == "not_for_supplier"


def test_without_slack_a_request_goes_from_question_to_outcome_by_mail(mailbox, office, web, cli, page):  # noqa: F811
    office.rules(RULES)
    office.env = {name: value for name, value in office.env.items() if not name.startswith(("SLACK", "APPROVAL"))}
    bot = office.start(**mailbox.env(), GROUP_DIRECTORS=f"{CHAIR},{VICE}", GROUP_ADMINS="")
    service, request = bot.run.service, a_request(request_id="R1", annual_spend_usd=60000)
    service.submit(request, Caller(RITA, "terminal"))
    first = mail(bot, mailbox, RITA, "waits for your answer").link
    (sent,) = cli("mail", "ask", "R1", KIM, "--as", RITA, "--json", **bot.env).json["supplier_mails"]
    assert cli("mail", "agree", "R1", sent["number"], "--as", RITA, **bot.env).code == 1
    assert KIM in mail(bot, mailbox, VICE, "waits for an approver to agree").text
    assert "waits to be sent" in cli("mail", "agree", "R1", sent["number"], "--as", VICE, **bot.env).out

    page.set_viewport_size({"width": 360, "height": 740})

    def visit(link):
        page.goto(link)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    def press(button):
        page.get_by_role("button", name=button, exact=True).click()
        page.get_by_role("heading", name="Thank you").wait_for()

    visit(mail(bot, mailbox, KIM).link)
    page.get_by_label("Documents").set_input_files({"name": "msa.txt", "mimeType": "text/plain", "buffer": CONTRACT})
    press("Send answer")
    assert service.queries.case("R1").attachments == ()
    answered = mail(bot, mailbox, RITA, "The supplier answered")
    assert f"\nFrom {KIM}" in answered.text
    visit(answered.link)
    press("Use as my answer")
    assert web.get(first).status_code == 410

    stale = mail(bot, mailbox, VICE, "your turn").link
    service.amend("R1", {"purpose": "Charts"}, Caller(RITA, "terminal"))
    web.post(mail(bot, mailbox, VICE, "your turn", 2).link, data={"do": "ask", "comment": "Which team?"})
    assert web.post(stale, data={"do": "reject", "comment": "No."}).status_code == 410
    assert web.post(mail(bot, mailbox, RITA, "waits for your answer", 2).link, data={"comment": "Sales."}).is_success
    visit(mail(bot, mailbox, VICE, "your turn", 3).link)
    press("Approve")
    assert f"Approved by {VICE}" in mail(bot, mailbox, RITA, "R1 was approved").text
    bot.settle()
    assert cli("verify", **bot.env).code == 0
    assert b"SupplierAnswered" in service.queries.evidence("R1", None)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_wrong_password_or_an_unknown_certificate_sends_nothing(mailbox, tmp_path):
    def refusal(url):
        with pytest.raises(Unavailable) as error, Smtp(parse_server(url), "a@example.com").session():
            pass
        return str(error.value)

    assert "refused the user or the password" in refusal(f"smtp://bot:wrong@127.0.0.1:{mailbox.port}")
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with Mailbox(tls) as box:
        assert "cannot be trusted" in refusal(f"smtps://127.0.0.1:{box.port}")


def test_an_address_is_read_as_it_is_pasted_and_its_domain_must_match_exactly():
    for pasted in (" kim@Example.COM,", "Kim Lee <kim@example.com>", "mailto:kim@example.com"):
        assert parse_address(pasted) == "kim@example.com"
    assert is_within("Kim@EXAMPLE.com", ["example.com"])
    for other in ("kim@eu.example.com", "kim@example.com.test", "kim@notexample.com", "a%b.test@example.com"):
        assert not is_within(other, ["example.com"])
    for bad in ("", "kim", "a@b.test\r\nBcc: c@d.test", "a@b.test,c@d.test", '"a@b.test"@example.com', "k@exämple.com"):
        with pytest.raises(InputError):
            parse_address(bad)


def test_a_bad_setting_is_named_without_its_secret():
    for url in ("mail.example.com", "smtp://bot:hunter2/x@mail.example.com", "https://mail.example.com:1"):
        with pytest.raises(SetupError, match="SMTP_URL: write smtp://") as error:
            parse_settings({"SMTP_URL": url})
        assert "hunter2" not in str(error.value)
    with pytest.raises(SetupError, match="MAIL_FROM"):
        parse_settings({"MAIL_FROM": "a@example.com\nBcc: b@example.com"})
    with pytest.raises(SetupError, match="no wildcard"):
        parse_rules(RULES.replace("Example.COM", "*.example.com").replace("name =", 'policy = "P"\nname ='))


def test_an_approver_corrects_a_term_by_link_and_the_next_mail_names_them(mailbox, office, web):
    bot = office.rules(RULES).start(**mailbox.env(), GROUP_DIRECTORS=CHAIR)
    bot.run.service.submit(a_request(), Caller("URITA", "terminal"), files=[Upload("msa.txt", CONTRACT)])
    link = mail(bot, mailbox, CHAIR, "your turn").link
    assert "Governing law: Delaware" in web.get(link).text
    form = {"do": "correct", "term": "term_months", "value": "2 years", "comment": "Clause 2."}
    assert "Give whole months" in web.post(link, data=form | {"value": "long"}).text
    assert "A term was corrected by" in web.post(link, data=form).text
    assert f"24 months, corrected by {CHAIR}" in mail(bot, mailbox, CHAIR, "your turn", 2).text
