"""The store, its keys, and what is kept in it."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from supplier_agent.model.usage import Usage
from supplier_agent.store.cases import Cases
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.keys import SigningKey, key_in_file
from supplier_agent.store.ledger.streams import is_empty, open_ledger
from supplier_agent.store.queue.jobs import Jobs
from supplier_agent.store.rebuild import rebuild_if_lost
from supplier_agent.store.tokens import Tokens
from supplier_agent.store.upkeep import served_port
from supplier_agent.text.clock import Clock, utc_now
from supplier_agent.text.errors import SetupError
from supplier_bot.settings import Settings, address

if TYPE_CHECKING:
    from supplier_agent.diligence.sanctions.lists import Sanctions
    from supplier_agent.payables.accounts import Accounts
    from supplier_agent.payables.contacts import Contacts
    from supplier_agent.payables.vault import Vault
    from supplier_agent.policy.versions import PackVersions
    from supplier_agent.register.rates import FetchedRates
    from supplier_agent.register.suppliers import Register


class Stores:
    def __init__(self, settings: Settings, clock: Clock = utc_now) -> None:
        self.settings, self.clock = settings, clock
        self.rehearsal = False
        self.cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    @cached_property
    def data_dir(self) -> Path:
        try:
            self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot use {self.settings.data_dir}: {error.strerror}. Correct DATA_DIR.") from error
        return self.settings.data_dir

    @cached_property
    def database(self) -> Database:
        if not self.has_store and (self.settings.data_dir / "signing.key").exists():
            raise SetupError(
                f"{self.settings.data_dir} has a key, but its ledger is gone. Run `supplier-bot restore FILE`, "
                "or set DATABASE_URL if the store was moved. To start a new ledger, move signing.key away."
            )
        database = Database(self.settings.database_url or self.data_dir / "ledger.db")
        self.cleanup.callback(database.close)
        return database

    @cached_property
    def jobs(self) -> Jobs:
        return Jobs(self.database)

    def read_key(self) -> SigningKey:
        if secret := self.settings.ledger_signing_key:
            return SigningKey(secret)
        if self.settings.database_url:
            raise SetupError(
                "With DATABASE_URL, every replica must sign with the same key, so LEDGER_SIGNING_KEY must be set. "
                "Use the contents of signing.key from an earlier store, or make one with `openssl rand -base64 32`."
            )
        path = self.data_dir / "signing.key"
        return key_in_file(path, create=not path.exists() and is_empty(self.database))

    @cached_property
    def cases(self) -> Cases:
        key = self.read_key()
        cases = Cases(self.database, open_ledger(self.database, key, self.read_key), self.jobs)
        rebuild_if_lost(cases)
        return cases

    @cached_property
    def vault(self) -> Vault:
        from supplier_agent.payables.vault import Vault
        from supplier_agent.payables.vault_keys import KeySource

        s = self.settings
        return Vault(KeySource(s.data_dir, s.vault_key, shared=bool(s.database_url)))

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.database, self.cases.ledger)

    @cached_property
    def public_url(self) -> str:
        s = self.settings
        return (s.public_url or address(s.listen_host, served_port(self.database) or s.port)).rstrip("/")

    @cached_property
    def sanctions(self) -> Sanctions:
        from supplier_agent.diligence.sanctions.lists import Sanctions

        return Sanctions(self.cases, self.settings.sanctions_max_age_days)

    @cached_property
    def rates(self) -> FetchedRates:
        from supplier_agent.register.rates import FetchedRates

        return FetchedRates(self.cases, self.clock)

    @cached_property
    def usage(self) -> Usage:
        return Usage(lambda: self.database, self.settings.gemini_daily_cap_usd, self.settings.gemini_prices)

    @cached_property
    def register(self) -> Register:
        from supplier_agent.register.suppliers import Register

        return Register(self.cases, self.clock)

    @cached_property
    def accounts(self) -> Accounts:
        from supplier_agent.payables.accounts import Accounts

        return Accounts(self.cases)

    @cached_property
    def contact_book(self) -> Contacts:
        from supplier_agent.payables.contacts import Contacts

        return Contacts(self.cases, self.vault, self.clock, self.accounts.twins)

    @cached_property
    def versions(self) -> PackVersions:
        from supplier_agent.policy.versions import PackVersions

        return PackVersions(self.database, self.cases.ledger)

    @property
    def has_store(self) -> bool:
        return bool(self.settings.database_url) or (self.settings.data_dir / "ledger.db").exists()
