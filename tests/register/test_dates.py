"""A start and an end, from the form or the contract, and agreements that renew themselves."""

from datetime import UTC, date, datetime, timedelta

import pytest
from dateutil.relativedelta import relativedelta

from supplier_agent.domain.approval.period import Period
from supplier_agent.domain.form.fields import BUILT_IN
from supplier_agent.domain.form.request import as_given, parse_request, with_changes
from supplier_agent.register.imports.terms import Terms
from supplier_agent.register.renewals import Renewals
from supplier_agent.register.standing import standings
from supplier_agent.register.suppliers import Register
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import Denied, FieldErrors
from tests.diligence.terms import contract_terms
from tests.harness import NORTHSTAR, a_request, in_days
from tests.register.test_renewals import RITA, decide, load, submit
from tests.web.test_dashboard import signed_in

ORDER_FORM = """ORDER FORM

Subscription start date: 1 February 2097
Subscription term: 24 months
Annual fee: $75,000
Auto-renewal: Yes, for 12 months, unless 60 days' notice is given

This Agreement is governed by the laws of Delaware.
"""


def clock_at(day):
    return lambda: datetime.fromisoformat(day).replace(tzinfo=UTC)


def due(run, day, days=400):
    return [
        (each.due_on, each.ends_on) for each in Renewals(run.cases, run.directory, clock_at(day)).upcoming(days, None)
    ]


def warned(run, day, line_id):
    renewals = Renewals(run.cases, run.directory, clock_at(day))
    renewals.warn(30)
    return [entry.event.text for entry in renewals.get(line_id).entries if type(entry.event).__name__ == "Noticed"]


@pytest.mark.parametrize(
    ("end", "months"), [("31 Jan 2029", 24), ("2029-02-01", 24), ("2027-02-01", 1), ("2027-05-10", 4)]
)
def test_the_term_follows_from_a_start_and_an_end(end, months):
    request = parse_request(a_request(starts="1 February 2027", ends=end), BUILT_IN)
    assert request.answers["term_months"] == months
    amended = with_changes(as_given(request.answers, {}), {"ends": "2027-07-31"}, BUILT_IN)
    assert parse_request(amended, BUILT_IN).answers["term_months"] == 6


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"ends": "2029-01-31", "term": 12}, "A term of 12 months from 2027-02-01 ends on 2028-01-31"),
        ({"ends": "2027-01-31"}, "This is before the start, 2027-02-01"),
        ({"ends": "9999-12-31"}, "Give a year from 1900 to 2199"),
        ({"ends": "03/04/2028"}, "is ambiguous"),
    ],
)
def test_dates_that_cannot_be_right_are_named(given, words):
    with pytest.raises(FieldErrors, match=words):
        parse_request(a_request(starts="2027-02-01", **given), BUILT_IN)


@pytest.mark.parametrize(
    ("months", "day", "end"),
    [
        (12, "2027-01-31", "2027-01-31"),
        (12, "2027-02-01", "2028-01-31"),
        (12, "2028-01-31", "2028-01-31"),
        (12, "2028-02-01", "2029-01-31"),
        (1, "2027-03-01", "2027-03-31"),
        (0, "2030-01-01", "2027-01-31"),
    ],
)
def test_a_period_rolls_on_to_the_term_that_holds_the_day(months, day, end):
    assert Period("", "2027-01-31", months).on(date.fromisoformat(day)).ends_on == end


def test_only_plainly_labelled_dates_are_read_from_a_contract():
    def read(text):
        return {name: term.value for name, term in contract_terms([text]).items()}

    both = read("Start date: 1 February 2027\nContract end date: January 31, 2029")
    assert both == {"starts_on": "2027-02-01", "ends_on": "2029-01-31", "term_months": 24}
    assert read("Start date: 01/02/2027\nQuote expiry date: 2027-01-15\nEnd date: on signature") == {}


def test_a_contract_that_starts_in_february_has_its_own_dates_through_every_door(office, cli):
    bot = office.start()
    run, dates = bot.run, {"starts_on": "2097-02-01", "term_months": "24", "renewal_notice_days": "60"}
    words = " ".join(f"{name}={value}" for name, value in dates.items())
    card = bot.ask(f'{NORTHSTAR} {words} needed_by="20 Jan 2097"')
    bot.dana.click(bot.shows(card, "Needed by 2097-01-20."), "Approve")
    bot.shows(card, "It runs from 2097-02-01 until 2099-01-31.")

    rita, token = signed_in(run, bot.url, "URITA")
    place = rita.post("/new", data=a_request(supplier_name="Quillon", **dates) | token).headers["location"]
    request_id = place.rpartition("/")[2].partition("?")[0]
    run.finish(request_id)
    decide(run, run.service.queries.case(request_id))
    assert "It runs from 2097-02-01 until 2099-01-31." in rita.get(f"/requests/{request_id}").text

    (contract := office.folder / "order.txt").write_text(ORDER_FORM)
    env = {"DATA_DIR": bot.env["DATA_DIR"], "DATABASE_URL": bot.env.get("DATABASE_URL", "")}
    asked = cli("submit", a_request(supplier_name="Vela"), "--as", "URITA", "--attach", contract, "--json", **env).json
    assert cli("decide", asked["request_id"], "approve", "--as", "UDANA", **env).code == 0

    assert [(r["starts_on"], r["ends_on"]) for r in bot.records()] == [("2097-02-01", "2099-01-31")] * 3
    assert due(run, "2098-11-15") == [("2098-12-02", "2099-01-31")] * 3


def test_a_contract_that_renews_itself_is_warned_of_in_each_term_until_it_is_declined(office):
    run = office.open()
    case = decide(run, submit(run, files=[Upload("order.txt", ORDER_FORM.encode())]))
    assert len(warned(run, "2098-11-15", case.id)) == len(warned(run, "2099-06-01", case.id)) == 1
    assert "It renews itself after 2100-01-31, with 60 days' notice." in warned(run, "2099-11-15", case.id)[1]
    (supplier,) = Register(run.cases, clock_at("2099-06-01")).find(case.supplier_name)
    assert (supplier.standing, supplier.approvals[0].ends_on) == ("APPROVED", "2100-01-31")
    (term,) = Terms(run.database).of(case.supplier_name)
    assert (term.last, term.year_of(date(2100, 1, 31))) == (date.max, date(2099, 2, 1))

    office.days_later = (date(2099, 11, 15) - datetime.now(UTC).date()).days
    run.service.decline_renewal(case.id, RITA)
    assert due(run, "2100-11-15") == []
    states = [standings(run.cases, [case.id], date(2100, month, 1))[case.id].state for month in (1, 2)]
    assert states == ["APPROVED", "EXPIRED"]


def test_an_imported_contract_rolls_on_and_one_that_has_ended_is_listed(office):
    run = office.open()
    rows = "Pellucid Print,URITA,2026-02-26,30,yes,12 months\nWren Inc,URITA,2026-02-26,30,,\n"
    result = load(run, f"Supplier,Owner,End date,Notice days,Auto renew,Renewal term\n{rows}")
    assert ["Wren Inc ended on 2026-02-26" in str(problem) for problem in result.problems] == [True]
    assert due(run, "2026-12-27") == [("2027-01-27", "2027-02-26")]
    assert due(run, "2027-02-27") == [("2028-01-27", "2028-02-26")]


def test_a_one_off_is_never_up_for_renewal(office):
    run = office.open()
    case = decide(run, submit(run, annual_spend_usd="80k once"))
    assert due(run, in_days(0)) == []
    with pytest.raises(Denied, match="was a one-off"):
        run.service.decline_renewal(case.id, RITA)


def test_a_start_before_the_request_is_after_the_fact(office):
    run = office.rules('[[rule]]\nwhen = "after_the_fact"\nthen = "block"').open()
    starts = [{"starts": in_days(-1)}, {"starts": in_days(0)}, {}]
    assert [submit(run, **start).gate_status == "BLOCKED" for start in starts] == [True, False, False]


def test_a_pack_keeps_its_own_fields_by_these_names(office):
    own = "".join(f'[[field]]\nname = "{name}"\ntype = "text"\n' for name in ("starts_on", "ends", "after_the_fact"))
    run = office.rules(f'{own}[[rule]]\nwhen = \'starts_on == "never"\'\nthen = "block"').open()
    case = decide(run, submit(run, starts_on="soon", ends="late", after_the_fact="no idea"))
    assert (case.answers["ends"], case.record.starts_on) == ("late", "")


def test_with_no_start_the_contracts_term_runs_from_the_day_of_approval(office):
    run, contract = office.open(), ORDER_FORM.replace("Subscription start date: 1 February 2097\n", "")
    decide(run, submit(run, files=[Upload("order.txt", contract.replace("24 months", "6 months").encode())]))
    end = date.fromisoformat(in_days(0)) + relativedelta(months=6)
    assert due(run, in_days(0)) == [(str(end - timedelta(60)), str(end))]
