"""Files in forms, and the bot's downloads and uploads."""

import httpx
import pytest
from playwright.sync_api import expect

from supplier_agent.text.errors import InputError
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.files import download, upload
from tests.sandbox.bolt_app import error_of
from tests.sandbox.samples import field, modal, options
from tests.standins.loopback import Drip, Raw, StandIn

PDF = b"%PDF-1.7\n\xff\x00"
FORM = modal(
    field("Attachments", "file_input", filetypes=["pdf", "txt"], max_files=2),
    field("Keep", "checkboxes", options=options("Old", "Older"), initial_options=options("Old")),
)


class FileHost(StandIn):
    def __init__(self, reply):
        self.reply, self.paths = reply, []

    def respond(self, path, headers, body):
        self.paths.append(path)
        return self.reply

    def download(self, **more):
        return download(SlackApi("xoxb-test", f"{self.url}/api/"), {"url_private": f"{self.url}/f"}, 100, **more)


@pytest.fixture
def api(slack):
    return SlackApi(slack.env()["SLACK_BOT_TOKEN"], slack.env()["SLACK_API_URL"])


@pytest.fixture
def submitted(app, client, rita):
    """What the app hears of the form, which Rita has open."""
    states = []
    app.command("/supplier-request")(
        lambda ack, body: (client.views_open(trigger_id=body["trigger_id"], view=FORM), ack())
    )
    app.view("form")(lambda ack, view: (states.append(view["state"]["values"]), ack()))
    rita.command()
    return states


@pytest.fixture
def file(rita, submitted):
    rita.submit({"attachments": [("Vertrag ü/1.pdf", PDF)]})
    return submitted[0]["attachments"]["value"]["files"][0]


def test_an_attached_file_is_downloaded_as_it_was(api, file):
    assert (file["name"], file["mimetype"], file["size"]) == ("Vertrag ü/1.pdf", "application/pdf", 11)
    assert download(api, file, 11) == PDF
    assert download(api, {"id": file["id"], "file_access": "check_file_info"}, 11) == PDF


def test_the_address_for_viewing_a_pdf_redirects_as_in_slack(api, file):
    reply = httpx.get(file["url_private"], headers={"Authorization": f"Bearer {api.client.token}"})
    assert reply.status_code == 302


@pytest.mark.parametrize(
    ("values", "kept"), [({}, ["old"]), ({"keep": []}, []), ({"keep": ["old", "older"]}, ["old", "older"])]
)
def test_boxes_are_ticked_and_files_left_out(rita, submitted, values, kept):
    rita.submit(values)

    assert [option["value"] for option in submitted[0]["keep"]["value"]["selected_options"]] == kept
    assert submitted[0]["attachments"]["value"] == {"type": "file_input", "files": []}


def test_the_client_refuses_too_many_too_large_and_other_files(rita, submitted):
    tries = [[("a.pdf", PDF)] * 3, [("a.pdf", bytes(10 * 2**20 + 1))], [("a.png", PDF)]]

    assert [rita.submit({"attachments": files}).errors["attachments"] for files in tries] == [
        "Attach at most 2 files.",
        "a.pdf is larger than 10 MB.",
        "a.png is not one of these types: pdf, txt.",
    ]
    assert submitted == []


def test_a_file_input_needs_a_modal_and_the_scope(slack, client, rita, submitted):
    home = {"type": "home", "blocks": FORM["blocks"]}
    assert error_of(client.chat_postMessage, channel=slack.channel, text="x", blocks=FORM["blocks"]) == "invalid_blocks"
    assert error_of(client.views_publish, user_id=rita.id, view=home) == "invalid_arguments"
    slack.revoke_scope("files:read")
    assert error_of(client.views_update, view_id=rita.modal().id, view=FORM) == "missing_scope"


def test_a_file_over_the_limit_is_refused_whatever_size_it_claims(api, file):
    for described in (file, file | {"size": 1}):
        with pytest.raises(InputError, match="larger than 10 bytes"):
            download(api, described, 10)


def test_a_deleted_file_is_asked_for_again(slack, api, file):
    slack.delete_file(file["id"])

    for described in (file, {"id": file["id"]}):
        with pytest.raises(InputError, match="no longer in Slack"):
            download(api, described, 100)


def test_an_attached_web_page_is_fetched():
    with FileHost(Raw(200, "<html>", {"Content-Type": "text/html", "Content-Disposition": "attachment"})) as host:
        assert host.download() == b"<html>"


def test_the_sign_in_page_is_not_taken_for_the_file(slack, api, file):
    slack.revoke_scope("files:read")

    for described in (file, {"id": file["id"]}):
        with pytest.raises(InputError, match="files:read"):
            download(api, described, 1000)


@pytest.mark.parametrize(
    ("fault", "code"), [({}, "ratelimited"), ({"error": "fatal_error"}, "no_answer"), ({"drop": True}, "no_answer")]
)
def test_a_passing_fault_can_be_tried_again(slack, api, file, fault, code):
    slack.fail("url_private", **fault)

    with pytest.raises(SlackFault, match=code):
        download(api, file, 100)
    assert download(api, file, 100) == PDF


def test_the_token_goes_to_no_other_host(slack, api):
    with FileHost(Raw(200, PDF)) as other:
        for url in (f"{other.url}/f", f"{slack.url}@{other.url.removeprefix('http://')}/f"):
            with pytest.raises(InputError, match="not stored in Slack"):
                download(api, {"url_private": url}, 100)
    assert other.paths == []


def test_a_redirect_is_not_followed():
    with FileHost(Raw(302, headers={"Location": "/sign-in"})) as host, pytest.raises(InputError, match="files:read"):
        host.download()
    assert host.paths == ["/f"]


def test_a_download_that_never_ends_is_given_up():
    with FileHost(Drip(b"HTTP/1.1 200 OK\r\nX-Slow: ")) as host, pytest.raises(SlackFault, match="no_answer"):
        host.download(deadline=0.2)


def test_an_upload_is_shown_in_the_channel_or_the_dm(slack, api, rita):
    large = PDF * 300_000
    upload(api, slack.channel, "memo.pdf", large, "The memo.")
    upload(api, rita.dm_channel, "all.csv", b"a,b", "")

    assert [(message.text, message.files) for message in slack.messages()] == [("The memo.", [("memo.pdf", large)])]
    assert [message.files for message in rita.dms()] == [[("all.csv", b"a,b")]]
    assert slack.violations == []


def test_files_are_picked_and_saved_in_the_browser(page, slack, api, submitted):
    upload(api, slack.channel, "Memo ü.pdf", PDF, "The memo.")
    picked = {"a.pdf": PDF * 300_000, "empty.txt": b""}
    page.goto(slack.url)
    form = page.get_by_role("dialog")

    form.get_by_label("Attachments").set_input_files(
        [{"name": name, "mimeType": "application/pdf", "buffer": data} for name, data in picked.items()]
    )
    form.get_by_role("button", name="Submit").click()
    expect(form).to_be_hidden()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Memo ü.pdf").click()

    files = submitted[0]["attachments"]["value"]["files"]
    assert {file["name"]: download(api, file, 2**22) for file in files} == picked
    assert (saved.value.suggested_filename, saved.value.path().read_bytes()) == ("Memo ü.pdf", PDF)


def test_a_failed_upload_says_why_and_shows_nothing(slack, api):
    with pytest.raises(InputError, match="empty"):
        upload(api, slack.channel, "memo.pdf", b"", "")
    slack.fail("upload_url", error="fatal_error")
    with pytest.raises(SlackFault, match="no_answer"):
        upload(api, slack.channel, "memo.pdf", PDF, "")
    slack.set_bot_in_channel(False)
    with pytest.raises(SlackFault, match="not_in_channel"):
        upload(api, slack.channel, "memo.pdf", PDF, "")
    assert slack.messages() == []
