"""How Slack writes the ids of people and user groups. Settings may hold them even where Slack is not set up."""

import re

from supplier_agent.people.directory import IdForms

USER_ID = re.compile(r"[UW][A-Z0-9_]+")
GROUP_ID = re.compile(r"S[A-Z0-9_]{3,}")


def _spelling(typed: str) -> str:
    name = re.sub(r"^<@([^|>]+).*>$|^@(.*)$", lambda found: found[1] or found[2], typed)
    return name.upper() if re.fullmatch(r"[uw](?=.*\d)[a-z0-9]{8,}", name, re.IGNORECASE) else name


SLACK_IDS = IdForms(USER_ID, GROUP_ID, _spelling)
