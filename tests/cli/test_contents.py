import re

from typer.main import get_command

from supplier_bot.cli import program


def test_help_lists_every_command_once_and_a_newcomers_first(cli):
    sections = cli("--help").out.partition("Start here:")[2]
    listed = re.findall(r"(?m)^  ([a-z-]+) ", sections)
    assert listed[:4] == ["demo", "init", "doctor", "serve"]
    assert sorted(listed) == sorted(get_command(program()).commands)
    assert "..." not in sections


def test_the_version_is_printed(cli):
    told = cli("--version")
    assert (told.code, bool(re.fullmatch(r"supplier-bot \d+\.\d+\.\d+\n", told.out))) == (0, True)


def test_the_shell_completes_a_command(cli, monkeypatch):
    monkeypatch.setattr("__main__.__package__", None)  # Under `python -m`, the program would be named for pytest.
    told = cli(_SUPPLIER_BOT_COMPLETE="complete_bash", COMP_WORDS="supplier-bot doc", COMP_CWORD="1")
    assert told.out == "doctor\n"
