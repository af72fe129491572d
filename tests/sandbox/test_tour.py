import pytest

from supplier_bot.sandbox import paying
from supplier_bot.sandbox.demo import stage
from supplier_bot.sandbox.tour import next_step


@pytest.mark.parametrize(
    ("pack", "deciders"), [("starter", ["UDANA"]), ("full", [])], ids=["to the end", "to the first decision"]
)
def test_following_the_tour_leads_on_and_the_guest_is_refused(pack, deciders):
    with stage(pack=pack, pays=True) as (slack, cast, run):
        database = run.database
        first_line = next_step(database, pack).splitlines()[0]
        cast["URITA"].command(first_line.partition("/supplier-request ")[2])
        [card] = slack.wait(lambda: [each for each in slack.messages() if "Approve" in each.buttons])
        cast["UGUS"].click(card, "Approve")
        slack.wait(lambda: cast["UGUS"].private() or cast["UGUS"].dms())
        assert next_step(database, pack).startswith("Step 2 of 3.")
        for user in deciders:
            cast[user].click(card, "Approve")
            slack.wait(lambda: paying.next_step(run).startswith("Step 3 of 3. Approved."))
