"""New requests, renewals and additions, and the rise in a renewal's price."""

import re

import pytest

from supplier_agent.domain.approval.actions import Withdraw
from supplier_agent.text.errors import FieldErrors
from tests.harness import in_days
from tests.register.test_renewals import HEADER, OMAR, RITA, decide, load
from tests.web.test_dashboard import signed_in

RULES = """
currency = "GBP"
[[rate]]
currency = "GBP"
usd = 1.27
date = 2020-01-01
[[rate]]
currency = "EUR"
usd = 1.1
date = 2020-01-01
[[rule]]
name = "Price rise"
when = "price_rise_percent > 10"
then = "approve"
by = "admins"
"""
RISE = "£40,000 → £52,000 a year (+30.0%)"


def submit(run, by=RITA, **answers):
    return assessed(run, run.service.submit({"supplier": "Wren Analytics"} | answers, by))


def assessed(run, outcome):
    run.finish(outcome.case.id)
    return run.service.queries.case(outcome.case.id)


def facts(case, *names):
    return [fact.value for name in names for fact in case.facts if fact.name == name]


def test_renewing_40000_pounds_at_52000_is_a_rise_of_30_percent_at_every_door(office, cli):
    run = office.rules(RULES).open()
    names = ("Wren Analytics", "Heron Print", "Plover Hosting")
    old = [decide(run, submit(run, supplier=name, spend="£40,000", term=2, purpose="Charts")) for name in names]
    bot = office.start()

    bot.rita.command("Wren Analytics")
    bot.slack.wait(lambda: bot.rita.modal().values.get("kind"))
    filled = {name: value for name, value in bot.rita.modal().values.items() if value}
    assert (filled["kind"], filled["annual_spend_usd"], filled["purpose"]) == ("renewal", "GBP 40,000 a year", "Charts")
    bot.rita.submit({"annual_spend_usd": "52000", "term_months": "12"})
    bot.slack.wait(lambda: any(RISE in message.text for message in bot.slack.messages()))

    web, as_rita = signed_in(bot.run, bot.url, "URITA")
    form = web.get("/new", params={"supplier": "Heron Print"}).text
    assert "GBP 40,000 a year" in form
    assert re.search(r'value="renewal"[^>]* (checked|selected)', form)
    typed = {"supplier_name": "Heron Print", "annual_spend_usd": "52000", "kind": "renewal"}
    page = web.post("/new", data=as_rita | typed).headers["location"].partition("/dashboard")[2]
    bot.slack.wait(lambda: RISE in web.get(page).text)

    env = {name: bot.env[name] for name in ("DATA_DIR", "POLICY_DIR", "GROUP_ADMINS")}
    words = ("supplier=Plover Hosting", "spend=52000")
    assert RISE in cli("check", *words, "kind=renewal", **env).out
    added = cli("submit", *words, "id=R-9", "--as", "URITA", **env)
    assert f"It is taken as an addition to {old[2].id}" in added.out
    renewed = cli("amend", "R-9", "kind=renewal", "--as", "URITA", "--json", **env).json
    assert (renewed["supersedes"], renewed["steps"][0]["groups"]) == (old[2].id, ["admins"])
    assert [fact["value"] for fact in renewed["facts"] if fact["name"] == "price_rise_percent"] == ["30"]
    assert cli("replay", "R-9", **env).code == 0


def test_a_renewal_replaces_and_an_addition_adds(office):
    run = office.rules(RULES).open()
    first = submit(run, spend="€5k/month", term=3, website="wren.example")
    assert facts(first, "kind", "price_rise_percent") == ["new"]
    first = decide(run, first)

    # The same rate for longer is no rise, and the requester may change their mind either way.
    renewal = submit(run, spend="€60,000 a year", kind="renewal")
    assert facts(renewal, "kind", "price_rise_percent", "supplier_total") == ["renewal", "0", "51968.50"]
    assert run.service.amend(renewal.id, {"kind": "renewal"}, RITA).refusal == "unchanged"
    addition = assessed(run, run.service.amend(renewal.id, {"kind": "addition"}, RITA))
    assert (addition.supersedes, facts(addition, "kind", "supplier_total")) == (None, ["addition", "64960.63"])
    run.service.execute(addition.id, Withdraw(), RITA)

    assert run.service.kinds.propose({"supplier_name": "Wren Analytics"}, OMAR) == {
        "supplier_name": "Wren Analytics",
        "kind": "addition",
    }
    with pytest.raises(FieldErrors, match=f"Only the person who asked for {first.id}"):
        submit(run, OMAR, spend=1, kind="renewal")
    unsaid = submit(run, OMAR, spend=1)
    assert run.service.amend(unsaid.id, run.service.kinds.of(unsaid), OMAR).refusal == "unchanged"
    assert facts(submit(run, spend=1, kind="new"), "kind") == ["new", "addition"]
    assert facts(submit(run, supplier="Unheard Of", spend=1, kind="renewal"), "kind") == ["renewal", "new"]

    load(run, f"{HEADER}Heron Print,URITA,,{in_days(200)},150\n")
    assert run.service.kinds.propose({"supplier_name": "Heron Print"}, RITA)["kind"] == "renewal"
    assert submit(run, supplier="Heron Print", spend=5, kind="renewal").steps[0].groups == ("admins",)


def test_a_renewal_that_could_replace_two_approvals_names_them(office):
    run = office.rules(RULES).open()
    ids = [decide(run, submit(run, spend=spend)).id for spend in (100, 200)]
    with pytest.raises(FieldErrors, match=f"That could renew {ids[1]} or {ids[0]}"):
        submit(run, spend=1, kind="renewal")
    assert facts(submit(run, spend=105, supersedes=ids[0]), "kind", "price_rise_percent") == ["renewal", "5"]


def test_a_pack_with_its_own_kind_keeps_its_meaning(office):
    own = '[[field]]\nname = "kind"\ntype = "choice"\nchoices = ["goods", "renewal"]\nrequired = true\n'
    run = office.rules(RULES + own).open()
    decide(run, submit(run, spend=100, kind="goods"))
    second = submit(run, spend=200, kind="renewal")
    assert (second.supersedes, facts(second, "kind", "supplier_total")) == (None, ["renewal", "300.00"])
