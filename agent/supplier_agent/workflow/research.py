"""Web research, as a subgraph. It is handed a name and a website, and holds no store that it could write to."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from supplier_agent.diligence.web import Page, WebSearch, Weighing, query_for, weigh
from supplier_agent.domain.rules.findings import Research
from supplier_agent.model.gemini import Gemini
from supplier_agent.text.errors import Unavailable

MAX_SEARCHES = 2
MAX_STEPS = 2 * MAX_SEARCHES + 1  # LangGraph needs one more step to see that it has finished.
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inquiry:
    supplier_name: str
    website: str
    searches: int = 0
    pages: tuple[Page, ...] = ()
    unweighed: bool = False
    weighing: Weighing | None = None
    fault: str = ""


class Researcher:
    def __init__(self, api_key: str, base_url: str | None, gemini: Gemini | None) -> None:
        self._web, self._gemini = WebSearch(api_key, base_url), gemini
        builder = StateGraph(Inquiry)
        builder.add_node("search", self._search)
        builder.add_node("weigh", self._weigh)
        builder.add_edge(START, "search")
        builder.add_conditional_edges("search", _after_search, {"weigh": "weigh", "done": END})
        builder.add_conditional_edges("weigh", _after_weighing, {"search": "search", "done": END})
        # Without False it would inherit the main graph's checkpointer, and store web text there.
        # It does inherit the durability, and LangGraph cannot run "sync" with no checkpointer.
        self.graph = builder.compile(checkpointer=False, name="web-research")

    def research(self, supplier_name: str, website: str) -> Research:
        """Search the web for the supplier. It never raises: whatever goes wrong gives `checked=False` and a note."""
        if self._gemini is None:
            return Research(checked=False, note="No model is set to weigh a search. Set GEMINI_API_KEY.")
        try:
            end = self.graph.invoke(Inquiry(supplier_name, website), {"recursion_limit": MAX_STEPS})
            return _result(Inquiry(**end))
        except Exception as error:
            _log.error("Web research failed with %s.", type(error).__name__)  # Its message could quote a page.
            return Research(checked=False, note="The research failed unexpectedly. An admin can see the log.")

    def _search(self, state: Inquiry) -> dict[str, Any]:
        about = [state.weighing.next_search] if state.weighing else []
        try:
            found = self._web.search(query_for(state.supplier_name, state.website, *about))
        except Unavailable as error:
            _log.warning("A web search failed: %s", error)
            return {"fault": str(error)}
        pages = tuple(dict.fromkeys([*state.pages, *found]))
        return {"searches": state.searches + 1, "pages": pages, "unweighed": pages != state.pages}

    def _weigh(self, state: Inquiry) -> dict[str, Any]:
        assert self._gemini is not None
        may_search = state.searches < MAX_SEARCHES
        try:
            weighing = weigh(self._gemini, state.supplier_name, state.website, state.pages, may_search)
        except Unavailable as error:
            return {"fault": str(error)}
        return {"weighing": weighing, "unweighed": False}


def _after_search(state: Inquiry) -> Literal["weigh", "done"]:
    return "weigh" if state.unweighed else "done"


def _after_weighing(state: Inquiry) -> Literal["search", "done"]:
    return "search" if not state.fault and state.weighing and state.weighing.next_search else "done"


def _result(state: Inquiry) -> Research:
    """Sum up the research. If the second round fails, the first round's flags stand."""
    weighing, note = state.weighing, state.fault
    if not note and weighing is None:
        note = "The search found no pages."
    elif not note and weighing and weighing.dropped:
        note = f"Flags left out because no page from the search backs them: {weighing.dropped}."
    return Research(
        checked=not state.fault,
        note=note,
        pages=tuple(dict.fromkeys(page.url for page in state.pages)),
        red_flags=weighing.red_flags if weighing else (),
        model=weighing.model if weighing else None,
    )
