"""Changing the rules with a second person's approval, seen from two processes on one store."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from supplier_agent.domain.approval.actions import Approve
from supplier_agent.domain.approval.people import Caller
from supplier_agent.policy.pack import load_pack
from supplier_agent.text.errors import Denied, InputError, NotFound
from supplier_bot.jobs.notifier import notices_door
from supplier_bot.settings import load_settings
from supplier_bot.wiring import Runtime
from tests.harness import a_request, copy_pack

ADA, ABE, DANA, RILEY = (Caller(name, "terminal") for name in ("UADA", "UABE", "UDANA", "URILEY"))
GROUPS = {"GROUP_ADMINS": "UADA,UABE", "GROUP_DIRECTORS": "UDANA,UDEV", "GROUP_LEGAL": "UADA,UABE,ULEE"}
POLICY = "# Spend\n\nLimits have been $1,000, $2,000, $3,000, $4,000, $10,000, $50,000 and $90,000.\n"
RULES = """
[[rule]]
policy = "spend.md"
when = "annual_spend >= {limit}"
then = "approve"
by = ["{group}"]
"""


def rules(limit=50000, group="directors", more=""):
    return (RULES.format(limit=limit, group=group) + more).encode()


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pack").mkdir()
    (folder / "spend.md").write_text(POLICY)
    (folder / "rules.toml").write_bytes(rules())
    return folder


@pytest.fixture
def replica(tmp_path, monkeypatch, folder):
    monkeypatch.chdir(tmp_path)
    opened = []

    def open_one(**settings):
        for name, value in ({"EMBEDDINGS": "off", "POLICY_DIR": folder} | GROUPS | settings).items():
            monkeypatch.setenv(name, str(value))
        opened.append(Runtime(load_settings()))
        return opened[-1]

    yield open_one
    for run in opened:
        run.cleanup.close()


def propose(run, data, by=ADA):
    return run.drafts.propose(by, run.drafts.edit(by, "", {"rules.toml": data}).id, "The board asked.")


def submit(run, **changes):
    request_id = run.service.submit(a_request(**changes), RILEY).case.id
    run.finish(request_id)
    return request_id


def groups_of(assessment):
    return [step.groups for step in assessment.steps]


def test_a_draft_begun_on_one_replica_is_published_on_another_and_both_follow(replica, either_store, folder):
    one, two = replica(**either_store), replica(**either_store)
    request_id = submit(one, annual_spend_usd=60000)
    draft = one.drafts.edit(ADA, "", {"rules.toml": rules(group="legal")})
    draft = two.drafts.edit(ADA, draft.id, {"gifts.md": b"# Gifts\n\nNone.\n"})
    assert draft.edits == [("gifts.md", "added"), ("rules.toml", "changed")]
    assert draft.diff("rules.toml") == ['-by = ["directors"]', '+by = ["legal"]']
    assert groups_of(two.drafts.try_request(ADA, draft.id, a_request(annual_spend_usd=70000))) == [("legal",)]
    preview = two.drafts.preview(ADA, draft.id)
    assert (preview.ok, preview.past.changed, [each.request_id for each in preview.waiting]) == (True, 1, [request_id])

    change = one.drafts.propose(ADA, draft.id, "The board asked.")
    assert groups_of(one.check(a_request(annual_spend_usd=70000))) == [("directors",)]
    change = two.changes.approve(ABE, change.id)
    assert (change.status, change.decided_by, change.requests) == ("published", "UABE", (request_id,))
    assert groups_of(one.check(a_request(annual_spend_usd=70000))) == [("legal",)]
    assert (folder / "rules.toml").read_bytes() == rules()
    assert one.drafts.held == ""

    (folder / "rules.toml").write_bytes(rules(limit=900000))
    for run in (one, replica(**either_store)):
        assert run.live_pack.pack.version == draft.pack.version
        assert "the last approved change stays in force" in run.drafts.held
    assert two.drafts.from_folder(ADA).edits == [("gifts.md", "removed"), ("rules.toml", "changed")]


def test_only_another_admin_approves_and_never_the_proposers_delegate(replica):
    run = replica()
    change = propose(run, rules(10000))
    for caller, words in ((ADA, "your own change"), (DANA, "another admin"), (RILEY, "Only admins, directors")):
        with pytest.raises(Denied, match=words):
            run.changes.approve(caller, change.id)
    run.delegations.begin(run.directory.member(ADA), "UABE", None, datetime.now(UTC).date() + timedelta(3))
    with pytest.raises(Denied, match="whose delegate you are"):
        run.changes.approve(ABE, change.id)
    assert run.changes.approve(DANA, change.id).status == "published"


def test_a_change_ends_once_and_one_on_an_older_base_is_refused(replica):
    run = replica()
    unproposed = run.drafts.edit(ADA, "", {"rules.toml": rules(5)})
    first, second, third, fourth = (propose(run, rules(limit)) for limit in (1000, 2000, 3000, 4000))
    assert propose(run, rules(1000)) == first
    run.changes.decline(ABE, third.id, "Too low.")
    run.changes.withdraw(ADA, fourth.id)
    run.changes.approve(ABE, "c-1")
    assert [each.status for each in run.changes.all(DANA)] == ["withdrawn", "declined", "outdated", "published"]
    for change, words in ((first, "already published"), (second, "has changed since"), (third, "already declined")):
        with pytest.raises(Denied, match=words):
            run.changes.approve(ABE, change.id)
    with pytest.raises(Denied, match="has changed since"):
        run.drafts.propose(ADA, unproposed.id, "Late.")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../out.md": b"x"}, "cannot name a file"),
        ({"/out.md": b"x"}, "cannot name a file"),
        ({"spend.md/a.md": b"x"}, "the same name"),
        ({"run.exe": b"x"}, "does not read run.exe"),
        ({"rules.toml": None, "spend.md": None}, "no policies"),
        ({"rules.toml": rules(more="[details]\ncooling_off_hours = 0\n")}, r"\[details\] table"),
        ({"rules.toml": b"[[rule"}, "has a fault"),
        ({"spend.md": None}, "has a fault"),
        ({"RULES.TOML": rules()}, "nothing to propose"),
    ],
)
def test_a_bad_draft_is_refused_with_its_cause(replica, files, words):
    drafts = replica().drafts
    with pytest.raises(InputError, match=words):
        drafts.propose(ADA, drafts.edit(ADA, "", files).id, "Why not.")


def test_only_admins_draft_and_no_other_stored_file_passes_for_a_draft(replica):
    drafts = replica().drafts
    with pytest.raises(Denied):
        drafts.edit(DANA, "", {"a.md": b"x"})
    with pytest.raises(NotFound):
        drafts.get(ADA, drafts.edit(ADA, "", {"a.md": b"x"}).base)


@pytest.mark.parametrize("name", ["starter", "full"])
def test_a_shipped_packs_cases_pass_in_the_preview_and_its_download_is_the_same_pack(replica, tmp_path, name):
    copy = copy_pack(tmp_path / "p", name)
    groups = {f"GROUP_{group.upper()}": "UX" for group in load_pack(copy).gate.book.groups}
    drafts = replica(**groups | GROUPS, POLICY_DIR=copy).drafts
    cases = drafts.preview(ADA, "").cases
    assert len(cases) > 10
    assert [case for case in cases if not case.passed] == []
    zipfile.ZipFile(io.BytesIO(drafts.zipped(ADA))).extractall(tmp_path / "out")
    assert drafts.from_folder(ADA, tmp_path / "out/policies").edits == []


def test_failing_cases_can_be_rewritten_to_what_the_draft_gives(replica):
    drafts = replica().drafts
    case = {"name": "big", "request": a_request(annual_spend_usd=60000), "gate_status": "DIRECTOR_REVIEW_REQUIRED"}
    draft = drafts.edit(ADA, "", {"evals/a.jsonl": json.dumps(case).encode(), "rules.toml": rules(90000)})
    fault = "expected DIRECTOR_REVIEW_REQUIRED, got HUMAN_REVIEW_REQUIRED"
    assert drafts.preview(ADA, draft.id).cases == [("big", False, (fault,))]
    assert drafts.preview(ADA, drafts.accept_cases(ADA, draft.id).id).cases == [("big", True, ())]

    draft = drafts.edit(ADA, "", {"evals/a.jsonl": json.dumps(case | {"policy_id": "POL-SEC-001"}).encode()})
    fault = "the outcome is of the same kind, but now cites spend.md in place of POL-SEC-001"
    assert drafts.preview(ADA, draft.id).cases == [("big", False, (fault,))]


def approve(run, request_id, person):
    outcome = run.service.execute(request_id, Approve(digest=None), Caller(person, "terminal"))
    run.finish(request_id)
    return outcome.refusal


def test_nobody_decides_a_step_that_their_change_gave_them_on_a_request_that_waited(replica):
    run = replica()
    waited = submit(run)
    run.changes.approve(ABE, propose(run, rules(group="legal")).id)
    run.service.reassess(None, ADA)
    run.finish_all()
    later = submit(run, supplier_name="Larkspur Helpdesk")
    assert [approve(run, waited, person) for person in ("UADA", "UABE", "ULEE")] == ["own_change", "own_change", None]
    assert approve(run, later, "UADA") is None
    assert {run.cases.get(each).status for each in (waited, later)} == {"APPROVED_AND_RECORDED"}


def test_a_director_who_approves_a_change_keeps_the_step_that_they_had(replica):
    run = replica(GROUP_ADMINS="UADA")
    request_id = submit(run)
    change = run.changes.approve(DANA, propose(run, rules() + rules(group="legal") + b"stage = 2\n").id)
    run.service.reassess(None, ADA)
    run.finish_all()
    assert change.requests == (request_id,)
    assert [approve(run, request_id, person) for person in ("UDANA", "UADA")] == [None, "own_change"]


def test_a_typed_rate_that_moves_a_waiting_request_across_a_limit_is_seen(replica, folder):
    def in_euros(usd):
        rate = '[[rate]]\ncurrency = "{}"\nusd = {}\ndate = 2026-01-05\n'
        return b'currency = "EUR"\n' + rules(more=rate.format("EUR", 1) + rate.format("GBP", usd))

    (folder / "spend.md").write_text(POLICY.replace("$", "€"))
    (folder / "rules.toml").write_bytes(in_euros(1.1))
    run = replica()
    request_id = submit(run, annual_spend_usd="GBP 40000")
    for usd, moved in ((1.2, []), (1.3, [request_id])):
        assert run.changes.rerouted(ABE, propose(run, in_euros(usd))) == moved


def test_the_terminal_alone_can_download_propose_approve_and_audit(cli, folder, tmp_path):
    def run(*words):
        return cli(*words, POLICY_DIR=folder, **GROUPS)

    run("policies", "download", "mine")
    (tmp_path / "mine/rules.toml").write_bytes(rules(10000))
    assert "Give a reason" in run("policies", "propose", "mine", "--as", "UADA").err
    assert "C-1 waits for UABE" in run("policies", "propose", "mine", "--as", "UADA", "--reason", "Tighter.").out
    assert '+when = "annual_spend >= 10000"' in run("changes", "show", "C-1", "--as", "UABE").out
    assert run("changes", "approve", "C-1", "--as", "UADA").code == 1
    assert run("changes", "approve", "C-1", "--as", "UABE", "--json").json["status"] == "published"

    (folder / "rules.toml").write_text("[[broken")
    checked = run("policies", "check")
    assert (checked.code, "The policy folder was edited" in checked.err) == (0, True)
    assert run("check", a_request(annual_spend_usd=20000), "--json").json["gate_status"] == "DIRECTOR_REVIEW_REQUIRED"
    assert "In force is the last approved change" in run("doctor").out
    assert run("verify").code == 0
    assert run("audit", "--out", "report.html").code == 0
    report = (tmp_path / "report.html").read_text()
    assert "Tighter." in report
    assert "rules.toml (changed)" in report


def test_the_approver_is_told_with_a_link_and_the_proposer_hears_the_outcome(replica):
    run = replica()
    handlers = notices_door(run.parts, []).handlers

    def told(person):
        for job in run.jobs.claim({"replies": 9}):
            handlers[job.kind](job)
        return [(notice.line, notice.detail.split()[-1]) for notice in run.parts.notices.of(person, 9)]

    link = f"{run.public_url}/dashboard/changes/C-1"
    propose(run, rules(10000))
    assert told("UABE") == [("📝 A change of rules, C-1, waits for your approval", link)]
    assert told("UDANA") == []
    run.changes.decline(ABE, "C-1", "Too low.")
    assert told("UADA") == [("↩️ Your change of rules, C-1, was declined", link)]
