"""Shows how a sentence was read, as the key=value words that would submit it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

import typer

from supplier_agent.text.sentences import is_sentence
from supplier_bot.cli.common import emit, say

if TYPE_CHECKING:
    from supplier_agent.service.form import Form


def sentence_in(given: Sequence[str]) -> str:
    """Gives the arguments as one text, unless they name a file or hold key=value words."""
    from supplier_agent.domain.form.words import KEY

    text = " ".join(given)
    is_file = text.lower().endswith(".json") or os.path.exists(text)  # noqa: PTH110  Path raises for a long name.
    return text if is_sentence(text) and not is_file and not KEY.search(text) else ""


def show_reading(answers: Mapping[str, str], form: Form, as_json: bool) -> NoReturn:
    """Ends as for bad input, so that no script takes it for a request that was checked or submitted."""
    from supplier_bot.wording.forms import reading_in_words

    fields = form.fields_for(answers)
    keys = {field.name: next(iter(field.aliases), field.name) for field in fields}
    words = " ".join(f"{keys[name]}={shlex.quote(value)}" for name, value in answers.items())
    missing = [keys[field.name] for field in fields if field.required and field.name not in answers]
    emit({"answers": dict(answers), "words": words, "missing": missing}, words, as_json)
    more = f" Add: {' '.join(f'{key}=…' for key in missing)}" if missing else ""
    say(f"{reading_in_words(answers)} Run the command again with key=value words.{more}", err=True)
    raise typer.Exit(2)
