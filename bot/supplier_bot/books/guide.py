"""Leads an admin from nothing to a token that reaches one company. It stores nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from supplier_agent.domain.books.system import Disconnected
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.books.connection import BooksConnection
from supplier_bot.books.http import Caller
from supplier_bot.books.oauth import Consent, Grant
from supplier_bot.books.systems import ApplicationKey, Company


@dataclass(frozen=True)
class Guide:
    books: BooksConnection
    say: Callable[[str], None]
    ask: Callable[[str], str]

    def reach(self, redirect: str, custom: bool) -> tuple[Company, Grant]:
        system = self.books.system
        if custom and (isinstance(system.sign_in, ApplicationKey) or not system.sign_in.custom):
            raise InputError(f"{system.name} has no custom connections. Leave out --custom.")
        if isinstance(system.sign_in, ApplicationKey):
            return self._by_key(system.sign_in)
        if custom:
            grant = self.books.app.renew("")
            return self._company(grant, {}), grant
        return self._by_consent(Consent(self.books.app, redirect))

    def _by_consent(self, consent: Consent) -> tuple[Company, Grant]:
        name = self.books.system.name
        self.say(
            f"1. Check that your app at {name} lists this redirect address: {consent.redirect}\n"
            f"2. Open this link in a browser on any computer, sign in to {name}, and allow access:\n\n"
            f"{consent.address}\n\n"
            "3. The browser may then say that it cannot reach the page. That is expected.\n"
            "   Copy all of its address bar within five minutes."
        )
        while True:
            try:
                landed = consent.read(self.ask("Paste the address"))
            except InputError as error:
                self.say(str(error))
            else:
                break
        try:
            grant = consent.finish(landed["code"])
        except Disconnected as error:
            raise SetupError(
                f"{name} did not take that address. Check BOOKS_CLIENT_ID and BOOKS_CLIENT_SECRET. "
                "Then run this again, and paste within five minutes."
            ) from error
        if not grant.refresh:
            raise SetupError(f"{name} gave access that cannot be renewed. Make the app a web app, and run this again.")
        return self._company(grant, landed), grant

    def _by_key(self, key: ApplicationKey) -> tuple[Company, Grant]:
        system, login = self.books.system, ""
        while not login:
            login = self.ask(f"1. The login of the {system.name} user that the bot is to act as").strip()
        grant = Grant(key.ask(self.books.line, system.url, login))
        self.say(f"2. {key.how_to_allow}")
        while True:
            self.ask("3. Press Enter when that is done")
            try:
                return self._company(grant, {}), grant
            except Disconnected:
                self.say(f"{system.name} does not take the key yet. If {login} is the wrong login, press Ctrl+C.")

    def _company(self, grant: Grant, landed: Mapping[str, str]) -> Company:
        """Finds the company, and proves the token by reading its name."""
        system = self.books.system
        trial = _Trial(system.name, "", grant.access)
        caller = Caller(self.books.line, system.url, trial)
        chosen = self._choose(system.companies(caller, landed))
        client = system.client(replace(caller, access=replace(trial, company_id=chosen.id)))
        return Company(chosen.id, client.company())

    def _choose(self, companies: list[Company]) -> Company:
        if not companies:
            raise SetupError(f"No company in {self.books.system.name} was reached. Run this again, and choose one.")
        if len(companies) == 1:
            return companies[0]
        self.say("\n".join(f"  {number}  {company.name}" for number, company in enumerate(companies, 1)))
        while True:
            typed = self.ask("Which company pays the suppliers? Type its number").strip().casefold()
            named = [company for company in companies if company.name.casefold() == typed]
            numbered = [company for number, company in enumerate(companies, 1) if str(number) == typed.rstrip(".")]
            meant = numbered or named
            if len(meant) == 1:
                return meant[0]


@dataclass(frozen=True)
class _Trial:
    """Access by a token that is not stored yet."""

    name: str
    company_id: str
    access: str = field(repr=False)

    def token(self, refused: str = "") -> str:
        if refused:
            raise self.lost()
        return self.access

    def lost(self) -> Disconnected:
        return Disconnected(f"{self.name} refuses the access that it just gave. Check the user's rights there.")

    def works(self) -> None:
        """Has nothing to note."""
