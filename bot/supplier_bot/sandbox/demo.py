"""The demo: the real bot, a sandbox workspace and a fictional cast."""

import re
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from supplier_agent.files.assets import asset
from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import list_requests
from supplier_agent.store.ledger.streams import tamper
from supplier_bot.sandbox import Message, Person, Sandbox, paying
from supplier_bot.serve import start
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime

Cast = dict[str, Person]
GUEST = "UGUS"
PEOPLE = {
    "URITA": ("Rita Okafor", "Requester"),
    "UDANA": ("Dana Lindqvist", "Director"),
    "UOMAR": ("Omar Reyes", "Engineer, not a director"),
    "UADA": ("Ada Novak", "Admin"),
    GUEST: ("Gus Ferreira", "Guest from an agency"),
}
FULL_PEOPLE = PEOPLE | {
    "UMINA": ("Mina Haddad", "Rita's manager"),
    "UBEN": ("Ben Achterberg", "Budget owner"),
    "USAM": ("Sam Whitlock", "Security"),
    "ULENA": ("Lena Moravec", "Legal"),
    "UFELIX": ("Felix Tanaka", "Finance"),
    "UDEV": ("Dev Raman", "Second director"),
}
FULL_GROUPS = {"directors": ["UDANA", "UDEV"], "security": ["USAM"], "legal": ["ULENA"], "finance": ["UFELIX"]}
# For each pack: its people and its groups.
COMPANIES = {"starter": (PEOPLE, {"directors": ["UDANA"]}), "full": (FULL_PEOPLE, FULL_GROUPS)}
APPROVAL = (
    'supplier="Northstar Analytics" spend=75k term=24 data=yes security=yes sanctions=clear '
    'purpose="Product analytics for the mobile app"'
)
BLOCK = 'supplier="Larkspur Helpdesk" spend=$10,000 data=yes security=no sanctions=clear purpose="Support tickets"'
TAMPERED = 'supplier="Quillon Freight" spend=90k data=no security=no sanctions=clear purpose="Deliveries"'


@contextmanager
def stage(port: int = 0, pack: str = "starter", pays: bool = False) -> Iterator[tuple[Sandbox, Cast, Runtime]]:
    """Starts the bot in a sandbox. It reads no settings, so it reaches neither the user's workspace nor store.

    With `pays`, the company has payables, and the supplier a mailbox.
    """
    with Sandbox(mode="socket", port=port) as slack, tempfile.TemporaryDirectory() as folder:
        slack.enforce_tiers(burst=100)  # One person plays the whole company, faster than a company works.
        people, members = COMPANIES[pack]
        if pays:
            people, members = people | paying.PEOPLE, members | {"payables": paying.PAYABLES}
        guests = (GUEST, paying.MAILBOX)
        cast = {
            user: slack.add_user(user, name, f"{name.split()[0].lower()}@example.com", title, guest=user in guests)
            for user, (name, title) in people.items()
        }
        for group, users in members.items():
            slack.set_group(f"S{group.upper()}", group, users)
        own = {"DATA_DIR": folder, "PORT": "0", "EMBEDDINGS": "off", "SLACK_POST_INTERVAL": "0"}
        own["POLICY_DIR"] = str(asset("policies") / pack)
        groups = {f"GROUP_{group.upper()}": f"@{group}" for group in members} | {"GROUP_ADMINS": "UADA"}
        with Runtime(parse_settings(slack.env() | own | groups)) as run:
            if pays:
                run.smtp = paying.Mailbox(run)
            start(run)
            slack.wait(lambda: slack.connections)
            yield slack, cast, run


def _show(cast: Cast, say: Callable[[str], None], where: str, *shown: Message) -> None:
    say(f"\n  {where}")
    for message in shown:
        text = re.sub(r"<@(\w+)>", lambda found: f"@{cast[found[1]].name}", message.text)
        text = re.sub(r"<!date[^|]*\|([^>]*)>", r"\1", text.replace("<!subteam^SDIRECTORS>", "@directors"))
        lines = [line for line in text.replace("*", "").splitlines() if line not in message.buttons]
        for line in [*lines, " ".join(f"[ {label} ]" for label in message.buttons)]:
            for part in textwrap.wrap(line, 96):
                say(f"  │ {part}")


def play(slack: Sandbox, cast: Cast, database: Database, say: Callable[[str], None]) -> None:
    rita, dana, omar = cast["URITA"], cast["UDANA"], cast["UOMAR"]
    show = partial(_show, cast, say)

    say("This is the real bot, talking to a local Slack sandbox. The people and suppliers are fictional.")
    say(f"\n1. {rita.name} asks for a supplier:\n   /supplier-request {APPROVAL}")
    rita.command(APPROVAL)
    card = slack.wait(slack.messages)[0]
    show("The card in #supplier-approvals", card)

    say(f"\n2. {omar.name}, who is not a director, clicks Approve, and is refused.")
    omar.click(card, "Approve")
    show(f"Only {omar.name} sees", *slack.wait(omar.private))

    say(f"\n3. {dana.name}, a director, clicks Approve.")
    dana.click(card, "Approve")
    slack.wait(lambda: any("Memo on" in reply.text for reply in slack.replies(card)))
    show("The card now", slack.current(card))
    show("Its thread", *slack.replies(card))
    show(f"A direct message to {rita.name}", rita.dms()[-1])
    say("\n  In the store: {request_id} is {status}.".format_map(list_requests(database, 1)[0]))

    say(f"\n4. {rita.name} asks for one that the rules block:\n   /supplier-request {BLOCK}")
    rita.command(BLOCK)
    show("The card in #supplier-approvals", slack.wait(lambda: slack.messages()[1:])[0])

    say(f"\n5. {rita.name} asks for USD 90,000. Someone edits the stored row to 9,000, and {dana.name} clicks Approve.")
    rita.command(TAMPERED)
    card = slack.wait(lambda: slack.messages()[2:])[0]
    slack.wait(lambda: slack.replies(card))
    tamper(database, "90000.00", "9000.00")
    dana.click(card, "Approve")
    slack.wait(lambda: "is halted" in slack.current(card).text)
    show("The card now", slack.current(card))
    show(f"A direct message to {cast['UADA'].name}, the admin", *slack.wait(cast["UADA"].dms))
    say("\nTo play it yourself in a browser: supplier-bot demo --web")
    say("With stages, reviews and exceptions: supplier-bot demo --web --pack full")
