"""The reference pages that are made from the code."""

import pytest

from supplier_bot.settings import Settings
from tests.manual import REFERENCE, docstrings, pages


@pytest.mark.parametrize("name", ["commands.md", "settings.md"])
def test_a_generated_page_is_up_to_date(name):
    assert (REFERENCE / name).read_text(encoding="utf-8") == pages()[name], "Run `python -m tests.manual`."


def test_every_setting_is_described():
    assert Settings.model_fields.keys() == docstrings(Settings).keys()
