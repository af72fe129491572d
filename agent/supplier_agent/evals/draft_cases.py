"""A draft's cases against its rules alone, with no store, search or model, which is quick enough for a page."""

import json
from collections.abc import Iterator
from dataclasses import replace

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.form.request import normal_key
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.domain.rules.facts import after_the_fact, facts_of
from supplier_agent.evals.cases import EvalCase, RequestCase, load_cases
from supplier_agent.evals.trial import gate_fault, refusal_fault
from supplier_agent.files.json_files import read_json
from supplier_agent.policy.pack import CASES_FOLDER
from supplier_agent.policy.pack_files import Files, as_folder
from supplier_agent.service.drafts import CaseResult
from supplier_agent.service.form import DryRun, Form
from supplier_agent.text.errors import InputError


class DraftCases:
    def results(self, files: Files, check: DryRun) -> Iterator[CaseResult]:
        """Run each request. A question is only listed if the policy that should answer it is gone."""
        try:
            cases = cases_in(files)
        except InputError as error:
            yield CaseResult(CASES_FOLDER, False, (str(error),))
            return
        for case in cases:
            if isinstance(case, RequestCase):
                try:
                    fault = _explained(case, _assess(case, check))
                except InputError as error:
                    fault = refusal_fault(error)
                yield CaseResult(case.name, not fault, (fault,) if fault else ())
            elif gone := [name for name in case.policy_ids if name not in check.live_pack.prose.by_id]:
                yield CaseResult(case.name, False, (f"the pack does not hold {', '.join(gone)}",))

    def accepted(self, files: Files, check: DryRun) -> Files:
        """Give the files whose cases fail, rewritten to expect what the rules give."""
        rewritten = {}
        for name in (name for name in files if _is_case(name) and name.lower().endswith(("json", "jsonl"))):
            if not (items := read_json(files[name], name)):
                continue
            mended = [_mended(*pair, check) for pair in zip(items, cases_in({name: files[name]}), strict=True)]
            if mended != items:
                lines = [json.dumps(item, ensure_ascii=False, default=float) for item in mended]
                text = "[\n" + ",\n".join(lines) + "\n]" if name.lower().endswith(".json") else "\n".join(lines)
                rewritten[name] = f"{text}\n".encode()
        return rewritten


def _is_case(name: str) -> bool:
    return name.startswith(f"{CASES_FOLDER}/")


def cases_in(files: Files) -> list[EvalCase]:
    if not (held := {name: data for name, data in files.items() if _is_case(name)}):
        return []
    with as_folder(held) as folder:
        try:
            return load_cases(folder / CASES_FOLDER)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error


def _explained(case: RequestCase, assessment: Assessment) -> str:
    """Word a fault for an admin, who does not see the case's file."""
    if not (fault := gate_fault(case, assessment)):
        return ""
    if assessment.gate_status == case.gate_status:
        cited = ", ".join(assessment.policy_ids) or "no policy"
        return f"the outcome is of the same kind, but now cites {cited} in place of {case.policy_id}"
    asked = dict.fromkeys(check.asks.replace("_", " ") for check in assessment.fired("ask") if check.asks)
    if asked and assessment.gate_status == "NEEDS_INFO":
        return f"{fault}, since the example gives no {' or '.join(asked)}"
    return fault


def _mended(item: dict[str, object], case: EvalCase, check: DryRun) -> dict[str, object]:
    if not isinstance(case, RequestCase):
        return item
    try:
        assessment = _assess(case, check)
    except InputError:  # No expectation can mend a request that the form refuses.
        return item
    if not gate_fault(case, assessment):
        return item
    mended = {normal_key(key): value for key, value in item.items()} | {"gate_status": assessment.gate_status}
    if case.policy_id and case.policy_id not in assessment.policy_ids:
        mended["policy_id"] = next(iter(assessment.policy_ids), None)
    return mended


def _assess(expected: RequestCase, check: DryRun) -> Assessment:
    gate, inputs = check.live_pack.prose.gate, replace(check.inputs, sanctions=None, rates=None)
    request = Form(check.live_pack, inputs).read(expected.request)
    context = inputs.context(gate.book, Case("", answers=request.answers, conversions=request.conversions))
    facts = facts_of(gate.book, request.answers, request.conversions, exchange=inputs.exchange(gate.book))
    facts += after_the_fact(gate.book, facts, context.today)
    return gate.assess(facts + expected.added_facts, context)
