"""The Payables tab, and each supplier's account: entering, revealing and erasing it."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from supplier_agent.payables.stored import TAX_FORM
from supplier_agent.service.payables.revealing import Revealed
from supplier_agent.text.errors import FieldErrors, InputError
from supplier_bot.web.dashboard.lists import PAGE
from supplier_bot.web.dashboard.payables.requests import is_payables, shown_values, tax_form
from supplier_bot.web.dashboard.visits import Poster, Uploader, Visit, Visitor
from supplier_bot.web.pages import uploads
from supplier_bot.web.supplier.answers import OWNERS, TOO_LARGE, Answers, countries, tax_form_fault
from supplier_bot.wording.payables import suppliers as words

routes = APIRouter(prefix="/payables")


@routes.get("")
def overview(visit: Visitor, q: str = "", after: str = "") -> Response:
    may_see, service, q = is_payables(visit), visit.service, q.strip()
    if q:
        found, following = service.suppliers.search(q, (), after, PAGE, visit.caller)
    else:
        found, following = service.suppliers.browse(after, PAGE, visit.caller)
    return visit.page(
        "payables/index",
        may_see=may_see,
        waiting=[] if q or after else service.details.waiting(visit.caller, PAGE + 1),
        most=PAGE,
        found=service.showing.standings(found),
        q=q,
        after=after,
        following=following,
        words=words,
    )


@routes.get("/suppliers/{supplier:path}")
def show(visit: Visitor, supplier: str) -> Response:
    return _page(visit, supplier)


@routes.post("/suppliers/{supplier:path}")
def act(post: Poster, supplier: str) -> Response:
    is_payables(post)
    post.count()
    what = post.typed.get("what")
    if what == "erase":
        try:
            count = post.service.details.erase(supplier, post.typed.get("reason", ""), post.caller)
        except InputError as error:
            return _page(post, supplier, error=str(error))
        return _page(post, supplier, done=words.erased(count))
    revealed = post.service.revealing.reveal(supplier, post.caller)
    return tax_form(revealed) if what == TAX_FORM else _page(post, supplier, revealed)


def _page(visit: Visit, supplier: str, revealed: Revealed | None = None, done: str = "", error: str = "") -> Response:
    may_see, shown = is_payables(visit), visit.service.showing.show(supplier, visit.caller)
    values = {"may_see": may_see, "shown": shown, "handle": supplier, "words": words, "done": done, "error": error}
    paid = visit.service.suppliers.paid([shown.supplier], visit.caller).get(shown.supplier.id)
    return visit.page("payables/supplier", 400 if error else 200, paid=paid, **values, **shown_values(revealed))


@routes.get("/enter/{supplier:path}")
def form(visit: Visitor, supplier: str) -> Response:
    return _form(visit, supplier, _name(visit, supplier), Answers({}))


@routes.post("/enter/{supplier:path}")
def enter(post: Uploader, supplier: str) -> Response:
    name, answers = _name(post, supplier), Answers(post.typed)
    post.count()
    if post.too_large:
        return _form(post, supplier, name, answers, {TAX_FORM: TOO_LARGE})
    files = uploads(post.form, TAX_FORM)[:1]
    fault = tax_form_fault(files[0]) if files else ""
    again = {TAX_FORM: fault or "Choose the file again."} if files else {}  # A browser forgets it.
    if not answers.country:
        return _form(post, supplier, name, answers, {"country": "Choose a country."})
    if answers.needs_redrawing:
        return _form(post, supplier, name, answers, again)
    try:
        details = answers.details()
    except FieldErrors as faults:
        return _form(post, supplier, name, answers, faults.errors | again)
    if fault:
        return _form(post, supplier, name, answers, again)
    once, file = post.once(supplier, *files), files[0].data if files else None
    outcome = post.service.details.submit(supplier, details, post.caller, once, file)
    return post.site.redirect(f"/requests/{outcome.case.id}?done=1")


def _name(visit: Visit, supplier: str) -> str:
    """Names the supplier, once it is known that this person may give it an account."""
    is_payables(visit)
    visit.service.details.member(visit.caller)
    return visit.service.details.supplier(supplier).name


def _form(
    visit: Visit, supplier: str, name: str, answers: Answers, errors: Mapping[str, str] | None = None
) -> Response:
    typed = {"answers": answers, "typed": answers.typed, "errors": errors or {}, "kept": None}
    values = {"supplier": name, "handle": supplier, "countries": countries(), "OWNERS": OWNERS}
    return visit.page("payables/enter", 400 if errors else 200, **values, **typed)
