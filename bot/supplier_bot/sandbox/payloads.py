"""What Slack sends to the app."""

import secrets
import time

from supplier_bot.sandbox import workspace as w
from supplier_bot.sandbox.screens import Message, Modal
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.text import escape


def command(workspace: w.Workspace, user: w.User, channel: w.Channel, name: str, text: str) -> Json:
    return {
        "command": name,
        "text": escape(text),
        "user_id": user.id,
        "user_name": user.handle,
        "team_id": w.TEAM_ID,
        "team_domain": w.TEAM_DOMAIN,
        "channel_id": channel.id,
        "channel_name": channel.name,
        "api_app_id": w.APP_ID,
        "response_url": _response_url(workspace, user, channel.id),
        "trigger_id": _trigger(workspace, user),
    }


def click(workspace: w.Workspace, user: w.User, surface: Message | Modal, button: Json) -> Json:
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


def shortcut(workspace: w.Workspace, user: w.User, message: Message, callback_id: str) -> Json:
    channel = workspace.channels[message.channel]
    return interaction(workspace, user, "message_action") | {
        "callback_id": callback_id,
        "channel": {"id": channel.id, "name": channel.name},
        "message": workspace.message_json(message),
        "message_ts": message.ts,
        "response_url": _response_url(workspace, user, channel.id),
    }


def entry(workspace: w.Workspace, user: w.User, modal: Modal, block_id: str) -> Json:
    """Describes a change to an input that has `dispatch_action`. The modal carries its state."""
    ((action_id, value),) = modal.view["state"]["values"][block_id].items()
    payload = click(workspace, user, modal, {"action_id": action_id, "block_id": block_id})
    return payload | {"actions": [payload["actions"][0] | value]}


def submission(workspace: w.Workspace, user: w.User, modal: Modal, state: Json) -> Json:
    view = modal.view | {"state": state}
    return interaction(workspace, user, "view_submission") | {"view": view, "response_urls": []}


def interaction(workspace: w.Workspace, user: w.User, kind: str) -> Json:
    return {
        "type": kind,
        "team": {"id": w.TEAM_ID, "domain": w.TEAM_DOMAIN},
        "user": {"id": user.id, "username": user.handle, "name": user.handle, "team_id": user.team},
        "api_app_id": w.APP_ID,
        "trigger_id": _trigger(workspace, user),
    }


def event(workspace: w.Workspace, body: Json) -> Json:
    return {
        "type": "event_callback",
        "team_id": w.TEAM_ID,
        "api_app_id": w.APP_ID,
        "event_id": f"Ev{secrets.token_hex(6).upper()}",
        "event_time": int(time.time()),
        "authorizations": [{"team_id": w.TEAM_ID, "user_id": w.BOT_USER_ID, "is_bot": True}],
        "event": body | {"event_ts": workspace.next_ts()},
    }


def _trigger(workspace: w.Workspace, user: w.User) -> str:
    trigger_id = f"{workspace.next_ts()}.{secrets.token_hex(8)}"
    workspace.triggers[trigger_id] = w.Trigger(user.id, time.monotonic() + workspace.deadlines.trigger)
    return trigger_id


def _response_url(workspace: w.Workspace, user: w.User, channel_id: str, clicked_ts: str | None = None) -> str:
    key, expires = secrets.token_hex(12), time.monotonic() + workspace.deadlines.response_url
    workspace.response_urls[key] = w.ResponseUrl(user.id, channel_id, clicked_ts, expires)
    return f"{workspace.url}/respond/{key}"
