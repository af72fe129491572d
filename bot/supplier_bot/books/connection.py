"""Keeps the connection's tokens in the vault, and renews them once among all replicas."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from supplier_agent.domain.books.system import Disconnected
from supplier_agent.payables.vault import Vault
from supplier_agent.store.database import Connection, Database, lock
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import SetupError, SupplierError, Unavailable
from supplier_bot.books.http import Caller, Line
from supplier_bot.books.oauth import TOKEN_SECONDS, App, Grant
from supplier_bot.books.systems import Company, OAuth, System
from supplier_bot.jobs.alerts import Alert

SECRET = "books"
LEASE = 3 * TOKEN_SECONDS  # Outlasts a call for tokens, and is far within the time that a replaced token still works.
IDLE = 86_400  # Seconds after which an unused connection is renewed. Xero ends one after 60 days.
EARLY = 60  # Seconds before its end at which a token is renewed.


@dataclass(frozen=True, repr=False)
class Saved:
    system: str
    url: str  # The tokens are sent nowhere else.
    company_id: str
    company_name: str
    access: str
    refresh: str
    expires: float  # 0 is never.
    leased_until: float = 0  # Some process is renewing the tokens.
    told: bool = False  # The admins know that it has stopped working.


@dataclass(frozen=True)
class BooksConnection:
    system: System
    line: Line
    client_id: str | None
    client_secret: str | None = field(repr=False)
    database: Database
    vault: Vault
    clock: Clock
    alert: Callable[[Alert], None]

    @property
    def caller(self) -> Caller:
        return Caller(self.line, self.system.url, self)

    @property
    def app(self) -> App:
        oauth, secret = self.system.sign_in, self.client_secret
        if not (isinstance(oauth, OAuth) and self.client_id and secret):
            raise SetupError(
                f"Set BOOKS_CLIENT_ID and BOOKS_CLIENT_SECRET. To get them, make a web app on {self.system.name}'s "
                "site for developers, as docs/books.md says."
            )
        return App(self.line, oauth, self.client_id, secret)

    @property
    def company_id(self) -> str:
        return self._usable(self.saved()).company_id

    def lasting_id(self) -> str:
        return self.system.lasting_id(self.company_id)

    def keep_alive(self) -> None:
        saved = self.saved()
        if saved and saved.refresh and self.clock().timestamp() > saved.expires + IDLE:
            self.token()

    def saved(self) -> Saved | None:
        with self.database.read() as connection:
            return self._read(connection)

    def keep(self, connection: Connection, company: Company, grant: Grant) -> None:
        lock(connection, SECRET)
        saved = Saved(self.system.name, self.system.url, company.id, company.name, "", "", 0)
        self._write(connection, self._with(saved, grant))

    def token(self, refused: str = "") -> str:
        """Gives a token that is already stored. A lease, not a transaction, covers the call that renews it."""
        deadline = time.monotonic() + LEASE + 1
        while time.monotonic() < deadline:
            saved, now = self._usable(self.saved()), self.clock().timestamp()
            if saved.access != refused and (not saved.expires or now < saved.expires - EARLY):
                return saved.access
            if not isinstance(self.system.sign_in, OAuth):
                raise self.lost()
            leased = replace(saved, leased_until=now + LEASE)
            if saved.leased_until > now or not self._swap(saved, leased):
                time.sleep(0.05)
            elif token := self._renew(leased):
                return token
        raise Unavailable(f"Another process is renewing the connection to {self.system.name}. Try again in a minute.")

    def lost(self) -> Disconnected:
        error = Disconnected(f"{self.system.name} no longer lets the bot in. Run `supplier-bot books connect`.")
        self._tell(error)
        return error

    def works(self) -> None:
        saved = self.saved()
        if saved and saved.told:
            self._swap(saved, replace(saved, told=False))

    def _renew(self, leased: Saved) -> str | None:
        """Gives the new token, or None if the connection was replaced meanwhile."""
        try:
            grant = self.app.renew(leased.refresh)
        except SupplierError as error:
            if not self._swap(leased, replace(leased, leased_until=0)):
                return None
            if isinstance(error, Disconnected):
                self._tell(error)
            raise
        with self.database.write() as connection:
            lock(connection, SECRET)
            held = self._read(connection)
            if not held or (held.access, held.refresh) != (leased.access, leased.refresh):
                return None
            self._write(connection, self._with(held, grant))
        return grant.access

    def _tell(self, error: Disconnected) -> None:
        """Alerts the admins once, until a call works again."""
        saved = self.saved()
        if saved and not saved.told:
            line = f"⚠️ The connection to {saved.system} has stopped. Nothing is written to the books or checked there."
            self.alert(Alert(line, str(error)))
            self._swap(saved, replace(saved, told=True))

    def _usable(self, saved: Saved | None) -> Saved:
        if saved is None:
            raise Disconnected(f"{self.system.name} is not connected yet. Run `supplier-bot books connect`.")
        if (saved.system, saved.url) != (self.system.name, self.system.url):
            raise Disconnected(
                f"BOOKS or BOOKS_URL has changed since {saved.company_name} in {saved.system} was connected. "
                "Change it back, or run `supplier-bot books connect`."
            )
        return saved

    def _with(self, saved: Saved, grant: Grant) -> Saved:
        expires = self.clock().timestamp() + grant.seconds if grant.seconds else 0
        return replace(saved, access=grant.access, refresh=grant.refresh, expires=expires, leased_until=0)

    def _swap(self, old: Saved, new: Saved) -> bool:
        with self.database.write() as connection:
            lock(connection, SECRET)
            unchanged = self._read(connection) == old
            if unchanged:
                self._write(connection, new)
        return unchanged

    def _read(self, connection: Connection) -> Saved | None:
        text = self.vault.secret(connection, SECRET)
        return Saved(**json.loads(text)) if text else None

    def _write(self, connection: Connection, saved: Saved) -> None:
        self.vault.put_secret(connection, SECRET, json.dumps(asdict(saved)))
