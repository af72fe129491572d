"""The request form, and reading what was typed into any modal."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from supplier_agent.domain.form.fields import BETWEEN_CHOICES, Field
from supplier_agent.domain.rules.required_documents import ATTACHMENTS
from supplier_agent.text.errors import InputError
from supplier_agent.text.values import shorten
from supplier_bot.slack.ids import USER_ID
from supplier_bot.slack.views.blocks import (
    Block,
    button,
    context,
    modal,
    mrkdwn,
    option,
    picker,
    plain,
    section,
    text_input,
)
from supplier_bot.wording.forms import ASSESSED_AGAIN, DOCUMENTS, KEPT_FILES, is_shown, more_about

MOST_CHECKBOXES = 10  # Slack takes no more.
DETACH, MORE, READING = "_detach", "_more", "_reading"  # No field's name starts with an underscore.
SHARED = "shared"  # In the metadata: the files of the message that the form was filled in from, as names by id.
_SIZE_LIMIT = "Slack takes files of up to 10 MB here."
_TITLES = {
    "submit": ("Request a supplier", "Submit"),
    "check": ("Check before you ask", "Check"),
    "amend": ("Amend the request", "Submit"),
    "answer": ("Answer a question", "Send"),
}


def request_form(
    fields: Sequence[Field],
    typed: Mapping[str, str],
    errors: Mapping[str, str],
    carried: Mapping[str, Any],
    attached: Sequence[str] = (),
    wanted: Sequence[str] = (),
) -> Block:
    """Builds the form, prefilled only with what the person typed. `wanted` asks for documents."""
    amending = carried.get("action") in ("amend", "answer")
    fields = [field for field in fields if is_shown(field, typed, amending=amending) or field.name in errors]
    names = {field.name for field in fields}
    blocks = [_notice(name, error) for name, error in errors.items() if name not in names]
    blocks += _questions(fields, typed, errors, {*filter(typed.get, typed), *errors})
    if carried.get("action") != "check":
        advice = f"{shorten(' '.join(wanted), 1800) or DOCUMENTS} {_SIZE_LIMIT} The dashboard takes larger ones."
        blocks.append(file_input("Documents", hint=plain(advice), optional=bool(fields or not wanted)))
    if attached:
        boxes = {"type": "checkboxes", "options": [option(name, name) for name in dict.fromkeys(attached)]}
        blocks.append(picker(DETACH, "Remove a document", boxes, hint=plain(KEPT_FILES), optional=True))
    title, verb = _TITLES[carried.get("action", "submit")]
    if carried.get("action") == "amend":
        blocks.append(context(plain(ASSESSED_AGAIN)))
    return modal(title, blocks, verb, callback_id="request", private_metadata=json.dumps(carried, ensure_ascii=False))


def redrawn(view: Block, fields: Sequence[Field], errors: Mapping[str, str], *, more: bool = False) -> Block:
    """Brings an open form in line with its answers. An input that stays is left as it is, and so is all else."""
    typed, action = typed_values(view), json.loads(view["private_metadata"] or "{}").get("action")
    old = {block["block_id"]: block for block in view["blocks"]}
    ours = {MORE, READING, *(field.name for field in fields)}
    if action == "answer":
        fields = [field for field in fields if field.name in old or field.name in errors]
    else:
        given = typed | dict.fromkeys(old, "shown")
        fields = [f for f in fields if is_shown(f, given, amending=action == "amend") or f.name in errors]
    unfolded = ours if more else {*old, *errors}
    fresh = _questions(fields, typed, errors, unfolded)
    kept = {name: block for name, block in old.items() if block["type"] == "input" and name not in errors}
    others = [block for name, block in old.items() if name not in ours]
    fresh += [_notice(name, error) for name, error in errors.items() if name not in ours]
    start = next((place for place, name in enumerate(old) if name in ours), 0)
    blocks = [*others[:start], *(_kept(block, kept, action) for block in fresh), *others[start:]]
    frame = ("type", "title", "submit", "close", "callback_id", "private_metadata")
    return {key: view[key] for key in frame} | {"blocks": blocks}


def _notice(name: str, error: str) -> Block:
    return context(plain(f"⚠️ {name}: {error}"))


def _kept(block: Block, old: Mapping[str, Block], action: str | None) -> Block:
    if block.get("block_id") not in old:
        return block
    return old[block["block_id"]] | ({} if action == "answer" else {"optional": block["optional"]})


def _questions(
    fields: Sequence[Field], typed: Mapping[str, str], errors: Mapping[str, str], unfolded: Collection[str]
) -> list[Block]:
    """Lays out the inputs. Of those behind "More", only the `unfolded` ones are shown, after the others."""
    hidden = [field for field in fields if field.folded and field.name not in unfolded]
    blocks = []
    for field in sorted((field for field in fields if field not in hidden), key=lambda field: field.folded):
        blocks.append(_input(field, typed.get(field.name, ""), errors.get(field.name)))
        if field.reading and field.name not in errors:
            blocks.append(context(plain(field.reading)) | {"block_id": READING})
    if hidden:
        blocks.append(section(plain(more_about(hidden)), block_id=MORE, accessory=button("More", MORE, "more")))
    return blocks


def _input(field: Field, typed: str, error: str | None) -> Block:
    block = _plain_input(field, typed, error)
    if field.watched:
        block["dispatch_action"] = True
        if block["element"]["type"] == "plain_text_input":
            block["element"]["dispatch_action_config"] = {"trigger_actions_on": ["on_character_entered"]}
    return block


def _plain_input(field: Field, typed: str, error: str | None) -> Block:
    more: Block = {"optional": not field.required}
    if hint := f"⚠️ {error}" if error else field.hint:
        more["hint"] = plain(hint, 2000)
    label = field.question or field.label
    choices = ("yes", "no") if field.type == "yesno" else field.choices
    element: Block = {}
    if field.type == "person":
        element = {"type": "users_select", "initial_user": typed if USER_ID.fullmatch(typed) else None}
    elif field.type == "date":
        element["type"] = "datepicker"
        with suppress(InputError):
            element["initial_date"] = field.parse(typed)
    elif choices:
        options = {choice: option(choice[0].upper() + choice[1:], choice) for choice in choices}
        element |= {"type": "radio_buttons" if len(choices) <= 4 else "static_select", "options": [*options.values()]}
        if field.type == "multichoice":
            element["type"] = "checkboxes" if len(choices) <= MOST_CHECKBOXES else "multi_static_select"
            element["initial_options"] = [options[choice] for choice in field.ticked(typed)] or None
        else:
            with suppress(InputError):
                element["initial_option"] = options[field.show(field.parse(typed))]
    else:
        return text_input(field.name, label, field.max_length, typed, **more)
    return picker(field.name, label, element, **more)


def file_input(label: str, most: int = 10, **more: Any) -> Block:
    return picker(ATTACHMENTS, label, {"type": "file_input", "max_files": most}, **{"hint": plain(_SIZE_LIMIT)} | more)


def chosen_files(view: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the files to fetch and the names to remove, as far as there are any."""
    state = {name: next(iter(actions.values())) for name, actions in view["state"]["values"].items()}
    ticked = [choice["value"] for choice in state.get(DETACH, {}).get("selected_options") or ()]
    shared = json.loads(view.get("private_metadata") or "{}").get(SHARED, {})
    kept = [{"id": file_id, "name": name} for file_id, name in shared.items() if name not in ticked]
    chosen = {
        "files": [*kept, *(state.get(ATTACHMENTS, {}).get("files") or ())],
        "detach": [name for name in ticked if name not in shared.values()],
    }
    return {key: value for key, value in chosen.items() if value}


def refusal_view(line: str) -> Block:
    return modal("Not possible", [section(mrkdwn(line))])


def typed_values(view: Mapping[str, Any]) -> dict[str, str]:
    values = {}
    for name, actions in view["state"]["values"].items():
        for state in actions.values():
            if (
                value := state.get("value")
                or state.get("selected_date")
                or state.get("selected_user")
                or (state.get("selected_option") or {}).get("value")
            ):
                values[name] = value
            elif name != DETACH and (ticked := state.get("selected_options")):
                values[name] = BETWEEN_CHOICES.join(choice["value"] for choice in ticked)
    return values
