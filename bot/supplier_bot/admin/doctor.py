"""Checks an installation. Each fault comes with its remedy."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import yaml

from supplier_agent.files.assets import asset
from supplier_agent.model.gemini import ModelError
from supplier_agent.people.directory import MAIL_ADDRESS
from supplier_agent.store.engines import database_fault
from supplier_agent.store.rebuild import counts_differ
from supplier_agent.store.vault import count_rows
from supplier_agent.text.errors import SupplierError
from supplier_agent.text.figures import counted
from supplier_bot.settings import env_slips
from supplier_bot.wiring import Runtime
from supplier_bot.wording.payables.books_notes import limits

Level = Literal["OK", "NOTE", "FAIL"]
Results = Iterator[tuple[Level, str]]


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Level
    message: str


def examine(run: Runtime) -> list[Finding]:
    checks = {"Settings": _settings, "Store": _store, "Jobs": _jobs, "Policy pack": _pack, "Model": _model}
    checks |= {"Sanctions lists": _lists, "Model spend": _spend, "Mail": _mail}
    if "payables" in run.settings.groups:
        checks |= {"Vault": _vault, "Payables": _payables, "Public registers": _registers}
    if run.settings.books:
        checks |= {"Vault": _vault, "Books": _books}
    findings = _findings(run, checks)
    if run.settings.slack_bot_token:
        token = _findings(run, {"Bot token": _bot_token})
        findings += token
        if token[0].level == "OK":
            findings += _findings(run, {"Scopes": _scopes, "Socket Mode": _socket, "Channel": _channel})
            findings += _findings(run, {"SLACK_MANAGER_FIELD": _manager_field})
            findings += _findings(run, {f"GROUP_{name.upper()}": partial(_group, name) for name in run.settings.groups})
    return findings


def examine_files(run: Runtime) -> list[Finding]:
    """Checks only the settings and the pack, which takes no store and no outside service."""
    return _findings(run, {"Settings": _settings, "Policy pack": _rules})


def _findings(run: Runtime, checks: Mapping[str, Callable[[Runtime], Results]]) -> list[Finding]:
    findings: list[Finding] = []
    for subject, check in checks.items():
        try:
            findings.extend(Finding(subject, *result) for result in check(run))
        except ModelError as error:
            findings.append(Finding(subject, "FAIL", f"{str(error).rstrip('.')}. {error.remedy}"))
        except Exception as error:
            if not (known := error if isinstance(error, SupplierError | OSError) else database_fault(error)):
                raise
            findings.append(Finding(subject, "FAIL", str(known)))
    return findings


def _settings(run: Runtime) -> Results:
    for fault in (*env_slips(), *run.settings.serve_faults()):
        yield "FAIL", fault
    if not run.settings.uses_slack:
        yield "NOTE", "Slack is not set up, so there are no cards. For Slack, set SLACK_BOT_TOKEN and APPROVAL_CHANNEL."
    if "admins" not in run.settings.groups:
        yield "NOTE", "GROUP_ADMINS is not set, so nobody gets alerts or can run `/supplier-request eval`."
    if run.settings.langsmith_tracing and not run.settings.langsmith_api_key:
        yield "NOTE", "LANGSMITH_TRACING is on without LANGSMITH_API_KEY. Set the key, or switch tracing off."


def _store(run: Runtime) -> Results:
    with run.database.write():
        pass
    yield "OK", f"writable, and signed with key {run.cases.ledger.key.id}. Keep a copy of the key."
    if counts_differ(run.database):
        yield "FAIL", "The request list or the records lack rows that the ledger has. Run `supplier-bot rebuild`."


def _vault(run: Runtime) -> Results:
    with run.database.read() as connection:
        count = count_rows(connection)
        key, damaged = run.vault.key(connection), run.vault.damaged(connection)
    if damaged:
        yield "FAIL", f"{damaged:,} of its {count:,} values are changed or damaged, and not used. Restore a backup."
    else:
        yield "OK", f"{count:,} values, encrypted with key {key.id} from {key.origin}. Keep a copy of the key."


def _payables(run: Runtime) -> Results:
    count = len(run.directory.active_members("payables"))
    if count < 2:
        yield "FAIL", "Too few: one person calls a supplier back, and another approves. Add people to GROUP_PAYABLES."
    elif count == 2:
        yield (
            "NOTE",
            "Two are too few if either enters the details or owns the supplier. Add a third to GROUP_PAYABLES.",
        )
    else:
        yield "OK", f"{count} people, so one can enter details, one call back and one approve."


def _books(run: Runtime) -> Results:
    if not (books := run.books):
        return
    yield "OK", f"connected to {books.company()} in {books.name}."
    for limit in limits(books.name, books.abilities()):
        yield "NOTE", limit
    if "payables" not in run.settings.groups:
        yield "NOTE", "GROUP_PAYABLES is not set, so bank accounts are neither written nor watched."


def _jobs(run: Runtime) -> Results:
    stuck = run.jobs.stuck()
    for key, failures, error in stuck[:20]:
        cause = (
            f"has failed {failures} times. {error}" if error else "has waited over five minutes. Is `serve` running?"
        )
        yield "FAIL" if error else "NOTE", f"{key} {cause}"
    if len(stuck) > 20:
        yield "NOTE", f"{len(stuck) - 20} more are stuck."
    if not stuck:
        yield "OK", f"none is stuck; {run.jobs.backlog()} queued."


def _pack(run: Runtime) -> Results:
    yield from _rules(run)
    if note := run.live_pack.index.sync(run.live_pack.pack.passages):
        yield "NOTE", note


def _rules(run: Runtime) -> Results:
    if source := run.live_pack.source:
        yield "NOTE", source
    for fault in run.live_pack.prose.skipped:  # First: a pack of prose alone fails the next line.
        yield "NOTE", f"Skipped: {fault}"
    pack = run.live_pack.pack
    yield "OK", f"{len(pack.gate.book.rules)} rules and {len(pack.passages)} passages, version {pack.version[:12]}."
    for group in sorted(pack.gate.book.groups - {"directors", *run.settings.groups}):
        yield "FAIL", f"A rule needs the group {group}. Set GROUP_{group.upper()}."


def _lists(run: Runtime) -> Results:
    remedy = "Run `supplier-bot sanctions update`, and set SANCTIONS_UPDATE_HOURS so that `serve` repeats it."
    states = run.sanctions.states()
    if not states:
        yield "NOTE", f"None is loaded, so no supplier is screened and the requester's word counts. {remedy}"
    elif stale := ", ".join(state.source for state in states if state.stale):
        yield "FAIL", f"Out of date: {stale}. No supplier is screened clear. {remedy}"
    else:
        yield "OK", f"{', '.join(state.edition for state in states)}."


def _registers(run: Runtime) -> Results:
    if run.registers is None:
        return
    for source in run.registers.sources:
        if fault := run.registers.fault(source):
            url = f"{source.name.upper().replace(' ', '_')}_URL"
            settings = f"COMPANIES_HOUSE_API_KEY and {url}" if source.name == "Companies House" else url
            yield "FAIL", f"{source.name}: {fault}, so its checks say unknown. Check {settings}, or try later."
        else:
            yield "OK", f"{source.name} answers."


def _model(run: Runtime) -> Results:
    if run.gemini is None:
        why = "LOCAL_ONLY is on" if run.settings.local_only else "GEMINI_API_KEY is not set"
        yield "NOTE", f"{why}, so a template writes the recommendations, and questions get passages, not answers."
    else:
        run.gemini.check()
        yield "OK", f"{run.gemini.model} answers."


def _spend(run: Runtime) -> Results:
    if run.gemini is None:
        return
    spent, cap = run.usage.today(), run.usage.daily_cap_usd
    yield "OK" if spent < cap else "NOTE", f"${spent:.4f} today (UTC), of a daily cap of ${cap:g}."
    for model in dict.fromkeys([run.settings.gemini_model, run.settings.gemini_fallback_model]):
        if model and run.usage.price(model) is None:
            yield "NOTE", f"The price of {model} is not known, so a high one is assumed. Set it in GEMINI_PRICES."


def _mail(run: Runtime) -> Results:
    if run.smtp is None:
        return
    book = run.live_pack.pack.gate.book
    if not book.mail_domains:
        yield "NOTE", 'rules.toml allows no domain. Add one at its top: mail_domains = ["example.com"]'
    if not run.settings.public_url:
        yield "NOTE", f"Links begin with {run.public_url}. Set PUBLIC_URL to where people reach the bot."
    tables = (run.settings.groups, book.managers, book.budget_owners, {"rules": book.addresses})
    for entry in sorted({entry for table in tables for entries in table.values() for entry in entries}):
        in_slack = run.settings.slack_bot_token and MAIL_ADDRESS.fullmatch(entry) and run.workspace.person(entry)
        if MAIL_ADDRESS.fullmatch(entry) and not (in_slack or run.directory.can_mail(entry)):
            yield "FAIL", f"{entry} is outside `mail_domains` in rules.toml, so gets no link. Add the domain there."
    with run.smtp.session():
        yield "OK", f"the server answers, and mail goes out from {run.smtp.sender.addr_spec}."


def _bot_token(run: Runtime) -> Results:
    yield "OK", f"signed in to workspace {run.slack.sign_in().team_id}."


def _scopes(run: Runtime) -> Results:
    needed = set(yaml.safe_load(asset("manifest.yml").read_bytes())["oauth_config"]["scopes"]["bot"])
    granted = run.slack.identity.scopes
    if granted is None:
        yield "NOTE", "Slack did not list the token's scopes, so they were not checked."
    elif missing := sorted(needed - granted):
        yield "FAIL", f"The app lacks {', '.join(missing)}. Add them under OAuth & Permissions, and reinstall it."
    else:
        yield "OK", "all that the manifest asks for."


def _manager_field(run: Runtime) -> Results:
    if not (label := run.settings.slack_manager_field):
        return
    granted = run.slack.identity.scopes
    if granted is not None and "users.profile:read" not in granted:
        yield "FAIL", "The app lacks users.profile:read. Add it under OAuth & Permissions, and reinstall the app."
    elif run.workspace.people_field(label) is None:
        yield "FAIL", f"Profiles have no field “{label}” that holds people. Spell it as Slack does."
    else:
        yield "NOTE", "Managers come from Slack's profiles. Make sure that people cannot edit that field themselves."


def _socket(run: Runtime) -> Results:
    if run.settings.slack_app_token:
        run.slack.call("apps.connections.open", app_token=run.settings.slack_app_token)
        yield "OK", "SLACK_APP_TOKEN works."
    elif run.settings.slack_signing_secret:
        yield "NOTE", "off, so Slack must reach POST /slack/events. Only a real command tests the signing secret."


def _channel(run: Runtime) -> Results:
    if run.settings.approval_channel:
        channel = run.workspace.channel_id(run.settings.approval_channel)
        run.slack.call("conversations.history", channel=channel, limit=1)
        yield "OK", f"the bot is in {channel}."


def _group(name: str, run: Runtime) -> Results:
    people: set[str] = set()
    for entry in run.settings.groups[name]:
        if run.directory.is_user_group(entry):
            people |= run.workspace.members(entry)
        elif (person := run.workspace.person(entry)) and not person.outsider:
            people.add(person.id)
        elif person is None and run.directory.can_mail(entry):
            people.add(entry)
            yield "NOTE", f"{entry} is not in Slack, so decides by links in mails."
        else:
            yield "FAIL", f"{entry} is not a full, active member of this workspace. Correct or remove it."
    if not people:
        yield "FAIL", "It has no members. Add some."
    elif len(people) == 1 and name == "directors":
        yield "NOTE", "It has one member, whose own requests nobody can approve. Add a second."
    else:
        yield "OK", f"{counted(len(people), 'member')}."
