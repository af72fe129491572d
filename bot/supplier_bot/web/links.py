"""The pages behind links in mails. Mail scanners open links, so only a POST changes anything."""

from collections.abc import Mapping, Sequence

from cachetools.func import ttl_cache
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from supplier_agent.domain.approval.actions import ACTIONS, Verdict
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.offers import Offer
from supplier_agent.domain.approval.supplier_questions import forwards, open_question
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.service.requests import Outcome, Service
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import InputError
from supplier_bot.mail.links import LIFE_DAYS, Link, Links
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.decisions import choices, command_from
from supplier_bot.web.downloads import download
from supplier_bot.web.pages import TOO_MUCH, notice, page, pages_app, texts, uploads
from supplier_bot.web.posted_forms import Posted, posted
from supplier_bot.wording.history import history, last_act
from supplier_bot.wording.labels import Names
from supplier_bot.wording.refusals import refusal_in_words

MAX_BODY_BYTES = MAX_FILE_BYTES + 100_000  # With room for the words.
_GONE = (
    f"This link no longer works. A link works once, for {LIFE_DAYS} days, and only while nothing that it was sent for "
    "has changed. Look for a newer mail, or ask your contact."
)


def link_door(links: Links, service: Service, limit: RateLimit, company: str, name: Names) -> FastAPI:
    door, pages = pages_app(), _Pages(links, service, limit, company, ttl_cache(10_000, 3600)(name))

    @door.api_route("/{secret}", methods=["GET", "HEAD"])
    def show(secret: str) -> Response:
        return pages.show(*pages.open(secret))

    @door.get("/{secret}/attachments/{name:path}")
    def attachment(secret: str, name: str) -> Response:
        link, case = pages.open(secret)
        if link.terms.purpose == "supply":  # A supplier may read nothing of the request, whatever their address.
            raise HTTPException(404)
        file = service.queries.attachment(case.id, name, link.caller)
        return download(file.name, file.data)

    @door.post("/{secret}")
    async def act(secret: str, request: Request) -> Response:
        await run_in_threadpool(pages.open, secret)  # Nobody without a link gets to upload.
        async with posted(request, MAX_BODY_BYTES) as sent:
            return await run_in_threadpool(pages.act, secret, sent)

    return door


class _Pages:
    def __init__(self, links: Links, service: Service, limit: RateLimit, company: str, name: Names) -> None:
        self._links, self._service, self._limit, self._company = links, service, limit, company
        self._name = name

    def open(self, secret: str) -> tuple[Link, Case]:
        link = self._links.find(secret)
        if link and not self._limit.allows(link.caller.id):
            raise HTTPException(429, TOO_MUCH)
        if not (link and (case := self._links.case_of(link))):
            raise HTTPException(410, _GONE)
        return link, case

    def show(self, link: Link, case: Case, error: str = "", typed: Mapping[str, str] | None = None) -> Response:
        values: dict[str, object]
        if link.terms.purpose == "supply":  # The template gets nothing of the request to show.
            mail = forwards(case)[link.terms.forward]
            values = {"company": self._company, "question": mail.event, "takes_files": mail.takes_files}
        elif link.terms.purpose == "task":
            values = {"case": case, "task": case.tasks[link.terms.task - 1]}
        elif link.terms.purpose == "answer":
            replies = [sent for sent in forwards(case).values() if sent.current and sent.reply]
            asked = [f for f in self._service.form.fields if case.asks and f.name == case.asks[0].asks]
            options = [one for f in asked for one in (("yes", "no") if f.type == "yesno" else f.choices)]
            values = {"case": case, "question": open_question(case), "replies": replies, "options": options}
            values["several"] = any(field.type == "multichoice" for field in asked)
            offers = self._service.queries.offers(case, link.caller)
            values["usable"] = [offer.forward for offer in offers if offer.action.name == "take_over"]
        else:
            values = {"case": case, "choices": choices(case, self._offers(link, case))}
        values |= {"person": link.caller.id, "name": self._name, "here": link.secret}
        values |= {"error": error, "typed": typed or {}}
        return page(f"link_{link.terms.purpose}.html", 400 if error else 200, **values)

    def _offers(self, link: Link, case: Case) -> list[Offer]:
        step = next(step for step in case.steps if step.key == link.terms.step)
        verdicts = [offer.action for offer in self._service.queries.offers(case, link.caller) if offer.step]
        return [Offer(action, step) for action in verdicts if action.kind in (None, step.kind)]

    def act(self, secret: str, sent: Posted) -> Response:
        link, case = self.open(secret)  # Again, because an upload can take long.
        form = texts(sent.form)
        if sent.too_large:
            shown = self.show(link, case, sent.too_large, form)
            shown.status_code = 413
            return shown
        try:
            outcome = self._run(link, case, form, uploads(sent.form, "files"))
        except InputError as error:
            return self.show(link, case, str(error), form)
        if link.terms.purpose == "supply":
            if outcome.refusal:  # Its usual words would tell of the request.
                return self.show(*self.open(secret), "Nothing was sent. Give your answer, and try again.", form)
            done = f"Your answer has reached {self._company}."
        elif outcome.refusal:
            return self.show(link, case, refusal_in_words(outcome.refusal, outcome.case), form)
        else:  # From the ledger, since of two racing uses it may be the other that counted.
            done = f"{case.id}: {last_act(outcome.case, history(outcome.case), link.caller.id)}".rstrip()
        self._links.spend(link)
        return notice("Thank you", f"{done} You can close this page.")

    def _run(self, link: Link, case: Case, form: Mapping[str, str], files: Sequence[Upload]) -> Outcome:
        service, terms, text = self._service, link.terms, form.get("comment", "")
        if terms.purpose == "decide":
            command = command_from(form, digest=terms.digest, step=terms.step)
            if not isinstance(command, Verdict):
                raise InputError("This link is only for deciding. Use one of the page's buttons.")
            return service.execute(case.id, command, link.caller, link.once)
        if terms.purpose == "supply":
            return service.answer_as_supplier(case.id, terms.forward, text, files, link.once)
        if terms.purpose == "task":
            return service.execute(case.id, ACTIONS["done"].build(form, task=terms.task), link.caller, link.once)
        if "take_over" in form:
            command = command_from({"do": "take_over", "forward": form["take_over"]})
            return service.execute(case.id, command, link.caller, link.once)
        if files:
            return service.amend(case.id, {}, link.caller, link.once, revision=case.revision, files=files)
        if not text.strip():
            raise InputError("Nothing was sent. Give your answer, and try again.")
        return service.execute(case.id, ACTIONS["answer"].build(form, question=terms.question), link.caller, link.once)
