"""The register's name keys keep vowel signs, and ignore more spellings of legal forms. No supplier's id changes."""

from alembic import op
from sqlalchemy import column, inspect, select, table

from supplier_agent.text.company_names import name_key

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    connection = op.get_bind()
    if not inspect(connection).has_table("register"):
        return
    register = table("register", column("name"), column("name_key"))
    for name, stored in connection.execute(select(register).distinct()).all():
        if name_key(name) != stored:
            connection.execute(register.update().where(register.c.name == name).values(name_key=name_key(name)))
