"""The tokens and cost of each call to a model."""

from collections.abc import Mapping, Sequence

from sqlalchemy import RowMapping, bindparam, func, select

from supplier_agent.store.database import Database
from supplier_agent.store.schema import model_calls

_c = model_calls.c
_ADD = model_calls.insert()
_SPENT = select(func.sum(_c.cost_usd)).where(_c.at >= bindparam("since"))


def add(database: Database, call: Mapping[str, object]) -> None:
    with database.write() as connection:
        connection.execute(_ADD, call)


def of_request(database: Database, request_id: str) -> Sequence[RowMapping]:
    query = select(_c.purpose, _c.model, _c.input_tokens, _c.output_tokens, _c.cost_usd, _c.estimated)
    with database.read() as connection:
        return connection.execute(query.where(_c.request_id == request_id).order_by(_c.at)).mappings().all()


def spent_since(database: Database, since: float) -> float:
    with database.read() as connection:
        return float(connection.scalar(_SPENT, {"since": since}) or 0)
