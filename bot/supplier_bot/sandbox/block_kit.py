"""Block Kit's limits, as a table. What is not listed here is refused, so a new kind of block starts here."""

import json
from typing import Any

from supplier_bot.sandbox import shapes as s
from supplier_bot.sandbox.errors import Breach
from supplier_bot.sandbox.files import MOST_PICKED
from supplier_bot.sandbox.text import visible_text

MESSAGE_CHARACTERS = 13_200  # Undocumented: about where msg_blocks_too_long is reported to begin.
VIEW_BYTES = 250_000
NO_LIMIT = 1_000_000


def _texts(longest: int) -> dict[str, s.Check]:
    text = {"text": s.string(longest)}
    return {"plain_text": s.shape(needs=text, emoji=s.BOOLEAN), "mrkdwn": s.shape(needs=text, verbatim=s.BOOLEAN)}


def _text(longest: int) -> s.Check:
    return s.by_type(**_texts(longest))


def _plain(longest: int) -> s.Check:
    return s.by_type(plain_text=_texts(longest)["plain_text"])


def _initial_is_offered(element: s.Json) -> str | None:
    initial = [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])
    return None if all(option in element["options"] for option in initial) else "initial option must be in options"


def _has_text(section: s.Json) -> str | None:
    return None if "text" in section or "fields" in section else "a section needs text or fields"


def _can_be_submitted(view: s.Json) -> str | None:
    has_input = any(block["type"] == "input" for block in view["blocks"])
    return "a modal with an input block needs submit" if has_input and "submit" not in view else None


def asks_for_files(surface: s.Json) -> bool:
    return any(block.get("element", {}).get("type") == "file_input" for block in surface.get("blocks", []))


def _asks_for_no_files(surface: s.Json) -> str | None:
    return "file_input is only for modals" if asks_for_files(surface) else None


ID = s.string(255)
URL = s.string(3000)
STYLE = s.one_of("primary", "danger")
CONFIRM = s.shape(
    needs={"title": _plain(100), "text": _text(300), "confirm": _plain(30), "deny": _plain(30)}, style=STYLE
)
FIELD: s.Json = {"action_id": ID, "focus_on_load": s.BOOLEAN}
TYPED: s.Json = {**FIELD, "placeholder": _plain(150), "initial_value": s.string(3000, 0)}
PICKED: s.Json = {**FIELD, "placeholder": _plain(150), "confirm": CONFIRM}


def _choice(*, menu: bool, several: bool) -> s.Check:
    text, most = (_plain(75), 100) if menu else (_text(75), 10)
    option = s.shape(needs={"text": text, "value": s.string(150)}, description=text)
    initial = {"initial_options": s.list_of(option, most)} if several else {"initial_option": option}
    extras = PICKED if menu else {**FIELD, "confirm": CONFIRM}
    return s.shape(
        s.unique("options", "value"),
        _initial_is_offered,
        needs={"options": s.list_of(option, most)},
        **initial,
        **extras,
    )


BUTTON = s.shape(
    needs={"text": _plain(75)},
    action_id=ID,
    value=s.string(2000),
    url=URL,
    style=STYLE,
    confirm=CONFIRM,
    accessibility_label=s.string(75),
)
IMAGE = s.shape(needs={"image_url": URL, "alt_text": s.string(2000)})
PICKERS = {
    "static_select": _choice(menu=True, several=False),
    "multi_static_select": _choice(menu=True, several=True),
    "radio_buttons": _choice(menu=False, several=False),
    "checkboxes": _choice(menu=False, several=True),
    "datepicker": s.shape(initial_date=s.matching(r"\d{4}-\d\d-\d\d"), **PICKED),
    "users_select": s.shape(initial_user=ID, **PICKED),
}
DISPATCH = s.shape(trigger_actions_on=s.list_of(s.one_of("on_enter_pressed", "on_character_entered"), 2))
TEXT_INPUT = s.shape(
    multiline=s.BOOLEAN,
    min_length=s.integer(0, 3000),
    max_length=s.integer(1, 3000),
    dispatch_action_config=DISPATCH,
    **TYPED,
)
FILE_INPUT = s.shape(action_id=ID, filetypes=s.list_of(s.string(255), NO_LIMIT), max_files=s.integer(1, MOST_PICKED))

RICH_STYLE = s.shape(bold=s.BOOLEAN, italic=s.BOOLEAN, strike=s.BOOLEAN, code=s.BOOLEAN)
RICH_SPAN = s.by_type(
    text=s.shape(needs={"text": s.string(NO_LIMIT)}, style=RICH_STYLE),
    link=s.shape(needs={"url": URL}, text=s.string(NO_LIMIT), style=RICH_STYLE),
    user=s.shape(needs={"user_id": ID}, style=RICH_STYLE),
    usergroup=s.shape(needs={"usergroup_id": ID}, style=RICH_STYLE),
    channel=s.shape(needs={"channel_id": ID}, style=RICH_STYLE),
    broadcast=s.shape(needs={"range": s.one_of("here", "channel", "everyone")}),
)
RICH_SPANS = {"elements": s.list_of(RICH_SPAN, NO_LIMIT)}
RICH_PART = s.by_type(
    rich_text_section=s.shape(needs=RICH_SPANS),
    rich_text_quote=s.shape(needs=RICH_SPANS, border=s.integer(0, 1)),
    rich_text_preformatted=s.shape(needs=RICH_SPANS, border=s.integer(0, 1)),
    rich_text_list=s.shape(
        needs={
            "style": s.one_of("bullet", "ordered"),
            "elements": s.list_of(s.by_type(rich_text_section=s.shape(needs=RICH_SPANS)), NO_LIMIT),
        },
        indent=s.integer(0, 8),
        border=s.integer(0, 1),
    ),
)

BLOCK = s.by_type(
    header=s.shape(needs={"text": _plain(150)}, block_id=ID),
    divider=s.shape(block_id=ID),
    section=s.shape(
        _has_text,
        text=_text(3000),
        fields=s.list_of(_text(2000), 10),
        accessory=s.by_type(button=BUTTON, image=IMAGE, **PICKERS),
        expand=s.BOOLEAN,
        block_id=ID,
    ),
    context=s.shape(needs={"elements": s.list_of(s.by_type(image=IMAGE, **_texts(3000)), 10)}, block_id=ID),
    actions=s.shape(
        s.unique("elements", "action_id"),
        needs={"elements": s.list_of(s.by_type(button=BUTTON, **PICKERS), 25)},
        block_id=ID,
    ),
    input=s.shape(
        needs={
            "label": _plain(2000),
            "element": s.by_type(plain_text_input=TEXT_INPUT, file_input=FILE_INPUT, **PICKERS),
        },
        hint=_plain(2000),
        optional=s.BOOLEAN,
        dispatch_action=s.BOOLEAN,
        block_id=ID,
    ),
    rich_text=s.shape(needs={"elements": s.list_of(RICH_PART, NO_LIMIT)}, block_id=ID),
)

MESSAGE = s.shape(s.unique("blocks", "block_id"), _asks_for_no_files, blocks=s.list_of(BLOCK, 50, 0))
VIEW: s.Json = {"private_metadata": s.string(3000, 0), "callback_id": s.string(255, 0), "external_id": s.string(255, 0)}
VIEWS = {
    "modal": s.shape(
        s.unique("blocks", "block_id"),
        _can_be_submitted,
        needs={"title": _plain(24), "blocks": s.list_of(BLOCK, 100, 0)},
        submit=_plain(24),
        close=_plain(24),
        clear_on_close=s.BOOLEAN,
        notify_on_close=s.BOOLEAN,
        **VIEW,
    ),
    "home": s.shape(
        s.unique("blocks", "block_id"), _asks_for_no_files, needs={"blocks": s.list_of(BLOCK, 100, 0)}, **VIEW
    ),
}


def require_valid_blocks(blocks: Any) -> None:
    if problems := list(MESSAGE({"blocks": blocks}, "")):
        raise Breach("invalid_blocks", *problems)
    if len(visible_text(blocks)) > MESSAGE_CHARACTERS:
        raise Breach("msg_blocks_too_long")


def require_valid_view(view: Any, kind: str) -> None:
    if problems := list(s.by_type(**{kind: VIEWS[kind]})(view, "/view")):
        raise Breach("invalid_arguments", *problems)
    if len(json.dumps(view, ensure_ascii=False).encode(errors="replace")) > VIEW_BYTES:
        raise Breach("view_too_large")
