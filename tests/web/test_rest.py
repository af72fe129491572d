import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from supplier_agent.audit.verify.evidence import check_bundle
from supplier_agent.domain.approval.people import Caller
from tests.harness import a_request, in_days
from tests.web.rest import NO_SLACK, callers, client, decide, failure, token_for


def test_rest_keeps_slacks_rules_and_shows_on_the_card(bot, cli):
    def token(user):
        return cli("tokens", "create", "--as", user, "--scope", "read,submit", "--scope", "decide", "--json", **bot.env)

    made = [token(spelling).json for spelling in ("UDANA", "Dana@Example.com", "<@UDANA|dana>", "UDEV")]
    assert [each["person"] for each in made] == ["UDANA", "UDANA", "UDANA", "UDEV"]
    assert (token("dana").code, token("UNOBODY").code) == (2, 1)
    *danas, dev = (client(bot, each["token"]) for each in made)

    request = danas[0].post("/requests", json=a_request()).json()
    assert (request["status"], request["gate_status"]) == ("PENDING", "DIRECTOR_REVIEW_REQUIRED")
    card = bot.slack.wait(bot.slack.messages)[0]
    assert {failure(decide(dana, request)) for dana in danas} == {(403, "own_request")}
    assert failure(decide(dev, request, actor="UADA")) == (422, "invalid")
    assert decide(dev, request, comment="Fine by me.").json()["status"] == "APPROVED_AND_RECORDED"
    bot.shows(card, "Approved")
    bot.slack.wait(lambda: any("<@UDEV>" in m.text and "API" in m.text for m in bot.slack.replies(card)))

    listed = cli("tokens", "list", "--json", **bot.env)
    assert len(listed.json) == 4 and made[3]["token"] not in listed.out
    assert [cli("tokens", "revoke", made[3]["id"], **bot.env).code for _ in range(2)] == [0, 1]
    assert dev.get("/requests").status_code == 401


def test_an_answer_that_is_sent_twice_does_not_answer_the_next_question(office):
    rules = "".join(
        f"[[rule]]\nname = '{fact}'\nwhen = '\"{fact}\" in missing'\nthen = 'ask'\nfact = '{fact}'\n"
        for fact in ("term_months", "renewal_notice_days")
    )
    (rita,) = callers(office.rules(rules).start(**NO_SLACK), "rita")
    asked = rita.post("/requests", json=a_request(request_id="R1")).json()
    reply = {"text": "12", "question_key": asked["question_key"]}
    assert failure(rita.post("/requests/R1/answer", json=reply | {"text": " "})) == (422, "invalid")
    assert rita.post("/requests/R1/answer", json=reply).json()["status"] == "NEEDS_INFO"
    assert failure(rita.post("/requests/R1/answer", json=reply)) == (409, "stale")
    assert "renewal_notice_days" not in rita.get("/requests/R1").json()["request"]


def test_a_request_goes_all_the_way_with_no_slack(office):
    rita, dana, omar = callers(office.start(**NO_SLACK), "rita", "dana", "omar")
    key, form = {"Idempotency-Key": "order-1"}, {"request": json.dumps(a_request())}
    files = [("files", ("notes.txt", b"Northstar Analytics builds dashboards."))]
    with ThreadPoolExecutor() as pool:
        sent = list(pool.map(lambda _: rita.post("/requests", data=form, files=files, headers=key), range(3)))
    first, path = sent[0].json(), sent[0].headers["location"].removeprefix("/api")
    assert {(each.status_code, each.json()["request_id"]) for each in sent} == {(201, first["request_id"])}
    assert [each["name"] for each in first["documents"]] == ["notes.txt"] and first["cited_policy_ids"]
    assert failure(rita.post("/requests", json=a_request(), headers=key)) == (422, "key_reused")

    secret = a_request(supplier_name="Quillon Legal", confidential=True)
    assert failure(omar.post("/requests", json={}, headers=key)) == (422, "invalid")
    secret = omar.post("/requests", json=secret, headers=key).json()
    assert decide(dana, secret).json()["status"] == "APPROVED_AND_RECORDED"
    for ending in ("", "/evidence", "/decide", "/answer", "/amend", "/withdraw"):
        method = "GET" if ending in ("", "/evidence") else "POST"
        hidden, absent = (rita.request(method, f"/requests/{i}{ending}") for i in (secret["request_id"], "SUP-0"))
        assert (hidden.status_code, hidden.text) == (404, absent.text)
    assert failure(omar.post("/requests", json=a_request(request_id=first["request_id"]))) == (409, "id_taken")

    assert decide(dana, first, "reject").json()["code"] == "needs_reason"
    asked = decide(dana, first, "ask", comment="Why them?").json()
    assert asked["question"] == "Why them?"
    reply = {"text": "They are quick.", "question_key": asked["question_key"]}
    assert rita.post(f"{path}/answer", json=reply | {"question_key": "another"}).json()["code"] == "stale"
    assert rita.post(f"{path}/answer", json=reply).json()["status"] == "PENDING"
    change = {"changes": {"annual_spend_usd": "80k"}, "revision": 1, "detach": ["notes.txt"]}
    second = rita.post(f"{path}/amend", json=change).json()
    assert (second["revision"], second["documents"]) == (2, [])
    assert failure(rita.post(f"{path}/amend", json=change)) == failure(decide(dana, first)) == (409, "stale")
    assert failure(decide(dana, second | {"digest": None})) == (422, "invalid")
    assert decide(dana, second).json()["record"]["status"] == "APPROVED"
    assert failure(rita.post(f"{path}/withdraw")) == (409, "already_decided")
    again = rita.post("/requests", json=a_request(request_id=first["request_id"], annual_spend_usd=80000))
    assert (again.status_code, again.json()["status"]) == (200, "APPROVED_ALREADY_RECORDED")
    assert not check_bundle(rita.get(f"{path}/evidence").content).fault

    assert [row["request_id"] for row in rita.get("/requests").json()["items"]] == [first["request_id"]]
    assert [each["name"] for each in rita.get("/suppliers").json()["items"]] == ["Northstar Analytics"]
    assert rita.get("/suppliers?name=quillon").json()["items"] == []
    assert rita.post("/ask", json={"question": "Who approves large spend?"}).json()["passages"]

    decide(dana, rita.post("/requests", json=a_request(supplier_name="Pellucid Print")).json())
    one = rita.get("/suppliers?limit=1").json()
    two = rita.get("/suppliers", params={"limit": 1, "cursor": one["next"]}).json()
    assert {page["items"][0]["name"] for page in (one, two)} == {"Northstar Analytics", "Pellucid Print"}
    assert two["next"] is None


def test_tokens_and_limits_guard_every_route(office, cli):
    office.start(**NO_SLACK, RATE_LIMIT_PER_MINUTE="20")
    (rita,) = callers(office, "rita")
    document = rita.get("/openapi.json").json()
    assert json.loads(cli("openapi", **office.env).out)["components"] == document["components"]
    assert "annual_spend_usd" in document["components"]["schemas"]["Request"]["required"]
    link = office.run.tokens.issue("link", "rita@example.com", {}, 60)[0]
    for token in ("wrong", link, token_for(office, "rita@example.com", seconds=-5)):
        stranger = client(office, token)
        for path in (*document["paths"], "/openapi.json", "/nothing", "/", "/a%0Ab"):
            for method in ("GET", "POST", "DELETE"):
                assert failure(stranger.request(method, path, content=b"{")) == (401, "no_token")
    reader = client(office, token_for(office, "rita@example.com", ["read"]))
    assert failure(reader.post("/requests", json=a_request())) == (403, "scope")
    assert failure(reader.post("/requests/SUP-0/decide")) == (403, "scope")

    for body, expected in [
        (b"{", 400),
        (b'{"purpose": "a", "purpose": "b"}', 400),
        (b"[" * 100_000, 400),
        (b'{"purpose": [[1]]}', 422),
        (rb'{"purpose": "\ud800"}', 422),
        (b" " * 1_000_001, 413),
        (iter([b" " * 600_000] * 2), 413),
    ]:
        assert failure(rita.post("/requests", content=body))[0] == expected
    assert "supplier_name" in rita.post("/requests", json={"suplier_name": "A"}).json()["fields"]["suplier_name"]
    assert failure(rita.post("/requests", files={"contract": ("a.txt", b"a")})) == (422, "invalid")
    assert failure(rita.get("/requests?cursor=7")) == failure(rita.get("/requests?limit=0")) == (422, "invalid")
    assert (failure(rita.get("/nothing"))[0], failure(rita.put("/ask"))[0]) == (404, 405)
    assert failure([rita.get("/requests") for _ in range(20)][-1]) == (429, "too_many")


def test_pages_hold_what_a_person_may_read_once_each(office, either_store):
    run = office.open(**NO_SLACK, **either_store)
    rita, dana, omar = (Caller(f"{name}@example.com", "rest") for name in ("rita", "dana", "omar"))

    def names(caller, **narrowed):
        return [row["supplier_name"] for row in run.service.queries.search(caller, limit=9, **narrowed).rows]

    run.finish(run.service.submit(a_request(supplier_name="Émeraude 100%", confidential=True), rita).case.id)
    for name in ("Birch", "Cedar"):
        run.service.submit(a_request(supplier_name=name), rita)
    first = run.service.queries.search(rita, limit=2)
    run.service.submit(a_request(supplier_name="Damson"), rita)
    assert [row["supplier_name"] for row in first.rows] == ["Cedar", "Birch"]
    assert names(rita, before=first.next) == names(rita, text="%") == names(rita, text="EMERAUDE") == names(dana)
    assert names(dana) == names(rita, status="pending", mine=True) == ["Émeraude 100%"]
    assert names(dana, mine=True) == names(omar) == []
    run.service.delegations.begin(dana, omar.id, None, in_days(1))
    assert names(omar) == ["Émeraude 100%"]


@pytest.mark.timeout(900)
def test_schemathesis_finds_no_fault(office, request):
    office.start(**NO_SLACK, RATE_LIMIT_PER_MINUTE="1000000")
    (rita,) = callers(office, "rita")
    rita.post("/requests", json=a_request(request_id="SUP-1"))
    (office.folder / "api.json").write_text(rita.get("/openapi.json").text)
    pinned = '[parameters]\n"path.request_id" = "SUP-1"'
    runs = [("dana", pinned, "--phases=fuzzing -n3")]
    if request.config.getoption("--long"):
        runs = [("dana", pinned, "--phases=coverage,fuzzing -n50"), ("rita", "", "-n100")]
    for person, config, options in runs:
        (office.folder / "schemathesis.toml").write_text(config)
        # The API takes "yes" for true, and refuses an amount such as "abc", which its schema allows.
        options += f" --url={office.url}/api --seed=1 --checks=all --suppress-health-check=all"
        options += " --exclude-checks=negative_data_rejection,positive_data_acceptance"
        header = f"Authorization: Bearer {token_for(office, f'{person}@example.com')}"
        command = [sys.executable, "-m", "schemathesis.cli", "run", "api.json", "-H", header, *options.split()]
        done = subprocess.run(command, cwd=office.folder, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        assert done.returncode == 0 and "generated" in done.stdout
