"""The Gemini client: a checked value, or a ModelError. All text for Google passes here, and is redacted here."""

import base64
import json
import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from supplier_agent.model.faults import RETRY, ModelError, failed_call, unfinished_reply
from supplier_agent.model.interaction import Interaction
from supplier_agent.model.metering import Meter, Tokens, metered
from supplier_agent.model.retries import first_answer
from supplier_agent.model.tools import MAX_STEPS, Tool, run_calls
from supplier_agent.model.tracing import span
from supplier_agent.text.redaction import scrub

if TYPE_CHECKING:
    from google.genai import Client

__all__ = ["EMBEDDING_DIMENSIONS", "EMBEDDING_MODEL", "NO_KEY", "Gemini", "ModelError", "Reply"]

NO_KEY = "no Gemini key is set"
EMBEDDING_MODEL = "gemini-embedding-2"
EMBEDDING_DIMENSIONS = 768
_EMBEDDING_BATCH = 100  # The API refuses more, and the SDK does not split.
_CHARS_A_TOKEN = 4  # An embedding's reply does not count its tokens.
_MAX_OUTPUT_TOKENS = 4096  # Thinking counts against it.

T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    model: str
    input_tokens: int
    output_tokens: int  # With thought tokens, which are billed as output.


class _Ping(BaseModel):
    ok: bool = True


@dataclass(eq=False)
class Gemini:
    """`timeout` is the deadline of one step of `generate`, or of one batch of embeddings, retries included."""

    api_key: str = field(repr=False)
    model: str
    base_url: str | None = field(default=None, repr=False)
    timeout: float = 30.0
    fallback_model: str | None = None
    meter: Meter | None = None

    def __post_init__(self) -> None:
        self._models = list(dict.fromkeys([self.model, self.fallback_model or self.model]))
        self._client: Client | None = None
        self._lock = threading.Lock()

    def generate(
        self,
        schema: type[T],
        system: str,
        prompt: str | Mapping[str, object],
        *,
        purpose: str = "draft",
        tools: Sequence[Tool] = (),
        pdf: bytes = b"",
    ) -> Reply[T]:
        """Ask for a value. A mapping goes as JSON, so none of it can pass for the prompt. `pdf` is not redacted."""
        text = scrub(prompt) if isinstance(prompt, str) else _json(prompt)
        body, models = _body(schema, system, text, tools), self._models
        conversation: list[dict[str, Any]] = [{"type": "user_input", "content": [{"type": "text", "text": text}]}]
        if pdf:
            document = {"type": "document", "mime_type": "application/pdf", "data": base64.b64encode(pdf).decode()}
            conversation[0]["content"].append(document)
            body["input"] = conversation
        read = written = 0
        for step in range(1, MAX_STEPS + 1):
            if step == MAX_STEPS:
                body["generation_config"]["tool_choice"] = "none"
            reply, used = self._step(models, body, schema, purpose)
            read, written = read + used.input_tokens, written + used.output_tokens
            if reply.status == "completed":
                return Reply(_parsed(reply, schema), used.model, read, written)
            if step < MAX_STEPS:
                conversation += _with_results(reply, tools)
                body["input"], models = conversation, [used.model]  # Thought signatures belong to one model.
        raise ModelError(f"Gemini had no answer after {MAX_STEPS} steps.", RETRY)

    def embed(self, texts: list[str]) -> list[list[float]]:
        """Return one vector for each text, in order."""
        starts = range(0, len(texts), _EMBEDDING_BATCH)
        return [vector for start in starts for vector in self._embed_batch(texts[start : start + _EMBEDDING_BATCH])]

    def check(self) -> None:
        """Prove the key, the models and the quota by real calls. Each model is asked alone, so none hides a fault."""
        for model in self._models:
            try:
                body = _body(_Ping, "You are answering a connection test.", "Reply with ok set to true.", ())
                self._step([model], body, _Ping, "doctor")
            except ModelError as error:
                if model == self.model:
                    raise
                remedy = error.remedy.replace("GEMINI_MODEL", "GEMINI_FALLBACK_MODEL")
                raise ModelError(f"The fallback model failed: {error}", remedy) from None
        self.embed(["connection test"])

    def _step(
        self, models: Sequence[str], body: dict[str, Any], schema: type[T], purpose: str
    ) -> tuple[Interaction, Tokens]:
        interactions = self._connect().aio.interactions.with_raw_response

        async def ask(model: str) -> Interaction:
            # A raw reply is never continued by the SDK, so one step is one billed call.
            raw = await interactions.create(model=model, input="", extra_body=body, timeout=self.timeout)
            reply = Interaction.model_validate_json(await raw.read())
            tokens = (reply.input_tokens, reply.output_tokens)
            used.append(Tokens(purpose, model, *tokens, estimated=not reply.input_tokens))
            # The SDK returns partial and failed replies without raising.
            if reply.status != "completed" and not (reply.status == "requires_action" and "tools" in body):
                raise unfinished_reply(str(error.get("code")) for error in reply.errors or [])
            outputs["reply"] = reply.text
            if reply.status == "completed":
                _parsed(reply, schema)  # Here, so that the fallback model is asked after a reply of the wrong form.
            return reply

        inputs = {"model": models[0], "system": body["system_instruction"], "prompt": _without_files(body["input"])}
        with metered(self.meter) as used, span("gemini", "llm", inputs) as outputs:
            reply = first_answer(ask, models, self.timeout)
            outputs.update(asdict(used[-1]))
            return reply, used[-1]

    def _embed_batch(self, texts: list[str]) -> list[list[float]]:
        from google.genai import types

        models = self._connect().aio.models
        texts = scrub(texts)

        async def ask(model: str) -> types.EmbedContentResponse:
            return await models.embed_content(
                model=model,
                # A list of plain strings would be joined into one vector.
                contents=[types.Content(parts=[types.Part(text=text)]) for text in texts],
                config=types.EmbedContentConfig(output_dimensionality=EMBEDDING_DIMENSIONS),
            )

        with metered(self.meter) as used:
            reply = first_answer(ask, [EMBEDDING_MODEL], self.timeout)
            tokens = math.ceil(sum(map(len, texts)) / _CHARS_A_TOKEN)
            used.append(Tokens("search", EMBEDDING_MODEL, tokens, 0, estimated=True))
        vectors = [embedding.values or [] for embedding in reply.embeddings or []]
        if [len(vector) for vector in vectors] != [EMBEDDING_DIMENSIONS] * len(texts):
            raise ModelError(
                "Gemini returned embeddings of the wrong number or size.",
                "Try again, and check GOOGLE_GEMINI_BASE_URL if it is set.",
            )
        return vectors

    def _connect(self) -> "Client":
        from google.genai import Client, types

        with self._lock:
            if self._client is None:
                timeout_ms = round(self.timeout * 1000)
                once = types.HttpRetryOptions(attempts=1)
                options = types.HttpOptions(base_url=self.base_url, timeout=timeout_ms, retry_options=once)
                try:
                    self._client = Client(api_key=self.api_key, vertexai=False, http_options=options)
                except Exception as error:  # A malformed address, proxy or certificate setting.
                    raise failed_call(error) from None
            return self._client


def _json(value: object) -> str:
    return json.dumps(scrub(value), ensure_ascii=False)


def _without_files(sent: Any) -> Any:
    """Leave files out of what is traced, since they cannot be redacted."""
    if isinstance(sent, str):
        return sent
    return [sent[0] | {"content": sent[0]["content"][:1]}, *sent[1:]]


def _body(schema: type[BaseModel], system: str, text: str, tools: Sequence[Tool]) -> dict[str, Any]:
    return {
        "input": text,
        "system_instruction": system,
        "store": False,  # Otherwise Google keeps the call for weeks.
        "generation_config": {"thinking_level": "low", "max_output_tokens": _MAX_OUTPUT_TOKENS},
        "response_format": {"type": "text", "mime_type": "application/json", "schema": _json_schema(schema)},
        **({"tools": [tool.declaration for tool in tools]} if tools else {}),
    }


@lru_cache(maxsize=16)
def _json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


def _with_results(reply: Interaction, tools: Sequence[Tool]) -> list[dict[str, Any]]:
    """Return the model's own steps, which must go back unchanged, then the result of each call among them."""
    steps = reply.steps or []
    try:
        calls = [step for step in steps if step["type"] == "function_call"]
        heads = [{"type": "function_result", "call_id": call["id"], "name": call["name"]} for call in calls]
    except KeyError:
        raise ModelError("Gemini's reply could not be read.", RETRY) from None
    results = ([{"type": "text", "text": _json(result)}] for result in run_calls(tools, calls))
    return [*steps, *(head | {"result": result} for head, result in zip(heads, results, strict=True))]


def _parsed(reply: Interaction, schema: type[T]) -> T:
    try:
        return schema.model_validate_json(reply.text)
    except ValidationError:
        raise ModelError("Gemini's reply did not have the form that was asked for.", RETRY) from None
