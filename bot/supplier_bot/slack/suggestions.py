"""Opens the request form, filled in from a sentence, a pasted quote or the files of a message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from slack_bolt import Ack

from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.service.requests import Service
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError, SupplierError
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.buttons import Body, form_origin
from supplier_bot.slack.command_text import MAX_COMMAND_CHARS, unescape
from supplier_bot.slack.files import download
from supplier_bot.slack.inbox import Inbox
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views.blocks import Block
from supplier_bot.slack.views.forms import SHARED, request_form
from supplier_bot.slack.views.suggestions import reading_view, with_notes
from supplier_bot.wording.forms import reading_in_words


@dataclass(frozen=True)
class Said:
    text: str
    files: Sequence[Body] = ()
    given: Mapping[str, str] = field(default_factory=dict)  # Answers typed as key=value. They win over the reading.


class Suggestions:
    def __init__(self, service: Service, api: SlackApi, inbox: Inbox, modals: Modals) -> None:
        self._service, self._api, self._inbox, self._modals = service, api, inbox, modals

    def shortcut(self, ack: Ack, body: Body) -> None:
        self._open(body, lambda: _said_in(body["message"]))
        ack()

    def click(self, ack: Ack, body: Body) -> None:
        self._open(body, lambda: self._find(*body["actions"][0]["value"].split("|")))
        ack()

    def sentence(self, body: Body, text: str, given: Mapping[str, str]) -> None:
        self._open(body, lambda: Said(text, given=given))

    def skip(self, ack: Ack, body: Body) -> None:
        """Shows the empty form. That changes the view's hash, so a late reading cannot replace what is then typed."""
        origin, _ = form_origin(body)
        form = request_form(self._service.form.typed_fields({}), {}, {}, {"response_url": origin.response_url})
        self._modals.replace(body["view"], form, origin)
        ack()

    def _open(self, body: Body, said: Callable[[], Said]) -> None:
        origin = Origin(body.get("user_id") or body["user"]["id"], body.get("response_url"))
        waiting = reading_view({"response_url": origin.response_url})
        self._modals.open(
            body["trigger_id"],
            lambda: waiting,
            origin,
            lambda: self._inbox.why_not(origin),
            lambda: self._filled(said(), origin),
        )

    def _find(self, channel: str, thread_ts: str, ts: str) -> Said:
        """Reads a direct message again. One that cannot be had says nothing, so the form opens empty."""
        where = {"channel": channel, "ts": thread_ts, "oldest": ts, "latest": ts, "inclusive": True}
        try:
            messages = self._api.call("conversations.replies", **where)["messages"]
        except SlackFault:
            messages = []
        return _said_in(next((message for message in messages if message["ts"] == ts), {}))

    def _filled(self, said: Said, origin: Origin) -> Block:
        fetched, faults = self._fetch(said.files)
        try:
            answers = self._service.suggest(said.text, list(fetched.values()), origin.caller)
        except SupplierError as error:
            answers = {}
            faults.append(str(error))
        shared = {file_id: upload.attachment.name for file_id, upload in fetched.items()}
        carried = {"response_url": origin.response_url, SHARED: shared}
        typed = self._service.kinds.propose({**answers, **said.given}, origin.caller)
        form = request_form(self._service.form.typed_fields(typed), typed, {}, carried, [*shared.values()])
        attached = [f"📎 {name} is attached." for name in shared.values()]
        return with_notes(form, [reading_in_words(answers), *attached, *(f"⚠️ {fault}" for fault in faults)])

    def _fetch(self, files: Sequence[Body]) -> tuple[dict[str, Upload], list[str]]:
        """Downloads the files by their ids, and says why any is left out."""
        fetched, faults = {}, []
        for file in files[:MAX_ATTACHMENTS]:
            name = str(file.get("name", "A file"))
            try:
                fetched[file["id"]] = Upload(name, download(self._api, file, MAX_FILE_BYTES))
            except InputError as error:
                faults.append(f"{name} is not attached. {error}")
            except SlackFault:
                faults.append(f"Slack did not hand over {name}. Attach it below.")
        if files[MAX_ATTACHMENTS:]:
            faults.append(f"A request can have {MAX_ATTACHMENTS} files, so the rest are left out.")
        return fetched, faults


def _said_in(message: Body) -> Said:
    return Said(unescape(message.get("text") or "")[:MAX_COMMAND_CHARS], message.get("files") or ())
