"""Where things stand in a TOML file, which tomllib does not say."""

import re

Place = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""^[ \t]*\[\[[ \t]*"?(?P<table>[\w-]+)"?[ \t]*\]\]|^[ \t]*\[(?P<single>[\w-]+)\]"""
    r"""|^[ \t]*["']?(?P<key>[\w-]+)["']?[ \t]*="""
    r"""|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#.*""",
    re.MULTILINE,
)


class Lines:
    def __init__(self, text: str) -> None:
        self._lines: dict[Place, int] = {}
        counts: dict[str, int] = {}
        table: Place = ()
        line, position = 1, 0
        for token in _TOKEN.finditer(text):
            line, position = line + text.count("\n", position, token.start()), token.start()
            if name := token["table"] or token["single"]:
                counts[name] = counts.get(name, -1) + 1
                table = (name, counts[name])
                self._lines.setdefault((name,), line)
                self._lines[table] = line
            elif token["key"]:
                self._lines.setdefault((*table, token["key"]), line)

    def has(self, *place: str | int) -> bool:
        return place in self._lines

    def of(self, *place: str | int) -> int:
        """Return the line of a place such as ("rule", 0, "when"), or of the nearest thing that holds it."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)
