"""Agreements gain a start and may renew themselves. These tables are made and filled again on first use."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("records", "register", "deadlines"):
        op.drop_table(name, if_exists=True)
