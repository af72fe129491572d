"""The vault's key, and where it is found. It is not the signing key, and it lives outside the database."""

import base64
import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from supplier_agent.store.ledger.keys import make_secret_once
from supplier_agent.text.errors import SetupError

KEY_FILE, NEXT_KEY_FILE = "vault.key", "vault.key.new"
_NONCE_BYTES = 12


class VaultError(SetupError):
    """The vault's key is missing or wrong, or a row is damaged. Everything outside the vault still works."""


class VaultKey:
    def __init__(self, secret: str, origin: str = "VAULT_KEY") -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # Large, and only payables need it.

        self.secret, self.origin = secret.strip(), origin
        try:
            seed = (
                bytes.fromhex(self.secret) if len(self.secret) == 64 else base64.urlsafe_b64decode(self.secret + "==")
            )
        except ValueError:
            seed = b""
        if len(seed) != 32:
            raise VaultError(
                f"{origin} is not a vault key: it must be 32 bytes in base64 or hex. "
                "Restore the original, or for an empty vault make one with `openssl rand -base64 32`."
            )
        self.id = hmac.digest(seed, b"vault key id", "sha256").hex()[:16]
        self._cipher = AESGCM(hmac.digest(seed, b"vault values", "sha256"))
        self._index = hmac.digest(seed, b"vault index", "sha256")

    def seal(self, data: bytes, row_id: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, row_id.encode())

    def open(self, sealed: bytes, row_id: str) -> bytes:
        """Raises ValueError if it was not sealed with this key, for this row."""
        from cryptography.exceptions import InvalidTag

        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], row_id.encode())
        except InvalidTag:
            raise ValueError("The seal is broken.") from None

    def blind(self, term: str) -> str:
        return hmac.digest(self._index, term.encode(), "sha256").hex()


@dataclass(frozen=True)
class KeySource:
    folder: Path
    given: str | None = field(default=None, repr=False)  # VAULT_KEY.
    shared: bool = False  # Replicas share the database, but not the folder.

    def key(self, in_use: str | None) -> VaultKey:
        """Find the key with this id. Only an empty vault, which has no id, may get a new key."""
        path = self.folder / KEY_FILE
        if self.given:
            keys = [VaultKey(self.given)]
        elif self.shared:
            raise VaultError(
                "With DATABASE_URL, every replica must open the vault with the same key, so VAULT_KEY must be set. "
                f"Use the contents of {KEY_FILE} from an earlier store, or make one with `openssl rand -base64 32`."
            )
        else:
            if in_use is None:
                make_secret_once(path)
            keys = self.on_disk()
        for key in keys:
            if in_use in (None, key.id):
                return key
        if not keys:
            raise VaultError(
                f"The vault's key is missing, so suppliers' details cannot be used. Restore {path}, "
                "or set VAULT_KEY to its contents."
            )
        raise VaultError(
            f"{keys[0].origin} is not the key that the vault was written with, so suppliers' details cannot be used. "
            f"Put back the key with the id {in_use}; this one has {keys[0].id}."
        )

    def on_disk(self) -> list[VaultKey]:
        """Read the key's file, and the next key, which a rotation may not have renamed yet."""
        keys = []
        for name in (NEXT_KEY_FILE, KEY_FILE):  # In this order, a rename in between hides neither.
            path = self.folder / name
            try:
                keys.append(VaultKey(path.read_text("utf-8-sig", errors="replace"), str(path)))
            except FileNotFoundError:
                continue
            except OSError as error:
                raise VaultError(f"Cannot read {path}: {error.strerror}. Let the bot's user read it.") from None
        return keys[::-1]
