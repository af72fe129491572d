"""Seals the ledger on demand, and replaces the key that signs it."""

from pathlib import Path

from supplier_agent.audit.verify.seals import Seal, make_seal
from supplier_agent.domain.approval.people import OPERATOR
from supplier_agent.store.ledger.keys import SigningKey, new_secret, write_secret
from supplier_agent.text.errors import SetupError
from supplier_bot.jobs.sealing import seal_soon
from supplier_bot.wiring import Runtime

KEY = "signing.key"


def seal_now(run: Runtime) -> Seal:
    """Makes a seal, and has a running bot post it."""
    made = make_seal(run.cases, OPERATOR)
    seal_soon(run.cases)
    return made


def rotate(run: Runtime, out: Path | None) -> str:
    """Signs with a new key from now on, and gives its fingerprint. It is on disk before the ledger depends on it."""
    if bool(run.settings.ledger_signing_key) != bool(out):
        raise SetupError("Give --out FILE for the new key if LEDGER_SIGNING_KEY is set, and otherwise leave it out.")
    seal_now(run)
    secret = new_secret()
    key, draft = SigningKey(secret), out or run.data_dir / f"{KEY}.new"
    write_secret(draft, secret)
    with run.database.write() as connection:
        run.cases.ledger.rotate(connection, key, OPERATOR)
    if not out:
        draft.replace(run.data_dir / KEY)
    return key.fingerprint
