from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from supplier_agent.domain.form.currency import Exchange, Rate
from tests.harness import copy_pack
from tests.standins.ecb import Ecb
from tests.standins.loopback import Raw

SAFE = ["data=no", "security=no", "sanctions=clear"]


def days_ago(days):
    return datetime.now(UTC).date() - timedelta(days)


@pytest.fixture
def ecb():
    with Ecb() as bank:
        bank.publish(days_ago(2), USD="1.2", GBP="0.8")
        yield bank


def pack_with_euro_rate(folder, usd, day, more=""):
    rules = copy_pack(folder) / "rules.toml"
    rules.write_text(f'{rules.read_text()}\n[[rate]]\ncurrency = "EUR"\nusd = {usd}\ndate = {day}\n{more}')
    return folder


def test_fetched_rates_convert_a_request_are_stored_once_and_replay(cli, ecb):
    assert "no rate for GBP" in cli("check", "spend=£40k", *SAFE).err
    first = cli("rates", "update", "--json", **ecb.env()).json
    assert (first["changed"], first["per_euro"]) == (True, {"USD": "1.2", "GBP": "0.8"})
    assert "Nothing new" in cli("rates", "update", **ecb.env()).out
    cli("submit", "Birch Print", "id=R-1", "spend=£40k", *SAFE, "--as", "URITA")
    record = cli("decide", "R-1", "approve", "--as", "UDANA", "--json").json["record"]
    assert record["annual_spend"] == "60000.00"
    ecb.publish(days_ago(1), USD="1.0", GBP="0.9")
    assert cli("rates", "update", "--json", **ecb.env()).json["changed"]
    ecb.publish(days_ago(9), USD="2.0", GBP="0.5")
    assert cli("rates", "update", "--json", **ecb.env()).json["per_euro"] == {"USD": "1.0", "GBP": "0.9"}
    assert (cli("verify").code, cli("replay", "R-1").code) == (0, 0)


def test_of_a_typed_and_a_fetched_rate_the_later_counts(cli, ecb, tmp_path):
    cli("rates", "update", **ecb.env())
    packs = [pack_with_euro_rate(tmp_path / str(age), "1.0", days_ago(age)) for age in (3, 2, 1)]
    found = [cli("check", "spend=€45k", *SAFE, "--json", POLICY_DIR=pack).json["gate_status"] for pack in packs]
    assert found == ["DIRECTOR_REVIEW_REQUIRED", "HUMAN_REVIEW_REQUIRED", "HUMAN_REVIEW_REQUIRED"]


@pytest.mark.parametrize(("typed_on", "pounds"), [(1, "50.00"), (3, "80.00")])
def test_the_later_rate_counts_whichever_way_round_it_is_written(typed_on, pounds):
    fetched = Rate(currency="GBP", usd=2, date=date(2026, 5, 2))
    typed = Rate(currency="USD", worth="0.8", date=date(2026, 5, typed_on))
    assert str(Exchange.on(date(2026, 6, 1), "GBP", [fetched, typed]).convert(Decimal(100), "USD")) == pounds


def test_a_faulty_answer_is_explained_and_stores_nothing(cli, ecb):
    def fault():
        result = cli("rates", "update", **ecb.env())
        assert result.code == 1
        return result.err

    for rates in ({"GBP": "0.8"}, {"USD": "1.2", "GBP": "0"}, {"USD": "N/A"}):
        ecb.publish(days_ago(1), **rates)
        assert "did not send the ECB's daily rates" in fault()
    ecb.publish(days_ago(-5), USD="1.2")
    assert "in the future" in fault()
    ecb.reply = Raw(200, "<html><p>Sign in to the guest network")
    assert "Check RATES_URL" in fault()
    assert "no rate for EUR" in cli("check", "spend=€40k", *SAFE).err


def test_an_old_rate_is_flagged_only_where_it_was_used_and_changes_no_result(cli, tmp_path):
    clears = '[auto_clear]\npolicy = "POL-PRC-004"\nwhen = "annual_spend_usd < 1000"\n'
    old, recent = (pack_with_euro_rate(tmp_path / str(age), "1.1", days_ago(age), clears) for age in (91, 90))
    flagged = cli("check", "spend=€500", *SAFE, POLICY_DIR=old).out
    assert "Warning: This rate is over 90 days old: €500 at 1.1" in flagged
    assert "the rules clear it with no review" in flagged
    assert "Warning" not in cli("check", "spend=500", *SAFE, POLICY_DIR=old).out
    assert "Warning" not in cli("check", "spend=€500", *SAFE, POLICY_DIR=recent).out


def test_a_company_in_pounds_is_warned_of_an_old_rate_for_euros_and_not_for_its_own_money(cli, ecb):
    cli("init", ".", "--currency", "GBP")
    ecb.publish(days_ago(200), USD="1.2", GBP="0.8")
    cli("rates", "update", **ecb.env())
    assert "over 90 days old: €500 at 0.8" in cli("check", "spend=€500", *SAFE).out
    assert "Warning" not in cli("check", "spend=500", *SAFE).out


def test_serve_alerts_the_admins_to_a_failed_update_and_fetches_when_it_next_runs(office, ecb):
    good, ecb.reply = ecb.reply, Raw(503)
    bot = office.start(**ecb.env(), RATES_UPDATE_HOURS="24")
    assert "answered 503" in bot.told(bot.ada, "rates were not updated").text
    bot.stop()
    ecb.reply = good
    bot.start()
    bot.slack.wait(bot.run.rates.history)
    assert {rate.currency: str(rate.usd) for rate in bot.run.rates.history()} == {"GBP": "1.5", "EUR": "1.2"}
