"""A small vocabulary for describing JSON, whose complaints read like Slack's."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Json = dict[str, Any]
Check = Callable[[Any, str], Iterator[str]]
"""Takes a value and its JSON pointer, and yields what is wrong with it."""
Rule = Callable[[Json], str | None]
"""Relates the properties of an object whose shape is already known to be right."""


def problem(text: str, pointer: str) -> str:
    return f"{text} [json-pointer:{pointer}]"


def satisfying(test: Callable[[Any], object], expected: str) -> Check:
    def check(value: Any, at: str) -> Iterator[str]:
        if not test(value):
            yield problem(f"must be {expected}", at)

    return check


def string(longest: int, shortest: int = 1) -> Check:
    return satisfying(
        lambda value: isinstance(value, str) and shortest <= len(value) <= longest,
        f"a string of {shortest} to {longest} characters",
    )


def matching(pattern: str) -> Check:
    return satisfying(lambda value: isinstance(value, str) and re.fullmatch(pattern, value), f"like {pattern}")


def integer(lowest: int, highest: int) -> Check:
    return satisfying(lambda value: type(value) is int and lowest <= value <= highest, f"from {lowest} to {highest}")


def one_of(*choices: str) -> Check:
    return satisfying(lambda value: value in choices, f"one of {', '.join(choices)}")


BOOLEAN = satisfying(lambda value: isinstance(value, bool), "true or false")


def list_of(item: Check, most: int, fewest: int = 1) -> Check:
    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, list) or not fewest <= len(value) <= most:
            yield problem(f"must be a list of {fewest} to {most} items", at)
            return
        for index, entry in enumerate(value):
            yield from item(entry, f"{at}/{index}")

    return check


def shape(*rules: Rule, needs: Mapping[str, Check] | None = None, **optional: Check) -> Check:
    """Describes an object with these properties and no others."""
    required = needs or {}
    known = {**required, **optional}

    def check_properties(value: Json, at: str) -> Iterator[str]:
        yield from (problem(f"missing required field: {name}", at) for name in required if name not in value)
        for name, entry in value.items():
            if name in known:
                yield from known[name](entry, f"{at}/{name}")
            else:
                yield problem(f"invalid additional property: {name}", at)

    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, dict):
            yield problem("must be an object", at)
        elif problems := list(check_properties(value, at)):
            yield from problems
        else:
            yield from (problem(broken, at) for rule in rules if (broken := rule(value)))

    return check


def by_type(**shapes: Check) -> Check:
    """Describes an object whose `type` picks the shape of its other properties."""

    def check(value: Any, at: str) -> Iterator[str]:
        kind = value.get("type") if isinstance(value, dict) else None
        if isinstance(kind, str) and kind in shapes:
            yield from shapes[kind]({name: entry for name, entry in value.items() if name != "type"}, at)
        else:
            yield problem(f"must be an object of type {', '.join(shapes)}", at)

    return check


def unique(items: str, key: str) -> Rule:
    def rule(value: Json) -> str | None:
        seen = [item[key] for item in value.get(items, []) if key in item]
        return f"each {key} must be unique" if len(set(seen)) < len(seen) else None

    return rule
