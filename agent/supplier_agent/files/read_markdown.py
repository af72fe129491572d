"""Read Markdown as a person sees the rendered page: its words, without markup or link targets."""

import re
from collections.abc import Iterator

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from supplier_agent.files.decoding import decode
from supplier_agent.files.html import blocks
from supplier_agent.files.outline import Section, outline
from supplier_agent.text.errors import InputError, SetupError

MAX_LINES = 100_000

# What site generators add to Markdown: {{% alert title="Note" %}} and "## Heading {#anchor .class}".
_SHORTCODE = re.compile(r"\{\{[%<]((?:(?!\{\{[%<]).)*?)[%>]\}\}")
_CAPTION = re.compile(r'\b(?:title|summary)="([^"]*)"')
_ATTRIBUTES = re.compile(r"\{[#.][\w#. -]*\}")


def read_markdown(data: bytes, file: str) -> Iterator[Section]:
    source = _SHORTCODE.sub(lambda code: " ".join(_CAPTION.findall(code[1])), decode(data, file))
    if source.rstrip().count("\n") >= MAX_LINES:
        raise InputError(f"{file} has more than {MAX_LINES:,} lines; split it into smaller files.")
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").use(front_matter_plugin)
    tokens = parser.parse(_ATTRIBUTES.sub("", source).lstrip("\n"))
    title = _title(tokens[0].content, file) if tokens and tokens[0].type == "front_matter" else ""
    return outline(blocks(parser.renderer.render(tokens, parser.options, {})), file, title)


def _title(front_matter: str, file: str) -> str:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)  # Every value stays text, so "title: 2026" is a title.
    except (yaml.YAMLError, RecursionError) as exc:
        mark = getattr(exc, "problem_mark", None)
        raise SetupError(
            f"{file}, line {mark.line + 2 if mark else 1}: the front matter is not valid YAML. "
            "Put values that hold a colon in double quotes, or remove the block between the --- lines."
        ) from exc
    title = fields.get("title") if isinstance(fields, dict) else None
    return " ".join(title.split()) if isinstance(title, str) else ""
