"""The graph, and how one request's thread is moved along it."""

import logging
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import Drafted
from supplier_agent.model.tracing import Tracer
from supplier_agent.register.totals import recount_without
from supplier_agent.store.engines import database_fault
from supplier_agent.workflow.checkpoints import Checkpoints
from supplier_agent.workflow.nodes import Nodes, State

log = logging.getLogger(__name__)


class Workflow:
    def __init__(self, nodes: Nodes, checkpoints: Checkpoints, tracer: Tracer) -> None:
        self._cases, self._checkpoints, self._tracer = nodes.cases, checkpoints, tracer
        self._versions, self._reminding = nodes.versions, nodes.reminding
        builder = StateGraph(State)
        # Node names are stored in checkpoints: never rename one.
        order = ("investigate", "gate", "retrieve", "draft", "review")
        builder.add_sequence([(name, getattr(nodes, name)) for name in order])
        builder.add_node("record", nodes.record)
        builder.add_edge(START, "investigate")
        builder.add_edge("record", END)
        self.graph = builder.compile(checkpointer=checkpoints.saver, name="supplier-request")

    def drive(self, request_id: str) -> None:
        """Run the thread until it pauses or ends. The caller holds the request's lease."""
        try:
            self._drive(request_id)
        except Exception as error:
            if not database_fault(error):
                raise
            self._checkpoints.repair()
            self._drive(request_id)

    def _drive(self, request_id: str) -> None:
        case = self._cases.get(request_id)
        if not (case.record or case.account_record or case.withdrawal or case.halted):
            config: RunnableConfig = {"configurable": {"thread_id": request_id}}
            start = self._start(case, config)
            with self._tracer.run(private=case.confidential):
                self.graph.invoke(start, config, durability="exit")
            case = self._cases.get(request_id)
        if case.halted:
            self._cases.update(request_id, lambda _: [])
        elif case.open_tasks and case.assessed:  # They outlast the thread.
            self._reminding.attend(case, self._versions.get(case.assessed.policy_version).gate.book)
        if (case.withdrawal or case.rejection or case.cancelled) and not case.is_details:
            recount_without(case, self._cases, self._versions)
        if case.finished:
            self._checkpoints.saver.delete_thread(request_id)

    def _start(self, case: Case, config: RunnableConfig) -> Command[Any] | State:
        """Resume the pause, or else start from the top: each node skips what the ledger already holds."""
        thread = self.graph.get_state(config)
        if thread.interrupts:
            return Command(resume={thread.interrupts[0].id: True})
        if thread.created_at is None and case.all_of(Drafted) and not case.finished:
            log.warning(
                "No checkpoint was found, so the request runs again from the top.", extra={"request_id": case.id}
            )
        return State(request_id=case.id)
