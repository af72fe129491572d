import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from supplier_agent.store.schema import events
from supplier_agent.text.errors import SetupError
from supplier_bot.settings import parse_settings
from tests.harness import a_request
from tests.web.rest import callers, client, decide, token_for

SECRET = "whsec_" + "ZmljdGlvbmFs" * 3


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body = self.server.status, self.rfile.read(int(self.headers["content-length"]))
        self.server.got.append((status, self.path, dict(self.headers), body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.status, server.got = 307, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_each_new_outcome_is_announced_once_through_faults_and_a_restart(office, receiver):
    def submit(request_id, **more):
        return rita.post("/requests", json=a_request(request_id=request_id, **more)).json()

    rita, dana = callers(office.start(), "rita", "dana")
    decide(dana, submit("OLD"))
    office.stop()
    office.start(WEBHOOK_URL=f"http://127.0.0.1:{receiver.server_port}/hook", WEBHOOK_SECRET=SECRET)
    rita, dana = callers(office, "rita", "dana")
    decide(dana, submit("YES"))
    office.told(office.ada, "WEBHOOK_URL answered 307")
    office.stop()

    receiver.status = 204
    rita, dana = callers(office.start(), "rita", "dana")
    decide(dana, submit("NO", confidential=True), "reject", comment="Too dear.")
    for request_id in ("GONE", "BROKEN"):
        submit(request_id)
    rita.post("/requests/GONE/withdraw")
    office.settle()
    with office.run.database.write() as connection:
        connection.execute(events.delete().where(events.c.stream == "request/BROKEN", events.c.seq == 2))
        for request_id in ("OLD", "YES", "NO", "GONE", "BROKEN"):
            office.run.cases.show(connection, request_id)
    office.settle()

    taken = [Webhook(SECRET).verify(body, headers) for status, _, headers, body in receiver.got if status == 204]
    assert sorted((each["data"]["request_id"], each["type"]) for each in taken) == [
        ("BROKEN", "request.halted"),
        ("GONE", "request.withdrawn"),
        ("NO", "request.rejected"),
        ("YES", "request.approved"),
    ]
    assert len({(path, headers["webhook-id"], body) for _, path, headers, body in receiver.got}) == 4
    data = {each["data"]["request_id"]: each["data"] for each in taken}
    assert data["YES"]["annual_spend_usd"] == "75000.00"
    assert data["NO"] == {"request_id": "NO", "status": "REJECTED_BY_HUMAN", "confidential": True}


def test_a_webhook_needs_a_good_secret():
    assert "WEBHOOK_SECRET" in parse_settings({"WEBHOOK_URL": "http://127.0.0.1/hook"}).serve_faults()[0]
    with pytest.raises(SetupError, match="openssl rand"):
        parse_settings({"WEBHOOK_SECRET": "hunter2"})


def test_corrections_through_rest_reach_the_card_its_thread_and_the_webhook(office, receiver):
    receiver.status = 204
    office.start(WEBHOOK_URL=f"http://127.0.0.1:{receiver.server_port}/hook", WEBHOOK_SECRET=SECRET)
    card, ada = office.ask(), client(office, token_for(office, "UADA"))
    here = f"/requests/{ada.get('/requests').json()['items'][0]['request_id']}"
    assert ada.post(f"{here}/reassign", json={"to": "UADA", "comment": "Quicker."}).status_code == 403
    assert ada.post(f"{here}/reassign", json={"to": "dana@example.com", "comment": "Hers."}).status_code == 200
    office.dana.click(office.shows(card, "reassigned to"), "Approve")
    office.shows(card, "Approved and recorded")
    handed = ada.post("/requests/hand_over", json={"leaver": "URITA", "to": "UOMAR", "comment": "Rita left."})
    assert handed.json()["ok"]
    cancelled = ada.post(f"{here}/cancel", json={"comment": "Not needed."}).json()
    assert (cancelled["standing"], cancelled["owner"], cancelled["record"]["owner"]) == ("CANCELLED", "UOMAR", "URITA")

    office.shows(card, "Cancelled")
    office.settle()
    assert "The approval was cancelled by" in office.slack.replies(card)[-1].text
    assert {json.loads(body)["type"] for *_, body in receiver.got} == {"request.approved", "request.cancelled"}
