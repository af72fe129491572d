"""A supplier's contact: its button, its modal and its job. The job carries only a name in the vault."""

import json
from functools import partial

from slack_bolt import Ack, App

from supplier_agent.service.payables.contacts import SupplierContacts
from supplier_agent.text.errors import FieldErrors, SupplierError
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.buttons import Body, form_origin
from supplier_bot.slack.inbox import Handlers, Inbox
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views import blocks as b
from supplier_bot.slack.views.forms import typed_values
from supplier_bot.slack.views.messages import CONTACT
from supplier_bot.wording.payables import contacts as words


class ContactForm:
    def __init__(self, contacts: SupplierContacts, inbox: Inbox, modals: Modals, replies: Replies) -> None:
        self._contacts, self._inbox, self._modals, self._replies = contacts, inbox, modals, replies
        self.handlers: Handlers = {CONTACT: self.give}

    def listen(self, app: App) -> None:
        app.action(CONTACT)(self.click)
        app.view(CONTACT)(self.submitted)

    def click(self, ack: Ack, body: Body) -> None:
        origin = Origin(body["user"]["id"], body.get("response_url"))
        self._modals.open(body["trigger_id"], partial(_form, body["actions"][0]["value"]), origin)
        ack()

    def submitted(self, ack: Ack, body: Body) -> None:
        (origin, carried), typed = form_origin(body), typed_values(body["view"])
        try:
            kept = self._contacts.keep_typed(carried["request_id"], typed.get("phone", ""), typed.get("email"))
        except SupplierError as error:
            errors = error.errors if isinstance(error, FieldErrors) else {"phone": str(error)}
            ack(response_action="errors", errors=errors)
            return
        self._inbox.accept(CONTACT, body["view"]["id"], origin, request_id=carried["request_id"], kept=kept)
        ack()

    def give(self, job: Job, origin: Origin) -> b.Content | None:
        given = self._contacts.give_typed(job.payload["request_id"], job.payload["kept"], origin.caller)
        if given is None:
            return None
        content = b.note("📇 Thank you.", words.given_in_words(given))
        if given.offered and given.offered.link:  # A queued reply would put its secret in the database.
            self._replies.send_now(origin, content.plus([b.section(b.mrkdwn(f"<{given.offered.link}>"))]))
            return None
        return content


def _form(request_id: str) -> b.Block:
    blocks = [
        b.section(b.plain(words.WHY)),
        b.text_input("phone", "Phone number", 40, hint=b.plain(words.PHONE_HINT)),
        b.text_input("email", "Mail address", 200, hint=b.plain(words.MAIL_HINT), optional=True),
    ]
    carried = json.dumps({"request_id": request_id})
    return b.modal("Supplier's contact", blocks, "Save", callback_id=CONTACT, private_metadata=carried)
