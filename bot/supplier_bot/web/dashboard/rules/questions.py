"""The page for what rules.toml holds: the currency, the company's own questions, and the rules outside the table."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from supplier_agent.domain.rules.rulebook import parse_rules
from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.editing import RulesFile
from supplier_agent.policy.pack import RULES_FILE
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.web.dashboard.rules.drafting import draft_page, edited, onward, opened, policy_menu, written_book
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor
from supplier_bot.wording.rules import sentence

ANSWERS = {
    "choice": "One of a list",
    "multichoice": "Several of a list",
    "yesno": "Yes or no",
    "text": "Text",
    "number": "A number",
    "money": "An amount",
    "date": "A date",
    "country": "A country",
}
routes = APIRouter()


@routes.get("/rules/questions")
def show(visit: Visitor, draft: str = "") -> Response:
    return _page(visit, opened(visit, draft), {})


@routes.post("/rules/questions")
def save(post: Poster, draft: str = "") -> Response:
    current = opened(post, draft)
    post.count()
    try:
        text = _rewritten(RulesFile(current.pack.rules_text), post.typed)
        if text != current.pack.rules_text:
            parse_rules(text, with_matrix=True)
            current = edited(post, current, {RULES_FILE: text.encode() if text.strip() else None})
    except (InputError, SetupError) as error:
        return _page(post, current, post.typed, str(error))
    return onward(post, current, "questions")


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


def _rewritten(file: RulesFile, typed: Mapping[str, str]) -> str:
    def take(entry: dict[str, object], key: str, control: str) -> None:
        if control in typed:
            file.put(entry, key, " ".join(typed[control].split()))

    take(file.top, "currency", "currency")
    take(file.top, "default_policy", "default_policy")
    if "auto_clear" in file.top:
        take(file.top["auto_clear"], "policy", "clear_policy")
    if "clear_when" in typed:
        file.clear_when(typed["clear_when"].strip())
    for at, rule in enumerate(file.entries("rule")):
        for key in ("when", "message", "policy"):
            take(rule, key, f"rule-{at}-{key}")
    for at, field in enumerate(file.entries("field")):
        if f"field-{at}-choices" in typed:
            file.put(field, "choices", _lines(typed[f"field-{at}-choices"]))
    for table in ("rule", "field"):
        file.remove(table, [at for at in range(len(file.entries(table))) if f"{table}-{at}-remove" in typed])
    label, choices = " ".join(typed.get("label", "").split()), _lines(typed.get("choices", ""))
    if label:
        file.add_question(label, typed.get("type", ""), choices)
    elif choices:
        raise InputError("The new question has choices, but no name. Give it one.")
    return file.text


def _page(visit: Visit, draft: Draft, typed: Mapping[str, str], error: str = "") -> Response:
    try:
        file = RulesFile(draft.pack.rules_text)
    except InputError:  # The findings say why.
        file = None
    book = written_book(draft.pack)
    return draft_page(
        visit,
        draft,
        "questions",
        error,
        file=file,
        typed=typed,
        sentences=[sentence(rule, book) for rule in book.rules],
        findings=visit.site.parts.drafts.rules.findings(draft),
        policies=policy_menu(draft.pack),
        answers=ANSWERS,
    )
