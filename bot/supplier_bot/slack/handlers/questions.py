"""Policy questions from Slack: gathers the earlier turns and the asker's own requests."""

import re
from itertools import islice
from typing import Any

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.supplier_questions import open_question
from supplier_agent.policy.questions import Asker, Turn
from supplier_agent.service.requests import Service
from supplier_agent.text.errors import Unavailable
from supplier_agent.text.money import show_amount
from supplier_agent.text.sentences import is_plainly_a_purchase, may_be_a_purchase
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.command_text import unescape
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views.blocks import Content
from supplier_bot.slack.views.replies import HELP, answer_offer, policy_answer
from supplier_bot.slack.views.suggestions import request_offer

MAX_MESSAGES_READ = 400
MAX_OFFERED = 5
RECENT_SECONDS = 1800  # In a DM, people follow up without opening the thread.


class Questions:
    def __init__(self, service: Service, asker: Asker, api: SlackApi) -> None:
        self._service, self._asker, self._api = service, asker, api

    def answer(self, job: Job, origin: Origin) -> Content:
        person = self._service.queries.member(origin.caller).id
        question = self._words(job.payload["argument"])
        in_a_dm = origin.channel and not job.payload["public"]
        has_files = bool(in_a_dm and job.payload.get("has_files"))
        if question.casefold() in ("", "help", "hi", "hello") and not has_files:
            return HELP
        waiting = self._answerable(origin) if in_a_dm and question else []
        if not (has_files or (in_a_dm and may_be_a_purchase(question))):
            return self._reply(job, origin, person, question, waiting)
        offer = request_offer(f"{origin.channel}|{origin.thread_ts}|{job.payload['ts']}", has_files)
        only_that = is_plainly_a_purchase(question) or (has_files and not question.endswith("?"))
        if only_that and not waiting:
            return offer
        return self._reply(job, origin, person, question, waiting).plus(offer.blocks)

    def _reply(self, job: Job, origin: Origin, person: str, question: str, waiting: list[Case]) -> Content:
        """Answers from the policies, or offers the words as the answer that a request waits for."""
        if not waiting:
            return self._from_policy(job, origin, person, question)
        offer = answer_offer(waiting, question)
        return self._from_policy(job, origin, person, question).plus(offer.blocks) if question.endswith("?") else offer

    def _answerable(self, origin: Origin) -> list[Case]:
        """Lists this person's requests that wait for an answer in words."""
        queries = self._service.queries
        try:
            rows = queries.search(origin.caller, status="NEEDS_INFO", mine=True, limit=MAX_OFFERED).rows
        except Unavailable:  # A question about policy can still be answered.
            return []
        cases = [queries.case(row["request_id"]) for row in rows]
        return [case for case in cases if (asked := open_question(case)) and not asked.wants_files]

    def _from_policy(self, job: Job, origin: Origin, person: str, question: str) -> Content:
        # Others read an answer in a channel, so there it must not draw on anybody's requests.
        rows = [] if job.payload.get("public") else self._service.queries.requests(10, requester=person)
        own = [
            f"{r['request_id']}: {r['supplier_name']}, "
            f"{show_amount(r['annual_spend'], r['currency'])} a year, {r['status']}"
            for r in rows
            if not r["confidential"]
        ]
        history = self._history(origin, job.payload["ts"], job.payload["public"]) if origin.channel else []
        return policy_answer(self._asker.ask(question, history, own))

    def _history(self, origin: Origin, ts: str, public: bool) -> list[Turn]:
        me = self._api.identity
        turns = []
        for message in sorted(self._earlier(origin, ts, public), key=lambda message: float(message["ts"])):
            text = message.get("text") or ""
            if message.get("bot_id") == me.bot_id:
                # Cards and notices carry metadata; only answers are part of the conversation.
                if origin.thread_ts != ts and not message.get("metadata"):
                    turns.append(Turn("bot", self._words(text)))
            elif not public or f"<@{me.user_id}>" in text:
                turns.append(Turn("user", self._words(text)))
        return turns

    def _earlier(self, origin: Origin, ts: str, public: bool) -> list[dict[str, Any]]:
        if origin.thread_ts != ts:
            method, where = "conversations.replies", {"ts": origin.thread_ts}
        elif not public:
            method, where = "conversations.history", {"oldest": f"{float(ts) - RECENT_SECONDS:.6f}"}
        else:
            return []
        try:
            found = self._api.pages(
                method, "messages", channel=origin.channel, latest=ts, include_all_metadata=True, **where
            )
            return list(islice(found, MAX_MESSAGES_READ))
        except SlackFault:  # The question can still be answered by itself.
            return []

    def _words(self, text: str) -> str:
        return unescape(re.sub(rf"<@{self._api.identity.user_id}(?:\|[^>]*)?>[:,]?", "", text)).strip()
