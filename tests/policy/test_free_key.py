"""A free Gemini key embeds 100 texts a minute, and names its wait in the error's body."""

import threading

import pytest

from supplier_agent.model.gemini import Gemini, ModelError
from tests.harness import copy_pack
from tests.standins.gemini import exhausted


@pytest.fixture
def free_key(gemini, tmp_path):
    pack = copy_pack(tmp_path / "large")
    (pack / "handbook.md").write_text("".join(f"# Topic {n}\n\nKeep receipt number {n}.\n\n" for n in range(250)))
    gemini.texts_a_minute = 100
    # As with the real one, the wait is longer than one call's deadline.
    return gemini.env() | {"POLICY_DIR": str(pack), "EMBEDDINGS": "auto", "GEMINI_DEADLINE": "1"}


@pytest.mark.parametrize(("period", "may_pass", "wait"), [("PerMinute", True, 34.5), ("PerDay", False, 0)])
def test_the_wait_is_read_from_the_body_unless_the_day_is_spent(gemini, period, may_pass, wait):
    gemini.fail_embeddings = exhausted(period, "34.5s")
    with pytest.raises(ModelError) as fault:
        Gemini(gemini.api_key, "main", gemini.url).embed(["text"])
    assert (fault.value.may_pass, fault.value.retry_after, len(gemini.embeddings)) == (may_pass, wait, 1)


def test_a_large_pack_is_indexed_to_its_end_after_a_start(office, free_key):
    pack = office.open(**free_key).live_pack
    pack.warm()
    for thread in threading.enumerate():
        if thread.name == "indexing":
            thread.join()
    assert len(pack.prose.passages) > 250
    assert pack.index.retry_after == 0
    assert pack.search("receipt number 249", 1).method == "hybrid"


def test_a_rebuild_waits_the_limit_out(cli, free_key):
    done = cli("policies", "search", "--rebuild", **free_key)
    assert done.code == 0
    assert "Waiting for Gemini's rate limit" in done.err
    assert "words only" not in done.err
