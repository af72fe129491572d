"""Files as people save them give the clean result, or a message that names the cause."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from supplier_agent.evals.cases import load_cases
from supplier_agent.files.json_files import read_request
from supplier_agent.files.tables.sheets import csv_lines
from supplier_agent.files.tables.table import TableFile
from supplier_agent.policy.pack import Pack, load_pack
from supplier_agent.policy.prose import read_prose
from supplier_agent.register.imports.sla import read_measurements
from supplier_agent.text.errors import InputError, SetupError
from supplier_bot.settings import load_settings
from tests.files.test_table import workbook
from tests.harness import copy_pack

CLEAN = {"name": "Café “Lark”, ] // Ltd", "spend": 5}


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Café “Lark”, ] // Ltd", "spend": 5,}',
        '// A note\r{"name": "Café “Lark”, ] // Ltd",\r"spend": 5, // a "year"\r}',
        '```json\r\n{"name":\xa0"Café “Lark”, ] // Ltd", “spend”: 5}\r\n```',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_slips_in_json_do_no_harm(text, encoding):
    assert read_request(text.encode(encoding), "a.json") == CLEAN


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '[\n{"title": "Gifts”}]', "line 2.*curly quotes"),
        ("a.json", '[{"text": "Yes", "text": "No"}]', "gives text twice"),
        ("a.json", r"{\rtf1 []}", "is an RTF file"),
        ("a.json", "[" * 5000, "nested too deeply"),
        ("a.json", "1" * 5000, "enormous number"),
        ("a.md", "---\na: " + "[" * 600 + "\n---\nText", "not valid YAML"),
        ("rules.toml", "\rdefault_policy = “POL-1”", "line 2.*curly quotes"),
        ("rules.toml", 'default_policy =\xa0"POL-1"', "no-break space"),
        ("rules.toml", '```toml\ndefault_policy = "POL-1"', "Remove the ```"),
        ("rules.toml", "a = " + "1" * 5000, "not valid TOML"),
        ("rules.toml", "#" * 1_000_001, "limit of 1,000,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_in_a_pack_is_named(name, text, cause):
    pack = Pack({name: text.encode()})
    with pytest.raises(SetupError, match=cause):
        _ = pack.passages, pack.gate


def test_a_pack_from_another_computer_reads_the_same(tmp_path):
    folder = copy_pack(tmp_path / "pack")
    clean, cases = load_pack(folder), load_cases(folder / "evals")
    rules = (folder / "rules.toml").rename(folder / "Rules.TOML")
    rules.write_bytes(rules.read_text().replace("\n", "\r").encode("utf-16"))
    (folder / "policies.json").write_text(json.dumps(json.loads(clean.files["policies.json"]))[:-1] + ",]")
    for name in (".DS_Store", "~$rules.docx", "Thumbs.db", "desktop.ini"):
        (folder / name).write_bytes(b"\0")
        (folder / "evals" / name).write_bytes(b"\0")
    saved = load_pack(folder)
    assert (saved.gate.book, saved.passages, saved.skipped) == (clean.gate.book, clean.passages, ())
    assert load_cases(folder / "evals") == cases
    with pytest.raises(SetupError, match="is a file, but a policy pack is a folder"):
        load_pack(rules)


def test_long_and_repetitive_prose_is_read_whole():
    pack = read_prose(
        {
            "same.md": b"## A\nx\n## A 2\nx\n" + b"## A\nx\n" * 3,
            "open.md": b"<div>a\n" * 3 + b"\n" + b"{{<" * 400,
            "word.txt": b"a" * 60_000,
            "long.md": b"a\n" * 100_001,
        }
    )
    slugs = [passage.policy_id.partition("#")[2] for passage in pack.passages if passage.file == "same.md"]
    assert slugs == ["a", "a-2", "a-1", "a-3", "a-4"]
    assert pack.passages[0].text == "a\na\na\n" + "{{<" * 400
    assert "".join(passage.text for passage in pack.passages if passage.file == "word.txt") == "a" * 60_000
    assert pack.skipped == ("long.md has more than 100,000 lines; split it into smaller files.",)


def test_a_line_of_the_settings_is_never_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".env").write_bytes("# Groups\rGROUP_SECURITY=“USAM, UADA”\r".encode("utf-16"))
    assert load_settings().groups == {"security": ("USAM", "UADA")}
    for line in ("GROUP_SECURITY: USAM", "GROUP_SECURITY:USAM", 'GROUP_SECURITY="USAM', "set GROUP_SECURITY=USAM"):
        Path(".env").write_text(f"PORT=1\n\n{line}\n")
        with pytest.raises(SetupError, match="line 3 cannot be read"):
            load_settings()
    Path(".env").write_text("#" * 100_001)
    with pytest.raises(SetupError, match="limit of 100,000 bytes"):
        load_settings()


@pytest.mark.parametrize(
    "save",
    [
        lambda: b"Supplier report,March 2027\nSupplier,Month,Uptime\nLark,2027-03,99.5\nLark,2027-04,98\n",
        lambda: b"Uptime\n\nVendor;Target;Mar-27;Apr-27;May-27;Average\nLark;99,9;99,5;98;;98,75\n",
        lambda: "\t01/03/2027\t01/04/2027\r\nLark\t99.5%\t98%\r\n".encode("utf-16"),
        lambda: b"Lieferant;03.2027;04.2027\nLark;99,5;98\n",
        lambda: b"Year,Supplier,March,April\n2027,Lark,99.5,98\n",
        lambda: b"Supplier,2027-03\nLark,99.5\n\nSupplier,2027-04\nLark,98\n",
        lambda: workbook(Uptime=[("Service", date(2027, 3, 1), date(2027, 4, 1)), ("Lark", 0.995, 0.98)]),
    ],
)
def test_uptime_may_have_a_column_for_each_month(save):
    expected = [("Lark", date(2027, 3, 1), Decimal("99.5")), ("Lark", date(2027, 4, 1), 98)]
    file = read_measurements(TableFile(save(), "uptime"))
    assert (file.measurements, file.problems) == (expected, [])


def test_months_with_no_year_are_not_guessed():
    with pytest.raises(InputError, match="Line 2: “Mar” is not a month of a year"):
        read_measurements(TableFile(b"Supplier,Mar,Apr\nLark,99.5,98\n", "uptime"))


def test_an_open_quote_costs_only_its_line():
    lines = list(csv_lines('"a,1\nb,2\n"c\nd",3\ne,4', ","))
    assert lines == [(1, None), (2, ["b", "2"]), (3, ["c\nd", "3"]), (5, ["e", "4"])]


@pytest.mark.parametrize(
    "command",
    [
        "check", "contract", "verify", "restore", "eval", "import spend", "import sla", "import suppliers",
        "sanctions load", "sanctions screen --file", "policies search --file",
    ],
)  # fmt: skip
def test_a_folder_or_a_missing_path_is_named(cli, command):
    Path("folder").mkdir()
    for path in ("folder", "absent.csv"):
        result = cli(*command.split(), path)
        assert (result.code, path in result.err + result.out) == (2, True)


def test_overlong_and_empty_input_is_refused(cli):
    Path("empty.csv").touch()
    assert "empty.csv is empty" in cli("import", "spend", "empty.csv").err
    assert "Shorten it to 2,000" in cli("policies", "search", "a" * 2001).err
    Path("names.csv").write_text("Supplier\n" + "a" * 1001)
    assert "over 1,000 characters" in cli("sanctions", "screen", "--file", "names.csv").err
