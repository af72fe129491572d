"""Gemini on loopback, for the real SDK to talk to."""

import json
import math
import re
import time
import zlib

from tests.standins.loopback import Drip, Raw, StandIn

__all__ = ["Drip", "GeminiStandIn", "Raw", "brief", "error", "honest_answer", "interaction", "tool_calls"]

MINUTE = 1.0  # The seconds from a first refusal until the limit starts afresh.
_PREFIX = re.compile(r"^task: search result \| query: |^title: | \| text:")


class GeminiStandIn(StandIn):
    """`answer` maps a request body to the model's JSON, a Raw or a Drip. `fail_embeddings`: True, Raw or Drip."""

    api_key = "stand-in-gemini-key"

    def __init__(self):
        self.requests = []
        self.embeddings = []
        self.answer = lambda body: {}
        self.latency = 0.0
        self.fail_embeddings = False
        self.texts_a_minute, self._texts, self._refused_at = math.inf, 0, None

    def env(self):
        return {"GEMINI_API_KEY": self.api_key, "GOOGLE_GEMINI_BASE_URL": self.url}

    def respond(self, path, headers, body):
        if headers.get("x-goog-api-key") != self.api_key:
            return error(401, "authentication", "API key not valid.")
        if re.fullmatch(r"/v1(beta)?/interactions", path):
            return self._interact(json.loads(body))
        if re.fullmatch(r"/v1(beta)?/models/gemini-embedding-2:batchEmbedContents", path):
            return self._embed(json.loads(body))
        return error(404, "not_found", path)

    def _interact(self, body):
        self.requests.append(body)
        self.stopping.wait(self.latency)
        if body.get("store") is not False:
            return error(400, "invalid_request", "Without store=false, Google would keep this call.")
        answer = self.answer(body)
        return answer if isinstance(answer, Raw | Drip) else interaction(json.dumps(answer))

    def _embed(self, body):
        self.embeddings.append(body)
        self.stopping.wait(self.latency)
        if isinstance(self.fail_embeddings, Raw | Drip):
            return self.fail_embeddings
        if self.fail_embeddings:
            return error(503, 503, "The service is unavailable.")
        if not 0 < len(body["requests"]) <= 100:
            return error(400, 400, "At most 100 requests can be in one batch.")
        self._texts += len(body["requests"])
        if self._texts > self.texts_a_minute:
            if self._refused_at is None:
                self._refused_at = time.monotonic()
            if time.monotonic() < self._refused_at + MINUTE:
                return exhausted("PerMinute", f"{MINUTE}s")
            self._texts, self._refused_at = len(body["requests"]), None
        return Raw(200, {"embeddings": [{"values": _bag_of_words(request)} for request in body["requests"]]})


def interaction(text, status="completed", **more):
    """A reply that used 9 tokens of input, 3 of output and 5 of thought."""
    steps = [
        {"type": "thought", "signature": "c2ln"},
        {"type": "model_output", "content": [{"type": "text", "text": text}]},
    ]
    usage = {"total_input_tokens": 9, "total_output_tokens": 3, "total_thought_tokens": 5, "total_tokens": 17}
    return Raw(200, {"id": "i1", "status": status, "steps": steps, "usage": usage, **more})


def tool_calls(*calls):
    """A reply that asks for tools. Each call is a name and its arguments."""
    steps = [{"type": "thought", "signature": "c2ln"}] + [
        {"type": "function_call", "id": f"call-{number}", "name": name, "arguments": arguments}
        for number, (name, arguments) in enumerate(calls)
    ]
    return interaction("", "requires_action", steps=steps)


def brief(body):
    """The JSON that opened the conversation, at any step of it."""
    sent = body["input"]
    return json.loads(sent if isinstance(sent, str) else sent[0]["content"][0]["text"])


def honest_answer(body):
    """A valid reply to a question: it quotes the start of the first passage shown, and abstains if there is none."""
    passages = brief(body)["passages"]
    if not passages:
        return {"has_answer": False, "claims": []}
    text = passages[0]["text"].strip()
    quote = re.match(r".{1,300}(?=(?<!\d)\s|$)|.{1,300}", text, re.DOTALL)[0]
    return {"has_answer": True, "claims": [{"policy_id": passages[0]["policy_id"], "quote": quote, "text": quote}]}


def error(status, code, message=""):
    return Raw(status, {"error": {"code": code, "message": message}})


def exhausted(period, delay):
    """A used-up quota. Its wait is in the body, and there is no Retry-After."""
    quota = {"quotaId": f"EmbedContentRequests{period}PerUserPerProjectPerModel-FreeTier"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return Raw(429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details}})


def _bag_of_words(request):
    """Texts that share words lie close together. A word counts by its first five letters."""
    text = _PREFIX.sub(" ", " ".join(part["text"] for part in request["content"]["parts"]))
    width = request.get("outputDimensionality", 3072)
    slots = {zlib.crc32(word[:5].encode()) % width for word in re.findall(r"\w{3,}", text.lower())} or {0}
    weight = round(1 / math.sqrt(len(slots)), 6)
    return [weight if slot in slots else 0 for slot in range(width)]
