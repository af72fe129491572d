"""The register gains the department, for budgets. It is made and filled again on first use."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.drop_table("register", if_exists=True)
