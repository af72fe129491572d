"""The approval matrix: a spreadsheet whose rows become rules."""

import io
import json

import pytest
from openpyxl import Workbook

from supplier_agent.policy.check import check_pack
from supplier_agent.policy.matrix.sheet import MatrixError, read_sheet, write_sheet
from supplier_agent.policy.pack import Pack, load_pack
from supplier_agent.text.errors import SetupError
from tests.harness import SMALL, a_request

PROSE = json.dumps([{"policy_id": "P-1", "title": "Spend", "text": "Limits: 5,000, 6,000 and 50,000."}]).encode()
MATRIX = """From,Below,Department,Customer data,Approver,Stage,Policy
0,5k,,,manager,1,P-1
5k,,Engineering,,Engineering Leads,1,P-1
50k,,,,directors,3,P-1
,,,yes,security,2,P-1
"""


def pack(matrix, rules=None, name="approvals.csv"):
    files = {name: matrix.encode() if isinstance(matrix, str) else matrix, "policies.json": PROSE}
    return Pack(files | ({"rules.toml": rules.encode()} if rules else {})).checked()


def one_row(rules=None, **cells):
    cells = {"Approver": "directors", "Policy": "P-1"} | {key.replace("_", " "): cell for key, cell in cells.items()}
    return pack(write_sheet(list(cells), [list(cells.values())]), rules).gate.book.rules[-1]


def folder(path, matrix):
    (path := path / "pack").mkdir(exist_ok=True)
    (path / "policies.json").write_bytes(PROSE)
    (path / "Approvals.csv").write_text(matrix)
    return path


def workbook(rows):
    book, out = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Help").append(["Ask Finance", "before you edit"])
    book.save(out)
    return out.getvalue()


def test_each_row_is_a_rule_and_needs_no_other_file():
    book = pack(MATRIX).gate.book
    assert [(rule.when, rule.by, rule.stage) for rule in book.rules] == [
        ("supplier_total < 5000", ("manager",), 1),
        ('supplier_total >= 5000 && department == "Engineering"', ("engineering_leads",), 1),
        ("supplier_total >= 50000", ("directors",), 3),
        ("handles_customer_data", ("security",), 2),
    ]
    assert book.rules[0].message == "The 12-month total is below USD 5,000, so the manager must approve."
    assert [field.choices for field in book.fields if field.name == "department"] == [("Engineering", "Other")]


@pytest.mark.parametrize(
    "saved",
    [
        MATRIX.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        MATRIX.replace(",", "\t").encode("utf-16"),
        f"Approvals 2027\n\n{MATRIX},,,,,,\nAgreed by the board in May\n",
        MATRIX.replace("50k", '"$50,000.00"').replace("yes", " TRUE ").replace("Customer data", "CUSTOMER_DATA"),
        workbook(
            [[{"0": 0, "5k": 5000, "yes": True}.get(c, c) for c in row.split(",")] for row in MATRIX.splitlines()]
        ),
    ],
    ids=["semicolons", "unicode text", "title and note", "typed", "workbook"],
)
def test_it_reads_the_same_however_it_is_saved(saved):
    assert pack(saved, name="approvals.xlsx").gate.book.rules == pack(MATRIX).gate.book.rules


@pytest.mark.parametrize(
    ("cells", "when"),
    [
        ({"From": "over 5k", "Below": "up to 6 000"}, "supplier_total > 5000 && supplier_total <= 6000"),
        ({"From": "0", "Below": "No limit"}, "true"),
        ({"Kind": "Renewal or addition"}, 'kind in ["renewal", "addition"]'),
        ({"Country": "not United States; Canada"}, '!(country in ["US", "CA"])'),
        ({"Contract_term": "2 years or more"}, "term_months >= 24"),
        ({"Days_to_pay": "10 to 30"}, "payment_days >= 10 && payment_days <= 30"),
        ({"Governing_law": "N.Y."}, r'governing_law.matches("(?i)^(N\\.Y\\.)$")'),
        ({"Confidential": "No", "When": "after_the_fact"}, "!confidential && (after_the_fact)"),
    ],
)
def test_cells_are_read_as_people_type_them(cells, when):
    assert one_row(**cells).when == when


def test_optional_columns_fill_the_rule():
    rule = one_row(Effect="Task", Approver="The Finance Team", Deadline="5 working days", Message="Sign it")
    assert (rule.then, rule.by, rule.deadline_days, rule.message) == ("task", ("finance_team",), 5, "Sign it")
    assert (one_row(Count="2").count, one_row(Effect="block").tell) == (2, ("directors",))


def test_amounts_are_in_the_packs_currency():
    assert one_row('currency = "GBP"', From="£5,000").message.startswith("The 12-month total is £5,000 or more")
    with pytest.raises(MatrixError, match="not one clear amount in GBP"):
        one_row('currency = "GBP"', From="$5,000")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"From": "5.000"}, "Row 2, cell C2 (From): “5.000” is not one clear amount"),
        ({"From": "under 5k"}, "Move it to Below"),
        ({"Stge": "1"}, "Row 1, cell C1 (Stge): This names no field. Did you mean “Stage”?"),
        ({"Stage": "0"}, "Row 2, cell C2 (Stage)"),
        ({"Kind": "renewl"}, "Choose one of: new, renewal, addition"),
        ({"Approver": ""}, "cell A2 (Approver): Name a group"),
        ({"Approver": "Legal and Finance"}, "give each a row of their own"),
        ({"Approver": "kim@example.com", "Count": "2"}, "more than the people that the row names"),
        ({"Policy": "P-2"}, "cell B2 (Policy): This names the policy P-2"),
        ({"Effect": "task"}, "Say what is to be done"),
        ({"From": "5k", "When": "true) || (true"}, "cell D2 (When)"),
        ({"": "5k"}, "Row 2: A cell stands under no heading"),
    ],
)
def test_a_fault_names_its_row_and_cell(cells, words):
    with pytest.raises(MatrixError) as raised:
        one_row(**cells)
    assert words in str(raised.value)


def test_written_cells_come_back_and_are_no_formulas():
    rows = [("@finance", '=1+1, "so"')]
    saved = write_sheet(["Approver", "Message"], rows)
    assert b"'=1+1" in saved
    assert list(read_sheet(saved, "approvals.csv").rows.values()) == rows


def test_two_matrices_or_an_empty_one_are_refused(tmp_path):
    with pytest.raises(SetupError, match="has both"):
        Pack(dict.fromkeys(("approvals.csv", "approvals.xlsx"), MATRIX.encode())).checked()
    with pytest.raises(SetupError, match="is empty"):
        load_pack(folder(tmp_path, ""))


def test_a_spreadsheet_that_the_first_release_stored_is_no_matrix():
    stored = pack(b"", '[[rule]]\npolicy = "P-1"\nwhen = "true"\nthen = "block"')
    assert (len(stored.gate.book.rules), stored.matrix_file) == (1, None)


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", []),
        (
            "5k,,Engineering",
            "6k,,",
            ["Gap: neither this band nor the one in row 2 covers totals from 5,000 to 5,999.99"],
        ),
        (
            "0,5k,,,manager,1,P-1\n5k,,Engineering",
            "0,6k,,,manager,1,P-1\n5k,,",
            ["Overlap: this band and the one in row 2"],
        ),
        ("5k,,Engineering", "5k,70k,Engineering", ["The rule compares with 70,000, which P-1"]),
        ("Engineering Leads", "Enginering Leads", ["Did you mean `engineering_leads`?"]),
    ],
)
def test_check_names_the_row(tmp_path, old, new, found):
    findings = check_pack(folder(tmp_path, MATRIX.replace(old, new)), ["engineering_leads", "security"])
    assert [(finding.file, finding.line) for finding in findings] == [("approvals.csv", 3)] * len(found)
    assert all(words in finding.message for words, finding in zip(found, findings, strict=True))


def test_a_mail_address_approves_with_no_setting_and_the_bundle_holds_the_matrix(cli, tmp_path):
    env = {"POLICY_DIR": folder(tmp_path, 'Approver,Policy\n"Kim-Lee@example.com; omar@example.com",P-1')}
    assert cli("submit", a_request(id="A"), "--as", "rita@example.com", **env).code == 0
    assert cli("decide", "A", "approve", "--as", "UDANA", **env).code == 1
    decided = cli("decide", "A", "approve", "--as", "kim-lee@example.com", "--json", **env)
    assert decided.json["status"] == "APPROVED_AND_RECORDED"
    assert cli("replay", "A", **env).code == 0

    assert cli("evidence", "A", "--out", "a.json", **env).code == 0
    assert cli("verify", "a.json", **env).code == 0
    (policy,) = json.loads((tmp_path / "a.json").read_text())["policies"]
    assert policy["matrix"]["name"] == "approvals.csv"


def test_slack_calls_the_person_behind_an_address(office):
    bot = office.start(POLICY_DIR=str(folder(office.folder, "Approver,Policy\ndana@example.com,P-1")))
    card = bot.ask(SMALL)
    assert "<@UDANA>" in card.text
    bot.dana.click(card, "Approve")
    bot.slack.wait(bot.records)
