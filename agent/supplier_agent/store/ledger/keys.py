"""The Ed25519 key that signs the ledger. It lives outside the database."""

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from nacl import signing  # It checks a signature in half the time that `cryptography` takes.
from nacl.exceptions import BadSignatureError

from supplier_agent.text.errors import SetupError


class PublicKey:
    def __init__(self, public_key: str) -> None:
        """Read the key from its 32 bytes in base64, or raise ValueError."""
        raw = base64.b64decode(public_key, validate=True)
        self._public, self.public_key = signing.VerifyKey(raw), public_key
        self.fingerprint = hashlib.sha256(raw).hexdigest()
        self.id = self.fingerprint[:16]

    def signed(self, event_hash: str, signature: str) -> bool:
        try:
            self._public.verify(bytes.fromhex(event_hash), base64.b64decode(signature, validate=True))
        except (BadSignatureError, ValueError, TypeError):
            return False
        return True


class SigningKey(PublicKey):
    def __init__(self, secret: str, origin: str = "LEDGER_SIGNING_KEY") -> None:
        secret = secret.strip()
        try:
            seed = bytes.fromhex(secret) if len(secret) == 64 else base64.urlsafe_b64decode(secret + "==")
            self._private = signing.SigningKey(seed)
        except ValueError:
            raise SetupError(
                f"{origin} is not a signing key: it must be 32 bytes in base64 or hex. "
                "Restore the original, or for a new store make one with `openssl rand -base64 32`."
            ) from None
        super().__init__(base64.b64encode(bytes(self._private.verify_key)).decode())

    def sign(self, event_hash: str) -> str:
        return base64.b64encode(self._private.sign(bytes.fromhex(event_hash)).signature).decode()


def new_secret() -> str:
    return base64.b64encode(secrets.token_bytes(32)).decode()


def write_secret(path: Path, secret: str) -> None:
    """Write the secret to a new file that only its owner can read."""
    with open(path, "x", opener=partial(os.open, mode=0o600)) as file:
        print(secret, file=file, flush=True)
        os.fsync(file.fileno())


def make_secret_once(path: Path) -> None:
    """Make a secret unless there is one. It is linked into place whole, so processes that start together share it."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(new_secret(), file=draft, flush=True)
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)


def key_in_file(path: Path, *, create: bool) -> SigningKey:
    if not (create or path.exists()):
        raise SetupError(f"The ledger's signing key is missing. Restore {path}, or set LEDGER_SIGNING_KEY to it.")
    make_secret_once(path)
    return SigningKey(path.read_text(errors="replace"), origin=str(path))
