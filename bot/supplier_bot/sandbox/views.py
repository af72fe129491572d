"""How views come and go on a person's screen."""

import secrets

from supplier_bot.sandbox.block_kit import asks_for_files, require_valid_view
from supplier_bot.sandbox.errors import Breach
from supplier_bot.sandbox.screens import Modal, with_ids
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import APP_ID, BOT_ID, TEAM_ID, Screen

STACK_LIMIT = 3


def new_view(view: Json, scopes: frozenset[str], kind: str = "modal", view_id: str | None = None) -> Modal:
    require_valid_view(view, kind)
    if asks_for_files(view) and "files:read" not in scopes:
        raise Breach("missing_scope", "file_input needs files:read", needed="files:read")
    return Modal(
        {
            "callback_id": "",
            "private_metadata": "",
            **view,
            "blocks": with_ids(view["blocks"]),
            "id": view_id or f"V{secrets.token_hex(5).upper()}",
            "hash": secrets.token_hex(8),
            "team_id": TEAM_ID,
            "app_id": APP_ID,
            "bot_id": BOT_ID,
            "state": {"values": {}},
        }
    )


def show(screen: Screen, modals: list[Modal]) -> None:
    """Puts these modals on the screen. What was typed lasts for as long as its view and its field do."""
    screen.modals = modals
    screen.typed = {
        modal.id: {key: value for key, value in screen.typed.get(modal.id, {}).items() if key in modal.values}
        for modal in modals
    }


def update(screen: Screen, view_id: str, view: Json, scopes: frozenset[str]) -> Modal:
    updated = new_view(view, scopes, view_id=view_id)
    show(screen, [updated if modal.id == view_id else modal for modal in screen.modals])
    return updated


def apply_response_action(screen: Screen, submitted: Modal, ack: Json, scopes: frozenset[str]) -> None:
    match ack:
        case {"response_action": "errors", "errors": dict(errors)} if errors:
            if strays := [key for key, text in errors.items() if key not in submitted.values or not text]:
                raise Breach("invalid_response", f"nobody would see the errors for {', '.join(strays)}")
        case {"response_action": "update", "view": view}:
            update(screen, submitted.id, view, scopes)
        case {"response_action": "push", "view": view}:
            if len(screen.modals) >= STACK_LIMIT:
                raise Breach("push_limit_reached")
            show(screen, [*screen.modals, new_view(view, scopes)])
        case {"response_action": "clear"}:
            show(screen, [])
        case _ if ack:
            raise Breach("invalid_response", f"not a response_action: {ack}")
        case _:
            show(screen, [modal for modal in screen.modals if modal.id != submitted.id])
