"""A condition remembers its results, and never gives one for other values than it was run on."""

import pytest

from supplier_agent.domain.form.fields import Field
from supplier_agent.domain.rules.assessment import Context
from supplier_agent.domain.rules.conditions import Condition, ConditionError, inputs_for

FIELDS = [Field(name="seats", label="Seats", type="number"), Field(name="team", label="Team", type="text")]


@pytest.mark.parametrize(
    ("source", "values", "context"),
    [
        ("seats > 5", {"seats": 6}, Context()),
        ("// It's big.\nseats > 5 // Isn't it?", {"seats": 6}, Context()),
        ("size(missing) == 0", {"seats": 1, "team": "Sales"}, Context()),
        ('"legal" in groups', {"seats": 1}, Context(groups=("legal",))),
        ('today > "2030"', {"seats": 1}, Context(today="2031-01-01")),
    ],
)
def test_a_change_in_anything_that_it_reads_changes_the_result(source, values, context):
    condition = Condition(source, FIELDS)
    both = [inputs_for({"seats": 1}, FIELDS, Context()), inputs_for(values, FIELDS, context)]
    assert [condition.holds(inputs) for inputs in both * 2] == [False, True, False, True]


def test_an_error_is_raised_each_time():
    condition = Condition("seats > 5", FIELDS)
    for _ in range(2):
        with pytest.raises(ConditionError, match="seats"):
            condition.holds(inputs_for({}, FIELDS, Context()))
