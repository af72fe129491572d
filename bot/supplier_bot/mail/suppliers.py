"""Sends suppliers their form, and warns them of changes. It may run any number of times."""

from functools import partial

from supplier_agent.domain.approval.contacts.events import Delivery
from supplier_agent.payables.supplier_mail import Mail
from supplier_agent.service.payables.links import SupplierLinks
from supplier_bot.jobs.doors import Door, Job
from supplier_bot.mail.smtp import Smtp
from supplier_bot.wording.payables.contacts import letter


def supplier_mail_door(links: SupplierLinks, smtp: Smtp | None) -> Door:
    """Runs without a mail server too, to record that nobody could be told."""
    return Door({"mail_supplier": partial(_deliver, links, smtp)})


def _deliver(links: SupplierLinks, smtp: Smtp | None, job: Job) -> None:
    for mail in links.mail.due(job.payload["request_id"]):
        links.mail.record(mail, _send(links, smtp, mail) if smtp else "no_mail")


def _send(links: SupplierLinks, smtp: Smtp, mail: Mail) -> Delivery:
    if not mail.to:
        return "no_address"
    with smtp.session() as send:
        link = links.link_for(mail)
        reached = [to for to in mail.to if send(to.address, *letter(mail, to.last4, smtp.company, link))]
    if not reached:
        return "refused"
    return "new_address" if all(to.is_new for to in reached) else "sent"
