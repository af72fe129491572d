"""Callers of the REST API."""

import httpx

from supplier_agent.store.tokens import API

NO_SLACK = {
    **dict.fromkeys(("SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET", "SLACK_APP_TOKEN", "APPROVAL_CHANNEL"), ""),
    "GROUP_DIRECTORS": "dana@example.com, dev@example.com",
    "GROUP_ADMINS": "ada@example.com",
}


def token_for(office, person, scopes=("read", "submit", "decide"), seconds=3600):
    return office.run.tokens.issue(API, person, {"scopes": scopes}, seconds)[0]


def client(office, token):
    headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
    return httpx.Client(base_url=f"{office.url}/api", headers=headers, timeout=30, verify=False)


def callers(office, *names):
    return [client(office, token_for(office, f"{name}@example.com")) for name in names]


def decide(caller, request, verdict="approve", **more):
    body = {"verdict": verdict, "digest": request["digest"], **more}
    return caller.post(f"/requests/{request['request_id']}/decide", json=body)


def failure(response):
    assert set(response.json()) == {"code", "error", "fields"}
    return response.status_code, response.json()["code"]
