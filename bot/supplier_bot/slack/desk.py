"""Jobs that concern a person or a supplier rather than one request."""

from datetime import timedelta

from supplier_agent.service.requests import Service
from supplier_agent.store.queue.jobs import Job
from supplier_agent.text.errors import Denied
from supplier_bot.slack.api import SlackApi
from supplier_bot.slack.replies import Origin, Replies
from supplier_bot.slack.views import replies
from supplier_bot.slack.views.blocks import Content, mention, note
from supplier_bot.slack.views.home import MAX_OWN, MAX_WAITING, closed_home, home


class Desk:
    def __init__(self, service: Service, api: SlackApi, replies: Replies) -> None:
        self._service, self._api, self._replies = service, api, replies
        self.actions = {f.__name__: f for f in (self.home, self.away, self.back, self.supplier, self.suspend)}
        self.actions["decline_renewal"] = self.decline_renewal

    def home(self, _: Job, origin: Origin) -> Content | None:
        try:
            waiting = self._service.queries.queue(origin.caller, MAX_WAITING + 1)
            own = [
                self._service.queries.case(r["request_id"])
                for r in self._service.queries.requests(MAX_OWN, requester=origin.user)
            ]
            view = home(waiting, own)
        except Denied as error:
            view = closed_home(str(error))
        self._api.call("views.publish", user_id=origin.user, view=view)
        return None

    def away(self, job: Job, origin: Origin) -> Content | None:
        given = job.payload["arguments"]
        event = self._service.delegations.begin(origin.caller, given["delegate"], given.get("first"), given["last"])
        days = f"from {event.starts.date()} to {event.ends.date() - timedelta(1)}"
        told = note(f"🧳 {mention(event.principal)} is away {days}, and named you to decide in their place.")
        self._replies.send(Origin(event.delegate), told, once=f"told:{job.key}")
        return note(f"🧳 {mention(event.delegate)} stands in for you {days}. To end that: `/supplier-request back`")

    def back(self, _: Job, origin: Origin) -> Content | None:
        ended = self._service.delegations.end(origin.caller)
        return note(f"{mention(ended.delegate)} no longer stands in for you." if ended else "You have no delegate.")

    def supplier(self, job: Job, origin: Origin) -> Content | None:
        return replies.suppliers(
            self._service.suppliers.find(job.payload["argument"], origin.caller), job.payload["argument"]
        )

    def decline_renewal(self, job: Job, origin: Origin) -> Content | None:
        if self._service.decline_renewal(job.payload["argument"], origin.caller, job.key):
            return None
        return note("It was already marked not to renew. The bot gives no notice to the supplier: you must.")

    def suspend(self, job: Job, origin: Origin) -> Content | None:
        given = job.payload["arguments"]
        supplier = self._service.suppliers.suspend(
            given["name"], given["comment"], origin.caller, suspended=given["suspended"]
        )
        return replies.suppliers([supplier], given["name"])
