"""The supplier's form, and "this was not us". Mail scanners open links, so only a POST changes anything."""

import logging
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from cachetools import TTLCache
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from supplier_agent.domain.approval.contacts.on_file import FORM_DAYS
from supplier_agent.service.payables.links import Invitation, LinkGone, SupplierLinks
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import FieldErrors, SupplierError
from supplier_bot.jobs.doors import Token
from supplier_bot.monitoring.rate_limit import RateLimit
from supplier_bot.web.pages import TOO_MUCH, notice, page, pages_app, texts, uploads
from supplier_bot.web.posted_forms import Posted, posted
from supplier_bot.web.supplier.answers import MAX_TAX_FORM_BYTES, OWNERS, TOO_LARGE, Answers, countries, tax_form_fault

MAX_BODY_BYTES = MAX_TAX_FORM_BYTES + 100_000  # With room for the words.
MAX_FIELDS = 100
KEPT_BYTES, KEPT_SECONDS = 100_000_000, 3600
_GONE = f"A link to the form works once, for {FORM_DAYS} days. Look for a newer mail, or ask your contact for one."
_NOT_TAKEN = "Your details could not be taken just now, and nothing was sent. Try again later, or tell your contact."
log = logging.getLogger(__name__)


def supplier_door(links: SupplierLinks, limit: RateLimit, company: str) -> FastAPI:
    door, pages = pages_app(), _Pages(links, limit, company)
    door.add_exception_handler(LinkGone, lambda *_: notice("This link no longer works", _GONE, 410))

    @door.api_route("/form/{secret}", methods=["GET", "HEAD"])
    def show(secret: str) -> Response:
        invitation = pages.invitation(secret)
        return pages.form(invitation, Answers({"country": invitation.country}))

    @door.post("/form/{secret}")
    async def submit(secret: str, request: Request) -> Response:
        invitation = await run_in_threadpool(pages.invitation, secret)  # Nobody without a link gets to upload.
        async with posted(request, MAX_BODY_BYTES, MAX_FIELDS) as sent:
            return await run_in_threadpool(pages.submit, invitation, sent)

    door.api_route("/stop/{secret}", methods=["GET", "HEAD"])(pages.ask_to_stop)
    door.post("/stop/{secret}")(pages.stop)
    return door


@dataclass(frozen=True, repr=False)
class _Kept:
    """A chosen file, which a browser forgets when the page is drawn again. It stays in memory only."""

    ticket: str
    file: Upload


class _Pages:
    def __init__(self, links: SupplierLinks, limit: RateLimit, company: str) -> None:
        self._links, self._limit, self._company = links, limit, company
        self._kept: TTLCache[str, _Kept] = TTLCache(KEPT_BYTES, KEPT_SECONDS, getsizeof=lambda k: len(k.file.data))
        self._lock = threading.Lock()

    def _count(self, link_id: str) -> None:
        if not self._limit.allows(f"supplier:{link_id}"):
            raise HTTPException(429, TOO_MUCH)

    def invitation(self, secret: str) -> Invitation:
        invitation = self._links.invitation(secret)
        self._count(invitation.id)
        return invitation

    def form(
        self,
        invitation: Invitation,
        answers: Answers,
        errors: Mapping[str, str] | None = None,
        kept: _Kept | None = None,
        status: int = 400,
    ) -> Response:
        values = {"company": self._company, "supplier": invitation.name, "countries": countries(), "OWNERS": OWNERS}
        typed = {"answers": answers, "typed": answers.typed, "errors": errors or {}, "kept": kept}
        return page("supplier/form.html", status if errors else 200, **values, **typed)

    def submit(self, invitation: Invitation, sent: Posted) -> Response:
        answers = Answers(texts(sent.form))
        if sent.too_large:
            return self.form(invitation, answers, {"tax_form": TOO_LARGE}, status=413)
        kept, errors = self._tax_form(invitation, sent, answers)
        if not answers.country:
            return self.form(invitation, answers, errors | {"country": "Choose a country."}, kept)
        if answers.needs_redrawing:
            return self.form(invitation, answers, errors, kept)
        try:
            details = answers.details()
        except FieldErrors as faults:
            return self.form(invitation, answers, faults.errors | errors, kept)
        if errors:
            return self.form(invitation, answers, errors, kept)
        try:
            self._links.submit(invitation, details, kept.file.data if kept else None)
        except LinkGone:
            raise
        except SupplierError as error:  # Its words are for the company, and not for the supplier.
            log.error("A supplier's form could not be taken. %s", error)
            return self.form(invitation, answers, {"form": _NOT_TAKEN}, kept, 503)
        with self._lock, suppress(KeyError):
            del self._kept[invitation.id]
        return notice("Thank you", "Your details have arrived. Expect a call, to confirm the account.")

    def _tax_form(self, invitation: Invitation, sent: Posted, answers: Answers) -> tuple[_Kept | None, dict[str, str]]:
        """Gives the file that was chosen now or on an earlier try, or else its fault."""
        for file in uploads(sent.form, "tax_form")[:1]:
            if fault := tax_form_fault(file):
                return None, {"tax_form": fault}
            with self._lock:
                chosen = self._kept[invitation.id] = _Kept(secrets.token_hex(8), file)
            return chosen, {}
        if not (ticket := answers.typed.get("kept")):
            return None, {}
        with self._lock:
            kept = self._kept.get(invitation.id)
        return (kept, {}) if kept and kept.ticket == ticket else (None, {"tax_form": "Choose the file again."})

    def _warning(self, secret: str) -> Token:
        try:
            token = self._links.warning(secret)
        except LinkGone:
            raise HTTPException(410, "This link has expired. If a change was not yours, call your contact.") from None
        self._count(token.id)
        return token

    def ask_to_stop(self, secret: str) -> Response:
        terms = self._warning(secret).terms
        what = "bank account" if "request_id" in terms else "contact"
        return page("supplier/stop.html", company=self._company, supplier=terms["name"], what=what)

    def stop(self, secret: str) -> Response:
        if self._links.disown(self._warning(secret)):
            text = "Those who pay you are being alerted. Someone may be posing as you, so check your mail account."
            return notice("The change is stopped", text)
        return notice("The change had already ended", "It is not in force. If you are worried, call your contact.")
