"""Tags and indexes, so that no list reads a whole table. The derived tables are made and filled again on first use."""

from alembic import op
from sqlalchemy import Column, Text, column, inspect, literal_column, text

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for name in ("register", "deadlines"):
        op.drop_table(name, if_exists=True)
    store = inspect(op.get_bind())
    if store.has_table("requests"):  # It is kept, since it recalls how a request ended whose chain was cut short.
        held = {each["name"] for each in store.get_columns("requests")}
        for name in sorted({"due_on", "policy_version"} - held):
            op.add_column("requests", Column(name, Text))
        for name, columns in {
            "due": ["status", "due_on", "submitted_at", "request_id"],
            "version": ["policy_version"],
            "kind": ["currency", "status"],
        }.items():
            op.create_index(f"ix_requests_{name}", "requests", columns, if_not_exists=True)
    if store.has_table("notices"):
        op.create_index("ix_notices_person", "notices", [text("lower(person)"), "at"], if_not_exists=True)
    if store.has_table("events"):
        for kind in ("Suspended", "VendorDoubted"):
            only = column("body").like(literal_column(f"""'%"type":"{kind}","version":_}}'"""))
            name = f"ix_events_{kind.lower()}"
            op.create_index(name, "events", ["stream"], sqlite_where=only, postgresql_where=only, if_not_exists=True)
