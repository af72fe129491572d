"""A request that waits while the pack changes or breaks."""

from pathlib import Path

from tests.harness import SMALL, a_request, copy_pack


def edit(pack, old, new, file="approvals.csv"):
    rules = Path(pack, file)
    assert old in rules.read_text()
    rules.write_text(rules.read_text().replace(old, new))


def test_nothing_is_recorded_that_the_pack_in_force_would_block(cli, tmp_path):
    pack = copy_pack(tmp_path / "pack")
    env = {"POLICY_DIR": pack, "GROUP_ADMINS": "UADA"}
    edit(pack, ",not clear,", ",pending,")
    for name in ("Alder", "Birch"):
        cli("submit", a_request(supplier_name=name, id=name, sanctions_screening="hit"), "--as", "URITA", **env)
    edit(pack, ",pending,", ",not clear,")

    assert cli("decide", "Alder", "approve", "--as", "UDANA", "--json", **env).json["status"] == "BLOCKED"
    assert cli("reassess", "--as", "UDANA", **env).code == 1
    assert cli("reassess", "--as", "UADA", "--json", **env).json == [{"request_id": "Birch", "status": "BLOCKED"}]
    assert cli("reassess", "--as", "UADA", "--json", **env).json == []
    assert cli("reassess", "Cedar", "--as", "UADA", **env).code == 1


def test_admins_hear_which_requests_differ_and_a_broken_pack_stops_no_decision(office):
    office.env["POLICY_DIR"] = str(pack := copy_pack(office.folder / "pack"))
    bot = office.start()
    small, large = bot.ask(f"{SMALL} id=SMALL-1"), bot.ask()
    edit(pack, "Spend,50000", "Spend,500")
    told = bot.told(bot.ada, "would now differ").text
    assert ("SMALL-1" in told, "SUP-" in told) == (True, False)
    bot.ada.command("reassess")
    bot.told(bot.ada, "Being assessed again: SMALL-1")
    bot.slack.wait(lambda: bot.run.service.queries.case("SMALL-1").gate_status == "DIRECTOR_REVIEW_REQUIRED")
    bot.settle()

    bot.stop()
    edit(pack, "[[rule]]", "[[rule", "rules.toml")
    bot.start().told(bot.ada, "last good version stays in force")
    for card in (small, large):
        bot.dana.click(bot.slack.current(card), "Approve")
        bot.shows(card, "and recorded")
