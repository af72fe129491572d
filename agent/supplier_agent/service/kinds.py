"""Proposes a request's kind from the register, and finds what a renewal replaces."""

from collections.abc import Mapping
from dataclasses import dataclass

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.kinds import NEAR_ITS_END, is_running, to_renew
from supplier_agent.domain.approval.people import Caller
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.approval.suppliers import RegisterRow
from supplier_agent.domain.form.fields import KIND, has_kinds
from supplier_agent.domain.form.request import Request
from supplier_agent.service.form import Form
from supplier_agent.service.suppliers import Suppliers
from supplier_agent.text.clock import Clock
from supplier_agent.text.errors import FieldErrors, SupplierError

_OF_THE_SUPPLIER = ("website", "tax_id", "country")
_NOT_YOURS = "Only the person who asked for {}, its owner or an admin may renew it. Send this as an addition."


@dataclass(frozen=True)
class Kinds:
    form: Form
    suppliers: Suppliers
    clock: Clock

    def propose(self, typed: Mapping[str, str], caller: Caller) -> dict[str, str]:
        """Adds the likely kind to a form that names a known supplier, with the earlier answers that still hold.

        Only someone who may renew an agreement is shown its answers, and nothing that was typed is replaced.
        """
        today, answered = self.clock().date(), {name: value for name, value in typed.items() if value}
        try:
            if not has_kinds(self.form.fields) or typed.get("supersedes") or typed.get(KIND.name) == "new":
                return dict(typed)
            rows = self.suppliers.register.agreements(typed.get("supplier_name", ""))
            own = self._own(rows, caller)
            soon = (today + NEAR_ITS_END).isoformat()
            due = any(d.kind == "renewal" and d.on <= soon for each in own.values() for d in each.deadlines)
            kind = typed.get(KIND.name) or ("renewal" if due else "addition")
            if kind == "renewal" and (line_id := to_renew([row for row in rows if row.request_id in own], today)):
                return own[line_id].prefilled(self.form.fields, caller.id) | answered
        except SupplierError:  # The form opens all the same, and its submission names any fault.
            return dict(typed)
        if not any(is_running(row, today) for row in rows):
            return dict(typed)
        given = next((agreement.given for agreement in own.values()), {})
        return {KIND.name: kind} | {name: str(given[name]) for name in _OF_THE_SUPPLIER if name in given} | answered

    def replaced(self, request: Request, earlier: str | None, caller: Caller) -> str | None:
        """Names what the request supersedes, given the `earlier` request that it names. Only a renewal replaces."""
        kind = request.answers.get(KIND.name) if has_kinds(self.form.fields) else None
        if kind is None:
            return earlier
        names_an_agreement = bool(earlier and self.suppliers.renewals.get(earlier))
        if kind != "renewal":
            return None if names_an_agreement else earlier
        if names_an_agreement:
            return earlier
        rows = self.suppliers.agreements(str(request.answers["supplier_name"]), caller)
        rows = [
            row for row in rows if not row.one_off and (request.answers.get("confidential") or not row.confidential)
        ]
        own = self._own(rows, caller)
        if rows and not own:
            raise FieldErrors({KIND.name: _NOT_YOURS.format(rows[0].request_id)})
        return to_renew([row for row in rows if row.request_id in own], self.clock().date()) or earlier

    def of(self, case: Case) -> dict[str, str]:
        """Gives the kind with which to fill a form that amends the request, or follows it. A new one needs none."""
        if not has_kinds(self.form.fields):
            return {}
        found = [str(fact.value) for fact in case.facts if fact.name == KIND.name]
        kind = "renewal" if case.record else next(iter(found), "new")
        return {} if kind == "new" else {KIND.name: kind}

    def advice(self, case: Case) -> str:
        """Tells a requester who named no kind that the request is taken as an addition."""
        if not has_kinds(self.form.fields) or case.supersedes or KIND.name in case.answers:
            return ""
        rows = self.suppliers.register.agreements(case.supplier_name)
        ids = [row.request_id for row in rows if is_running(row, self.clock().date()) and row.request_id != case.id]
        if not ids or case.finished:
            return ""
        return f"It is taken as an addition to {', '.join(ids[:3])}. If it is a renewal, amend its kind."

    def _own(self, rows: list[RegisterRow], caller: Caller) -> dict[str, Agreement]:
        if not rows:
            return {}
        actor = self.suppliers.member_or_admin(caller)
        found = filter(None, (self.suppliers.renewals.get(row.request_id) for row in rows))
        return {agreement.id: agreement for agreement in found if agreement.is_renewed_by(actor)}
