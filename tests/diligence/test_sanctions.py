"""The lists: reading, updating, and screening names against them. The parties written here are fictional."""

import time

import pytest
from sqlalchemy import select

from supplier_agent.diligence.sanctions.files import read_list
from supplier_agent.diligence.sanctions.index import NameIndex
from supplier_agent.diligence.sanctions.parties import Party
from supplier_agent.store.schema import jobs
from supplier_agent.text.errors import InputError
from tests.harness import SMALL, a_request
from tests.shared_data import SHARED, needs_shared
from tests.standins.loopback import Raw, StandIn


def ofac(*names, first=1, program="EXAMPLE"):
    rows = (f'{number},"{name}",-0- ,"{program}"{",-0- " * 8}\r\n' for number, name in enumerate(names, first))
    return "".join(rows).encode() + b"\x1a"


def un(name, day="2026-02-27"):
    entity = f"<ENTITY><FIRST_NAME>{name}</FIRST_NAME><REFERENCE_NUMBER>XXe.001</REFERENCE_NUMBER></ENTITY>"
    return f'<CONSOLIDATED_LIST dateGenerated="{day}"><ENTITIES>{entity}</ENTITIES></CONSOLIDATED_LIST>'.encode()


FILES = {
    "sdn.csv": ofac("VORNHALT MARITIME TRADING LLC", "QUORVANE METALS LTD"),
    "alt.csv": b'1,7,"aka","BRISKOVAR SHIPPING",-0- \r\n\x1a',
    "sdn_comments.csv": b'1,"More remarks."\r\n',
    "CONS_PRIM.CSV": ofac("TELVORIX BANK", first=50, program="NS-PLC"),
    "CONS_ALT.CSV": b'50,8,"aka","TELVORIX CREDIT",-0- \r\n\x1a',
    "CONS_COMMENTS.CSV": b'50,"More remarks."\r\n\x1a',
    "un": un("ZELBRITH AIR"),
    "csl": b'_id,source,name,alt_names,programs\nc1,Entity List (EL),Ombrask Oil,"Ombrask Fuel; Ombrask Gas",\n',
    "eu": b'<export xmlns="http://eu.europa.ec/fpi/fsd/export" generationDate="2026-08-05"><sanctionEntity '
    b'euReferenceNumber="EU.1.1"><nameAlias wholeName="Drelmont Optics"/></sanctionEntity></export>',
    "uk": b"Report Date: 13-Feb-2026\nUnique ID,Name 6,Name type,Regime Name\nXX01,Kestrovia Mining,Primary name,X\n",
}


class Publishers(StandIn):
    def __init__(self):
        self.files, self.asked = dict(FILES), []

    def respond(self, path, headers, body):
        self.asked.append(path)
        file = self.files.get(path.lstrip("/"), Raw(404))
        return file if isinstance(file, Raw) else Raw(200, file)

    def env(self):
        single = {f"SANCTIONS_{key.upper()}_URL": f"{self.url}/{key}" for key in ("un", "csl", "eu", "uk")}
        return single | {"SANCTIONS_OFAC_URL": self.url}


@pytest.fixture
def publishers():
    with Publishers() as stand_in:
        yield stand_in


@pytest.fixture
def load(cli, tmp_path):
    def run(data, *more):
        (tmp_path / "list").write_bytes(data)
        return cli("sanctions", "load", "list", *more)

    return run


def ids(cli, name):
    return [match["list_id"] for match in cli("sanctions", "screen", name, "--json").json[0]["matches"]]


def seconds_to_next_update(bot):
    def waiting():
        with bot.run.database.read() as connection:
            left = connection.scalar(select(jobs.c.due_at).where(jobs.c.kind == "lists")) - time.time()
        return left > 60 and left

    return bot.slack.wait(waiting)


@pytest.mark.parametrize(
    ("listed", "asked", "found"),
    [
        ("VORNHALT MARITIME LLC", "Vórnhalt-Maritime, Limited Liability Company", True),
        ("VORNHALT MARITIME LLC", "Martime Vornhalt GmbH", True),
        ("VORNHALT MARITIME LLC", "VornhaltMaritime", True),
        ("VORNHALT MARITIME LLC", "Ворнхалт Маритиме", True),
        ("VORNHALT MARITIME LLC", "Pellucid Print, trading as Vornhalt Maritime", True),
        ("VORNHALT MARITIME LLC", "Pellucid Maritime LLC", False),
        ("ZORV LIMITED", "ZorvLimited", True),
        ("ZORV LIMITED", "Zorv Limited Little Snoring", True),
        ("ZORV LIMITED", "Zorv Rotterdam", True),
        ("ZORV LIMITED", "Zorv Dental Care Limited", False),
        ("Q.Z.V. S.A.", "QZV Ltd", True),
        ("QUORVANE PLANT 44", "Quorvane Plant Forty-Four", True),
        ("QUORVANE PLANT 44", "Quorvane Plant 45", False),
        ("ZORV LIMITED", " - ", False),
    ],
)
def test_a_name_is_found_through_the_usual_changes(listed, asked, found):
    assert bool(NameIndex({"UN": [Party("1", "entity", listed)]}).find(asked)) == found


def test_a_short_alias_allows_another_legal_form_but_no_slip():
    index = NameIndex({"UN": [Party("1", "entity", "VORNHALT MARITIME", aliases=("VOMAR",))]})
    assert [len(index.find(name)) for name in ("Vomar Ltd", "Vomax Ltd")] == [1, 0]


@needs_shared
@pytest.mark.parametrize(
    ("name", "source", "entries"),
    [
        ("sdn.csv", "OFAC SDN", 8976),
        ("cons_prim.csv", "OFAC non-SDN", 442),
        ("un_consolidated.xml", "UN", 1003),
        ("us_csl_sample.csv", "US CSL", 13),
        ("us_csl_2019_sample.csv", "US CSL", 115),
        ("eu_fsf_sample.xml", "EU", 3),
        ("uk_sample.csv", "UK", 2),
    ],
)
def test_a_published_file_is_read_whole(name, source, entries):
    found = read_list(name, (SHARED / "sanctions" / name).read_bytes())
    assert (found.source, len(found.parties)) == (source, entries)


@pytest.mark.parametrize("name", ["sdn.csv", "un", "csl", "eu", "uk"])
def test_a_file_that_ends_inside_an_entry_is_refused(name):
    with pytest.raises(InputError, match="cut short"):
        read_list(name, FILES[name][:-16])


@pytest.mark.parametrize("name", ["sdn.csv", "csl", "uk"])
@pytest.mark.parametrize(("old", "new"), [(b",", b"\t"), (b",", b";"), (b"\n", b"\r")])
def test_a_list_saved_by_a_spreadsheet_reads_the_same(name, old, new):
    assert read_list(name, FILES[name].replace(old, new)) == read_list(name, FILES[name])


def test_an_update_loads_every_list_and_a_file_of_names_keeps_its_order(cli, publishers, tmp_path):
    assert cli("sanctions", "update", **publishers.env()).code == 0
    names = ["Briskovar Shipping", "Telvorix Credit", "Zelbrith Air", "Ombrask Gas", "Drelmont Optics", "Pellucid, Inc"]
    (tmp_path / "names.csv").write_text("\n".join(["Name", *names, "Kestrovia Mining"]))
    rows = cli("sanctions", "screen", "--file", "names.csv", "--json").json
    found = [[match["list_id"] for match in row["matches"]] for row in rows]
    assert found == [["1"], ["50"], ["XXe.001"], ["c1"], ["EU.1.1"], [], ["XX01"]]
    assert rows[5] == {"name": "Pellucid, Inc", "hit": False, "matches": []}
    match = rows[0]["matches"][0]
    assert (rows[0]["hit"], match["name"], match["score"]) == (True, "VORNHALT MARITIME TRADING LLC", 1.0)


@pytest.mark.parametrize(
    "download",
    [
        b"",
        FILES["sdn.csv"].splitlines(keepends=True)[0],
        b"<html>Down for maintenance</html>",
        FILES["un"],
        Raw(503),
        Raw(200, FILES["sdn.csv"], {"Content-Length": 9999}),
    ],
    ids=["empty", "cut between rows", "a web page", "another list", "an error", "a broken connection"],
)
def test_a_bad_download_replaces_nothing_and_stops_no_other_list(office, publishers, download):
    run = office.open(**publishers.env(), SANCTIONS_LISTS="ofac,un")
    run.sanctions.load({"sdn.csv": FILES["sdn.csv"]})
    publishers.files["sdn.csv"] = download
    results = run.sanctions.update(run.settings.sanctions_addresses)
    assert {each.source: bool(each.fault) for each in results} == {"OFAC SDN": True, "OFAC non-SDN": False, "UN": False}
    assert [match.list_id for match in run.sanctions.screen("Quorvane Metals").matches] == ["2"]


def test_going_back_to_an_older_list_takes_force(cli, load):
    load(FILES["un"])
    older = un("OMBRASK OIL", "2025-01-01")
    assert "--force" in load(older).err
    assert load(older, "--force").code == 0
    assert (ids(cli, "Ombrask Oil"), ids(cli, "Zelbrith Air")) == (["XXe.001"], [])


def test_missing_and_stale_lists_never_read_as_clear(cli, load):
    assert cli("sanctions", "screen", "Pellucid Print").code == 2
    assert "None is loaded" in cli("doctor").out
    load(FILES["un"])
    assert "UN of 2026-02-27" in cli("doctor").out
    stale = {"SANCTIONS_MAX_AGE_DAYS": "0.000000001"}
    assert cli("sanctions", "screen", "Pellucid Print", **stale).code == 1
    assert "Out of date: UN" in cli("doctor", **stale).out


def test_a_load_screens_waiting_requests_again_and_counts_a_match_once(cli, load):
    cli("submit", a_request(request_id="R-1", supplier_name="Zelbrith Air"), "--as", "URITA")
    assert "approved suppliers: 1.\n  R-1: Zelbrith Air is like" in load(FILES["un"]).out
    assert cli("show", "R-1", "--json").json["status"] == "PENDING"
    assert "approved suppliers: 0." in load(FILES["un"]).out


def test_serve_updates_only_once_switched_on_and_then_holds_a_listed_supplier(office, publishers):
    bot = office.start(**publishers.env())
    bot.ask(SMALL.replace("Pellucid Print", "Zelbrith Air"))
    bot.stop()
    assert publishers.asked == []
    bot.start(SANCTIONS_UPDATE_HOURS="24")
    bot.told(bot.ada, "ZELBRITH AIR")
    bot.slack.wait(lambda: any("XXe.001" in message.text for message in bot.slack.messages()))
    assert round(seconds_to_next_update(bot) / 3600) == 24


def test_a_failed_update_alerts_the_admins_and_is_repeated_in_an_hour(office, publishers):
    publishers.files["un"] = Raw(503)
    bot = office.start(**publishers.env(), SANCTIONS_UPDATE_HOURS="24")
    assert "answered 503" in bot.told(bot.ada, "was not updated").text
    assert round(seconds_to_next_update(bot) / 3600) == 1


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("Quorvane", ["1"]),
        ("Briskovar Ltd", ["2"]),
        ("CHINA COMM CONSTR WKS GRP", ["3"]),
        ("China Comm Constr Wks", ["3"]),
        ("Golden", []),
        ("Hangzhou", []),
        ("Technologies", []),
        ("Quorvane Bakery", []),
        ("China Comet Concert Walks Group", []),
    ],
)
def test_a_company_is_found_by_its_rare_leading_word_or_its_abbreviations(asked, found):
    names = (
        "QUORVANE TECHNOLOGIES CO., LTD.",
        "HANGZHOU BRISKOVAR DIGITAL TECHNOLOGY CO., LTD.",
        "CHINA COMMUNICATIONS CONSTRUCTION WORKS GROUP (LIMITED)",
        "GOLDEN SHIPPING LINES",
    )
    index = NameIndex({"OFAC SDN": [Party(str(number), "entity", name) for number, name in enumerate(names, 1)]})
    assert [hit.party.list_id for hit in index.find(asked)] == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_large_list_is_read_to_its_end_in_the_encoding_of_its_beginning(encoding):
    rows = (f"X{number},Quorvane Métaux {number},Primary Name,{'ж' * 1000}" for number in range(2100))
    text = "\r\n".join(["Report Date: 07-Sep-2026", "Unique ID,Name 6,Name type,Reasons", *rows])
    found = read_list("uk.csv", text.encode(encoding))
    assert (found.list_date, len(found.parties), found.parties[-1].name) == ("2026-09-07", 2100, "Quorvane Métaux 2099")
    with pytest.raises(InputError, match="is not all in utf-"):
        read_list("uk.csv", text.encode(encoding) + b"\xe9")
