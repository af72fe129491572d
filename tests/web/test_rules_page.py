"""The Rules page, used as by an admin who cannot program."""

import io
import zipfile

import pytest
from openpyxl import Workbook

from supplier_agent.domain.approval.people import Caller
from supplier_agent.files.tables.table import TableFile
from supplier_bot import serve
from supplier_bot.settings import parse_settings
from supplier_bot.wiring import Runtime
from tests.browser import browser  # noqa: F401
from tests.harness import a_request
from tests.web.test_dashboard import enter, press, words  # noqa: F401
from tests.web.visitor import Visitor

ADA, BEA, DANA, RITA = (f"{name}@example.com" for name in ("ada", "bea", "dana", "rita"))
MATRIX = b"From,Below,Approver,Stage,Policy\n50k,,directors,1,POL-FIN-002\n"
STEPS = ("table", "policies", "questions", "try", "review")


@pytest.fixture
def run(tmp_path):
    env = {"DATA_DIR": str(tmp_path / "data"), "EMBEDDINGS": "off", "PORT": "0", "RATE_LIMIT_PER_MINUTE": "1000"}
    with Runtime(parse_settings(env | {"GROUP_DIRECTORS": DANA, "GROUP_ADMINS": f"{ADA},{BEA}"})) as run:
        yield run


@pytest.fixture
def ada(run):
    return Visitor(run, ADA).follow("Rules").follow("Change the rules")


def cell(visitor, heading, row):
    """Gives a cell's control, by its label."""
    (label,) = (each for each in visitor.page.iter("label") if each.text_content() == f"{heading}, row {row}")
    return label.for_element


def fill(visitor, row, **cells):
    return {cell(visitor, heading, row).name: value for heading, value in cells.items()}


def upload(visitor, data, name="matrix.csv"):
    return visitor.press("Replace the table", files={"file": (name, data)})


def test_a_threshold_is_moved_by_keyboard_on_a_phone_and_a_second_admin_publishes_it(run, enter):  # noqa: F811
    url = serve.start(run).url
    waiting = run.service.submit(a_request(annual_spend_usd=60000), Caller(RITA, "terminal")).case.id
    run.finish(waiting)
    ada, bea = (enter(f"{url}/dashboard/enter/{run.dashboard_entry.link(p).rpartition('/')[2]}") for p in (ADA, BEA))
    press(ada, "Rules", "link")
    assert "USD 50,000" in words(ada)
    press(ada, "Change the rules", "link")
    ada.get_by_label("From, row 3").fill("70k")
    with ada.expect_navigation():
        ada.get_by_label("From, row 3").press("Enter")
    assert "which POL-FIN-002" in words(ada)

    press(ada, "Change the policy's words")
    press(ada, "Edit policies.json", "link")
    policy = ada.get_by_label("POL-FIN-002")
    policy.fill(policy.input_value().replace("50,000", "70,000"))
    press(ada, "Questions and other rules")
    press(ada, "Try a request")
    press(ada, "Check and publish", "link")
    assert "1 of 1 request would have gone another way" in words(ada)
    assert "it needs an ordinary review, with the same approvers" in words(ada)
    ada.get_by_label("Why do the rules change?").fill("The board raised the limit.")
    press(ada, "Expect the new outcomes")
    assert "Expect the new outcomes" not in words(ada)
    press(ada, "Send for approval")
    assert f"It waits for {BEA}" in words(ada)

    press(bea, "Rules", "link")
    press(bea, "The board raised the limit.", "link")
    assert bea.locator("mark").all_inner_texts() == ["50000", "70k"]
    press(bea, "Approve and publish")
    press(bea, "Back to the rules", "link")
    assert "USD 70,000" in words(bea)
    press(bea, "Apply today's rules")
    run.finish(waiting)
    assert run.service.queries.case(waiting).assessed.assessment.gate_status == "HUMAN_REVIEW_REQUIRED"


def test_a_change_waits_on_the_first_page_of_whoever_may_decide_it(run, ada):
    upload(ada, MATRIX).press("Check and publish").press("Send for approval", {"reason": "Simpler."})
    for person in (ADA, DANA, RITA):
        assert "Nothing needs your decision" in Visitor(run, person).words
    bea = Visitor(run, BEA)
    assert "Nothing needs your decision" not in bea.words
    bea.follow("A change of rules: Simpler.").press("Approve and publish")
    assert "Nothing needs your decision" in bea.open("/").words


def test_the_table_offers_remedies_that_need_only_the_page(ada):
    titles = [option.text for option in cell(ada, "Policy", 2)]
    assert (len([t for t in titles if "Security review" in t]), titles[-1]) == (1, "The file policies.json")
    assert "only one heading" in upload(ada, b"Approver\nmanager\n").words
    upload(ada, b"Approver,Stage\nDepartment head,1\nbudget owner,1\n")
    assert ada.press("Remove the column Stage").status < 500
    upload(ada, b"Approver,Stage\nDepartment head,1\nbudget owner,1\n")
    assert "Type its people's mail addresses instead" in ada.words
    assert "Add a Department column" in ada.words
    ada.press("Add the column", fill(ada, 2, Approver="omar@example.com") | {"column": "Department"})
    assert "to mend" not in ada.press("Save and check", fill(ada, 2, Department="Sales")).words


def test_faults_stand_at_their_cells_and_nothing_typed_is_lost(ada):
    upload(ada, MATRIX).press("Add a row")
    ada.press("Add the column", fill(ada, 3, From="lots", Approver="<b>legal") | {"column": "Department"})
    assert [(cell(ada, h, 3).value, cell(ada, h, 3).get("aria-invalid")) for h in ("From", "Approver", "Stage")] == [
        ("lots", "true"),
        ("<b>legal", "true"),
        ("", None),
    ]
    assert not ada.page.xpath("//main//b")
    ada.press("Save and check", fill(ada, 3, From="", Approver="legal", Department="Sales"))
    assert "You can name manager, budget owner, admins, directors, or people by their mail addresses" in ada.words
    ada.press("Check and publish").follow("Go to it")
    ada.press("Try a request", fill(ada, 3, Approver="lee@example.com"))
    answers = {"annual_spend_usd": "5k", "department": "Sales"}
    assert ada.press("Try it", answers).status == 400
    assert "Stage 1: lee@example.com" in ada.press("Try it", {"handles_customer_data": "no"}).words

    ada.follow("Who approves").press("Remove row 2").press("Remove the column Stage")
    assert ada.follow("Download the saved").response.content.decode("utf-8-sig").splitlines() == [
        "From,Below,Department,Approver,Policy",
        ",,Sales,lee@example.com,",
    ]


def test_a_workbook_is_taken_and_stays_one_until_a_cell_changes(ada):
    book, saved = Workbook(), io.BytesIO()
    for row in (
        ["Our limits"],
        ["From", "Aprover kind", "Approver", "Policy"],
        [50000, "", "directors", "POL-FIN-002"],
    ):
        book.active.append(row)
    book.save(saved)
    upload(ada, saved.getvalue(), "Limits.xlsx").press("Save and check")
    assert ada.page.xpath("//a[contains(@href, 'approvals.xlsx')]")
    assert "This names no field" in ada.words
    assert "to mend" not in ada.press("Save and check", {"head-1": "Notes"}).words
    assert ada.page.xpath("//a[contains(@href, 'approvals.csv')]")

    ada.press("Replace the table", fill(ada, 2, Notes="Keep me"), {"file": ("notes.csv", b"Dear all,\nhello")})
    assert (ada.status, cell(ada, "Notes", 2).value) == (400, "Keep me")


def test_an_empty_table_can_be_started_and_a_long_one_saved(ada):
    upload(ada, MATRIX).press("Remove row 2").press("Add the column", {"column": "Deadline"})
    ada.press("Save and check", fill(ada, 2, Approver="manager", Deadline="3"))
    assert cell(ada, "Deadline", 2).value == "3"
    notes = b"Approver,Notes" + b",Notes" * 50 + b"\n" + b"directors\n" * 21
    assert upload(ada, notes).press("Save and check").status == 200


def test_a_department_that_is_no_choice_yet_is_added_on_the_page(ada):
    upload(ada, b"Department,Approver\nLegal,directors\n").press("Questions and other rules")
    ada.press("Who approves", {"label": "Department", "type": "choice", "choices": "Sales\r\nMarketing"})
    assert cell(ada, "Department", 2).get("aria-invalid")
    ada.press("Add a choice to “Department”").press("Save and check", {"currency": "pounds!", "label": "Kept"})
    assert (ada.status, ada.page.get_element_by_id("label").value) == (400, "Kept")
    edits = {"field-0-choices": "Sales\nLegal", "rule-0-remove": "yes", "clear_when": "supplier_total < 1k"}
    assert "to mend" not in ada.press("Who approves", edits | {"currency": "GBP", "label": ""}).words
    ada.press("Questions and other rules").follow("Edit rules.toml")
    assert "# Cited when no rule applies" in ada.words
    assert "not valid TOML" in ada.press("Save and check", {"text-0": "currency = "}).words
    assert [ada.open(f"/rules/{step}?{ada.response.url.query.decode()}").status for step in STEPS] == [200] * 5


def test_policies_are_written_replaced_and_removed_and_never_shown_as_pages(ada):
    ada.press("Policies").press("Add the policy", {"title": "Gifts", "words": "Declare each gift."})
    for name in ("page.html", "rules.toml", "approvals.csv", "empty.pdf"):
        assert ada.press("Upload", files={"files": (name, b"<script>1</script>")}).status == 400, name
    ada.press("Upload", files={"files": ("C:\\Users\\ada\\Gifts.md", b"# Gifts\n\nNone. <script>1</script>")})
    here = str(ada.response.url)
    file = ada.follow("Download gifts.md").response
    assert (file.content.endswith(b"</script>"), file.headers["content-disposition"][:10]) == (True, "attachment")
    assert not ada.open(here).press("Check and publish").page.xpath("//script")

    ada.open(here).press("Remove policies.json").press("Who approves")
    assert "The pack holds no policy POL-FIN-002" in ada.words
    assert "gifts.md#gifts" in cell(ada, "Policy", 3).value_options


def test_each_page_and_form_checks_who_asks(run, ada):
    upload(ada, MATRIX).press("Check and publish").press("Send for approval", {"reason": "Simpler."})
    assert "Approve and publish" not in ada.words
    bea, dana, rita = (Visitor(run, person) for person in (BEA, DANA, RITA))
    assert ["Rules" in each.tabs for each in (ada, dana, rita)] == [True, True, False]
    read = ("/rules", "/rules/download", "/rules/file?name=policies.json", "/changes/C-1")
    edit = [f"/rules/{step}" for step in (*STEPS, "text?name=policies.json")]
    assert {rita.open(path).status for path in (*read, *edit)} == {403}
    assert [{dana.open(path).status for path in paths} for paths in (read, edit)] == [{200}, {403}]
    for path in (*edit, "/rules/folder", "/rules/reassess", "/changes/C-1"):
        senders = ((rita, rita.token), (dana, dana.token), (bea, {}), (bea, ada.token))
        assert {who.client.post(path, data={"do": "approve"} | token).status_code for who, token in senders} == {403}
    assert ada.client.post("/changes/C-1", data={"do": "approve"} | ada.token).status_code == 403
    assert {ada.open(path).status for path in ("/changes/C-9", "/rules/table?draft=x", "/rules/file?name=x")} == {403}

    assert "Give a reason for declining" in bea.open("/changes/C-1").press("Decline").words
    assert f"Declined by {BEA}" in bea.press("Decline", {"comment": "Keep the blocks."}).words
    ada.open("/changes/C-1").follow("Go on with this draft").press("Check and publish")
    assert "Withdrawn" in ada.press("Send for approval", {"reason": "Again."}).press("Withdraw").words
    pack = zipfile.ZipFile(io.BytesIO(dana.open("/rules/download").response.content))
    assert b"Sanctions" in pack.read("policies/approvals.csv")


def test_a_change_of_managers_is_decided_on_the_same_page(run, ada):
    upload(ada, b"Approver,Policy\nmanager,POL-PRC-004\n").press("Check and publish")
    ada.press("Send for approval", {"reason": "Managers decide."})
    bea, admin = Visitor(run, BEA).open("/changes/C-1").press("Approve and publish"), Caller(ADA, "terminal")

    def load(manager):
        file = TableFile(f"Mail,Manager,Department\n{RITA},{manager},Sales\n".encode(), "people.csv")
        run.lists.load("people", file, admin, reason="A new team.")

    load("omar@example.com")
    waiting = run.service.submit(a_request(), Caller(RITA, "terminal")).case.id
    run.finish(waiting)
    load("lee@example.com")
    assert waiting in bea.open("/rules").follow("C-3, people").words
    assert f"Approved and published by {BEA}" in bea.press("Approve and publish").words
