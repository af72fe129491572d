import re
import shutil

import pytest

from tests.harness import NORTHSTAR, copy_pack
from tests.shared_data import SHARED, needs_shared


@pytest.fixture
def store():
    """One database will do: embedding the handbook is slow, and the same for both."""
    return {}


@needs_shared
def test_the_main_job_on_a_real_handbook(office, tmp_path):
    pack = copy_pack(tmp_path / "pack")
    shutil.copytree(SHARED / "policies" / "handbook", pack / "handbook", copy_function=shutil.copyfile)
    card = office.start(POLICY_DIR=str(pack), EMBEDDINGS="auto").ask(f"{NORTHSTAR} id=SUP-2026-001")
    assert "(POL-FIN-002)" in card.text
    assert re.search(r"Related .*handbook/.*“.+”", office.details(card), re.DOTALL)

    office.stop()
    office.start()
    office.dana.click(card, "Approve")
    office.shows(card, "and recorded")
    assert len(office.records()) == 1

    office.rita.command(f"{NORTHSTAR} id=SUP-2026-001")
    office.told(office.rita, "was already submitted, so nothing has changed. Approved")
    assert len(office.records()) == len(office.slack.messages()) == 1
