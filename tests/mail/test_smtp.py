"""Encryption, signing in and refusals, against a real SMTP server."""

import ssl

import httpx
import pytest

from supplier_agent.text.errors import Unavailable
from supplier_bot.mail.server import parse_server
from supplier_bot.mail.smtp import Smtp
from supplier_bot.settings import address
from tests.standins.mailbox import Mailbox
from tests.standins.tls import ELSEWHERE, certified, https_proxy

KIM = "kim.sender@relay.example"


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "loopback.pem"))
    return certified(tmp_path / "loopback.pem")


def send(url):
    with Smtp(parse_server(url), "suppliers@example.com").session() as deliver:
        return deliver(KIM, "Hello", "A test.")


@pytest.mark.parametrize(("scheme", "kind"), [("smtp", "starttls"), ("smtps", "tls")])
def test_mail_is_sent_after_signing_in_over_tls(trusted, scheme, kind):
    with Mailbox(**{kind: trusted}) as box:
        assert send(f"{scheme}://bot:p%2Fw@{ELSEWHERE}:{box.port}")
        with pytest.raises(Unavailable, match="refused the user or the password"):
            send(f"{scheme}://bot:wrong@{ELSEWHERE}:{box.port}")
    assert [mail.recipient for mail in box.mails] == [KIM]


def test_another_machine_gets_nothing_without_a_trusted_starttls(mailbox, tmp_path):
    with pytest.raises(Unavailable, match="does not offer TLS"):
        send(f"smtp://bot:p%2Fw@{ELSEWHERE}:{mailbox.port}")
    with Mailbox(starttls=certified(tmp_path / "unknown.pem")) as box, pytest.raises(Unavailable, match="be trusted"):
        send(f"smtp://bot:p%2Fw@{ELSEWHERE}:{box.port}")
    assert mailbox.mails == box.mails == []


def test_port_465_means_tls_from_the_start():
    urls = ("smtp://mail.example:465", "smtps://mail.example:2465", "smtp://mail.example")
    assert [parse_server(url).tls_from_start for url in urls] == [True, True, False]


def test_only_a_refusal_of_the_recipient_gives_a_mail_up(mailbox):
    url = mailbox.env()["SMTP_URL"]
    for answer in (
        "550 No such user",
        f"550 5.1.1 <{KIM}>: Recipient address rejected: User unknown in relay recipient table",
        "553 5.1.3 Bad address",
    ):
        mailbox.answers[KIM] = answer
        assert send(url) is False
    for answer in (
        "550 5.7.54 Not in an accepted domain",
        "553 5.7.1 Not owned by this user",
        "553 5.1.8 Domain not found",
        "550 relay not permitted",
    ):
        mailbox.answers[KIM] = answer
        with pytest.raises(Unavailable, match="does not let this user or sender send"):
            send(url)


def test_a_mailed_link_and_the_dashboard_work_behind_an_https_proxy(trusted, mailbox, office):
    rules = (
        'mail_domains = ["example.com"]\n[[rule]]\nname = "All"\nwhen = "true"\nthen = "approve"\nby = ["directors"]'
    )
    with (
        https_proxy(trusted, lambda: httpx.URL(office.url).port) as public,
        httpx.Client(verify=ssl.create_default_context(), trust_env=False, follow_redirects=True, timeout=30) as web,
    ):
        bot = office.rules(rules).start(**mailbox.env(), PUBLIC_URL=public, GROUP_DIRECTORS="chair@example.com")
        card = bot.ask()
        link = bot.slack.wait(lambda: mailbox.to("chair@example.com"))[0].link
        assert link.startswith(f"{public}/link/")
        assert "Northstar Analytics" in web.get(link).text
        assert web.post(link, data={"do": "approve"}).is_success
        bot.shows(card, "and recorded")

        inside = web.post(bot.run.dashboard_entry.link("URITA"))
        assert (inside.status_code, inside.url) == (200, f"{public}/dashboard/")
        assert [cookie.secure for cookie in web.cookies.jar] == [True]


def test_a_link_never_begins_with_every_interface():
    links = [address(host, 3000) for host in ("0.0.0.0", "::", "192.0.2.7")]
    assert links == ["http://127.0.0.1:3000", "http://[::1]:3000", "http://192.0.2.7:3000"]
