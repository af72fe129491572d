"""Jobs that concern a supplier in the register."""

from supplier_agent.service.requests import Once, Service
from supplier_bot.jobs.doors import Job
from supplier_bot.slack.inbox import Handlers
from supplier_bot.slack.replies import Origin
from supplier_bot.slack.views import replies
from supplier_bot.slack.views.blocks import Content, note


class Suppliers:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.handlers: Handlers = {
            "supplier": self.supplier,
            "decline_renewal": self.decline_renewal,
            "suspend": self.suspend,
        }

    def supplier(self, job: Job, origin: Origin) -> Content | None:
        suppliers, asked = self._service.suppliers, job.payload["argument"]
        found = suppliers.find(asked, origin.caller)
        return replies.suppliers(found, asked, suppliers.paid(found, origin.caller))

    def decline_renewal(self, job: Job, origin: Origin) -> Content | None:
        if self._service.decline_renewal(job.payload["argument"], origin.caller, Once(job.key)):
            return None
        return note("It was already marked not to renew. The bot gives no notice to the supplier: you must.")

    def suspend(self, job: Job, origin: Origin) -> Content | None:
        given = job.payload["arguments"]
        supplier = self._service.suppliers.suspend(
            given["name"], given["comment"], origin.caller, suspended=given["suspended"]
        )
        return replies.suppliers([supplier], given["name"], {})
