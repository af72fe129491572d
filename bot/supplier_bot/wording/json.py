"""Requests and suppliers as JSON. Programs read these keys, so none is ever renamed."""

from typing import TYPE_CHECKING, Any

from supplier_agent.domain.approval.attachments import current_files
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Noticed, stamp
from supplier_agent.domain.approval.supplier_questions import Forward, forwards, open_question
from supplier_agent.domain.approval.tasks import Task
from supplier_agent.domain.form.currency import USD
from supplier_agent.domain.form.fields import IN_DOLLARS
from supplier_agent.domain.rules.assessment import Assessment
from supplier_bot.wording.memo import decision, memo
from supplier_bot.wording.payables.requests import request_json
from supplier_bot.wording.remedies import guide, questions, situation

if TYPE_CHECKING:
    from supplier_agent.register.suppliers import Supplier


def assessment_json(assessment: Assessment) -> dict[str, Any]:
    details = assessment.model_dump(mode="json", include={"checks", "steps", "flags", "risk", "follow_ups"})
    return {"gate_status": assessment.gate_status, "cited_policy_ids": list(assessment.policy_ids), **details}


def case_json(case: Case) -> dict[str, Any]:
    if case.is_details:
        return request_json(case) | {"events": _events_json(case)}
    drafted, tasks = case.drafted, [task.as_json() for task in case.tasks]
    return {
        "request_id": case.id,
        "supplier_name": case.supplier_name,
        "status": case.status,
        "standing": case.standing.state if case.standing else None,
        "gate_status": case.gate_status,
        **(assessment_json(case.assessed.assessment) if case.assessed else {}),
        "cited_policy_ids": list(case.cited_policy_ids),
        "retrieved_policy_ids": [citation.policy_id for citation in drafted.retrieved] if drafted else [],
        "requester": case.requester,
        "owner": case.owner,
        "revision": case.revision,
        "supersedes": case.supersedes,
        "request": case.answers,
        "price": str(case.price),
        "annual_spend": case.annual_spend,
        "total_contract_value": case.total_contract_value,
        "currency": case.currency,
        "facts": _facts_json(case),
        "screening": case.context.screening.model_dump(mode="json"),
        "attachments": [{"name": file.name, "sha256": file.hash} for file in current_files(case)],
        "documents": [reading.model_dump(mode="json") for reading in case.readings],
        "research": case.context.research.model_dump(mode="json") if case.context.research else None,
        "memo": {"Decision": [decision(case)], **memo(case)} if case.finished and not case.halted else None,
        "notices": [{"kind": notice.kind, "text": notice.text} for notice in case.all_of(Noticed)],
        "waiting_for": [step.key for step in case.open_steps] if case.status == "PENDING" else [],
        "question": questions(case) if case.status == "NEEDS_INFO" else None,
        "situation": situation(case) or None,
        "question_key": asked.key if (asked := open_question(case)) else None,
        "guide": (guide(case) or None) if case.status in ("BLOCKED", "REJECTED_BY_HUMAN") else None,
        "supplier_mails": list(map(_forward_json, forwards(case).values())),
        "conversions": {name: conversion.model_dump(mode="json") for name, conversion in case.conversions.items()},
        "draft": drafted.draft.model_dump(mode="json") if drafted else None,
        "digest": case.digest,
        "record": case.record.model_dump(mode="json") | {"tasks": tasks} if case.record else None,
        "tasks": tasks,
        "due": {step.key: case.turn.due[step.key] for step in case.open_steps if step.key in case.turn.due},
        "halted": case.halted or None,
        "events": _events_json(case),
    }


def _events_json(case: Case) -> list[dict[str, Any]]:
    return [
        {
            "seq": e.seq,
            "type": type(e.event).__name__,
            "at": stamp(e.at),
            "actor": e.actor,
            "door": e.door,
            "hash": e.hash,
        }
        for e in case.entries
    ]


def task_json(case: Case, task: Task) -> dict[str, Any]:
    return {"request_id": case.id, "supplier_name": case.supplier_name, **task.as_json()}


def _facts_json(case: Case) -> list[dict[str, Any]]:
    """Lists the facts. In a dollar company a figure is stored once, and is listed under both of its names."""
    facts = [fact.model_dump(mode="json") for fact in case.facts]
    stored = {fact.name for fact in case.facts}
    twins = {usd: name for name, usd in IN_DOLLARS.items() if case.context.currency == USD and name not in stored}
    return facts + [fact | {"name": twins[fact["name"]]} for fact in facts if fact["name"] in twins]


def _forward_json(sent: Forward) -> dict[str, Any]:
    return {
        "number": sent.number,
        "address": sent.event.address,
        "question": sent.event.text,
        "awaits_agreement": sent.awaits_agreement,
        "answer": sent.reply.text if sent.reply else None,
    }


def supplier_json(supplier: "Supplier") -> dict[str, Any]:
    """Gives what any employee may know: no amount, and no detail of what is still open."""
    return {
        "name": supplier.name,
        "standing": supplier.standing,
        "suspended": supplier.suspended or None,
        "approvals": [
            {
                "request_id": row.request_id,
                "purpose": row.purpose,
                "starts_on": row.starts_on,
                "until": row.ends_on,
                "owner": row.owner,
                "exception_until": supplier.exception_ends.get(row.request_id),
            }
            for row in supplier.approvals
        ],
        "imported": (old := supplier.imported) and {"id": old.request_id, "until": old.ends_on, "owner": old.owner},
    }
