"""Duplicates, totals, changed details and suspension."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from supplier_agent.domain.approval.actions import Approve, Withdraw
from supplier_agent.domain.approval.people import Caller
from supplier_agent.text.company_names import country_code, domain_key, name_key, tax_key
from tests.harness import a_request, in_days

BY_TOTAL = '[[rule]]\nwhen = "supplier_total_usd >= 50000"\nthen = "approve"\nby = "directors"'


def ask_for(bot, name, more=""):
    return bot.ask(f'supplier="{name}" spend=30k data=no security=no sanctions=clear {more}')


def approve(bot, card):
    bot.dana.click(card, "Approve")
    return bot.shows(card, "and recorded")


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        (name_key, ["Acme Ltd", "ACME Limited", "acme, inc.", "The Acmé GmbH", "Acme L.L.C.", "Acme Co., Ltd."]),
        (tax_key, ["12-345 6789", "123456789"]),
        (tax_key, ["n/a", "000000", ""]),
        (domain_key, ["https://www.Acme.example/about", "acme.example", "sales@acme.example"]),
        (domain_key, ["me@gmail.com", "linkedin.com/company/acme", "none"]),
        (country_code, ["UK", "gb", "United Kingdom", "GBR", "the U.K."]),
    ],
)
def test_spellings_of_one_thing_share_a_key(key, spellings):
    assert len(set(map(key, spellings))) == 1


def test_a_likely_duplicate_joins_the_existing_supplier_unless_a_person_parts_them(bot):
    approve(bot, ask_for(bot, "Acme Ltd", "tax_id=GB123456789"))
    same, other = ask_for(bot, "ACME Limited"), ask_for(bot, "Roadrunner", "tax_id=gb-123456789")
    assert all(
        "Likely duplicate of Acme Ltd" in card.text and "Earlier: SUP-" in bot.details(card, bot.dana)
        for card in (same, other)
    )
    approve(bot, same)
    bot.fill(bot.dana, other, "Different supplier", reason="A sister company.")
    approve(bot, bot.shows(other, "not the supplier that it resembles"))
    first, second, third = (record["supplier_id"] for record in bot.records())
    assert first == second != third


def test_an_approved_request_stays_as_it_is_and_a_change_needs_its_own_approval(office):
    bot = office.rules(BY_TOTAL).start()
    approve(bot, ask_for(bot, "Acme", "id=R-1"))
    before = bot.records()
    assert bot.run.service.amend("R-1", {"spend": "45k"}, Caller("URITA", "terminal")).refusal == "already_decided"
    bot.fill(bot.rita, bot.told(bot.rita, "was approved"), "Request a change", annual_spend_usd="45k")
    card = bot.slack.wait(lambda: bot.slack.messages()[1:])[0]
    assert all(words in card.text for words in ("Waiting for directors", "in place of R-1"))
    assert bot.records() == before


def test_changed_details_are_flagged_and_stored_only_once_approved(bot):
    approve(bot, ask_for(bot, "Acme", "tax_id=GB123456789 country=UK"))
    change = "The supplier's country changes from GB to DE."
    card = ask_for(bot, "Acme", "country=Germany")
    assert change in card.text
    assert "changes" not in ask_for(bot, "Acme", "country=gb").text
    approve(bot, card)
    assert bot.records()[1]["changes"] == [change]
    assert "from DE to GB" in ask_for(bot, "Acme", "country=GB").text


def test_of_racing_requests_only_one_stays_under_the_total(office, either_store):
    run = office.rules(BY_TOTAL).open(**either_store)
    request = a_request(annual_spend_usd=30000)
    ids = [run.service.submit(request, Caller("URITA", "terminal")).case.id for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run.workflow.drive, ids))
    statuses = sorted(run.service.queries.case(name).gate_status for name in ids)
    assert statuses == ["DIRECTOR_REVIEW_REQUIRED"] * 3 + ["HUMAN_REVIEW_REQUIRED"]


def test_anyone_can_look_a_supplier_up_and_only_an_admin_suspends_it(bot):
    approve(bot, ask_for(bot, "Acme Ltd", "term=12 purpose=Anvils"))
    waiting = ask_for(bot, "Acme Ltd")
    bot.omar.command("supplier acme")
    answer = bot.told(bot.omar, "Approved").text
    assert all(words in answer for words in ("Anvils", "<@URITA>", f"until {int(in_days(0)[:4]) + 1}"))

    bot.omar.command("suspend Acme Ltd")
    bot.told(bot.omar, "Only admins")
    bot.ada.command("suspend ACME")
    bot.ada.modal()
    unknown = bot.ada.submit({"name": "Zebra Freight", "reason": "A data breach."})
    assert "no one supplier named Zebra Freight" in unknown.errors["name"]
    bot.ada.submit({"name": "ACME", "reason": "A data breach."})
    assert "Approve" not in bot.shows(waiting, "An admin suspended this supplier: A data breach.").buttons
    assert "⛔ *Blocked.*" in ask_for(bot, "Acme Limited").text
    bot.run.service.suppliers.suspend("Acme", "Mended.", Caller("UADA", "terminal"), suspended=False)
    approve(bot, bot.shows(waiting, "⏳ Waiting for"))


def test_the_terminal_offers_every_command(cli):
    def status(*words):
        return cli(*words, "--json", GROUP_ADMINS="UADA").json["status"]

    assert status("submit", a_request(request_id="R-1"), "--as", "URITA") == "PENDING"
    assert cli("away", "--as", "UDANA", "--to", "UOMAR", "--until", in_days(3)).code == 0
    assert status("decide", "R-1", "ask", "--as", "UOMAR", "--comment", "Why?") == "NEEDS_INFO"
    assert status("answer", "R-1", "Because.", "--as", "URITA") == "PENDING"
    assert status("amend", "R-1", {"security": "no"}, "--as", "URITA") == "BLOCKED"
    assert cli("amend", "R-1", {"confidential": True}, "--as", "URITA").code == 1
    assert status("withdraw", "R-1", "--as", "UADA") == "WITHDRAWN"
    assert cli("suspend", "northstar analytics", "--reason", "Fraud.", "--as", "UADA", GROUP_ADMINS="UADA").code == 0
    assert [found["standing"] for found in cli("supplier", "north", "--json").json] == ["SUSPENDED"]
    assert cli("back", "--as", "UDANA", "--json").json == {"ended": True}


def test_what_one_person_types_opens_no_way_round(office):
    confirm = '[[rule]]\nwhen = "handles_customer_data"\nthen = "confirm"\nby = "security"'
    office.rules(f'fallback = "directors"\n[auto_clear]\nwhen = "supplier_total_usd < 1000"\n{confirm}')
    run, rita, omar = office.open(GROUP_SECURITY="UADA"), Caller("URITA", "terminal"), Caller("UOMAR", "terminal")

    def then(outcome):
        run.finish(outcome.case.id)
        return run.service.queries.case(outcome.case.id)

    def submit(by=rita, **changes):
        return then(run.service.submit(a_request(handles_customer_data=False) | changes, by))

    def sign(case, person):
        return then(run.service.execute(case.id, Approve(None), Caller(person, "terminal")))

    sign(submit(supplier_name="Target Law LLP", confidential=True), "UDANA")
    prying = submit(omar, supplier_name="Target Law", confidential=True, on_behalf_of="URITA", annual_spend_usd=9)
    assert (prying.context.flags, prying.context.earlier, prying.gate_status) == ((), (), "HUMAN_REVIEW_REQUIRED")

    large = sign(submit(tax_id="GB123456789"), "UDANA")
    assert submit(annual_spend_usd=9, supersedes=large.id).gate_status == "HUMAN_REVIEW_REQUIRED"
    then(run.service.execute(submit(supplier_name="Other Co", tax_id="GB123456789").id, Withdraw(), rita))
    assert run.service.suppliers.find("Other Co", rita) == []

    confirmed = sign(submit(supplier_name="Linnet", handles_customer_data=True, country="GB"), "UADA")
    assert "confirm" in {step.kind for step in then(run.service.amend(confirmed.id, {"country": "FR"}, rita)).steps}

    run.service.delegations.begin(rita, "UADA", None, in_days(1))
    vouched = sign(submit(supplier_name="Finch", handles_customer_data=True), "UDANA")
    assert ([a.decision.group for a in vouched.approvals], vouched.confirmations) == (["directors"], [])
