"""What people see. Each is a snapshot that never changes, so one kept from earlier is a stale screen."""

from dataclasses import dataclass, field
from functools import cached_property

from supplier_bot.sandbox.files import File
from supplier_bot.sandbox.forms import Value, initial_values
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.text import read_mrkdwn, visible_text


def with_ids(blocks: list[Json]) -> list[Json]:
    """Makes up every block_id and action_id that the app leaves out, as Slack does."""

    def named(element: Json, index: int = 0) -> Json:
        return element if element["type"] == "image" else {"action_id": f"auto-{index}", **element}

    def completed(block: Json, index: int) -> Json:
        parts: Json = {key: named(block[key]) for key in ("accessory", "element") if key in block}
        if block["type"] == "actions":
            parts["elements"] = [named(element, place) for place, element in enumerate(block["elements"])]
        return {"block_id": f"auto-{index}", **block, **parts}

    return [completed(block, index) for index, block in enumerate(blocks)]


def buttons_in(blocks: list[Json]) -> list[Json]:
    """Lists each button, with the id of its block."""
    return [
        {**element, "block_id": block["block_id"]}
        for block in with_ids(blocks)
        for element in (*block.get("elements", []), block.get("accessory", {}))
        if element.get("type") == "button"
    ]


@dataclass(frozen=True)
class Message:
    channel: str
    ts: str
    user: str
    fallback: str = ""
    blocks: list[Json] = field(default_factory=list, hash=False)
    thread_ts: str | None = None
    metadata: Json | None = field(default=None, hash=False)
    only_for: str | None = None
    """The one person who sees it, if it is ephemeral."""
    shared: tuple[File, ...] = ()

    @property
    def files(self) -> list[tuple[str, bytes]]:
        return [(file.name, file.data) for file in self.shared]

    @cached_property
    def text(self) -> str:
        return visible_text(self.blocks) if self.blocks else read_mrkdwn(self.fallback)

    @property
    def buttons(self) -> list[str]:
        return [button["text"]["text"] for button in buttons_in(self.blocks)]

    def __repr__(self) -> str:
        return f"Message({self.channel}/{self.ts}, {self.text!r}, buttons={self.buttons})"


@dataclass(frozen=True)
class Modal:
    """A modal, or the Home tab, which has no title."""

    view: Json

    @property
    def id(self) -> str:
        return str(self.view["id"])

    @property
    def title(self) -> str:
        return str(self.view.get("title", {}).get("text", ""))

    @property
    def blocks(self) -> list[Json]:
        return list(self.view["blocks"])

    @property
    def text(self) -> str:
        return visible_text(self.blocks)

    @property
    def buttons(self) -> list[str]:
        return [button["text"]["text"] for button in buttons_in(self.blocks)]

    @property
    def values(self) -> dict[str, Value]:
        return initial_values(self.view)
