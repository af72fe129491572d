"""Policies, groups and facts that a rule names in quotes, where the condition's compiler cannot check them."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from supplier_agent.domain.rules.condition_source import looked_up, required_groups
from supplier_agent.domain.rules.rulebook import ROLES, Rule, Rulebook, group_name
from supplier_agent.policy.pack import Pack


def unknown_policy(policy_id: str, pack: Pack) -> Iterator[str]:
    if policy_id in pack.by_id:
        return
    file = policy_id.partition("#")[0]
    if "#" in policy_id and file in pack.by_id:
        headings = [passage.policy_id for passage in pack.passages if passage.file == file]
        guess = _guess(policy_id, headings)
        yield f"The passage {policy_id} has gone from its file.{guess} Cite a heading that has text right below it."
    else:
        yield f"The pack holds no policy {policy_id}.{_guess(policy_id, pack.by_id)} Correct the id, or add the policy."


def unknown_groups(rule: Rule, groups: Collection[str]) -> Iterator[str]:
    """Every pack needs directors, so a pack can be checked before they are set."""
    known = {"directors", *ROLES, *groups, *required_groups(rule.when)}
    for group in rule.by:
        if group not in known:
            yield f"The group `{group}` is not set.{_guess(group, known)} Set GROUP_{group.upper()}, or correct `by`."


def unknown_literals(rule: Rule, book: Rulebook) -> Iterator[str]:
    """Either would switch the rule off without a word."""
    facts = [fact.name for fact in book.facts]
    for name in looked_up(rule.when, "missing"):
        if name not in facts:
            yield f"`{name}` is not a fact, so it is never in `missing`.{_guess(name, facts) or ' Correct it.'}"
    for name in looked_up(rule.when, "groups"):
        if name != group_name(name):
            yield f'"{name}" is never in `groups`. Write it as "{group_name(name)}".'


def _guess(name: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean `{match}`?" for match in get_close_matches(name[:200], list(known), n=1))
