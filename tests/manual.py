"""Writes the reference pages that come from the code: `python -m tests.manual`."""

import ast
import inspect
from itertools import pairwise
from pathlib import Path

from typer.main import get_command

from supplier_bot.cli import program
from supplier_bot.cli.contents import SECTIONS
from supplier_bot.settings import FOR_LIBRARIES, Settings

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
GENERATED = "<!-- Made by `python -m tests.manual`. Do not edit. -->"
COMMANDS = """# Commands

Run `supplier-bot COMMAND` in the folder that holds `.env`; `--help` explains each option. With `--json`, a command
prints one JSON value; `demo`, `serve`, `openapi` and `mcp` lack it. A request is `key=value` words as in Slack, a
[JSON file](api.md#request-json), or `-` for JSON on standard input. Put a `$` in single quotes. `--as` takes a Slack
user id or a mail address. `submit` and `decide` need neither Slack nor a server; their messages are posted when
`serve` runs.

| Exit code | Meaning |
|---|---|
| 0 | Done, even if `check` or `submit` answers `BLOCKED` |
| 1 | Refused, a check failed, the request is halted, or a service did not answer |
| 2 | Bad input or settings |"""
SETTINGS = """# Settings

Settings come from the environment, which wins, and from `.env` in the current folder. An empty value counts as not
set. An unreadable line is an error, and `doctor` names a repeated or misspelt one. `serve` reads them once, when it
starts. `.env` also passes on {passed_on}.

| Setting | Meaning |
|---|---|"""
GROUPS = {
    "DIRECTORS": "The directors: mail addresses, user ids or a user group. `serve` needs it.",
    "REVIEWERS": "Who else may decide when no rule names an approver.",
    "ADMINS": "Who gets alerts, and may read any request.",
    "AUDITORS": "Who else may read any request.",
    "PAYABLES": "Who guards suppliers' bank accounts. Off unless set.",
    "<NAME>": "Any other group that a rule names in `by`.",
}


def command_rows(name, command):
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from command_rows(f"{name} {word}", inner)
        return
    parts = [usage_of(each) for each in command.params if "--json" not in each.opts]
    yield f"- `{' '.join([name, *parts])}`: {command.get_short_help_str(200)}"


def usage_of(parameter):
    is_option = parameter.param_type_name == "option"
    word = "/".join([parameter.opts[0], *parameter.secondary_opts]) if is_option else parameter.metavar
    word = word or parameter.name.upper()
    return word if parameter.required or word.startswith("[") else f"[{word}]"


def commands_page():
    commands = get_command(program()).commands
    lines = [COMMANDS]
    for heading, names in SECTIONS.items():
        lines += ["", f"## {heading}", ""]
        lines += [row for name in names.split() for row in command_rows(name, commands[name])]
    return lines


def default_of(field):
    """Returns a default as `.env` would give it, or nothing where the description must say it."""
    match field.default:
        case bool():
            return str(field.default).lower()
        case int() | float():
            return f"{field.default:g}"
        case tuple():
            return ",".join(field.default)
        case str() if "://" not in field.default:
            return field.default
    return ""


def docstrings(model):
    """The text under each field. Pydantic could read them, but would then do so at every start."""
    body = ast.parse(inspect.getsource(model)).body[0].body
    return {
        field.target.id: inspect.cleandoc(text.value.value)
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def settings_page():
    meanings = docstrings(Settings)
    lines = [SETTINGS.format(passed_on=", ".join(f"`{name}`" for name in FOR_LIBRARIES))]
    for name, field in Settings.model_fields.items():
        if name == "groups":
            lines += [f"| `GROUP_{group}` | {meaning} |" for group, meaning in GROUPS.items()]
            continue
        default = f" Default: `{value}`." if (value := default_of(field)) else ""
        lines.append(f"| `{name.upper()}` | {meanings[name]}{default} |")
    return lines


def pages():
    made = {"commands.md": commands_page(), "settings.md": settings_page()}
    return {name: "\n".join([GENERATED, *lines, ""]) for name, lines in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (REFERENCE / name).write_text(text, encoding="utf-8")
