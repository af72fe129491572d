"""Commands that prove the ledger or a bundle of its evidence."""

from __future__ import annotations

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.errors import InputError, LedgerError, SetupError, Unavailable
from supplier_bot.cli.common import As, AsJson, RequestId, emit, emit_check, progress, read_file, require_store, runtime

if TYPE_CHECKING:
    from supplier_agent.audit.verify.bundle_check import Checked
    from supplier_agent.audit.verify.whole_store import Verification
    from supplier_bot.wiring import Runtime

app = typer.Typer()
Out = Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write.")]
_UNCONFIRMED = (
    "The signer is NOT confirmed: anyone can sign a bundle with a key of their own. "
    "Ask the admin for the key's fingerprint, and give it with --trust."
)


def _save(out: Path, data: bytes) -> None:
    from supplier_bot.exports.records import saving

    with saving(out) as stream:
        stream.write(data)


@app.command()
def evidence(
    request_id: RequestId,
    out: Out,
    with_files: Annotated[bool, typer.Option("--with-files", help="Include the attached files.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save a request's signed history as one file that an auditor can check."""
    with runtime() as run:
        _save(out, run.service.queries.evidence(request_id, None, with_files))
        fingerprint = run.cases.ledger.key.fingerprint
    text = f"Saved the evidence to {out}.\nFingerprint of the signing key: {fingerprint}"
    emit({"ok": True, "file": str(out), "fingerprint": fingerprint}, text, as_json)


@app.command()
def attachment(
    request_id: RequestId,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The file's name, or its hash.")],
    user: As,
    out: Out,
    as_json: AsJson = False,
) -> None:
    """Save a file of a request that you may read."""
    with runtime() as run:
        file = run.service.queries.attachment(request_id, name, Caller(user, "terminal"))
    _save(out, file.data)
    emit({"ok": True, "file": str(out), "sha256": file.attachment.hash}, f"Saved {file.name} to {out}.", as_json)


@app.command()
def verifier(out: Out, as_json: AsJson = False) -> None:
    """Save the web page that checks an evidence bundle with no network."""
    from supplier_agent.audit.verify.evidence import VERIFIER

    _save(out, VERIFIER.read_bytes())
    emit({"ok": True, "file": str(out)}, f"Saved {out}. Open it in a browser, and drop a bundle on it.", as_json)


def _verify_file(file: Path, trust: str | None, opening: tuple[str, str] | None, as_json: bool) -> None:
    from supplier_agent.audit.verify.bundle_check import MAX_BUNDLE_BYTES, check_bundle, parse_fingerprint

    trusted = None if trust is None else parse_fingerprint(trust)
    data = read_file(file, MAX_BUNDLE_BYTES)
    checked = check_bundle(data)
    confirmed, whose = None, "the key that you trust" if trusted else "this store's key"
    if not checked.fault:
        confirmed = checked.is_from(trusted) if trusted else _is_from_this_store(checked)
    if confirmed is False:
        checked.fault = (
            f"The bundle was not signed with {whose}. It was signed again, comes from another installation, "
            "or is older than that key. To check it against another key, give that key's fingerprint with --trust."
        )
    proved: dict[str, object] = {}
    about_account: list[str] = []
    try:
        if not checked.fault:
            proved, about_account = _account_in(data, opening)
    except LedgerError as error:
        checked.fault = str(error)
    if checked.fault:
        lines = [f"FAILED: {checked.fault}"]
    else:
        lines = [
            f"{'PASSED' if confirmed else 'INTACT'}: {checked.request_id}, {checked.events} events, "
            f"exported {checked.exported_at}.",
            f"It was signed with {whose}." if confirmed else _UNCONFIRMED,
            *about_account,
        ]
    lines += [f"Signer's fingerprint: {fingerprint}" for fingerprint in checked.fingerprints[-1:]]
    found = {"signer_confirmed": bool(confirmed), **asdict(checked), **proved}
    emit_check(not checked.fault, found, "\n".join(lines), as_json)


def _account_in(data: bytes, opening: tuple[str, str] | None) -> tuple[dict[str, object], list[str]]:
    """Gives what a bundle proves about an account, as JSON and in words. `opening` is a value and its salt."""
    from supplier_agent.audit.verify.details_proof import match_value, proof_in

    proof = proof_in(data)
    if proof is None:
        if opening:
            raise InputError("This bundle is not of a request for an account. Leave out --value and --salt.")
        return {}, []
    found: dict[str, object] = {"details": asdict(proof)}
    lines = [f"The account's commitment: {proof.account}"]
    for step, signed in (("Called back", proof.called_back), ("Approved", proof.approved)):
        lines.append(f"{step} by {signed.by} at {signed.at}." if signed else f"{step} by nobody.")
    if proof.stopped:
        lines.append("The request was stopped.")
    if opening:
        match = match_value(data, *opening)
        if match is None:
            raise LedgerError("The bundle is intact, but holds no commitment to this value with this salt. Check both.")
        later = ", which a later edit replaced" if match.replaced else ""
        lines.append(f"The value matches the commitment to “{match.field}”{later}.")
        found["value"] = asdict(match)
    return found, lines


def _is_from_this_store(checked: Checked) -> bool | None:
    """Says whether this store's key signed the bundle, or None if this machine has no store."""
    from supplier_agent.audit.verify.evidence import is_ours
    from supplier_agent.store.derived.request_list import count_by_status

    try:
        with runtime() as run:
            return is_ours(run.cases, checked) if run.has_store and count_by_status(run.database) else None
    except SetupError as error:
        raise SetupError(f"{error} To check the bundle without this store, give --trust FINGERPRINT.") from error


@app.command()
def verify(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="An evidence bundle.")] = None,
    trust: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="The key that must have signed FILE.")
    ] = None,
    seal: Annotated[str | None, typer.Option(metavar="HASH", help="A seal that the ledger must hold.")] = None,
    value: Annotated[str | None, typer.Option(metavar="TEXT", help="A value that FILE must commit to.")] = None,
    salt: Annotated[str | None, typer.Option(metavar="HEX", help="That value's salt.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check an evidence bundle or, with no file, the whole ledger. A request that fails is halted."""
    if seal if file else trust:
        raise InputError("--trust goes with a FILE, and --seal with the whole ledger. Leave one out.")
    if (value, salt) != (None, None) and not (file and value and salt):
        raise InputError("To check a value, give a bundle as FILE, and both --value and --salt.")
    if file:
        _verify_file(file, trust, (value, salt) if value and salt else None, as_json)
        return
    seal = seal and seal.strip("` ").lower()
    if seal is not None and not re.fullmatch("[0-9a-f]{16,64}", seal):
        raise InputError("A seal is 16 to 64 hex digits. Copy it from the bot's daily message.")
    with runtime() as run:
        result, key = _verify_ledger(run, seal), run.cases.ledger.key.fingerprint
    found = {**asdict(result), "seal": result.seal and result.seal.hash, "fingerprint": key}
    emit_check(not result.failed, found, "\n".join([*_in_words(result), f"Key: {key}", *result.notes]), as_json)


def _verify_ledger(run: Runtime, seal: str | None) -> Verification:
    from supplier_agent.audit.cores import Cores
    from supplier_agent.audit.verify.whole_store import verify
    from supplier_bot.jobs.sealing import report

    require_store(run)
    notes = []
    if seal is None and run.seal_posts:
        try:
            seal = run.seal_posts.latest()
        except Unavailable as error:
            notes.append(f"The latest seal in Slack could not be read: {error}")
    if seal is None:
        notes.append("No seal from outside was compared, so an older copy of the database would pass too.")
    with progress("Verifying") as show:
        result = verify(run.cases, seal, show, cores=Cores.available())
    report(run.cases, result)
    result.notes += notes
    return result


def _in_words(result: Verification) -> list[str]:
    if not result.failed:
        sealed = f"Latest seal: {result.seal.hash}, of {result.seal.at:%F}." if result.seal else "There is no seal yet."
        return [f"PASSED. Chains: {result.chains:,}. Events: {result.events:,}. Their files and tables agree.", sealed]
    remedy = "Nobody can decide a request that is named above. Keep a copy of this database, then restore a backup."
    if all(fault.derived for fault in result.faults):
        remedy = "The events verify, but a table differs. Find out who changed it, then run `supplier-bot rebuild`."
    return [f"FAILED. Faults: {result.failed:,}.", *(f"  {fault}" for fault in result.faults), remedy]
