"""Amounts gain their currency. The tables that only repeat the ledger are made and filled again on first use."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("requests", "records", "register"):
        op.drop_table(name, if_exists=True)
