"""The second half of the wiring: the jobs, timers and doors of `serve`."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from starlette.types import ASGIApp

from supplier_agent.diligence.rescreen import rescreen
from supplier_agent.register import renewals
from supplier_agent.store.queue import announcements
from supplier_agent.store.queue.jobs import TIMERS, Job
from supplier_agent.store.queue.messages import PostedMessages
from supplier_agent.store.queue.pacing import Pacer
from supplier_agent.store.rebuild import counts_differ, rebuild
from supplier_agent.text.errors import SetupError
from supplier_bot.admin.evaluation import evaluate
from supplier_bot.jobs.pack_watch import watch_pack
from supplier_bot.jobs.recurring import FIRST_LOOK_SECONDS, tidy, watch_groups, watch_renewals
from supplier_bot.jobs.sanctions_updates import SanctionsUpdates
from supplier_bot.jobs.sealing import Sealing
from supplier_bot.jobs.webhook import Webhook
from supplier_bot.jobs.worker import Handler, Watcher, Worker
from supplier_bot.mail.links import LINK_PATH, Links
from supplier_bot.mail.mailer import Mailer
from supplier_bot.monitoring.health import Health
from supplier_bot.monitoring.metrics import Metrics
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.slack.alerts import Alerts, alert_admins
from supplier_bot.slack.buttons import Buttons
from supplier_bot.slack.connection import dispatch_signed, link_state, open_socket
from supplier_bot.slack.dashboard import send_link
from supplier_bot.slack.desk import Desk
from supplier_bot.slack.evidence import send_evidence
from supplier_bot.slack.forwarding import Forwarding
from supplier_bot.slack.inbox import Inbox
from supplier_bot.slack.listeners import Listeners, build_app
from supplier_bot.slack.modals import Modals
from supplier_bot.slack.publisher import Publisher
from supplier_bot.slack.questions import Questions
from supplier_bot.slack.replies import Replies
from supplier_bot.slack.sweeper import Sweeper
from supplier_bot.slack.throttle import Throttle
from supplier_bot.slack.views.blocks import note
from supplier_bot.web.api.app import api_door
from supplier_bot.web.app import build_web, slack_door
from supplier_bot.web.dashboard.app import dashboard_door
from supplier_bot.web.dashboard.entry import PATH as DASHBOARD
from supplier_bot.web.links import link_door
from supplier_bot.web.server import Server

if TYPE_CHECKING:
    from collections.abc import Callable

    from supplier_bot.wiring import Runtime

# Threads for each lane. Lanes keep a click from waiting behind a model call or a slow post.
LANES = {
    "clicks": 4,
    "commands": 4,
    "decide": 2,
    "assess": 4,
    "publish": 4,
    "replies": 4,
    "questions": 4,
    "files": 2,
    "outside": 2,
    "webhook": 2,
    "slow": 1,
    TIMERS: 4,
}
log = logging.getLogger(__name__)


class Serving:
    def __init__(self, run: Runtime, cleanup: ExitStack) -> None:
        self._run, self._settings, self._enter = run, run.settings, cleanup.enter_context
        self._handlers: dict[str, Handler] = {"publish": self._publish}
        # Such jobs may be left from a time when Slack, mail or the webhook was set up.
        self._handlers |= dict.fromkeys(("sweep", "mail", "announce", "webhook"), lambda _: None)
        self._watchers: list[Watcher] = []
        self._followers: list[str] = []  # Jobs that run after each visible change to a request.
        self._show: Handler = lambda _: None
        self._doors: dict[str, ASGIApp] = {}
        self._limit = RateLimit(run.settings.rate_limit_per_minute)

    def start(self) -> Server:
        run, s = self._run, self._settings
        if faults := s.serve_faults():
            raise SetupError("\n".join([*faults, "Set these in .env. To try it with no settings: supplier-bot demo"]))
        _ = run.cases, run.workflow, run.service, run.tokens  # Built before any thread can ask for them.
        if counts_differ(run.database):
            rebuild(run.cases)
        if s.uses_slack:
            run.slack.sign_in()
        run.live_pack.warm()
        run.sanctions.warm()
        server = Server(s.listen_host, s.port)
        run.public_url = (s.public_url or server.url).rstrip("/")

        self._own_work()
        self._rest()
        self._dashboard()
        self._mail()
        connect = self._slack() if s.uses_slack else None
        metrics = Metrics(run.database, run.jobs)
        run.jobs.retry_failed()
        worker = self._enter(Worker(run.jobs, self._handlers, LANES, (metrics.watch, *self._watchers)))
        health = Health(run.database, worker, connect() if connect else None)
        return self._enter(server.serving(build_web(health, metrics, self._doors)))

    def _recur(self, kind: str, handler: Handler, first_in: float = 0) -> None:
        self._handlers[kind] = handler
        with self._run.database.write() as connection:
            self._run.jobs.queue(connection, kind, "recurring", {}, TIMERS, first_in)

    def _publish(self, job: Job) -> None:
        """Each follower is a job of its own, so that no service can hold up another."""
        for kind in self._followers:
            self._run.jobs.add(kind, job.payload["request_id"], job.payload, "outside")
        self._show(job)

    def _own_work(self) -> None:
        run, s, alert = self._run, self._settings, partial(alert_admins, self._run.cases)
        self._handlers |= {
            "drive": run.drive,
            "wake": lambda job: run.cases.wake_now(job.payload["request_id"]),
            "hand_over": run.delegations.hand_over,
            "alert": lambda job: log.error("%s", job.payload["text"]),
        }
        again = partial(rescreen, run.cases, run.sanctions, run.directory)
        self._recur(
            "lists", SanctionsUpdates(run.sanctions, s.sanctions_addresses, s.sanctions_update_hours, again, alert).run
        )
        self._recur(renewals.JOB, partial(watch_renewals, run.renewals, s.renewal_warning_days))
        self._recur("tidy", partial(tidy, run.database))
        self._recur("groups", partial(watch_groups, run.cases, run.directory), FIRST_LOOK_SECONDS)
        self._recur("seal", Sealing(run.cases, run.seal_posts).attend, 60)
        self._enter(watch_pack(run.live_pack, self._alert))

    def _dashboard(self) -> None:
        run = self._run
        self._doors[DASHBOARD] = dashboard_door(run.service, run.directory, run.dashboard_entry, self._limit)

    def _rest(self) -> None:
        run, s = self._run, self._settings
        self._doors["/api"] = api_door(run.service, run.asker, run.tokens, self._limit, run.public_url)
        if s.webhook_url and s.webhook_secret:
            webhook = Webhook(run.cases, s.webhook_url, s.webhook_secret)
            self._handlers |= {"announce": webhook.announce, "webhook": webhook.deliver}
            self._followers.append("announce")
        else:
            announcements.switch_off(run.database)

    def _mail(self) -> None:
        run = self._run
        if run.smtp:
            links = Links(run.tokens, run.service, run.directory, run.public_url)
            self._doors[LINK_PATH] = link_door(links, run.service, self._limit, run.smtp.company)
            self._handlers["mail"] = Mailer(run.cases, run.directory, links, run.smtp, self._alert).deliver
            self._followers.append("mail")

    def _alert(self, line: str, detail: str) -> None:
        alert_admins(self._run.cases, line + detail, note(line, detail))

    def _slack(self) -> Callable[[], Callable[[], str]]:
        """Sets up Slack's jobs. What it returns lets Slack in, once they can run, and gives the link's state."""
        run, s = self._run, self._settings
        groups = partial(run.workspace.describe, run.directory)
        posts, pacer = PostedMessages(run.database), Pacer(run.database, s.slack_post_interval)
        replies = Replies(run.slack, run.database, run.jobs, pacer)
        alerts = Alerts(run.cases, run.directory, replies)
        inbox = Inbox(run.service, run.slack, run.jobs, replies, groups, partial(evaluate, run))
        inbox.offer("ask", Questions(run.service, run.asker, run.slack).answer)
        inbox.offer("dashboard", partial(send_link, run.dashboard_entry, replies))
        inbox.offer("evidence", partial(send_evidence, run.service, run.workspace))
        modals = Modals(run.slack, replies)
        forwarding = Forwarding(run.service, inbox, modals)
        for kind, action in {**Desk(run.service, run.slack, replies).actions, **forwarding.actions}.items():
            inbox.offer(kind, action)
        publisher = Publisher(
            run.cases, posts, pacer, run.workspace, groups, alerts, s.approval_channel or "", run.directory.has_mail
        )
        self._show = publisher.publish
        self._handlers |= {"reply": replies.deliver, "alert": alerts.deliver, **inbox.handlers}
        self._watchers.append(alerts.watch)
        self._recur("sweep", Sweeper(publisher, posts, run.slack).sweep)

        def connect() -> Callable[[], str]:
            self._enter(modals)
            form = run.service.form
            listeners = Listeners(form, inbox, modals, Buttons(run.cases, form, inbox, modals))
            app = build_app(run.slack, s.slack_signing_secret, listeners, Throttle(self._limit, replies))
            for name in forwarding.actions:
                app.action(name)(forwarding.click)
            socket = self._enter(open_socket(app, run.slack, s.slack_app_token)) if s.slack_app_token else None
            if socket is None:
                self._doors["/slack"] = slack_door(partial(dispatch_signed, app))
            return partial(link_state, run.slack, socket)

        return connect
