"""Large stores, kept in the system's temp folder. Each supplier is one of `mix.KINDS`, retold and signed afresh."""

import hashlib
import json
import random
import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path

from sqlalchemy import select

from supplier_agent.audit.verify.seals import make_seal
from supplier_agent.audit.verify.whole_store import verify
from supplier_agent.domain.approval.case import Case
from supplier_agent.domain.approval.events import EVENT_TYPES, Entry, PayeeIgnored
from supplier_agent.domain.approval.fold import apply
from supplier_agent.domain.approval.imported import imported_id
from supplier_agent.domain.approval.people import SYSTEM
from supplier_agent.domain.approval.renewals import Agreement
from supplier_agent.domain.books.inward_events import BillsImported, BooksOpened
from supplier_agent.domain.books.system import Bill
from supplier_agent.files.tables.table import TableFile
from supplier_agent.register.imports import payees
from supplier_agent.register.imports.books import held
from supplier_agent.service.imports import Sent
from supplier_agent.store import imported, schema
from supplier_agent.store.database import put
from supplier_agent.store.derived import deadlines, tags
from supplier_agent.store.derived.request_list import rows_for
from supplier_agent.store.ledger.blobs import content_hash, put_blob
from supplier_agent.store.ledger.chain import FORMAT_VERSION
from supplier_agent.store.ledger.streams import rows_of
from supplier_agent.text.clock import today
from supplier_agent.text.company_names import name_key, supplier_id_for
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.bench import mix
from tests.harness import copy_pack, write_rules

# A store lasts for a day. After that, `serve` would verify and seal it while it is being measured.
CACHE = Path(tempfile.gettempdir()) / f"supplier-bench-mixed-{schema.REVISION}-{FORMAT_VERSION}-{today()}"
PEOPLE = ["URITA"] * 4 + [f"USTAFF{number:02}" for number in range(36)]  # Rita makes a tenth of the requests.
SYLLABLES = [first + second for first in "bdfghklmnprstvwz" for second in ("a", "e", "i", "o", "u", "ar", "el", "in")]
TRADES = ("Analytics", "Print", "Catering", "Freight", "Software", "Cleaning", "Travel", "Media", "Security", "Labs")
DAY_OR_MINUTE = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?"
CHANGING = rf"\b[0-9a-f]{{64}}\b|{DAY_OR_MINUTE}|(?:SUP|PAY)-\d{{4}}-\d+|{mix.REQUESTER}|{mix.DEPARTMENT}"
VERIFIED_UP_TO = 1_000  # A larger store is made in the same way, and `verify` would take longer than making it.
AT_ONCE = 2_000
HURRY = ("PRAGMA synchronous=OFF", "PRAGMA secure_delete=OFF", "PRAGMA cache_size=-300000")


def settings_of(store):
    """The settings with which a store was made, and is served."""
    return mix.GROUPS | {"POLICY_DIR": str(store / "pack")}


def store_of(count):
    """A DATA_DIR whose requests and imported suppliers number `count`, or one more."""
    folder = CACHE / str(count)
    if not folder.exists():
        CACHE.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            first, draft = Path(scratch) / "first", Path(scratch) / "data"
            write_rules(copy_pack(first / "pack"), mix.RULES)
            with _opened(first) as run:
                stories = _stories(run)
            plan, numbers = _plan(stories, count)
            half = len(plan) // 2
            with ProcessPoolExecutor(1, get_context("spawn")) as other_core:
                later = other_core.submit(_tell, first, Path(scratch) / "later", plan[half:])
                bills = _tell(first, draft, plan[:half]) + later.result()
            _merge(draft, Path(scratch) / "later")
            with _opened(draft) as run:
                _finish(run, numbers, bills)
                assert count > VERIFIED_UP_TO or verify(run.cases).faults == []
            draft.rename(folder)
    return folder


def _opened(folder):
    return Runtime(parse_settings({"DATA_DIR": str(folder), "EMBEDDINGS": "off"} | settings_of(folder)))


class Story:
    """One supplier's events in the order of their writing, each split at what changes from one telling to the next."""

    def __init__(self, run, supplier, age):
        self.name, self.ids, self.age = supplier.name, supplier.ids, age
        self.supplier_id, self.key = supplier_id_for(self.name), name_key(self.name)
        streams = [*(f"request/{each}" for each in self.ids), f"supplier/{self.supplier_id}"]
        changing = re.compile(f"({CHANGING}|{self.name}|{self.key}|{self.supplier_id})")
        with run.database.read() as connection:
            rows = [row for stream in streams for row in rows_of(connection, stream)]
            own = select(schema.vault.c.id).where(schema.vault.c.supplier == self.supplier_id)
            self.secrets = list(run.vault.get_many(connection, connection.scalars(own).all()).values())
        fields = sorted(((json.loads(row.body), row) for row in rows), key=lambda pair: pair[0]["at"])
        self.events = [(changing.split(row.body), row.hash, each["data"].get("digest")) for each, row in fields]
        self.has_quote = any(content_hash(mix.QUOTE.encode()) in row.body for row in rows)


def _stories(run):
    """Lists each kind's story as often as its share."""
    chance, stories = random.Random(0), []
    for share, age, tell in mix.KINDS.values():
        stories += [Story(run, tell(mix.Supplier(run, _name(chance) + " Original")), age)] * share
    return stories


def _name(chance):
    return f"{''.join(chance.choices(SYLLABLES, k=5)).title()} {chance.choice(TRADES)}"


def _plan(stories, count):
    """Gives each telling's story, age in days and ids, the oldest first, and the last number of each series of ids."""
    chance, told = random.Random(1), []
    made = sum(len(story.ids) or 1 for story in set(stories))
    while made < count:
        story = stories[len(told) * 77 % len(stories)]  # A stride that meets each of them in turn.
        told.append((story, chance.randrange(story.age), {}))
        made += len(story.ids) or 1
    told.sort(key=lambda telling: -telling[1])
    numbers = defaultdict(lambda: 100)  # The stories themselves have the first ones.
    for story, age, ids in told:
        for old in story.ids:
            prefix = f"{old[:3]}-{(today() - timedelta(age)).year}"
            numbers[prefix] += 1
            ids[old] = f"{prefix}-{numbers[prefix]}"
    return told, numbers


def _tell(first, folder, plan):
    """Adds a part of the plan to a copy of the store `first`, and returns its suppliers' bills."""
    with _opened(shutil.copytree(first, folder)) as run, _in_a_hurry(run).write() as connection:
        teller = Teller(run, connection, random.Random(folder.name))
        for start in range(0, len(plan), AT_ONCE):
            for telling in plan[start : start + AT_ONCE]:
                teller.tell(*telling)
            teller.flush()
        return teller.bills


def _in_a_hurry(run):
    with run.cases.database.read() as connection:
        for pragma in HURRY:
            connection.exec_driver_sql(pragma)
    return run.database


def _merge(folder, other):
    with closing(sqlite3.connect(folder / "ledger.db")) as db, db:
        db.executescript(";".join(HURRY))
        db.execute("ATTACH ? AS other", (str(other / "ledger.db"),))
        for table in schema.metadata.tables:
            db.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")


def _finish(run, numbers, bills):
    names = {bill.vendor_id: held.Names(bill.vendor_id, bill.vendor_id) for bill in bills}
    with _in_a_hurry(run).write() as connection:
        for prefix, number in numbers.items():
            put(connection, schema.counters, {"name": prefix, "value": number})
        blobs = [b"{}", held.packed(bills, names)]
        for blob in blobs:
            put_blob(connection, blob)
        opened = BooksOpened(system="xero", company_id="example", blob=content_hash(blobs[0]))
        billed = BillsImported(file="Bills in Xero", blob=content_hash(blobs[1]), rows=len(bills))
        run.cases.ledger.append(connection, held.STREAM, [opened, billed], SYSTEM)
        run.cases.ledger.append(connection, payees.STREAM, [PayeeIgnored(payee="The landlord", reason="Rent")], SYSTEM)
    paid = [f"{bill.day},{bill.vendor_id},99.00,USD" for bill in bills[::10]]
    file = TableFile("\n".join(["Date,Supplier,Amount,Currency", *paid]).encode(), "cards.csv", "", [])
    run.imports.spend(Sent(file), None)
    run.renewals.warn(30)  # As the hourly job would have.
    make_seal(run.cases)
    with run.database.write() as connection:
        connection.execute(schema.jobs.delete())  # Nothing here was posted, and nothing is to be.


class Teller:
    """Writes stories under new names and days. The bot's own code derives their rows."""

    def __init__(self, run, connection, chance):
        self.run, self.connection, self.chance = run, connection, chance
        self.rows, self.bills, self.today = defaultdict(list), [], today()

    def tell(self, story, age, ids):
        name, person = _name(self.chance), self.chance.choice(PEOPLE)
        supplier_id = supplier_id_for(name)
        swaps = {story.name: name, story.key: name_key(name), story.supplier_id: supplier_id, mix.REQUESTER: person}
        swaps[mix.DEPARTMENT] = self.chance.choice(mix.DEPARTMENTS)
        swaps |= ids
        for secret in story.secrets:
            value = secret.value.replace(story.name, name)
            swaps[secret.commitment] = self.run.vault.put(self.connection, supplier_id, secret.field, value)
        if story.has_quote:
            quote = f"{name}\n{mix.QUOTE}".encode()
            swaps[content_hash(mix.QUOTE.encode())] = content_hash(quote)
            self.rows[schema.blobs].append({"hash": content_hash(quote), "data": quote})
        cases, own = {swaps[old]: Case(swaps[old]) for old in story.ids}, []
        ago = timedelta(age, minutes=self.chance.randrange(60))  # Or a busy day's requests would be sorted by kind.
        for parts, old_hash, digest in story.events:
            if digest and digest not in swaps:
                swaps[digest] = next(case for case in cases.values() if not case.finished).content_digest
            stream, entry = self._write(parts, swaps, ago)
            swaps[old_hash] = entry.hash
            if stream.startswith("request/"):
                apply(cases[stream.removeprefix("request/")], entry)
            else:
                own.append(entry)
        for case in cases.values():
            self._derive(case.id, rows_for(case), tags.of_case(case), Agreement.of(case))
        for row in (rows := imported.register_rows(f"supplier/{supplier_id}", own)):
            line_id = imported_id(supplier_id)
            self._derive(line_id, {schema.register: row}, imported.tags_of(rows), Agreement.imported(line_id, own))
        if rows or any(case.record for case in cases.values()):
            day = self.today - timedelta(self.chance.randint(0, age))
            self.bills.append(
                Bill(supplier_id, name, str(len(self.bills)), day, Decimal(250), "USD", True, Decimal(250))
            )

    def _write(self, parts, swaps, ago):
        told = list(parts)
        told[1::2] = [swaps.get(part) or _earlier(part, ago) for part in parts[1::2]]
        body = "".join(told)
        fields, event_hash = json.loads(body), hashlib.sha256(body.encode()).hexdigest()
        row = {"stream": fields["stream"], "seq": fields["seq"], "body": body, "hash": event_hash}
        self.rows[schema.events].append(row | {"signature": self.run.cases.ledger.key.sign(event_hash)})
        event, at = EVENT_TYPES[fields["type"]].model_validate(fields["data"]), datetime.fromisoformat(fields["at"])
        return fields["stream"], Entry(fields["seq"], at, fields["actor"], fields["door"], event, event_hash)

    def _derive(self, line_id, rows, own_tags, agreement):
        for table, row in rows.items():
            self.rows[table].append(row)
        self.rows[schema.tags] += [{"request_id": line_id, "tag": tag} for tag in own_tags]
        if agreement:
            deadlines.note(self.connection, agreement.on(self.today))
            notice = {"about": line_id, "key": "outcome", "person": agreement.owner, "line": "It is approved."}
            flags = {"confidential": False, "to_owner": False, "sent": True}
            self.rows[schema.notices].append(notice | flags | {"at": rows[schema.register]["at"], "detail": ""})

    def flush(self):
        for table, rows in self.rows.items():
            self.connection.execute(table.insert(), rows)
        self.rows.clear()


def _earlier(part, ago):
    if not re.fullmatch(DAY_OR_MINUTE, part):
        return part
    return (datetime.fromisoformat(part) - (ago if "T" in part else timedelta(ago.days))).isoformat()[: len(part)]
