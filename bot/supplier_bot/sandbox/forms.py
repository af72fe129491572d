"""Input blocks, as Slack's client fills them in and checks them before the app hears anything."""

from collections.abc import Callable, Mapping
from datetime import date

from supplier_agent.text.figures import counted
from supplier_bot.sandbox.errors import NotOnScreen
from supplier_bot.sandbox.files import MOST_PICKED, PICKED_BYTES, Picked, extension
from supplier_bot.sandbox.shapes import Json

Value = str | list[str] | list[Picked] | None
Keep = Callable[[Picked], Json]
"""Uploads a file, and gives Slack's description of it."""

_STATE_KEYS = {
    "plain_text_input": "value",
    "static_select": "selected_option",
    "radio_buttons": "selected_option",
    "multi_static_select": "selected_options",
    "checkboxes": "selected_options",
    "datepicker": "selected_date",
    "users_select": "selected_user",
    "file_input": "files",
}


def initial_values(view: Json) -> dict[str, Value]:
    return {block_id: _initial(block["element"]) for block_id, block in _inputs(view).items()}


def client_errors(view: Json, values: Mapping[str, Value]) -> dict[str, str]:
    inputs = _inputs(view)
    if unknown := values.keys() - inputs.keys():
        raise NotOnScreen(f"The form has no input {', '.join(sorted(unknown))}. It has {', '.join(inputs) or 'none'}.")
    return {block_id: error for block_id, block in inputs.items() if (error := _error(block, values[block_id]))}


def state(view: Json, values: Mapping[str, Value], keep: Keep) -> Json:
    elements = {block_id: block["element"] for block_id, block in _inputs(view).items()}
    return {"values": {key: {item["action_id"]: _state(item, values[key], keep)} for key, item in elements.items()}}


def _inputs(view: Json) -> dict[str, Json]:
    return {block["block_id"]: block for block in view["blocks"] if block["type"] == "input"}


def _initial(element: Json) -> Value:
    if element["type"] == "file_input":
        return []
    if _STATE_KEYS[element["type"]] == "selected_options":
        return [option["value"] for option in element.get("initial_options", [])]
    chosen: str | None = element.get("initial_option", {}).get("value")
    return chosen or element.get("initial_value") or element.get("initial_date") or element.get("initial_user")


def _error(block: Json, value: Value) -> str | None:
    element = block["element"]
    if not value or (isinstance(value, str) and value.isspace()):
        return None if block.get("optional") else "Please complete this required field."
    if element["type"] == "plain_text_input":
        shortest, longest = element.get("min_length", 0), element.get("max_length", 3000)
        if len(value) > longest:
            return f"Enter at most {longest:,} characters."
        if len(value) < shortest:
            return f"Enter at least {shortest:,} characters."
    if element["type"] == "file_input":
        return _files_error(element, _picked(value))
    if element["type"] == "datepicker":
        try:
            date.fromisoformat(str(value))
        except ValueError:
            return "Enter a valid date."
    return None


def _picked(value: Value) -> list[Picked]:
    files = [each for each in value or [] if isinstance(each, tuple)]
    if len(files) < len(value or []):
        raise NotOnScreen("A file input takes a list of (name, bytes).")
    return files


def _files_error(element: Json, files: list[Picked]) -> str | None:
    """Says why the files are refused. Only the name's ending is checked, so the app must look at the bytes."""
    most, types = element.get("max_files", MOST_PICKED), element.get("filetypes")
    if len(files) > most:
        return f"Attach at most {counted(most, 'file')}."
    for name, data in files:
        if len(data) > PICKED_BYTES:
            return f"{name} is larger than {PICKED_BYTES // 2**20} MB."
        if types and extension(name) not in types:
            return f"{name} is not one of these types: {', '.join(types)}."
    return None


def _state(element: Json, value: Value, keep: Keep) -> Json:
    key = _STATE_KEYS[element["type"]]
    if key == "files":
        return {"type": element["type"], key: [keep(file) for file in _picked(value)]}
    if "options" not in element:
        return {"type": element["type"], key: value or None}
    wanted = [value] if value and not isinstance(value, list) else value
    chosen = [_option(element, str(name)) for name in wanted or []]
    return {"type": element["type"], key: chosen if key == "selected_options" else next(iter(chosen), None)}


def _option(element: Json, name: str) -> Json:
    options: list[Json] = element["options"]
    labels = {option["text"]["text"]: option for option in options}
    offered = labels | {option["value"]: option for option in options}
    if name not in offered:
        raise NotOnScreen(f"There is no option {name!r}. The options are {', '.join(labels)}.")
    return offered[name]
