"""Lists the commands in `--help` by who needs them."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Start here": "demo init doctor serve",
    "For requesters": "check submit list show answer amend withdraw signed",
    "For approvers": "decide tasks done dashboard supplier contract mail away back",
    "For whoever writes the rules": "policies changes eval reassess",
    "For finance": "renewals suspend reinstate correct details import export payments books sanctions rates",
    "For auditors": "audit verify evidence attachment verifier replay",
    "For IT": "backup restore move-to-postgres rebuild seal rotate-key tokens openapi mcp",
}
_WHOLE_SENTENCE = 200


class Contents(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:  # Typer keeps these two types private.
        width = max(map(len, self.commands))
        for heading, names in SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(_WHOLE_SENTENCE)) for name in names.split()
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)
