import pytest

from tests.payables.desk import Desk


@pytest.fixture
def desk(tmp_path):
    """The supplier is approved, and its phone is on file."""
    desk = Desk(tmp_path)
    with desk.run:
        desk.give_phone(desk.approve_supplier())
        yield desk
