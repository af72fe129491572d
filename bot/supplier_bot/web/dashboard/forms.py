"""The request form: for a new request, an amendment, or the answers that the rules ask for."""

from collections.abc import Callable, Mapping
from typing import Literal

from fastapi import APIRouter, Response

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.imported import is_imported
from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.findings import MAX_ATTACHMENTS
from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.service.requests import Outcome
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import Denied, FieldErrors, InputError, Unavailable
from supplier_bot.web.dashboard.request import read
from supplier_bot.web.dashboard.visits import Post, Uploader, Visit, Visitor
from supplier_bot.web.pages import MAX_FORM_BYTES, uploads
from supplier_bot.wording.forms import asked_documents, asked_fields, is_shown, needs_file, reading_in_words
from supplier_bot.wording.refusals import refusal_in_words

Edit = Literal["amend", "answer"]
_LIMITS = f"Up to {MAX_ATTACHMENTS} files of {MAX_FILE_BYTES // 10**6} MB, and {MAX_FORM_BYTES // 10**6} MB at a time."
routes = APIRouter()


@routes.get("/new")
def new(visit: Visitor, supplier: str = "", supersedes: str = "") -> Response:
    if not supersedes:
        return _page(visit, None, "submit", visit.service.kinds.propose({"supplier_name": supplier}, visit.caller))
    given: Mapping[str, object]
    if is_imported(supersedes) or (earlier := read(visit, supersedes)).record:
        given = visit.service.suppliers.renewable(supersedes, visit.caller).prefilled(
            visit.service.form.fields, visit.caller.id
        )
    else:
        given = earlier.given | visit.service.kinds.of(earlier)
    return _page(visit, None, "submit", _as_typed(given) | {"_supersedes": supersedes})


@routes.post("/new")
def submit(post: Uploader) -> Response:
    def send(answers: dict[str, str], files: list[Upload]) -> Outcome:
        raw = answers | {"supersedes": post.typed.get("_supersedes") or None}
        return post.service.submit(raw, post.caller, post.once("", *files), files=files, detach=_detached(post))

    return _take(post, None, "submit", send)


@routes.post("/new/read")
def fill_in(post: Uploader) -> Response:
    """Shows the form, filled in from a sentence or a quote."""
    post.count()
    if post.too_large:
        return _page(post, None, "submit", {}, {"": post.too_large}, 413)
    files = uploads(post.form, "_quote")
    answers = post.service.suggest(post.typed.get("_said", ""), files, post.caller)
    typed = post.service.kinds.propose(answers, post.caller)
    return _page(post, None, "submit", typed | {"_reading": reading_in_words(answers)}, lost=_lost(files))


@routes.get("/requests/{request_id}/{action}")
def edit(visit: Visitor, request_id: str, action: Edit) -> Response:
    case = read(visit, request_id)
    if not any(offer.action.name == "amend" for offer in visit.service.queries.offers(case, visit.caller)):
        raise Denied(refusal_in_words("already_decided" if case.finished else "not_requester", case, visit.site.name))
    typed = _as_typed(case.given) | visit.service.kinds.of(case)
    return _page(visit, case, action, typed | {"_revision": str(case.revision)})


@routes.post("/requests/{request_id}/{action}")
def amend(post: Uploader, request_id: str, action: Edit) -> Response:
    case = read(post, request_id)

    def send(answers: dict[str, str], files: list[Upload]) -> Outcome:
        if post.typed.get("_revision") not in (revisions := {str(n): n for n in range(1, case.revision + 1)}):
            raise InputError("That form names no revision. Open it again from the request's page.")
        if action == "answer" and needs_file(case) and not files:
            raise FieldErrors({"_files": "No file was chosen. Choose the document that is asked for."})
        return post.service.amend(
            case.id,
            answers,
            post.caller,
            post.once(case.id, *files),
            revision=revisions[post.typed["_revision"]],
            files=files,
            detach=_detached(post),
        )

    return _take(post, case, action, send)


def _as_typed(given: Mapping[str, object]) -> dict[str, str]:
    words = {True: "yes", False: "no"}
    return {name: words[value] if isinstance(value, bool) else str(value) for name, value in given.items()}


def _detached(post: Post) -> list[str]:
    return [str(name) for name in post.form.getlist("_detach")]


def _take(
    post: Post, case: Case | None, action: str, send: Callable[[dict[str, str], list[Upload]], Outcome]
) -> Response:
    post.count()
    typed, files = post.typed, uploads(post.form, "_files")
    if post.too_large:
        return _page(post, case, action, typed, {"_files": post.too_large}, 413)
    if "_preview" in typed:
        return _page(post, case, action, typed, lost=_lost(files))
    try:
        answers = {f.name: typed[f.name] for f in post.service.form.fields if f.name in typed}
        outcome = send(post.service.form.spell_out(answers, ask=True), files)
        if not outcome.refusal:
            return post.site.redirect(f"/requests/{outcome.case.id}?done=1")
        errors = {"": refusal_in_words(outcome.refusal, outcome.case, post.site.name, view="page")}
    except FieldErrors as faults:
        errors = faults.errors
    except (InputError, Unavailable) as error:
        errors = {"": str(error)}
    if files:
        errors["_files"] = _lost(files)
    return _page(post, case, action, typed, errors, 400)


def _lost(files: list[Upload]) -> str:
    names = ", ".join(file.name for file in files)
    return f"A browser cannot keep files, so choose them again: {names}." if files else ""


def _fields(
    visit: Visit, case: Case | None, action: str, typed: Mapping[str, str], errors: Mapping[str, str]
) -> list[Field]:
    """Lists the page's fields. It has those that follow a plain "yes" from the start, since a style can hide them."""
    fields = visit.service.form.typed_fields(typed)
    if case and action == "answer":
        asked = asked_fields(case, fields)
        followers = [field for field in fields if field.when and field.name in errors]
        return list({field.name: field for field in followers + asked}.values())
    shown = {field.name for field in fields if is_shown(field, typed, amending=bool(case)) or field.name in errors}
    branches = {field.name for field in fields if field.name in shown and field.type == "yesno" and not field.when}
    page = []
    for field in fields:
        moot = field.name in shown and not field.in_form  # It is there to be corrected.
        if field.when in branches and not moot:
            as_asked = visit.service.form.fields_for({field.when: "yes"})
            page += [each for each in as_asked if each.name == field.name and each.in_form]
        elif field.name in shown:
            page.append(field.model_copy(update={"when": ""}))
    return page


def _kept_files(visit: Visit, case: Case | None, supersedes: str) -> list[str]:
    """Names the files that stay unless they are ticked: the request's own, or those of the one that it replaces."""
    if supersedes and visit.service.queries.readable([supersedes], visit.caller):
        case = visit.service.queries.find(supersedes)
    return list(dict.fromkeys(file.name for file in case.attachments)) if case else []


def _page(
    visit: Visit,
    case: Case | None,
    action: str,
    typed: Mapping[str, str],
    errors: Mapping[str, str] | None = None,
    status: int = 200,
    lost: str = "",
) -> Response:
    fields = _fields(visit, case, action, typed, errors or {})
    return visit.page(
        "form",
        status,
        case=case,
        action=action,
        fields=fields,
        field_labels={field.name: field.label for field in fields} | {"_files": "Documents"},
        typed=typed,
        lost=lost,
        errors=errors or {},
        kept=_kept_files(visit, case, typed.get("_supersedes", "")),
        needs_file=bool(case and action == "answer" and needs_file(case)),
        detached=_detached(visit) if isinstance(visit, Post) else [],
        wanted=asked_documents(case) if case else [],
        limits=_LIMITS,
    )
