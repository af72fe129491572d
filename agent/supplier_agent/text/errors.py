"""Errors that a person can act on. Each message names the cause and the remedy."""


class SupplierError(Exception):
    """Shown as it is, never as a traceback."""


class InputError(SupplierError):
    """A file or a value cannot be used."""


class FieldErrors(InputError):
    """One message for each faulty field of a request."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__("\n".join(f"{name}: {message}" for name, message in errors.items()))
        self.errors = errors


class KeyReused(InputError):
    """A key that makes a repeat harmless came again with other content."""


class SetupError(SupplierError):
    """A setting, the policy pack or the store needs the admin."""


class Denied(SupplierError):
    """The request does not exist, or this person may not do this."""


class Unavailable(SupplierError):
    """Something outside did not answer. Trying again later may work."""


class LedgerError(SupplierError):
    """Stored events failed verification."""
