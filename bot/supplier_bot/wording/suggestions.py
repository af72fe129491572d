"""What a person is told when a form was filled in from their words or files."""

from collections.abc import Mapping


def reading_in_words(answers: Mapping[str, str]) -> str:
    if not answers:
        return "I could not tell the supplier or the price from that. Nothing was submitted."
    return "This is how I read it. Check every answer, and give the rest. Nothing was submitted yet."
