"""Reads a request's files and searches the web. What an earlier revision found is used again."""

from dataclasses import dataclass

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Investigated
from supplier_agent.domain.rules.findings import Attachment, Reading
from supplier_agent.model.gemini import Gemini
from supplier_agent.store.database import Database
from supplier_agent.store.ledger.blobs import get_blob
from supplier_agent.text.errors import LedgerError
from supplier_agent.workflow.research import Researcher


@dataclass(frozen=True)
class Investigator:
    database: Database
    gemini: Gemini | None
    researcher: Researcher | None

    def has_work(self, case: Case) -> bool:
        anything = case.attachments or (self.researcher and not case.confidential)
        return bool(anything and not (case.investigated or case.assessed or case.finished))

    def investigate(self, case: Case) -> Investigated:
        subject = (case.supplier_name, str(case.answers.get("website", "")))
        earlier = [event for event in case.all_of(Investigated) if event.subject == subject]
        complete = (r for event in earlier for r in event.readings if r.unexplained is not None and not r.note)
        known = {(r.name, r.hash): r for r in complete}
        research = next((event.research for event in earlier if event.research and event.research.checked), None)
        if research is None and self.researcher and not case.confidential:
            research = self.researcher.research(*subject)
        readings = [known.get((file.name, file.hash)) or self._read(case, file) for file in case.attachments]
        return Investigated(subject=subject, readings=tuple(readings), research=research)

    def _read(self, case: Case, file: Attachment) -> Reading:
        if file.fault:
            return Reading(name=file.name, fault=file.fault)
        try:
            with self.database.read() as connection:
                data = get_blob(connection, file.hash)
        except LedgerError:
            fault = f"The stored copy of {file.name} is missing or changed; tell an admin."
            return Reading(name=file.name, fault=fault)
        from supplier_agent.diligence.documents.reader import read_document

        return read_document(file.name, data, case.supplier_name, None if case.confidential else self.gemini)
