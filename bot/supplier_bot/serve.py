"""Starts the doors and the worker."""

from functools import partial

from supplier_agent.audit.groups import observe_groups
from supplier_agent.diligence.rescreen import rescreen
from supplier_agent.store.queue.kinds import DRIVE, HAND_OVER, RENEWALS, WAKE
from supplier_agent.store.rebuild import counts_differ, rebuild
from supplier_agent.store.upkeep import note_port, tidy
from supplier_agent.text.errors import SetupError
from supplier_bot.admin.evaluation import evaluate
from supplier_bot.jobs.books_sync import books_door
from supplier_bot.jobs.doors import Door
from supplier_bot.jobs.heartbeat import heartbeat_door
from supplier_bot.jobs.kinds import LANES
from supplier_bot.jobs.notifier import notices_door
from supplier_bot.jobs.pack_watch import watch_pack
from supplier_bot.jobs.rate_updates import RateUpdates
from supplier_bot.jobs.sanctions_updates import SanctionsUpdates
from supplier_bot.jobs.sealing import Sealing
from supplier_bot.jobs.webhook import webhook_door
from supplier_bot.jobs.worker import Handler, Worker
from supplier_bot.mail.mailer import mail_door
from supplier_bot.mail.suppliers import supplier_mail_door
from supplier_bot.monitoring.health import Health
from supplier_bot.monitoring.metrics import Metrics
from supplier_bot.slack.door import slack_door
from supplier_bot.web.app import build_web, web_door
from supplier_bot.web.server import Server
from supplier_bot.wiring import Runtime


def start(run: Runtime) -> Server:
    """Starts the whole bot. It drains and stops when the runtime closes."""
    server = listen(run)
    run.live_pack.warm()
    return server


def listen(run: Runtime) -> Server:
    """Starts all but policy search. A request that comes before search is ready waits for it in the worker."""
    s, enter = run.settings, run.cleanup.enter_context
    if faults := s.serve_faults():
        raise SetupError("\n".join([*faults, "Set these in .env. To try it with no settings: supplier-bot demo"]))
    _ = run.cases, run.workflow, run.service, run.tokens  # Built before any thread can ask for them.
    if counts_differ(run.database):
        rebuild(run.cases)
    if s.uses_slack:
        run.slack.sign_in()
    run.live_pack.pack_or(run.versions.last)
    run.sanctions.warm()
    server = Server(s.listen_host, s.port)
    note_port(run.database, server.port)
    run.public_url = (s.public_url or server.url).rstrip("/")

    doors, metrics = open_doors(run), Metrics(run.database, run.jobs)
    offered = {kind: handler for door in doors for kind, handler in door.handlers.items()}
    handlers = run.parts.queue.start(offered, {kind: test for door in doors for kind, test in door.has_work.items()})
    watchers = [watcher for door in doors for watcher in door.watchers]
    run.jobs.retry_failed()
    worker = enter(Worker(run.jobs, handlers, LANES, (metrics.watch, *watchers)))
    enter(watch_pack(run.reassess, run.versions, run.parts.queue))
    for door in doors:
        door.connect(run.cleanup)
    states = {name: state for door in doors for name, state in door.health.items()}
    routes = {path: app for door in doors for path, app in door.routes.items()}
    return enter(server.serving(build_web(Health(run.database, {"worker": worker.state, **states}), metrics, routes)))


def open_doors(run: Runtime) -> list[Door]:
    """Returns the bot's own work, and each door that is set up."""
    s, parts, entry = run.settings, run.parts, run.dashboard_entry
    doors = [_own_work(run), web_door(parts, entry, run.smtp), webhook_door(run.cases, s.webhook_url, s.webhook_secret)]
    doors.append(heartbeat_door(run.database, run.read_key, parts.queue.alert))
    if run.smtp:
        doors.append(mail_door(parts, run.smtp))
    if parts.contacts.is_on:
        doors.append(supplier_mail_door(parts.contacts.links, run.smtp))
    if parts.books_sync and run.books_connection:
        doors.append(books_door(parts.books_sync, parts.queue, run.books_connection.keep_alive))
    if s.uses_slack:
        given = (s.approval_channel or "", s.slack_signing_secret, s.slack_app_token)
        doors.append(slack_door(parts, *given, run.workspace, entry.link, partial(evaluate, run)))
    carriers = [door.carrier for door in reversed(doors) if door.carrier]  # Slack before mail.
    return [*doors, notices_door(parts, carriers)]


def _own_work(run: Runtime) -> Door:
    s, queue, again = run.settings, run.parts.queue, partial(rescreen, run.cases, run.sanctions, run.directory)
    handlers: dict[str, Handler] = {
        DRIVE: run.drive,
        WAKE: lambda job: run.cases.wake_now(job.payload["request_id"]),
        HAND_OVER: run.delegations.hand_over,
        RENEWALS: lambda _: run.renewals.warn(s.renewal_warning_days),
        "lists": SanctionsUpdates(
            run.sanctions, s.sanctions_addresses, s.sanctions_update_hours, again, run.details_rescreen.everyone, queue
        ).run,
        "rates": RateUpdates(run.rates, s.rates_url, s.rates_update_hours, queue).run,
        "tidy": lambda _: tidy(run.database),
        "groups": lambda _: observe_groups(run.cases, run.directory),
        "seal": Sealing(run.cases, run.seal_posts).attend,
    }
    return Door(handlers)
