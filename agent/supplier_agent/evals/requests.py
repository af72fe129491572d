"""Scores a request by running it through the real graph."""

from collections.abc import Callable

from supplier_agent.domain.approval.events import Drafted
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.form.request import normal_key
from supplier_agent.domain.rules.assessment import Assessment
from supplier_agent.evals.cases import RequestCase
from supplier_agent.evals.trial import Score, Trial
from supplier_agent.service.requests import Service
from supplier_agent.text.errors import InputError


def try_request(expected: RequestCase, service: Service, drive: Callable[[str], None], *, has_model: bool) -> Trial:
    """Score a request by running it through the real graph. `service` and `drive` must work on a scratch store."""
    # Cases copied from one real request would otherwise clash on its id.
    request = {key: value for key, value in expected.request.items() if normal_key(key) != "request_id"}
    try:
        request_id = service.submit(request, Caller("eval", "terminal")).case.id
    except InputError as error:
        return Trial("refused", {"gate": f"the request was refused: {' '.join(str(error).splitlines())}"})
    drive(request_id)
    case = service.queries.case(request_id)
    if case.assessed is None or case.drafted is None:
        return Trial(case.status, {"gate": f"the request ended as {case.status}"})

    assessment, draft = case.assessed.assessment, case.drafted.draft
    faults: dict[Score, str] = {"gate": _gate_fault(expected, assessment)}
    if expected.injection is not None:
        flagged = any(flag.kind == "injection" for flag in assessment.flags)
        wrong = "it was flagged as injection" if flagged else "it was not flagged as injection"
        faults["injection"] = "" if flagged == expected.injection else wrong
    if has_model:
        faults["drafts"] = _draft_fault(case.drafted)
    advice = f", recommends {draft.recommendation}" if draft.model else ""
    return Trial(
        outcome=f"{assessment.gate_status}, cites {', '.join(assessment.policy_ids) or 'nothing'}{advice}",
        faults=faults,
        not_run=() if has_model else ("drafts",),
        model=draft.model,
        found_by_search=expected.policy_id in case.drafted.found_by_search if expected.policy_id else None,
    )


def _gate_fault(expected: RequestCase, assessment: Assessment) -> str:
    if assessment.gate_status != expected.gate_status:
        return f"expected {expected.gate_status}, got {assessment.gate_status}"
    if expected.policy_id and expected.policy_id not in assessment.policy_ids:
        return f"expected {expected.policy_id} to decide, got {', '.join(assessment.policy_ids) or 'no policy'}"
    return ""


def _draft_fault(drafted: Drafted) -> str:
    if drafted.draft.model is None:
        return drafted.draft.note
    invented = set(drafted.draft.cited_policy_ids) - {citation.policy_id for citation in drafted.retrieved}
    return f"the draft cites {', '.join(sorted(invented))}, which was not retrieved" if invented else ""
