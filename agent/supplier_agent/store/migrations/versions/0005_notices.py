"""Each person's notices, and whose Home tab may be open."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "notices",
        *(Column(name, Text, primary_key=True) for name in ("about", "key", "person")),
        *(Column(name, Text, nullable=False) for name in ("at", "line", "detail")),
        *(Column(name, Boolean, nullable=False) for name in ("confidential", "to_owner", "sent")),
        if_not_exists=True,
    )
    op.create_table(
        "homes",
        Column("person", Text, primary_key=True),
        Column("groups", JSON, nullable=False),
        Column("refusal", Text, nullable=False),
        Column("used_at", Double, nullable=False),
        if_not_exists=True,
    )
