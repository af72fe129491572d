"""A request's files: who gets them at each door, and how they pass to the request that replaces it."""

import json
import re

import httpx

from supplier_agent.domain.approval.actions import Reject
from supplier_agent.domain.approval.people import Caller
from tests.diligence.test_requests import INSURED, NOTICE, RITA, certificate, contract, fill_in, submit
from tests.files.test_documents import docx, lines, paragraph, pdf, run
from tests.harness import SMALL, a_request
from tests.web.rest import client, failure, token_for
from tests.web.test_dashboard import signed_in

CHAIR = "chair@example.com"
PAGE = b"<!doctype html><script>alert(1)</script>"
FORM = {
    "supplier_name": "Northstar Analytics",
    "annual_spend_usd": "75k",
    "handles_customer_data": "no",
    "security_review_complete": "no",
    "sanctions_screening": "clear",
    "purpose": "Typed with care",
}


def newest(bot):
    bot.settle()
    return bot.run.service.queries.case(bot.run.service.queries.requests(1)[0]["request_id"])


def names(case):
    return [file.name for file in case.attachments]


def test_pdf_and_word_files_from_slack_are_read_handed_to_approvers_and_kept_on_resubmitting(office):
    bot = office.rules(NOTICE).start()
    clauses = [*filter(None, contract(60).decode().splitlines())]
    files = [
        ("msa.pdf", pdf(lines(*((10, clause) for clause in clauses)))),
        ("insurance.docx", docx("".join(paragraph(run(line)) for line in certificate().decode().splitlines()))),
    ]
    card = fill_in(bot, SMALL, attachments=files)
    assert "at least 60 days before" in card.text
    assert "msa.pdf, insurance.docx" in card.text
    assert all(kind in bot.details(card) for kind in ("msa.pdf: contract", "insurance.docx: insurance certificate"))

    for person, words in ((bot.dana, "are in your direct messages"), (bot.omar, "no such request")):
        person.click(card, "Get the files")
        bot.told(person, words)
    assert [file for message in bot.dana.dms() for file in message.files] == files
    assert not any(message.files for message in bot.omar.dms() + bot.slack.messages())

    bot.reject(bot.dana, card)
    bot.rita.click(bot.told(bot.rita, "was rejected"), "Resubmit")
    assert "up to 10 MB" in bot.rita.modal().text
    bot.rita.submit({"_detach": ["insurance.docx"]})
    again = bot.slack.wait(lambda: bot.slack.messages()[1:])[0]
    assert "Days of notice: 60. This departs from policy" in again.text
    assert re.search(r"Removed or replaced since SUP-\S+: insurance.docx", again.text)
    assert names(newest(bot)) == ["msa.pdf"]


def test_readers_download_a_file_on_the_web_and_nobody_else_does(office, mailbox):
    office.rules('mail_domains = ["example.com"]\n' + NOTICE)
    bot = office.start(**mailbox.env(), GROUP_DIRECTORS=f"UDANA,{CHAIR}")
    case = submit(bot.run, ("Übersicht/1.html", PAGE), renewal_notice_days=30)
    here = f"/requests/{case.id}"
    dana, omar = (signed_in(bot.run, bot.url, person)[0] for person in ("UDANA", "UOMAR"))
    program, stranger = (client(bot, token_for(bot, person)) for person in ("UDANA", "UOMAR"))
    link = bot.slack.wait(lambda: mailbox.to(CHAIR, "your turn"))[0].link

    def linked(page):
        return page.url.join(re.search(r'href="([^"]+/attachments/[^"]+)"', page.text)[1])

    mailed = linked(httpx.get(link))
    for got in (
        dana.get(linked(dana.get(here))),
        program.get(f"{here}/attachments/Übersicht/1.html"),
        httpx.get(mailed),
    ):
        assert (got.content, got.headers["content-type"]) == (PAGE, "application/octet-stream")
        assert got.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%9Cbersicht%2F1.html"
        assert got.headers["x-content-type-options"] == "nosniff"
    (listed,) = program.get(here).json()["attachments"]
    path = f"{here}/attachments/{listed['sha256']}"
    assert (omar.get(path).status_code, failure(stranger.get(path))) == (404, (404, "not_found"))
    other = submit(bot.run, supplier_name="Larkspur Helpdesk", renewal_notice_days=30)
    assert program.get(path.replace(case.id, other.id)).status_code == 404
    for reader in (dana, program):
        assert "base64" in reader.get(f"{here}/evidence?with_files=true").json()["attachments"][0]

    refused = httpx.post(link, data={"do": "reject", "comment": "My words"}, files={"files": ("a", bytes(21_000_000))})
    assert (refused.status_code, "My words" in refused.text) == (413, True)
    assert httpx.post(link, data={"do": "reject", "comment": "No."}).status_code == 200
    assert httpx.get(mailed).status_code == 410


def test_the_form_keeps_what_was_typed_asks_for_its_file_and_carries_files_over(office):
    bot = office.rules(INSURED).start()
    rita, token = signed_in(bot.run, bot.url, "URITA")
    large = rita.post("/new", data=token | FORM, files={"_files": ("scan.pdf", bytes(51_000_000))}, timeout=60)
    assert large.status_code == 413
    assert all(words in large.text for words in ("Typed with care", "a form can carry 50 MB"))
    assert bot.run.service.queries.requests(1) == []

    rita.post("/new", data=token | FORM, files={"_files": ("msa.txt", contract(30))})
    case, why = newest(bot), "msa.txt (contract) is not the kind of document that is asked for."
    asked, answer = bot.told(bot.rita, why), f"/requests/{case.id}/answer"
    assert "attachments" in bot.fill(bot.rita, asked, "Answer").errors
    empty = rita.post(answer, data=token | {"_revision": "1"})
    assert (empty.status_code, "No file was chosen" in empty.text, why in empty.text) == (400, True, True)
    rita.post(answer, data=token | {"_revision": "1"}, files={"_files": ("cover.txt", certificate())})
    assert (newest(bot).revision, newest(bot).status) == (2, "PENDING")

    bot.run.service.execute(case.id, Reject(None, "Too dear."), Caller("UDANA", "terminal"))
    assert 'name="_detach" value="cover.txt"' in rita.get(f"/new?supersedes={case.id}").text
    rita.post("/new", data=token | FORM | {"_supersedes": case.id, "_detach": "msa.txt"})
    second = newest(bot)
    assert names(second) == ["cover.txt"]
    bot.run.service.execute(second.id, Reject(None, "Still too dear."), Caller("UDANA", "terminal"))
    program = client(bot, token_for(bot, RITA.id))
    assert program.post("/requests?detach=cover.txt", json=a_request(supersedes=second.id)).json()["attachments"] == []


def test_the_terminal_saves_a_file_and_evidence_with_files_verifies(cli, tmp_path):
    saved = tmp_path / "saved"
    for name, data in {"msa.txt": contract(60), "notes.txt": b"Notes."}.items():
        (tmp_path / name).write_bytes(data)
    cli("submit", a_request(request_id="R-1"), "--as", "URITA", "--attach", "msa.txt", "--attach", "notes.txt")
    (tmp_path / "msa.txt").write_bytes(contract(30))
    cli("amend", "R-1", "--as", "URITA", "--attach", "msa.txt")

    assert cli("attachment", "R-1", "msa.txt", "--as", "UOMAR", "--out", saved).code == 1
    assert "Its files: msa.txt, notes.txt" in cli("attachment", "R-1", "x", "--as", "UDANA", "--out", saved).err
    assert not saved.exists()
    assert cli("attachment", "R-1", "msa.txt", "--as", "UDANA", "--out", saved).code == 0
    assert saved.read_bytes() == contract(30)

    cli("evidence", "R-1", "--out", saved, "--with-files")
    first, notes, _ = json.loads(saved.read_text())["attachments"]
    assert (notes["base64"], cli("verify", saved).code) == ("Tm90ZXMu", 0)
    cli("attachment", "R-1", first["sha256"], "--as", "UDANA", "--out", saved)
    assert saved.read_bytes() == contract(60)

    cli("withdraw", "R-1", "--as", "URITA")
    again = cli("submit", a_request(supersedes="R-1"), "--as", "URITA", "--detach", "notes.txt", "--json").json
    assert [file["name"] for file in again["attachments"]] == ["msa.txt"]
