"""The Bolt app. A listener parses, hands over and acknowledges; it holds no rule and waits for no network."""

import logging
import re
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

from slack_bolt import Ack, App, BoltContext, BoltResponse
from slack_bolt.authorization import AuthorizeResult

from supplier_agent.domain.form.request import ID_KEYS, ID_PATTERN
from supplier_agent.domain.form.words import inline_facts
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.service.form import Form
from supplier_agent.text.errors import FieldErrors, Unavailable
from supplier_bot.jobs.doors import database_fault
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.slack.api import SlackApi
from supplier_bot.slack.buttons import ACTION_IDS, Body, Buttons, delivery, form_origin
from supplier_bot.slack.command_text import MAX_COMMAND_CHARS, beside_a_sentence, meant_subcommand, subcommand, unescape
from supplier_bot.slack.inbox import Inbox
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.suggestions import Suggestions
from supplier_bot.slack.views.blocks import note
from supplier_bot.slack.views.forms import DETACH, MORE, chosen_files, redrawn, typed_values
from supplier_bot.slack.views.home import TURN_PAGE
from supplier_bot.slack.views.replies import HELP, usage
from supplier_bot.slack.views.suggestions import FROM_MESSAGE, SKIP_READING

log = logging.getLogger(__name__)


class Listeners:
    def __init__(self, form: Form, inbox: Inbox, modals: Modals, buttons: Buttons, suggestions: Suggestions) -> None:
        self._form, self._inbox, self._modals, self.buttons = form, inbox, modals, buttons
        self.suggestions = suggestions

    def command(self, ack: Ack, body: Body) -> None:
        text, origin = unescape(body.get("text") or ""), Origin(body["user_id"], body.get("response_url"))
        if len(text) > MAX_COMMAND_CHARS:
            ack(text=f"That is over the limit of {MAX_COMMAND_CHARS:,} characters. Shorten it, and send it again.")
            return
        asked = subcommand(text)
        if (given := beside_a_sentence(text, self._form.fields)) is not None:
            self.suggestions.sentence(body, text, given)
            ack()
        elif asked is None:
            self._request(ack, text, origin, body)
        elif asked.name == "help":
            ack(**asdict(HELP))
        elif asked.name in ("amend", "withdraw", "away", "suspend", "reinstate"):
            self.buttons.open(asked.name, asked.argument, origin, body["trigger_id"])
            ack()
        elif asked.name == "check":
            self._request(ack, asked.argument, origin, body, "check")
        else:
            self._inbox.accept(asked.name, delivery(body), origin, argument=asked.argument)
            ack()

    def _request(self, ack: Ack, text: str, origin: Origin, body: Body, action: str = "submit") -> None:
        fields = self._form.fields
        facts, errors = inline_facts(text, fields)
        if action == "check":
            facts.setdefault("supplier_name", "This supplier")
        typed, facts = facts, self._form.spell_out(facts, ask=False)
        errors = self._faults(facts) | errors
        meant = meant_subcommand(text) if action == "submit" else None
        if meant and text.lstrip()[0].islower():  # With a capital it may well be a supplier, so the form opens too.
            ack(**asdict(usage(meant)))
            return
        if not errors and not meant:
            self._inbox.accept(action, delivery(body), origin, facts=facts)
            ack()
            return
        unanswered = {field.name for field in fields if field.name not in facts}
        errors = {name: error for name, error in errors.items() if name not in unanswered}
        ids = {key: facts[key] for key in ID_KEYS if ID_PATTERN.fullmatch(facts.get(key, ""))}
        carried = {"action": action, "response_url": origin.response_url, **ids}
        form = partial(self.buttons.new_request, typed, errors, carried, origin)
        self._modals.open(body["trigger_id"], form, origin, lambda: self._inbox.why_not(origin))
        if errors:
            ack(**asdict(note("Nothing was submitted yet. Correct this in the form:", str(FieldErrors(errors)))))
        elif meant:
            ack(**asdict(usage(meant)))
        else:
            ack()

    def request_form(self, ack: Ack, body: Body) -> None:
        origin, carried = form_origin(body)
        action, typed = carried.get("action", "submit"), typed_values(body["view"])
        asked = {name for name in body["view"]["state"]["values"] if name not in (ATTACHMENTS, DETACH)}
        if action in ("amend", "answer"):
            # A field that was emptied is cleared, and one that the form does not show is left alone.
            facts = {name: typed.get(name) for name in asked}
            followers = {field.name for field in self._form.fields_for(facts) if field.when and field.required}
            errors = {name: error for name, error in self._faults(facts).items() if name in asked | followers}
            payload = {"request_id": carried["request_id"], "revision": carried["revision"]}
            action = "amend"
        else:
            facts = {**typed, **{key: carried.get(key) for key in ID_KEYS}}
            errors, payload = self._faults(facts), {}
        try:
            facts = self._form.spell_out(facts, ask=True)
        except FieldErrors as unclear:
            errors |= unclear.errors
        if not errors:
            self._inbox.accept(action, body["view"]["id"], origin, facts=facts, **payload, **chosen_files(body["view"]))
            ack()
        elif asked >= errors.keys():
            ack(response_action="errors", errors=errors)
        else:  # An answer calls for another question, or the pack changed while the form was open.
            ack(response_action="update", view=redrawn(body["view"], self._form.typed_fields(typed), errors))

    def form_changed(self, ack: Ack, body: Body) -> None:
        """Follows an answer on which the form depends, or a press of More."""
        more = body["actions"][0]["action_id"] == MORE
        self._modals.redraw(
            body["view"], lambda view: redrawn(view, self._form.typed_fields(typed_values(view)), {}, more=more)
        )
        ack()

    def _faults(self, facts: Mapping[str, object]) -> dict[str, str]:
        try:
            self._form.read(self._form.spell_out(facts, ask=False))
        except FieldErrors as faults:
            return faults.errors
        return {}

    def message(self, body: Body, event: Body) -> None:
        """Takes a DM or a mention as a question about policy, or in private as something to request."""
        private = event.get("channel_type") == "im"
        if event.get("bot_id") or event.get("subtype") not in (None, "file_share", "thread_broadcast"):
            return
        if private or event["type"] == "app_mention":
            # People from another company must not read our policies, so there the answer goes by DM.
            place = {} if body.get("is_ext_shared_channel") else {"channel": event["channel"]}
            origin = Origin(event["user"], thread_ts=event.get("thread_ts") or event["ts"], **place)
            text = (event.get("text") or "")[:MAX_COMMAND_CHARS]
            name = f"{event['channel']}:{event['ts']}"
            about = {"ts": event["ts"], "public": not private, "has_files": bool(event.get("files"))}
            asked = subcommand(text.rstrip("?! ")) if private else None
            if asked and asked.name == "status":
                self._inbox.accept("status", name, origin, argument=asked.argument)
            else:
                self._inbox.accept("ask", name, origin, argument=text, **about)

    def home_opened(self, event: Body) -> None:
        if event.get("tab") == "home":
            self._inbox.accept("home", event["user"], Origin(event["user"]), first=0)

    def home_paged(self, ack: Ack, body: Body) -> None:
        self._inbox.accept("home", delivery(body), Origin(body["user"]["id"]), first=int(body["actions"][0]["value"]))
        ack()


class Throttle:
    """Refuses a person who acts faster than any person does."""

    def __init__(self, limit: RateLimit, replies: Replies) -> None:
        self._limit, self._replies = limit, replies

    def check(self, body: dict[str, Any], context: BoltContext, next_: Callable[[], BoltResponse]) -> BoltResponse:
        user = context.user_id
        if user is None or self._limit.allows(user):
            return next_()
        words = f"Nothing was done: that is over {self._limit.per_minute:,} actions in a minute. Wait, then try again."
        if "command" in body:
            return BoltResponse(status=200, body={"text": words})
        if body.get("type") == "view_submission":  # The form stays open, so nothing typed is lost.
            first = next(iter(body["view"]["state"]["values"]))
            return BoltResponse(status=200, body={"response_action": "errors", "errors": {first: words}})
        origin = Origin(user, body.get("response_url"))
        self._replies.send(origin, note(words), once=f"throttled:{user}:{int(time.time() // 60)}")
        return BoltResponse(status=200, body="")


def _is_in_form(body: Body) -> bool:
    action = body["actions"][0]
    in_form = (body.get("view") or {}).get("callback_id") == "request"
    return in_form and (action["type"] != "button" or action["action_id"] == MORE)


def _on_error(error: Exception) -> BoltResponse:
    """Withholds the acknowledgement, so that Slack tells the person that it did not go through."""
    cause = database_fault(error) or (error if isinstance(error, Unavailable) else "")
    log.error("A Slack request was not stored, so it was not acknowledged. %s", cause, exc_info=error)
    return BoltResponse(status=500, body="")


def build_app(api: SlackApi, signing_secret: str | None, listeners: Listeners, throttle: Throttle) -> App:
    me = api.identity
    bot = AuthorizeResult(
        enterprise_id=None, team_id=me.team_id, bot_token=api.client.token, bot_user_id=me.user_id, bot_id=me.bot_id
    )
    bolt_log = logging.getLogger("slack_bolt")
    bolt_log.setLevel(logging.ERROR)  # Its warnings quote whole payloads.
    app = App(
        logger=bolt_log,
        name="supplier-bot",
        client=api.client,
        signing_secret=signing_secret or uuid.uuid4().hex,  # Socket Mode signs nothing, and serves no HTTP route.
        authorize=lambda: bot,
        process_before_response=True,  # Listeners run in the caller's thread; Bolt's own pool has only five.
    )
    app.error(_on_error)
    app.use(throttle.check)
    app.command("/supplier-request")(listeners.command)
    app.view("request")(listeners.request_form)
    app.event("message")(listeners.message)
    app.event("app_mention")(listeners.message)
    app.event("app_home_opened")(listeners.home_opened)
    # This comes before the buttons, since a pack's field may have the name of one.
    app.action(re.compile(".+"), matchers=[_is_in_form])(listeners.form_changed)
    for name in ACTION_IDS:
        app.action(name)(listeners.buttons.click)
    app.action(TURN_PAGE)(listeners.home_paged)
    app.shortcut(FROM_MESSAGE)(listeners.suggestions.shortcut)
    app.action(FROM_MESSAGE)(listeners.suggestions.click)
    app.action(SKIP_READING)(listeners.suggestions.skip)
    app.view("dialog")(listeners.buttons.dialog)
    return app
