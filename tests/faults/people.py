"""What people do in the fault tests. Requests carry no id, so one that is taken twice shows as two."""

import re

from tests.faults.watching import settle


def ask(person, supplier, purpose="Office supplies"):
    person.command(f'supplier="{supplier}" spend=75k data=yes security=yes sanctions=clear purpose="{purpose}"')


def open_requests(office, suppliers):
    """Their cards, once the bot is idle."""
    before = len(office.slack.messages())
    for supplier in suppliers:
        ask(office.rita, supplier)
    settle(office)
    cards = office.slack.messages()[before:]
    assert sorted(map(supplier_on, cards)) == sorted(suppliers)
    return cards


def directors(office, count):
    """A person has one screen, so each form that is open at the same time needs a director of its own."""
    people = [office.slack.add_user(f"UDIRECTOR{n}", f"Director {n}") for n in range(count)]
    office.slack.set_group("SDIRECTORS", "directors", [person.id for person in (office.dana, office.dev, *people)])
    return people


def supplier_on(card):
    return card.blocks[0]["text"]["text"].rpartition(": ")[0]


def id_in(message):
    return re.search(r"SUP-\d+-\d+", message.text)[0]
