"""A pack's rules in plain sentences."""

import re
from collections.abc import Iterator
from decimal import Decimal

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.condition_source import STRING, as_either, conjuncts, disjuncts, negated
from supplier_agent.domain.rules.required_documents import document_in_words
from supplier_agent.domain.rules.rulebook import Rule, Rulebook
from supplier_agent.text.figures import counted, listed
from supplier_agent.text.money import show_amounts
from supplier_bot.wording.labels import group_in_words

_LITERAL = rf"(?:{STRING}|-?\d+(?:\.\d+)?|true|false)"
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = str.maketrans("<>", "><")
_FOR_AMOUNTS = {"==": "{}", "!=": "not {}", "<": "below {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
_FOR_DATES = _FOR_AMOUNTS | {"<": "before {}", "<=": "on or before {}", ">": "after {}", ">=": "on or after {}"}
_DEEDS = {
    "approve": "must approve",
    "confirm": "must confirm",
    "exception": "must grant an exception",
    "notify": "will be told after approval",
    "task": "will get a task after approval",
}
_STEPS = ("approve", "confirm", "exception")


def sentences(book: Rulebook) -> list[tuple[str, str]]:
    """Lists each rule's policy with its sentence, and last that of `[auto_clear]`."""
    said = [(rule.policy, sentence(rule, book)) for rule in book.rules]
    if clear := book.auto_clear:
        outcome = "it is approved automatically, unless there is a step or a warning"
        said.append((clear.policy or book.default_policy or "", _joined(clear.when, outcome, book)))
    return said


def sentence(rule: Rule, book: Rulebook) -> str:
    return _joined(rule.when, _outcome(rule, book), book)


def who_approves(book: Rulebook) -> list[str]:
    """Gives one line for each approver in each stage, in the order of signing, and then who decides the rest."""
    cases: dict[str, list[str]] = {}
    for rule in sorted((rule for rule in book.rules if rule.then in _STEPS), key=lambda rule: rule.stage):
        when = "always" if rule.when == "true" else f"when {condition_in_words(rule.when, book)}"
        cases.setdefault(f"Stage {rule.stage}: {_who(rule)} {_DEEDS[rule.then]}", []).append(when)
    lines = [
        who.replace(" must ", " must always ") + "." if "always" in whens else f"{who} {'; and '.join(whens)}."
        for who, whens in cases.items()
    ]
    if not any(rule.then == "approve" and rule.when == "true" for rule in book.rules):
        unless = ", unless it is approved automatically" if book.auto_clear else ""
        lines.append(f"If no rule names an approver, a director or any reviewer decides{unless}.")
    if book.fallback:
        lines.append(
            f"A step for which nobody is eligible goes to {listed([*map(group_in_words, book.fallback)], 'or')}."
        )
    return lines


def _joined(when: str, outcome: str, book: Rulebook) -> str:
    opening = "For every request" if when == "true" else f"When {condition_in_words(when, book)}"
    return f"{opening}, {outcome}."


def _who(rule: Rule) -> str:
    groups = listed([*map(group_in_words, rule.by)], "or")
    if rule.count > 1 and rule.then in _STEPS:
        return f"{rule.count} people from {groups}"
    return "a director" if rule.by == ("directors",) and rule.then in _STEPS else groups


def _outcome(rule: Rule, book: Rulebook) -> str:
    facts = {fact.name: fact for fact in book.facts}
    if rule.then == "block":
        told = f", and {listed([*map(group_in_words, rule.tell)])} will be told" if rule.tell else ""
        return f"the request is blocked{told}"
    if rule.document:
        cover = rule.least_cover(book.currency)
        covering = f", covering at least {show_amounts(cover)}" if cover else ""
        return f"the requester must attach {document_in_words(rule.document, rule.count)}{covering}"
    if rule.then == "ask":
        return f"the requester is asked for {_subject(facts[rule.fact])}"
    words = f"{_who(rule)} {_DEEDS[rule.then]}"
    if rule.then == "confirm":
        words += f" {_subject(facts[rule.fact])}" if rule.fact else " it"
    if rule.then == "task" and (rule.message or rule.name):
        words += f", “{(rule.message or rule.name).rstrip('.')}”"
    if rule.deadline_days and rule.then != "notify":
        words += f", within {counted(rule.deadline_days, 'working day')}"
    return f"{words} (stage {rule.stage})" if rule.stage > 1 and rule.then in _STEPS else words


def condition_in_words(when: str, book: Rulebook) -> str:
    return _words(when, book, holds=True, within="")


def _words(source: str, book: Rulebook, *, holds: bool, within: str) -> str:
    """Words a condition, or its opposite. A part that is joined otherwise than the whole stands in brackets."""
    for parts, joins in ((disjuncts(source), ("and", "or")), (conjuncts(source), ("or", "and"))):
        if len(parts) > 1:
            joint = joins[holds]
            said = _shortened([_words(part, book, holds=holds, within=joint) for part in parts], joint)
            return said[0] if len(said) == 1 else _bracketed(said, joint, within)
    clause = " ".join(conjuncts(source)[0].splitlines())
    if either := as_either(clause):
        return _words(either, book, holds=holds, within=within)
    if inner := negated(clause):
        return _words(inner, book, holds=not holds, within=within)
    return next(_readings(clause, book, holds=holds), f"`{clause}` {'holds' if holds else 'does not hold'}")


def _bracketed(parts: list[str], joint: str, within: str) -> str:
    said = f" {joint} ".join(parts)
    return said if within in ("", joint) else f"({said})"


def _shortened(parts: list[str], joint: str) -> list[str]:
    """Names a fact once for neighbouring tests of it, and leaves out "is given" where the next test implies it."""
    said: list[str] = []
    last = None
    for part in parts:
        subject, _, test = part.partition(" is ")
        if subject != last or not test or subject.startswith(("(", "`")) or subject.count("“") > subject.count("”"):
            said.append(part)
        elif joint == "and" and said[-1] == f"{subject} is given" and not test.startswith("not "):
            said[-1] = part
        else:
            said.append(f"is {test}")
        last = None if f" {joint} " in part else subject  # It may end on another fact.
    return said


def _readings(clause: str, book: Rulebook, *, holds: bool) -> Iterator[str]:
    """Yields the words for a simple clause, and nothing for one that only CEL can say."""
    facts = {fact.name: fact for fact in book.facts}
    verb = "is" if holds else "is not"
    if clause in facts:
        yield f"{_subject(facts[clause])} is {'yes' if holds else 'no'}"
    if sought := re.fullmatch(rf"({STRING})\s*in\s+(\w+)", clause):
        word, among = sought[1][1:-1], sought[2]
        if among == "missing" and word in facts:
            yield f"{_subject(facts[word])} is {'not given' if holds else 'given'}"
        elif among == "groups":
            yield f"the group {group_in_words(word)} {verb} set up"
        elif among in facts:
            yield f"the answer to “{facts[among].label}” {'includes' if holds else 'does not include'} “{word}”"
    one_of = re.fullmatch(rf"(\w+)\s+in\s*\[\s*({_LITERAL}(?:\s*,\s*{_LITERAL})*)[\s,]*\]", clause)
    if one_of and (fact := facts.get(one_of[1])):
        values = [_value(fact, each, book) for each in re.findall(_LITERAL, one_of[2])]
        yield f"{_subject(fact)} {verb} {listed(values, 'or')}"
    if compared := re.fullmatch(rf"({_LITERAL}|\w+)\s*([<>]=?|[=!]=)\s*({_LITERAL}|\w+)", clause):
        name, sign, other = compared.groups()
        if name not in facts:
            name, sign, other = other, sign.translate(_MIRRORED), name
        sign = sign if holds else _OPPOSITE[sign]
        if other in ("true", "false") and sign in ("==", "!=") and name in facts:
            yield from _readings(name, book, holds=(other == "true") == (sign == "=="))
        elif fact := facts.get(name):
            value = _subject(facts[other]) if other in facts else _value(fact, other, book)
            yield f"{_subject(fact)} is {(_FOR_DATES if fact.type == 'date' else _FOR_AMOUNTS)[sign].format(value)}"


def _subject(fact: Field) -> str:
    """Names a fact. A label that is no noun, such as that of a yes or no, is quoted."""
    if fact.type in ("yesno", "number", "person") or fact.label.endswith("?"):
        return f"“{fact.label}”"
    return f"the {fact.label[0].lower()}{fact.label[1:]}" if fact.label[1:2].islower() else f"the {fact.label}"


def _value(fact: Field, literal: str, book: Rulebook) -> str:
    if re.fullmatch(STRING, literal):
        return literal[1:-1] if fact.type == "date" else f"“{literal[1:-1]}”"
    if not re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", literal):
        return literal
    number = Decimal(literal).normalize()
    if fact.type == "months":
        return f"{number:f} month{'s' * (number != 1)}"
    if fact.type in ("money", "price"):
        return fact.show(literal, book.currency)
    return f"{number:,f}{'%' * fact.name.endswith('_percent')}"
