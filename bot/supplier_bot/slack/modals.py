"""Opens modals at once, outside the job table: a trigger lasts only three seconds."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from cachetools import LRUCache

from supplier_agent.text.errors import SupplierError
from supplier_bot.slack.api import SlackApi, SlackFault
from supplier_bot.slack.replies import Origin, Refusal, Replies
from supplier_bot.slack.views.blocks import Block, note
from supplier_bot.slack.views.forms import refusal_view

CHECK_SECONDS = 1.5  # Slack waits three for the answer to a form.
log = logging.getLogger(__name__)


class Modals:
    def __init__(self, api: SlackApi, replies: Replies) -> None:
        self._api, self._replies = api, replies
        self._pool = ThreadPoolExecutor(64, "modal")
        self._in_order = ThreadPoolExecutor(1, "redraw")
        self._successors: LRUCache[str, Block] = LRUCache(500)  # What each redrawn view became, by its hash.

    def close(self) -> None:
        self._pool.shutdown()
        self._in_order.shutdown(cancel_futures=True)

    def redraw(self, view: Block, draw: Callable[[Block], Block]) -> None:
        """Draws an open modal again from its state, unless it was closed or replaced meanwhile."""
        self._in_order.submit(self._redraw, view, draw)

    def _redraw(self, view: Block, draw: Callable[[Block], Block]) -> None:
        state = view["state"]
        while view["hash"] in self._successors:  # The person typed on before the last redrawing reached them.
            view = self._successors[view["hash"]]
        try:
            if (drawn := draw(view | {"state": state}))["blocks"] != view["blocks"]:
                newer = self._api.call("views.update", view_id=view["id"], hash=view["hash"], view=drawn)["view"]
                if newer["hash"] != view["hash"]:
                    self._successors[view["hash"]] = newer
        except SlackFault as fault:  # Submitting the form still asks for whatever is lacking.
            log.debug("A form was not redrawn: %s", fault.code)
        except Exception:
            log.exception("A form could not be redrawn")

    def open(
        self,
        trigger_id: str,
        view: Callable[[], Block],
        origin: Origin,
        why_not: Callable[[], str] = lambda: "",
        then: Callable[[], Block] | None = None,
    ) -> None:
        """Opens a modal, then asks `why_not`, so that nobody fills in a form that would be refused.

        `then` builds a view that takes longer than a trigger lasts. It replaces the first.
        """

        def show() -> None:
            opened = self._api.call("views.open", trigger_id=trigger_id, view=view())["view"]
            if refusal := why_not():
                with suppress(SlackFault):  # It may be closed already.
                    self._api.call("views.update", view_id=opened["id"], view=refusal_view(refusal))
                self._replies.send(origin, Refusal.saying(refusal))
            elif then:
                self._replace(opened, then())

        self._pool.submit(self._reporting, show, origin)

    def replace(self, shown: Block, view: Block, origin: Origin) -> None:
        """Replaces a view, unless it was closed or has changed since it was `shown`."""
        self._pool.submit(self._reporting, lambda: self._replace(shown, view), origin)

    def faults(self, find: Callable[[], dict[str, str]]) -> dict[str, str]:
        """Runs a check that may ask Slack who someone is. If it cannot tell in time, the form's job decides."""
        try:
            return self._pool.submit(find).result(CHECK_SECONDS)
        except (TimeoutError, SupplierError):
            return {}

    def _replace(self, shown: Block, view: Block) -> None:
        try:
            self._api.call("views.update", view_id=shown["id"], hash=shown["hash"], view=view)
        except SlackFault as fault:
            if fault.code not in ("not_found", "hash_conflict"):
                raise

    def _reporting(self, show: Callable[[], None], origin: Origin) -> None:
        try:
            show()
        except SlackFault as fault:
            if fault.code != "exchanged_trigger_id":  # A replay of a command whose form did open.
                self._replies.send(origin, note(f"Slack did not open the form ({fault.code}). Please try again."))
        except SupplierError as error:
            self._replies.send(origin, note("That did not work.", str(error)))
        except Exception:
            log.exception("A form could not be checked")
