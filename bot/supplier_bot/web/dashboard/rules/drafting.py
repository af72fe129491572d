"""What a draft's pages share. A draft never changes, so each edit leads to an address with another id."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlencode

from fastapi import Response

from supplier_agent.domain.rules.rulebook import Rulebook, parse_rules
from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.pack import Pack
from supplier_agent.text.errors import InputError, SetupError
from supplier_agent.text.values import shorten
from supplier_bot.web.dashboard.visits import Post, Visit

STEPS = {
    "table": "Who approves",
    "policies": "Policies",
    "questions": "Questions and other rules",
    "try": "Try a request",
    "review": "Check and publish",
}


def opened(visit: Visit, draft_id: str) -> Draft:
    """Opens a draft for an admin. With no id, it is the pack in force."""
    visit.site.parts.directory.member(visit.caller, "admins")
    return visit.site.parts.drafts.get(visit.caller, draft_id)


def edited(post: Post, draft: Draft, files: Mapping[str, bytes | None]) -> Draft:
    return post.site.parts.drafts.edit(post.caller, draft.id, files)


def onward(post: Post, draft: Draft, step: str) -> Response:
    """Leads to the page whose button was pressed, or else to `step`."""
    wanted = post.typed.get("go", "")
    return post.site.redirect(f"/rules/{wanted if wanted in STEPS else step}?{urlencode({'draft': draft.id})}")


def draft_page(visit: Visit, draft: Draft, template: str, error: str = "", /, **values: object) -> Response:
    return visit.page(f"rules/{template}", 400 if error else 200, draft=draft, steps=STEPS, error=error, **values)


def written_book(pack: Pack) -> Rulebook:
    """Gives what rules.toml holds, or nothing while it has a fault."""
    with suppress(InputError, SetupError):
        return parse_rules(pack.rules_text, with_matrix=True)
    return Rulebook()


def policy_menu(pack: Pack) -> dict[str, str]:
    """Maps each id that a rule can cite to its title."""
    with suppress(SetupError):
        titles = {p.policy_id: f"{p.title} ({p.policy_id})" if p.title else p.policy_id for p in pack.passages}
        files = {name: f"The file {name}" for name in pack.by_id if name not in titles}
        return {name: shorten(title, 90) for name, title in (titles | files).items()}
    return {}
