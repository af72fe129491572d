import pytest

from supplier_agent.text.errors import InputError
from supplier_bot.web.decisions import command_from


@pytest.mark.parametrize("name", ["amend", "signed", "decline_renewal"])
def test_a_posted_form_cannot_name_an_action_that_has_checks_of_its_own(name):
    with pytest.raises(InputError, match="names no action"):
        command_from({"do": name})
