"""The rules in force, what a draft would do, and the decision of a second person on any change."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.matrix.sheet import MATRIX_FILES
from supplier_agent.policy.pack import Pack
from supplier_agent.service.changes import RULES, Change
from supplier_agent.service.drafts import Preview
from supplier_agent.text.errors import Denied, InputError, SetupError
from supplier_bot.web.dashboard.rules import grid
from supplier_bot.web.dashboard.rules.drafting import draft_page, onward, opened
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.web.downloads import download
from supplier_bot.wording.rules import sentences, who_approves

LISTED = 50
routes = APIRouter()


@dataclass(frozen=True)
class Difference:
    """What a draft changes."""

    rows: list[grid.RowChange]
    gone: list[str]  # Rules, as sentences.
    new: list[str]
    lines: dict[str, list[str]]  # By file, for all but the matrix.


@routes.get("/rules")
def in_force(visit: Visitor, reassessed: int | None = None, skip: int = 0) -> Response:
    parts = visit.site.parts
    pack, changes = parts.drafts.get(visit.caller).pack, parts.changes.all(visit.caller)
    is_admin = "admins" in parts.directory.actor(visit.caller, ["admins"]).groups
    rules = _sentences(pack)
    behind = list(visit.service.reassess.differing()) if is_admin and rules else []
    ended = [change for change in changes if change.status != "waiting"][max(skip, 0) :]
    return visit.page(
        "rules/in_force",
        rules=rules,
        titles={name: passage.title for name, passage in pack.by_id.items()} if rules else {},
        approvals=who_approves(pack.gate.book) if rules else [],
        is_admin=is_admin,
        held=parts.drafts.held,
        waiting=[change for change in changes if change.status == "waiting"],
        ended=ended[:LISTED],
        older=max(skip, 0) + LISTED if ended[LISTED:] else 0,
        behind=behind,
        suppliers=_suppliers(visit, (each.request_id for each in behind[:LISTED])),
        reassessed=reassessed,
    )


@routes.get("/rules/download")
def fetch(visit: Visitor, draft: str = "") -> Response:
    visit.count()
    return download("policies.zip", visit.site.parts.drafts.zipped(visit.caller, draft), "application/zip")


@routes.post("/rules/folder")
def take_folder(post: Poster) -> Response:
    post.count()
    return onward(post, post.site.parts.drafts.from_folder(post.caller), "review")


@routes.post("/rules/reassess")
def reassess(post: Poster) -> Response:
    post.count()
    return post.site.redirect(f"/rules?{urlencode({'reassessed': len(post.service.reassess(None, post.caller))})}")


@routes.get("/rules/review")
def review(visit: Visitor, draft: str = "") -> Response:
    visit.count()
    return _review(visit, opened(visit, draft))


@routes.post("/rules/review")
def propose(post: Poster, draft: str = "") -> Response:
    current, drafts, reason = opened(post, draft), post.site.parts.drafts, post.typed.get("reason", "")
    post.count()
    try:
        if post.typed.get("do") == "cases":
            return _review(post, drafts.accept_cases(post.caller, current.id), reason)
        change = drafts.propose(post.caller, current.id, reason)
    except (InputError, Denied) as error:
        return _review(post, current, reason, str(error))
    return post.site.redirect(f"/changes/{change.id}")


@routes.get("/changes/{change_id}")
def show(visit: Visitor, change_id: str) -> Response:
    visit.count()
    return _change(visit, visit.site.parts.changes.get(visit.caller, change_id))


@routes.post("/changes/{change_id}")
def decide(post: Poster, change_id: str) -> Response:
    changes, comment = post.site.parts.changes, post.typed.get("comment", "")
    change = changes.get(post.caller, change_id)
    post.count()
    try:
        match post.typed.get("do"):
            case "approve":
                changes.approve(post.caller, change.id, comment)
            case "decline":
                changes.decline(post.caller, change.id, comment)
            case "withdraw":
                changes.withdraw(post.caller, change.id)
            case _:
                raise InputError("That form names no decision. Press one of its buttons.")
    except (InputError, Denied) as error:
        status = 403 if isinstance(error, Denied) else 400
        return _change(post, changes.get(post.caller, change.id), comment, str(error), status)
    return post.site.redirect(f"/changes/{change.id}")


def _sentences(pack: Pack) -> list[tuple[str, str]]:
    """Gives each rule's policy and its sentence, or none if the rules cannot be loaded."""
    with suppress(SetupError):
        return sentences(pack.gate.book)
    return []


def _difference(draft: Draft) -> Difference:
    before = Draft(draft.before, draft.before).pack
    old, new = (dict.fromkeys(words for _, words in _sentences(pack)) for pack in (before, draft.pack))
    return Difference(
        rows=list(grid.row_changes(grid.stored(before), grid.stored(draft.pack))),
        gone=[words for words in old if words not in new] if new else [],
        new=[words for words in new if words not in old],
        lines={name: draft.diff(name) for name, _ in draft.edits if name not in MATRIX_FILES},
    )


def _suppliers(visit: Visit, request_ids: Iterable[str]) -> dict[str, str]:
    """Names the suppliers of those requests that the visitor may read."""
    queries = visit.service.queries
    return {each: queries.case(each).supplier_name for each in queries.readable(set(request_ids), visit.caller)}


def _previewed(preview: Preview | None) -> list[str]:
    if not (preview and preview.past):
        return []
    return [each.request_id for each in (*preview.past.changes, *preview.waiting[:LISTED])]


def _review(visit: Visit, draft: Draft, reason: str = "", error: str = "") -> Response:
    parts = visit.site.parts
    preview = parts.drafts.preview(visit.caller, draft.id)
    return draft_page(
        visit,
        draft,
        "review",
        error,
        preview=preview,
        findings=preview.findings,
        difference=_difference(draft),
        suppliers=_suppliers(visit, _previewed(preview)),
        approvers=sorted(parts.changes.approvers(visit.caller.id)),
        reason=reason,
    )


def _change(visit: Visit, change: Change, comment: str = "", error: str = "", status: int = 200) -> Response:
    parts, is_open = visit.site.parts, change.status == "waiting"
    draft = parts.drafts.get(visit.caller, change.content) if change.kind == RULES else None
    preview = parts.drafts.preview(visit.caller, change.content) if draft and is_open else None
    rerouted = [] if preview else parts.changes.rerouted(visit.caller, change)
    actor = parts.directory.actor(visit.caller, ["admins"])
    return visit.page(
        "rules/change",
        status,
        change=change,
        draft=draft,
        difference=_difference(draft) if draft else None,
        preview=preview,
        rerouted=rerouted,
        suppliers=_suppliers(visit, [*_previewed(preview), *rerouted[:LISTED]]),
        why_not=parts.changes.why_not(visit.caller, change),
        approvers=sorted(parts.changes.approvers(change.proposed_by)) if is_open else [],
        is_mine=actor.is_(change.proposed_by),
        is_admin="admins" in actor.groups,
        comment=comment,
        error=error,
    )
