"""The CPU that each page, Home and look-up costs on a mixed store, against one of a tenth of the size.

Each is tried by four people, and its figure is that of the one for whom it grew most.
"""

import io
import os
import sys
import time
import warnings
from collections import defaultdict
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from urllib.parse import quote

import httpx

from supplier_agent.domain.approval.people import Caller
from supplier_agent.store.tokens import API
from supplier_bot.cli import main
from supplier_bot.web.dashboard.app import dashboard_door
from tests.bench.report import Figure, row
from tests.bench.rig import scalar, settle
from tests.bench.scale import AT_MOST, cpu_clock, serving_mix
from tests.bench.timings import medians
from tests.books.connecting import books_settings

PEOPLE = {"a director": "UDANA", "a requester": "URITA", "an admin": "UADA", "payables": "UPAM"}
EXEMPT = {
    "/charts": "a report on every decision of its period",
    "/month/download": "an export of a period's requests, or its audit report",
    "/month/imports/{import_id}": "the spend check, a report on every payment of an import",
    "/requests/{request_id}/evidence": "an export, which reads every seal made since its request began",
    "/rules/review": "the backtest of a draft, a report on past requests",
    "supplier-bot renewals": "a report of all that falls due",
    "supplier-bot tasks": "a report of all of one's tasks",
}
UNMEASURED = {
    "/changes/{change_id}": "the store holds no change of the rules",
    "/imported/{import_id}": "the store holds no import of accounts",
}
BRIEFLY_IDLE = httpx.Limits(keepalive_expiry=1)  # Or the server may close a connection as it is used again.
NO_PAGES = ("/enter/{secret}", "/dashboard", "/{path}")
SEARCHES = ("nothing", "{name}", "{part}", "print")
# Where a route takes something, what it is tried with. Any other route is tried as it stands.
TRIED_AS = {
    "/": ["/", "/?mine=1", "/?status=REJECTED_BY_HUMAN", "/?q={approved}", "/?q=rita", *(f"/?q={q}" for q in SEARCHES)],
    "/suppliers": ["/suppliers", "/suppliers?after=m", "/suppliers?q=rita", *(f"/suppliers?q={q}" for q in SEARCHES)],
    "/payables": ["/payables", "/payables?q={part}"],
    "/renewals": ["/renewals", "/renewals?overdue=1"],
    "/new": ["/new", "/new?supplier={name}", "/new?supersedes={approved}"],
    "/requests/{request_id}": ["/requests/{approved}", "/requests/{open}", "/requests/{account}"],
    "/requests/{request_id}/{action}": ["/requests/{open}/amend"],
    "/requests/{request_id}/attachments/{name}": ["/requests/{approved}/attachments/quote.txt"],
    "/books/send/{request_id}": ["/books/send/{approved}"],
    "/contact/{supplier}": ["/contact/{name}"],
    "/payables/suppliers/{supplier}": ["/payables/suppliers/{payable}"],
    "/payables/enter/{supplier}": ["/payables/enter/{payable}"],
    "/rules/text": ["/rules/text?name=policies.json"],
    "/rules/file": ["/rules/file?name=rules.toml"],
}
REST = (
    *("/requests", "/requests?mine=1", "/requests?q=nothing", "/requests?q={part}", "/requests/{approved}"),
    *("/suppliers", "/suppliers?name={name}", "/suppliers?name={part}", "/suppliers?name=nothing"),
    *("/tasks?limit=25", "/details?supplier={payable}", "/details/requests?limit=25"),
)
SLACK = ("status", "status {approved}", "supplier {name}", "supplier {part}", "supplier nothing")
TERMINAL = ("list", "list --status PENDING", "show {approved}", "supplier {part}", "supplier nothing")


def measure(quick):
    counts = (1_000, 10_000) if quick else (10_000, 100_000)
    with _calls(counts[0]) as small, _calls(counts[1]) as large:
        yield row(f"CPU at {counts[1]:,} against {counts[0]:,}")
        for name, by_whom in large.items():
            allowed = [who for who, call in by_whom.items() if call() is not None and small[name][who]() is not None]
            assert allowed, f"Nobody could use {name}."
            sides = {side: partial(_costs, calls[name], allowed) for side, calls in (("few", small), ("many", large))}
            costs = medians(3 if quick else 5, warm_up=0, **sides)
            ratio, who = max((costs["many"][who] / costs["few"][who], who) for who in allowed)
            detail = f"{costs['many'][who]:.1f} ms against {costs['few'][who]:.1f} ms, for {who}"
            yield Figure(name, ratio, "×", at_most=AT_MOST, detail=detail)
    yield from (row(name, verdict="exempt", detail=why) for name, why in EXEMPT.items())
    yield from (row(name, verdict="skipped", detail=why) for name, why in UNMEASURED.items())


def _costs(by_whom, allowed):
    return {who: by_whom[who]() for who in allowed}


@contextmanager
def _calls(count):
    """Gives the calls by their name, then by who makes them. Each returns its milliseconds, or None if refused."""
    with ExitStack() as stack:
        # The books are set up but never connected, so nothing calls this address.
        office = stack.enter_context(serving_mix(count, **books_settings("xero", "http://127.0.0.1:9")))
        run, samples, calls = office.run, _samples(office), defaultdict(dict)
        served, own = partial(_cost, cpu_clock(office.process.pid)), partial(_cost, time.process_time)
        in_urls = {name: quote(value) for name, value in samples.items()}
        pages = list(_pages(run))
        for who, person in PEOPLE.items():
            token = run.tokens.issue(API, person, {"scopes": ["read"]}, 3600)[0]
            client = stack.enter_context(httpx.Client(base_url=office.url, timeout=300, limits=BRIEFLY_IDLE))
            client.post(f"/dashboard/enter/{run.dashboard_entry.link(person).rpartition('/')[2]}")
            for path in pages:
                calls[path][who] = partial(served, _get, client, f"/dashboard{path.format(**in_urls)}", {})
            for path in REST:
                signed = {"Authorization": f"Bearer {token}"}
                calls[f"REST {path}"][who] = partial(served, _get, client, f"/api{path.format(**in_urls)}", signed)
            member = {"UDANA": office.dana, "URITA": office.rita, "UADA": office.ada}.get(person) or office.staff[
                person
            ]
            calls["Slack: Home"][who] = partial(served, _open_home, office, member)
            for text in SLACK:
                calls[f"Slack: {text}"][who] = partial(served, _command, office, member, text.format(**samples))
            calls["The form's suggestions"][who] = partial(own, _suggest, run, person, samples["name"])
        for words in TERMINAL:
            calls[f"supplier-bot {words}"]["the operator"] = partial(own, _terminal, office, words.format(**samples))
        yield calls


def _pages(run):
    with warnings.catch_warnings(action="ignore"):  # Of routes with several methods.
        routes = dashboard_door(run.parts, run.dashboard_entry).openapi()["paths"]
    pages = [path for path, methods in routes.items() if "get" in methods]
    for path in sorted(set(pages) - {*EXEMPT, *UNMEASURED, *NO_PAGES}):
        assert "{" not in path or path in TRIED_AS, f"Say in TRIED_AS how to open {path}."
        yield from TRIED_AS.get(path, [path])


def _samples(office):
    def latest(column, where):
        return scalar(office, f"SELECT {column} FROM requests WHERE {where} ORDER BY submitted_at DESC LIMIT 1")

    with_quote = "requester = 'URITA' AND status = 'APPROVED_AND_RECORDED' AND annual_spend LIKE '75000%'"
    return {
        "approved": latest("request_id", with_quote),
        "name": latest("supplier_name", with_quote),
        "part": latest("supplier_name", with_quote)[1:9],
        "open": latest("request_id", "requester = 'URITA' AND status = 'PENDING'"),
        "account": latest("request_id", "status = 'PENDING' AND currency = ''"),
        "payable": latest("supplier_name", "status = 'APPROVED_AND_RECORDED' AND currency = ''"),
    }


def _cost(clock, call, *arguments):
    before = clock()
    allowed = call(*arguments)
    return (clock() - before) * 1000 if allowed else None


def _get(client, path, headers):
    answer = client.get(path, headers=headers)
    assert not answer.is_server_error, path
    return answer.status_code == 200


def _open_home(office, member):
    before = member.home
    member.open_home()
    office.slack.wait(lambda: member.home is not before)
    settle(office)
    return True


def _command(office, member, text):
    before = len(member.private())
    member.command(text)
    office.slack.wait(lambda: member.private()[before:])
    settle(office)
    return True


def _suggest(run, person, name):
    """As the form does with a sentence. It runs in this process, since no page is opened for it."""
    caller = Caller(person, "dashboard")
    return run.service.kinds.propose(run.service.suggest(name, [], caller), caller)


def _terminal(office, words):
    """Runs a command in this process, so that its imports do not hide its work."""
    environment, arguments, output = dict(os.environ), sys.argv, io.TextIOWrapper(io.BytesIO())
    os.environ |= office.env
    sys.argv = ["supplier-bot", *words.split()]
    try:
        with chdir(office.folder), redirect_stdout(output), redirect_stderr(output):
            main()
    except SystemExit as ending:
        return not ending.code or "nothing" in words
    finally:
        sys.argv = arguments
        os.environ.clear()
        os.environ |= environment
