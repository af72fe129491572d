"""Errors that a person can act on. Each message names the cause and the remedy."""

_AS_TYPED = {"annual_spend_usd": "spend"}  # People give a price by this key, in any currency and for any period.


class SupplierError(Exception):
    """Shown as it is, never as a traceback."""


class InputError(SupplierError):
    """A file or a value cannot be used."""


class FieldErrors(InputError):
    """One message for each faulty field of a request."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__("\n".join(f"{_AS_TYPED.get(name, name)}: {message}" for name, message in errors.items()))
        self.errors = errors


class KeyReused(InputError):
    """A key that makes a repeat harmless came again with other content."""


class SetupError(SupplierError):
    """A setting, the policy pack or the store needs the admin."""


class Denied(SupplierError):
    """The request does not exist, or this person may not do this."""


class NotFound(Denied):
    """There is no such request, as far as this person may know."""


class Unavailable(SupplierError):
    """Something outside did not answer. Trying again later may work."""


class LedgerError(SupplierError):
    """Stored events failed verification."""


def remedy(text: str, line_number: int) -> str:
    """Say why a line that looks right is not valid JSON or TOML."""
    line = "".join(text.split("\n")[line_number - 1 : line_number])
    if line.startswith("```"):
        return "Remove the ``` lines, which came with the copied text."
    if any(quote in line for quote in "“”„‘"):
        return 'The line has curly quotes, as a word processor types them. Put straight ones (") around each text.'
    if "\xa0" in line:
        return "The line has a no-break space, as text from a web page does. Type its spaces again."
    return "Check the commas, quotes and brackets there."
