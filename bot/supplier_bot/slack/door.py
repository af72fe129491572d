"""Puts the Slack door together."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from supplier_agent.evals.report import Report
from supplier_bot.jobs.doors import PUBLISH, Door, Parts
from supplier_bot.jobs.worker import Handler
from supplier_bot.slack.alerts import Alerts
from supplier_bot.slack.buttons import Buttons
from supplier_bot.slack.connection import Connection
from supplier_bot.slack.handlers.contacts import ContactForm
from supplier_bot.slack.handlers.home import HomeTab
from supplier_bot.slack.handlers.people import People
from supplier_bot.slack.handlers.questions import Questions
from supplier_bot.slack.handlers.requests import Requests
from supplier_bot.slack.handlers.suppliers import Suppliers
from supplier_bot.slack.inbox import Handlers, Inbox
from supplier_bot.slack.listeners import Listeners, Throttle, build_app
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.publisher import Publisher
from supplier_bot.slack.replies import Replies
from supplier_bot.slack.suggestions import Suggestions
from supplier_bot.slack.workspace import SlackWorkspace


def slack_door(
    parts: Parts,
    channel: str,
    signing_secret: str | None,
    app_token: str | None,
    workspace: SlackWorkspace,
    dashboard_link: Callable[[str], str],
    evaluate: Callable[[], Report],
) -> Door:
    service, api, groups = parts.service, workspace.api, partial(workspace.describe, parts.directory)
    replies = Replies(api, parts.queue, parts.pacer)
    inbox, modals, alerts = Inbox(service, parts.queue, replies, groups), Modals(api, replies), Alerts(parts, replies)
    home = HomeTab(parts, api)
    publisher = Publisher(parts, workspace, groups, channel, home.follow)
    contact = ContactForm(parts.contacts, inbox, modals, replies)
    answered: Handlers = {
        **contact.handlers,
        **Requests(service, workspace, inbox, groups).handlers,
        **People(service, replies, dashboard_link, evaluate).handlers,
        **Suppliers(service).handlers,
        "home": home.show,
        "ask": Questions(service, parts.asker, api).answer,
    }
    handlers: dict[str, Handler] = {
        **dict.fromkeys(answered, partial(inbox.handle, answered)),
        PUBLISH: publisher.publish,
        "reply": replies.deliver,
        "redraw_home": home.redraw,
        "sweep": publisher.sweep,
    }
    suggestions = Suggestions(service, api, inbox, modals)
    listeners = Listeners(service.form, inbox, modals, Buttons(service, inbox, modals), suggestions)
    app = build_app(api, signing_secret, listeners, Throttle(parts.limit, replies))
    contact.listen(app)
    connection = Connection(app, api, app_token)

    def connect(cleanup: ExitStack) -> None:
        cleanup.callback(modals.close)
        connection.open(cleanup)

    return Door(handlers, connection.routes, (alerts.watch,), connect, {"slack": connection.state}, publisher.tell)
