from tests.harness import copy_pack


def test_the_default_pack_passes(cli):
    result = cli("policies", "check")
    assert (result.code, result.out) == (0, "The policy pack has no faults.\n")


def test_an_edited_policy_fails_until_its_rule_follows(cli, tmp_path):
    pack = copy_pack(tmp_path / "pack")
    prose, rules = pack / "policies.json", pack / "approvals.csv"
    prose.write_text(prose.read_text().replace("50,000", "25,000"))
    result = cli("policies", "check", "--json", POLICY_DIR=pack)
    [finding] = result.json["findings"]
    assert (result.code, result.json["ok"], finding["file"]) == (1, False, "approvals.csv")
    assert "Spend,50000" in rules.read_text().splitlines()[finding["line"] - 1]

    rules.write_text(rules.read_text().replace("50000", "25000"))
    assert cli("policies", "check", pack).code == 0


def test_a_warning_alone_passes(cli, tmp_path):
    (tmp_path / "travel.md").write_text("Fly economy.")
    result = cli("policies", "check", ".")
    assert result.code == 0
    assert result.out.startswith("rules.toml:1: warning: ")


def test_an_absent_folder_is_bad_input(cli):
    result = cli("policies", "check", "absent")
    assert result.code == 2
    assert "absent is not a folder" in result.err


def test_a_policy_in_pounds_fails_until_its_rule_counts_in_pounds(cli, tmp_path):
    (tmp_path / "spend.md").write_text("A director approves £50,000 or more, and any term over 24 months.")

    def findings(when, head=""):
        rule = f'[[rule]]\npolicy = "spend.md"\nwhen = "{when} || term_months > 24"\nthen = "approve"\nby = "directors"'
        (tmp_path / "rules.toml").write_text(
            f'{head}\n{rule}\n[[rate]]\ncurrency = "GBP"\nusd = 1.27\ndate = 2020-01-01'
        )
        return [(each["level"], each["message"]) for each in cli("policies", "check", ".", "--json").json["findings"]]

    for when in ("annual_spend_usd >= 50000", "annual_spend >= 50000", "annual_spend_usd >= 63500"):
        [(level, message)] = findings(when)
        assert (level, 'says GBP 50,000. Set `currency = "GBP"`' in message) == ("error", True)
    assert findings("annual_spend >= 50000", 'currency = "GBP"') == []
    assert sorted(level for level, _ in findings("annual_spend_usd >= 50000", 'currency = "GBP"')) == [
        "error",
        "warning",
    ]
