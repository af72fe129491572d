"""Run every check on rules.toml and the matrix, and give each fault its line or its cell."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.condition_source import compared_numbers, looked_up, required_groups
from supplier_agent.domain.rules.gate import Gate
from supplier_agent.domain.rules.rulebook import (
    ROLES,
    NotToml,
    Rule,
    Rulebook,
    group_name,
    is_role,
    parse_rules,
    parse_toml,
)
from supplier_agent.policy.check.bands import Place, band_faults
from supplier_agent.policy.check.drift import drift, stale_wording
from supplier_agent.policy.check.lines import Lines
from supplier_agent.policy.check.salvage import salvage
from supplier_agent.policy.matrix.rows import Matrix, read_matrix
from supplier_agent.policy.matrix.sheet import Fault, MatrixError
from supplier_agent.policy.pack import RULES_FILE, Pack
from supplier_agent.text.errors import InputError, SetupError

_PREFIX = re.compile(rf"^{re.escape(RULES_FILE)}: (?:(rule|field|rate) (\d+)(?: \(.*?\))?:? )?")


class Finding(NamedTuple):
    level: Literal["error", "warning"]
    file: str  # Relative to the pack.
    line: int  # Of the matrix: the row.
    message: str
    column: int | None = None  # Of the matrix, from 0.


def rule_findings(pack: Pack, groups: Collection[str], *, prose_is_whole: bool) -> list[Finding]:
    """Check the rules. Unless the prose is whole, a policy that is not found may be in an unreadable file."""
    try:
        text = pack.rules_text
        data = parse_toml(text)
    except InputError as error:
        return [_error(1, str(error))]
    except NotToml as error:
        return [_error(error.line, f"This is {error.fault}")]

    lines = Lines(text)
    book, positions, faults = salvage(data)
    findings = [_error(lines.of(*place), message) for place, message in faults]
    if book is None:
        return findings
    rules = dict(zip(positions, book.rules, strict=True))
    matrix, unread = _matrix(pack, book)
    book = matrix.book.model_copy(update={"rules": book.rules}) if matrix else book
    findings += [*unread, *_conditions(book, rules, data, lines, pack, matrix)]
    if matrix:
        findings += _rows(matrix, pack, groups, prose_is_whole=prose_is_whole)
    for number, rule in rules.items():
        findings += _rule(rule, number, book, pack, groups, lines)
    conditions = {lines.of("rule", number, "when"): rule.when for number, rule in rules.items()}
    conditions |= {lines.of("auto_clear", "when"): book.auto_clear.when} if book.auto_clear else {}
    for line, when in conditions.items():
        findings += [Finding("warning", RULES_FILE, line, fault) for fault in _in_dollars(when, book)]
    if prose_is_whole:
        cited = {lines.of("rule", number, "policy"): rule.policy for number, rule in rules.items()}
        cited |= {lines.of("default_policy"): book.default_policy} if book.default_policy else {}
        findings += [_error(line, fault) for line, name in cited.items() for fault in unknown_policy(name, pack)]
    if not faults and not any(fault for rule in book.rules for fault in book.faults(rule)):
        findings += _refusal(lambda: parse_rules(text, with_matrix=bool(pack.matrix_file)), lines)
    if prose_is_whole and not any(finding.level == "error" for finding in findings):
        findings += _refusal(pack.checked, lines)
    return findings


def _matrix(pack: Pack, book: Rulebook) -> tuple[Matrix | None, list[Finding]]:
    """Read the matrix against what is valid of rules.toml, or say why its file cannot be read."""
    try:
        return read_matrix(pack.sheet, book) if pack.sheet else None, []
    except MatrixError as error:
        return None, [_in_matrix(pack, fault) for fault in error.faults]
    except SetupError as error:
        return None, [Finding("error", str(pack.matrix_file), 1, str(error))]


def _rows(matrix: Matrix, pack: Pack, groups: Collection[str], *, prose_is_whole: bool) -> Iterator[Finding]:
    errors, warnings = list(matrix.faults), []
    for row, rule in matrix.rows.items():
        errors += [matrix.fault(row, "when", fault) for fault in unknown_literals(rule, matrix.book)]
        errors += [Fault(row, None, fault) for fault in drift(rule, pack, matrix.book)]
        unknown = unknown_groups(rule, groups, "Type its people's mail addresses instead, or have IT set {setting}.")
        errors += [matrix.fault(row, "by", fault) for fault in unknown]
        if prose_is_whole:
            errors += [matrix.fault(row, "policy", fault) for fault in unknown_policy(rule.policy, pack)]
        warnings += [Fault(row, None, fault) for fault in _in_dollars(rule.when, matrix.book)]
        for key in ("name", "message", "fix"):
            warnings += [matrix.fault(row, key, fault) for fault in stale_wording(getattr(rule, key), rule, pack)]
    yield from (_in_matrix(pack, fault) for fault in errors)
    yield from (_in_matrix(pack, fault)._replace(level="warning") for fault in warnings)


def _in_matrix(pack: Pack, fault: Fault) -> Finding:
    return Finding("error", str(pack.matrix_file), fault.row, str(fault), fault.column)


def _rule(
    rule: Rule, number: int, book: Rulebook, pack: Pack, groups: Collection[str], lines: Lines
) -> Iterator[Finding]:
    for fault in (*unknown_literals(rule, book), *drift(rule, pack, book)):
        yield _error(lines.of("rule", number, "when"), fault)
    for fault in book.faults(rule):
        yield _error(lines.of("rule", number), f"This rule {fault}")
    for fault in unknown_groups(rule, groups):
        yield _error(lines.of("rule", number, "by"), fault)
    for key, value in rule:
        if isinstance(value, str) and key not in ("policy", "when"):
            for fault in stale_wording(value, rule, pack):
                yield Finding("warning", RULES_FILE, lines.of("rule", number, key), fault)


def _in_dollars(when: str, book: Rulebook) -> Iterator[str]:
    """Report a figure that is read in dollars, although the company counts in another currency."""
    for own, in_dollars in IN_DOLLARS.items():
        if book.currency != USD and in_dollars in re.findall(r"\w+", when):
            yield f"`{in_dollars}` is in US dollars, so it moves with the rate. For {book.currency}, write `{own}`."


def _conditions(
    book: Rulebook, rules: Mapping[int, Rule], data: Mapping[str, Any], lines: Lines, pack: Pack, matrix: Matrix | None
) -> Iterator[Finding]:
    """Load each rule alone, then compare the bands of those that load."""
    declared = {str(field.get("name")) for field in _entries(data, "field").values()}
    lost = tuple(f"`{name}` is not a fact" for name in declared - {fact.name for fact in book.facts})
    shared = _load_fault(book)
    if shared:
        yield _error(1, shared)
    sound = {}
    for number, rule in rules.items():
        fault = _load_fault(book, rule)
        if not fault:
            sound[number] = rule
        elif fault != shared and not fault.startswith(lost):  # A faulty field is reported once, where it stands.
            yield _error(lines.of("rule", number, "when"), fault)
    faulty = (str(entry.get("when")) for number, entry in _entries(data, "rule").items() if number not in sound)
    unread = {number for when in faulty for number in compared_numbers(when)}
    placed = [(Place(lines.of("rule", number, "when")), rule) for number, rule in sound.items()]
    if matrix and not matrix.faults:  # A faulty row may be the one that fills a gap.
        placed += [(Place(row, is_row=True), rule) for row, rule in matrix.rows.items()]
    for place, fault in band_faults(placed, book.facts, unread):
        if matrix and place.is_row:
            yield _in_matrix(pack, matrix.fault(place.line, "from", fault))
        else:
            yield _error(place.line, fault)


def _entries(data: Mapping[str, Any], table: str) -> dict[int, dict[str, Any]]:
    entries = data[table] if isinstance(data.get(table), list) else []
    return {number: entry for number, entry in enumerate(entries) if isinstance(entry, dict)}


def _load_fault(book: Rulebook, *rules: Rule) -> str:
    try:
        Gate(book.model_copy(update={"rules": rules}))
    except SetupError as error:
        return re.sub("^fails", "This fails", _PREFIX.sub("", str(error)))
    return ""


def _refusal(load: Callable[[], object], lines: Lines) -> Iterator[Finding]:
    """Report whatever else stops the bot from loading the pack, so that a pack that passes here always loads."""
    try:
        load()
    except SetupError as error:
        entry = _PREFIX.match(str(error))
        line = lines.of(entry[1], int(entry[2]) - 1) if entry and entry[1] else 1
        yield _error(line, str(error).removeprefix(f"{RULES_FILE}: "))


def _error(line: int, message: str) -> Finding:
    return Finding("error", RULES_FILE, line, message)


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


def unknown_groups(rule: Rule, groups: Collection[str], fix: str = "Set {setting}, or correct `by`.") -> Iterator[str]:
    """Report groups that are not set. Every pack needs directors, so it can be checked before they are set."""
    known = {"directors", *ROLES, *groups, *required_groups(rule.when)}
    for group in rule.by:
        if group not in known and not is_role(group):
            remedy = fix.format(setting=f"GROUP_{group.upper()}")
            yield f"The group `{group}` is not set.{_guess(group, known)} {remedy}"


def unknown_literals(rule: Rule, book: Rulebook) -> Iterator[str]:
    """Report quoted facts and groups that never match. Either would switch the rule off without a word."""
    facts = [fact.name for fact in book.facts]
    for name in looked_up(rule.when, "missing"):
        if name not in facts:
            yield f"`{name}` is not a fact, so it is never in `missing`.{_guess(name, facts) or ' Correct it.'}"
    for name in looked_up(rule.when, "groups"):
        if name != group_name(name):
            yield f'"{name}" is never in `groups`. Write it as "{group_name(name)}".'


def _guess(name: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean `{match}`?" for match in get_close_matches(name[:200], list(known), n=1))
