"""Fetch the published files, within limits of size and time."""

import time
from collections.abc import Iterator, Mapping

import httpx

from supplier_agent.diligence.sanctions.files import MAX_FILE_BYTES
from supplier_agent.diligence.sanctions.parties import EU, OFAC_NON_SDN, OFAC_SDN, UK, UN, US_CSL
from supplier_agent.text.errors import Unavailable

SILENCE_SECONDS, DEADLINE_SECONDS = 60, 600
_SINGLE_FILES = {"un": UN, "csl": US_CSL, "eu": EU, "uk": UK}
_OFAC_FILES = {
    OFAC_SDN: ("sdn.csv", "alt.csv", "sdn_comments.csv"),
    OFAC_NON_SDN: ("CONS_PRIM.CSV", "CONS_ALT.CSV", "CONS_COMMENTS.CSV"),
}


def files_at(addresses: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Yields each list with the addresses of its files. OFAC's address is a folder."""
    for key, address in addresses.items():
        if key == "ofac":
            for source, names in _OFAC_FILES.items():
                yield source, [f"{address.rstrip('/')}/{name}" for name in names]
        else:
            yield _SINGLE_FILES[key], [address]


def shown(address: str) -> str:
    """Gives the address without a password or a token."""
    scheme, _, rest = address.partition("?")[0].partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}"


def download(address: str) -> bytes:
    """Fetches a file. It stops just past the size limit, which is enough for the reader to refuse it."""
    data, deadline = bytearray(), time.monotonic() + DEADLINE_SECONDS
    headers = {"User-Agent": "supplier-bot"}
    try:
        with httpx.stream("GET", address, headers=headers, timeout=SILENCE_SECONDS, follow_redirects=True) as response:
            if response.status_code != httpx.codes.OK:
                raise _failed(address, f"the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_FILE_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise _failed(address, f"it took more than {DEADLINE_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _failed(address, str(error).rstrip(".") or type(error).__name__) from error
    return bytes(data)


def _failed(address: str, cause: str) -> Unavailable:
    return Unavailable(f"Cannot download {shown(address)}: {cause}. Check the address, or try again later.")
