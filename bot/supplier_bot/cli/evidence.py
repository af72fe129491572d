"""Evidence bundles: making one, checking one, and the page that checks one in a browser."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.text.errors import SetupError
from supplier_bot.cli.common import AsJson, RequestId, emit, read_file, runtime

if TYPE_CHECKING:
    from supplier_agent.audit.verify.bundle_check import Checked

app = typer.Typer()
Out = Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write.")]
_UNCONFIRMED = (
    "The signer is NOT confirmed: anyone can sign a bundle with a key of their own. "
    "Ask the admin for the key's fingerprint, and give it with --trust."
)


@app.command()
def evidence(request_id: RequestId, out: Out, as_json: AsJson = False) -> None:
    """Save a request's signed history as one file that an auditor can check."""
    with runtime() as run:
        out.write_bytes(run.service.queries.evidence(request_id, None))
        fingerprint = run.cases.ledger.key.fingerprint
    text = f"Saved the evidence to {out}.\nFingerprint of the signing key: {fingerprint}"
    emit({"ok": True, "file": str(out), "fingerprint": fingerprint}, text, as_json)


@app.command()
def verifier(out: Out, as_json: AsJson = False) -> None:
    """Save the web page that checks an evidence bundle with no network."""
    from supplier_agent.audit.verify.evidence import VERIFIER

    out.write_bytes(VERIFIER.read_bytes())
    emit({"ok": True, "file": str(out)}, f"Saved {out}. Open it in a browser, and drop a bundle on it.", as_json)


def verify_file(file: Path, trust: str | None, as_json: bool) -> None:
    from supplier_agent.audit.verify.bundle_check import MAX_BUNDLE_BYTES, check_bundle, parse_fingerprint

    trusted = None if trust is None else parse_fingerprint(trust)
    checked = check_bundle(read_file(file, MAX_BUNDLE_BYTES))
    confirmed, whose = None, "the key that you trust" if trusted else "this store's key"
    if not checked.fault:
        confirmed = checked.is_from(trusted) if trusted else _is_from_this_store(checked)
    if confirmed is False:
        checked.fault = (
            f"The bundle was not signed with {whose}. It was signed again, comes from another installation, "
            "or is older than that key. To check it against another key, give that key's fingerprint with --trust."
        )
    if checked.fault:
        lines = [f"FAILED: {checked.fault}"]
    else:
        lines = [
            f"{'PASSED' if confirmed else 'INTACT'}: {checked.request_id}, {checked.events} events, "
            f"exported {checked.exported_at}.",
            f"It was signed with {whose}." if confirmed else _UNCONFIRMED,
        ]
    lines += [f"Signer's fingerprint: {fingerprint}" for fingerprint in checked.fingerprints[-1:]]
    emit({"ok": not checked.fault, "signer_confirmed": bool(confirmed), **asdict(checked)}, "\n".join(lines), as_json)
    if checked.fault:
        raise typer.Exit(1)


def _is_from_this_store(checked: Checked) -> bool | None:
    """None if this machine has none."""
    from supplier_agent.audit.verify.evidence import is_ours
    from supplier_agent.store.derived.request_list import count_by_status

    try:
        with runtime() as run:
            return is_ours(run.cases, checked) if run.has_store and count_by_status(run.database) else None
    except SetupError as error:
        raise SetupError(f"{error} To check the bundle without this store, give --trust FINGERPRINT.") from error
