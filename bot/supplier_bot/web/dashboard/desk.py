"""An admin's corrections of a request, and the form that hands over all that a leaver has."""

from collections.abc import Iterable
from dataclasses import dataclass

from fastapi import APIRouter, Response

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.offers import Offer
from supplier_agent.text.errors import Denied, InputError, Unavailable
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.wording.actions import LABELS, Label
from supplier_bot.wording.desk import hand_over_in_words, handed_in_words, reassigned
from supplier_bot.wording.labels import step_in_words

routes = APIRouter(prefix="/hand-over")


@dataclass(frozen=True)
class Corrections:
    labels: dict[str, Label]  # Of the actions that are open.
    departments: tuple[str, ...]  # Empty if the form takes any words.
    steps: dict[str, str]


def corrections(visit: Visit, case: Case, offers: Iterable[Offer]) -> Corrections | None:
    if not (names := [offer.action.name for offer in offers if offer.action.about == "desk"]):
        return None
    department = visit.service.desk.department
    labels = {name: LABELS[name] for name in names if department or name != "recode"}
    steps = {
        step.key: f"Stage {step.stage}: {step_in_words(step)}{reassigned(case, step, visit.site.name)}"
        for step in case.unfilled_steps
    }
    return Corrections(labels, department.choices if department else (), steps)


@routes.get("")
def form(visit: Visitor, leaver: str = "") -> Response:
    visit.service.queries.member(visit.caller, "admins")
    return _page(visit, {"leaver": leaver[:254]})


@routes.post("")
def hand_over(post: Poster) -> Response:
    post.service.queries.member(post.caller, "admins")
    post.count()
    leaver, to, reason = (post.typed.get(key, "") for key in ("leaver", "to", "comment"))
    try:
        handed = post.service.desk.hand_over(leaver, to, reason, post.caller)
    except (InputError, Denied, Unavailable) as error:
        return _page(post, post.typed, 400, error=str(error))
    lines = [handed_in_words(each, post.site.name) for each in handed]
    whole = bool(handed) and not any(each.refusal for each in handed)
    return _page(post, {} if whole else post.typed, summary=hand_over_in_words(handed), lines=lines, whole=whole)


def _page(visit: Visit, typed: dict[str, str], status: int = 200, **result: object) -> Response:
    values = {"error": "", "summary": "", "lines": [], "whole": False} | result
    return visit.page("hand_over", status, typed=typed, **values)
