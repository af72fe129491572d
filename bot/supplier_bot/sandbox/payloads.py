"""What Slack sends to the app."""

import secrets
import time

from supplier_bot.sandbox.screens import Message, Modal
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.text import escape
from supplier_bot.sandbox.workspace import (
    APP_ID,
    BOT_USER_ID,
    TEAM_DOMAIN,
    TEAM_ID,
    Channel,
    ResponseUrl,
    Trigger,
    User,
    Workspace,
)


def command(workspace: Workspace, user: User, channel: Channel, name: str, text: str) -> Json:
    return {
        "command": name,
        "text": escape(text),
        "user_id": user.id,
        "user_name": user.handle,
        "team_id": TEAM_ID,
        "team_domain": TEAM_DOMAIN,
        "channel_id": channel.id,
        "channel_name": channel.name,
        "api_app_id": APP_ID,
        "response_url": _response_url(workspace, user, channel.id),
        "trigger_id": _trigger(workspace, user),
    }


def click(workspace: Workspace, user: User, surface: Message | Modal, button: Json) -> Json:
    action = {key: button[key] for key in ("type", "action_id", "block_id", "text", "value", "style") if key in button}
    payload = interaction(workspace, user, "block_actions") | {"actions": [action | {"action_ts": workspace.next_ts()}]}
    if isinstance(surface, Modal):
        return payload | {"container": {"type": "view", "view_id": surface.id}, "view": surface.view}
    channel, ephemeral = workspace.channels[surface.channel], surface.only_for is not None
    payload |= {
        "container": {"type": "message", "message_ts": surface.ts, "channel_id": channel.id, "is_ephemeral": ephemeral},
        "channel": {"id": channel.id, "name": channel.name},
        "response_url": _response_url(workspace, user, channel.id, surface.ts),
        "state": {"values": {}},
    }
    return payload if ephemeral else payload | {"message": workspace.message_json(surface)}


def submission(workspace: Workspace, user: User, modal: Modal, state: Json) -> Json:
    view = modal.view | {"state": state}
    return interaction(workspace, user, "view_submission") | {"view": view, "response_urls": []}


def interaction(workspace: Workspace, user: User, kind: str) -> Json:
    return {
        "type": kind,
        "team": {"id": TEAM_ID, "domain": TEAM_DOMAIN},
        "user": {"id": user.id, "username": user.handle, "name": user.handle, "team_id": user.team},
        "api_app_id": APP_ID,
        "trigger_id": _trigger(workspace, user),
    }


def event(workspace: Workspace, body: Json) -> Json:
    return {
        "type": "event_callback",
        "team_id": TEAM_ID,
        "api_app_id": APP_ID,
        "event_id": f"Ev{secrets.token_hex(6).upper()}",
        "event_time": int(time.time()),
        "authorizations": [{"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True}],
        "event": body | {"event_ts": workspace.next_ts()},
    }


def _trigger(workspace: Workspace, user: User) -> str:
    trigger_id = f"{workspace.next_ts()}.{secrets.token_hex(8)}"
    workspace.triggers[trigger_id] = Trigger(user.id, time.monotonic() + workspace.deadlines.trigger)
    return trigger_id


def _response_url(workspace: Workspace, user: User, channel_id: str, clicked_ts: str | None = None) -> str:
    key, expires = secrets.token_hex(12), time.monotonic() + workspace.deadlines.response_url
    workspace.response_urls[key] = ResponseUrl(user.id, channel_id, clicked_ts, expires)
    return f"{workspace.url}/respond/{key}"
