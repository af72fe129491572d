"""People, user groups and channels, as Slack knows them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cachetools.func import ttl_cache

from supplier_agent.people.directory import MAIL_ADDRESS, Directory, Person
from supplier_agent.people.look_ups import SharedLookUp
from supplier_bot.slack.api import SlackApi, SlackFault, postpone_if_limited
from supplier_bot.slack.ids import GROUP_ID
from supplier_bot.slack.views.blocks import escape, mention
from supplier_bot.wording.labels import group_in_words

_OUTSIDER_FLAGS = ("deleted", "is_bot", "is_app_user", "is_restricted", "is_ultra_restricted", "is_stranger")


@dataclass(frozen=True)
class UserGroup:
    id: str
    handle: str
    members: frozenset[str]


class SlackWorkspace:
    def __init__(self, api: SlackApi) -> None:
        self.api = api
        self._user_groups = SharedLookUp(self._list_user_groups)
        # Remembered for display and delivery only, never for authority.
        self.channel_id = lru_cache(maxsize=8)(self._channel_id)
        self.dm_channel = lru_cache(maxsize=4096)(self._dm_channel)
        self._accounts = ttl_cache(1, ttl=600)(self._list_accounts)
        self.people_field = ttl_cache(1, ttl=600)(self._people_field)
        self._mention = lru_cache(maxsize=1024)(self._look_up_mention)

    def person(self, id_or_address: str) -> Person | None:
        try:
            if MAIL_ADDRESS.fullmatch(id_or_address):
                user = self.api.call("users.lookupByEmail", email=id_or_address)["user"]
            else:
                user = self.api.call("users.info", user=id_or_address)["user"]
        except SlackFault as fault:
            if fault.code in ("user_not_found", "users_not_found", "user_not_visible"):
                # By address, Slack does not tell a deactivated account from none. Its list of all accounts does.
                former = self._accounts().get(id_or_address.casefold()) if "@" in id_or_address else None
                return Person(former.id, id_or_address, outsider=True) if former else None
            raise
        teams = {user.get("team_id"), *(user.get("enterprise_user") or {}).get("teams", [])}
        outsider = any(user.get(flag) for flag in _OUTSIDER_FLAGS) or self.api.identity.team_id not in teams
        profile = user.get("profile") or {}
        return Person(user["id"], profile.get("email"), outsider, user.get("tz") or "UTC", profile.get("real_name", ""))

    def _list_accounts(self) -> dict[str, Person]:
        """Maps addresses to accounts, active ones too, so that an older list knows someone just deactivated."""
        people = map(_listed, self.api.pages("users.list", "members"))
        return {(person.email or person.id).casefold(): person for person in people}

    def people_in(self, person_id: str, field: str) -> list[str]:
        if (field_id := self.people_field(field)) is None:
            return []
        fields = self.api.call("users.profile.get", user=person_id)["profile"].get("fields") or {}
        return re.findall(r"\w+", (fields.get(field_id) or {}).get("value") or "")

    def _people_field(self, label: str) -> str | None:
        """Finds the id of the profile field that has this label and holds people."""
        fields = self.api.call("team.profile.get")["profile"].get("fields") or ()
        labels = {each["label"].casefold(): each["id"] for each in fields if each.get("type") == "user"}
        return labels.get(label.strip().casefold())

    def everyone(self) -> list[Person]:
        return list(self._accounts().values())

    def members(self, id_or_handle: str) -> set[str]:
        return set(self._user_group(id_or_handle).members)

    def _user_group(self, id_or_handle: str) -> UserGroup:
        try:
            groups = self._user_groups()
        except SlackFault as fault:  # It may be the failure of a caller who could not wait.
            postpone_if_limited(fault)
            raise
        for group in groups:
            if id_or_handle == group.id or id_or_handle.lstrip("@").casefold() == group.handle.casefold():
                return group
        raise SlackFault("usergroups.list", "no_such_subteam")

    def _list_user_groups(self) -> list[UserGroup]:
        """Asks for all groups with their members at once, because Slack allows only about 20 such calls a minute."""
        groups = self.api.call("usergroups.list", include_users=True)["usergroups"]
        return [UserGroup(group["id"], group["handle"], frozenset(group.get("users", ()))) for group in groups]

    def describe(self, directory: Directory, group: str) -> str:
        """Gives a group's name with its members as mentions, which also notifies them."""
        entries = directory.groups.get(group, ())
        shown = []
        for entry in entries[:10]:
            words = escape(entry)
            with suppress(SlackFault):
                words = self._mention(entry, directory.is_user_group(entry))
            shown.append(words)
        if len(entries) > 10:
            shown.append(f"{len(entries) - 10} more")
        return f"{escape(group_in_words(group))} ({', '.join(shown) or 'nobody yet: an admin must add someone'})"

    def _look_up_mention(self, entry: str, is_user_group: bool) -> str:
        if is_user_group:
            return f"<!subteam^{self._group_id(entry)}>"
        person = self.person(entry) if MAIL_ADDRESS.fullmatch(entry) else None
        return mention(person.id if person else entry)

    def _group_id(self, id_or_handle: str) -> str:
        return id_or_handle if GROUP_ID.fullmatch(id_or_handle) else self._user_group(id_or_handle).id

    def _channel_id(self, channel: str) -> str:
        """Finds a channel from its id, a link to it, or its name."""
        if found := re.search(r"(?:^|/|<#)([CG][A-Z0-9_]+)(?:$|[/|>?])", channel):
            return found[1]
        for candidate in self.api.pages("conversations.list", "channels", types="public_channel,private_channel"):
            if candidate["name"] == channel.lstrip("#").lower():
                return str(candidate["id"])
        raise SlackFault("conversations.list", "channel_not_found")

    def _dm_channel(self, user: str) -> str:
        return str(self.api.call("conversations.open", users=user)["channel"]["id"])


def _listed(user: dict[str, Any]) -> Person:
    profile = user.get("profile") or {}
    guest = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))
    name, phone = profile.get("real_name", ""), profile.get("phone") or ""
    return Person(user["id"], profile.get("email"), name=name, phone=phone, guest=guest)
