"""The vault: encrypted values, and the blind index that finds equal ones."""

from alembic import op
from sqlalchemy import Column, LargeBinary, Text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "vault",
        Column("id", Text, primary_key=True),
        Column("supplier", Text, nullable=False),
        Column("key_id", Text, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
        if_not_exists=True,
    )
    op.create_index("ix_vault_supplier", "vault", ["supplier"], if_not_exists=True)
    op.create_table(
        "vault_terms", Column("term", Text, primary_key=True), Column("id", Text, primary_key=True), if_not_exists=True
    )
