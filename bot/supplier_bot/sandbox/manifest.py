"""What the app's manifest allows. Slack's own schema passes made-up scopes, so the sandbox enforces them."""

from dataclasses import dataclass
from functools import lru_cache

import yaml


@dataclass(frozen=True)
class Manifest:
    app_name: str
    bot_name: str
    scopes: frozenset[str]
    commands: frozenset[str]
    events: frozenset[str]
    interactive: bool
    home_tab: bool
    messages_tab: bool


@lru_cache
def parse_manifest(text: str) -> Manifest:
    manifest = yaml.safe_load(text)
    features, settings = manifest.get("features", {}), manifest.get("settings", {})
    return Manifest(
        app_name=manifest["display_information"]["name"],
        bot_name=features["bot_user"]["display_name"],
        scopes=frozenset(manifest["oauth_config"]["scopes"]["bot"]),
        commands=frozenset(entry["command"] for entry in features.get("slash_commands", [])),
        events=frozenset(settings.get("event_subscriptions", {}).get("bot_events", [])),
        interactive=settings.get("interactivity", {}).get("is_enabled", False),
        home_tab=features.get("app_home", {}).get("home_tab_enabled", False),
        messages_tab=features.get("app_home", {}).get("messages_tab_enabled", False),
    )
