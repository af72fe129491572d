"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from supplier_bot.cli import program
from tests.harness import copy_pack

ROOT = Path(__file__).parent.parent
NAMES = ("set-up", "requesters", "approvers", "rules", "month-end", "payables", "books", "reference/formats")
README = ROOT / "README.md"
PAGES = [README, *(ROOT / f"docs/{name}.md" for name in NAMES)]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = re.findall(r"\bsupplier-bot (.*)", "".join(examples(page, "sh")))
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_resolves(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', page.read_text("utf-8"))

    assert links
    assert [link for link in links if not resolves(page, link)] == []


def test_every_command_and_flag_exists():
    for words in (words for page in PAGES for words in commands(page)):
        command = get_command(program())
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {flag for parameter in command.params for flag in parameter.opts}

        assert {word for word in words if word.startswith("--")} <= flags


def test_the_example_rules_load(cli, tmp_path):
    rule, field, rest = examples(ROOT / "docs/rules.md", "toml")
    pack = copy_pack(tmp_path / "pack")
    default, _, spend = rule.partition("\n")
    (pack / "rules.toml").write_text("\n".join([default, rest, spend, field]))
    (pack / "approvals.csv").write_text(examples(ROOT / "docs/rules.md", "csv")[0])
    for file in (pack / "rules.toml", pack / "policies.json"):
        file.write_text(file.read_text().replace("USD 50,000", "GBP 50,000"))  # The example company counts in pounds.

    assert cli("policies", "check", pack, "--json", GROUP_FINANCE="UFELIX").json == {"ok": True, "findings": []}


def test_the_readme_leads_to_an_approval_under_ones_own_threshold(cli, tmp_path):
    assert cli("init", tmp_path).code == 0
    for name in ("approvals.csv", "policies.json"):
        file = tmp_path / "policies" / name
        file.write_text(file.read_text().replace("50000", "20000").replace("50,000", "20,000"))
    check, submit, decide = commands(README)[-3:]
    directors = {"GROUP_DIRECTORS": "dana@example.com"}

    assert cli(*check, **directors).code == 0
    submitted = cli(*submit, "--json", **directors).json
    assert submitted["gate_status"] == "DIRECTOR_REVIEW_REQUIRED"
    decide[1] = submitted["request_id"]
    assert cli(*decide, "--json", **directors).json["status"] == "APPROVED_AND_RECORDED"
