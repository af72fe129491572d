"""The tables as the code expects them. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    literal_column,
)

REVISION = "0010"
metadata = MetaData()

# The truth.
events = Table(
    "events",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),  # RFC 8785 JSON: exactly the bytes that were hashed.
    Column("hash", Text, nullable=False),
    Column("signature", Text, nullable=False),
)


def _indexed(kind: str) -> ColumnElement[bool]:
    """Give the condition by which a query uses the partial index on the events of one rare kind.

    Only the migration declares that index, since a declaration here would load PostgreSQL's dialect at every start.
    """
    return events.c.body.like(literal_column(f"""'%"type":"{kind}","version":_}}'"""))


IS_SUSPENSION, IS_DOUBT = _indexed("Suspended"), _indexed("VendorDoubted")
blobs = Table("blobs", metadata, Column("hash", Text, primary_key=True), Column("data", LargeBinary, nullable=False))

# The vault: erasable, and encrypted with a key that is not in the database.
vault = Table(
    "vault",
    metadata,
    Column("id", Text, primary_key=True),  # The value's commitment, or the name of a secret.
    Column("supplier", Text, nullable=False, index=True),
    Column("key_id", Text, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
)
vault_terms = Table(
    "vault_terms",
    metadata,
    Column("term", Text, primary_key=True),  # An HMAC, which finds equal values without showing them.
    Column("id", Text, primary_key=True),
)

# Derived from the ledger.
requests = Table(
    "requests",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("lookup", Text, nullable=False, index=True),  # The id in upper case.
    Column("supplier_name", Text, nullable=False),
    Column("annual_spend_usd", Text, nullable=False),  # Empty where no rate is known.
    *(Column(name, Text, nullable=False) for name in ("annual_spend", "currency")),
    Column("requester", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("gate_status", Text),
    Column("cited_policy_ids", JSON, nullable=False),
    Column("submitted_at", Text, nullable=False, index=True),
    Column("confidential", Boolean),
    Column("readers", Text),  # Groups and people, as in |directors|@u012ab3cd|.
    Column("waiting_for", Text),  # Likewise.
    Column("due_on", Text),  # When it is needed or, once approved, when its next task is due.
    Column("policy_version", Text),  # While it is open.
    Index("ix_requests_due", "status", "due_on", "submitted_at", "request_id"),
    Index("ix_requests_version", "policy_version"),
    Index("ix_requests_kind", "currency", "status"),
    Index("ix_requests_requester", "requester", "submitted_at"),
    Index("ix_requests_status", "status", "submitted_at"),
)
records = Table(
    "records",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("approved_at", Text, nullable=False),
    Column("record", JSON, nullable=False),
    Index("ix_records_approved_at", "approved_at", "request_id"),
)
register = Table(
    "register",
    metadata,
    Column("request_id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("supplier_id", "name", "status", "purpose", "owner", "at")),
    Column("name_key", Text, nullable=False, index=True),
    *(Column(name, Text, index=True) for name in ("tax_id", "domain", "ends_on", "supersedes")),
    Column("country", Text),
    Column("starts_on", Text),
    Column("renews_months", Integer, nullable=False),
    *(Column(name, BigInteger, nullable=False) for name in ("spend_cents", "price_cents")),
    *(Column(name, Text, nullable=False) for name in ("currency", "price_currency")),
    *(Column(name, Boolean, nullable=False) for name in ("counts", "confidential", "notable", "one_off")),
    Column("department", Text, nullable=False),
    Column("budget_year", Integer, nullable=False),
    Index("ix_register_department", "department", "budget_year"),
    Index("ix_register_supplier", "supplier_id", "at"),
    Index("ix_register_owner", "owner", "at"),
    Index("ix_register_at", "at"),
)
tags = Table(
    "tags",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("tag", Text, primary_key=True),
    Index("ix_tags_tag", "tag", "request_id"),
    sqlite_with_rowid=False,
)

# Operational.
deadlines = Table(
    "deadlines",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("stream", Text, nullable=False),
    Column("seq", Integer, nullable=False),  # The row is out of date once its stream is longer.
    Column("ends_on", Text, nullable=False),  # Or once this term is over.
    Column("first_on", Text),
    Column("untold_on", Text),  # The first of which nobody was warned yet.
    Column("renews", Boolean, nullable=False),  # By itself, so another term follows this one.
    Index("ix_deadlines_first_on", "first_on", "request_id"),
    Index("ix_deadlines_ends_on", "renews", "ends_on"),
)
jobs = Table(
    "jobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("queued_at", Double, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("wanted", Integer, nullable=False),  # Rises when the job is queued again, so a run cannot swallow that.
    Column("attempts", Integer, nullable=False),
    Column("owner", Text),
    Column("leased_until", Double, nullable=False),
    Column("error", Text),
    Index("ix_jobs_lane", "lane", "due_at"),
)
receipts = Table(
    "receipts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("result", JSON, nullable=False),
    Column("at", Double, nullable=False, index=True),
)
counters = Table("counters", metadata, Column("name", Text, primary_key=True), Column("value", Double, nullable=False))
messages = Table(
    "messages",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("ts", Text),  # Null: a post was begun, and may or may not have arrived.
    Column("content", Text, nullable=False),  # A hash of what is shown.
    Column("begun_at", Double, nullable=False),
    Index("ix_messages_ts", "ts"),
)
notices = Table(
    "notices",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("about", "key", "person")),
    *(Column(name, Text, nullable=False) for name in ("at", "line", "detail")),
    *(Column(name, Boolean, nullable=False) for name in ("confidential", "to_owner", "sent")),
)
Index("ix_notices_person", func.lower(notices.c.person), notices.c.at)
homes = Table(
    "homes",
    metadata,
    Column("person", Text, primary_key=True),
    Column("groups", JSON, nullable=False),
    Column("refusal", Text, nullable=False),
    Column("used_at", Double, nullable=False),
)
model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("request_id", Text, index=True),
    Column("purpose", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("cost_usd", Double, nullable=False),
    Column("estimated", Boolean, nullable=False),
)
sanctions_lists = Table(
    "sanctions_lists",
    metadata,
    Column("source", Text, primary_key=True),
    Column("list_date", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("entries", Integer, nullable=False),
    Column("loaded_at", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),  # Compressed JSON. Last, so that reading the others stays quick.
)
tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("kind", Text, nullable=False, index=True),
    Column("person", Text, nullable=False),
    Column("terms", Text, nullable=False),  # JSON.
    Column("expires_at", Double, nullable=False),
    Column("signature", Text, nullable=False),
)
announcements = Table("announcements", metadata, Column("id", Text, primary_key=True))

TRUTH = (events, blobs)
DERIVED = (requests, records, register, tags)
