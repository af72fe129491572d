"""The page on which the matrix is edited as a table, or replaced by a file."""

from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

from fastapi import APIRouter, Response

from supplier_agent.domain.form.fields import NUMERIC, Field
from supplier_agent.domain.rules.assessment import Effect
from supplier_agent.domain.rules.rulebook import ROLES
from supplier_agent.files.decoding import ZIPPED
from supplier_agent.policy.check import Finding
from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.matrix.rows import HEADINGS, Meaning, read_matrix
from supplier_agent.policy.matrix.sheet import (
    MATRIX_CSV,
    MATRIX_FILES,
    MATRIX_XLSX,
    MAX_CELL_CHARS,
    MAX_COLUMNS,
    MatrixError,
    Sheet,
    read_sheet,
    write_sheet,
)
from supplier_agent.text.errors import InputError
from supplier_bot.web.dashboard.rules import grid
from supplier_bot.web.dashboard.rules.drafting import draft_page, edited, onward, opened, policy_menu, written_book
from supplier_bot.web.dashboard.visits import Post, Uploader, Visit, Visitor
from supplier_bot.web.pages import uploads

MAX_MENU_ENTRIES = 10_000  # In all rows together. Beyond it, the Policy cell suggests as one types.
_SHORT = ("from", "below", "stage", "count", "deadline_days", "valid_months", "repeat", "internal")
_LONG = ("policy", "message", "fix", "when", "notes")
_NO_MATRIX: dict[str, bytes | None] = dict.fromkeys(MATRIX_FILES)
routes = APIRouter()


@dataclass(frozen=True)
class Column:
    heading: str
    meaning: Meaning | None
    suggested: tuple[str, ...]

    @property
    def width(self) -> str:
        if isinstance(self.meaning, Field):
            return "short" if self.meaning.type in ("yesno", *NUMERIC) else ""
        if self.meaning in _LONG:
            return "long"
        return "short" if self.meaning in _SHORT else ""


@routes.get("/rules/table")
def show(visit: Visitor, draft: str = "") -> Response:
    current = opened(visit, draft)
    return _page(visit, current, grid.stored(current.pack))


@routes.post("/rules/table")
def save(post: Uploader, draft: str = "") -> Response:
    """Acts on a button of the table. Each saves it first, so that nothing typed is lost."""
    current, typed = opened(post, draft), post.typed
    post.count()
    sheet, do = grid.typed_sheet(typed), typed.get("do")
    if post.too_large:
        return _page(post, current, sheet, post.too_large)
    try:
        if do == "upload" or uploads(post.form, "file"):
            return onward(post, _uploaded(post, current), "table")
        if do == "column":
            sheet = _widened(sheet, typed.get("column", ""))
        current = _saved(post, current, sheet)
    except InputError as error:
        return _page(post, current, sheet, str(error))
    except MatrixError as error:
        return _page(post, current, sheet, " ".join(_refusal(error)))
    if sheet.rows:
        sheet = grid.stored(current.pack)
    if do == "row":
        return _page(post, current, grid.with_empty_row(sheet), added=True)
    return onward(post, current, "table") if sheet.rows or "go" in typed else _page(post, current, sheet)


def _refusal(error: MatrixError) -> list[str]:
    return [str(fault) if fault.row > 1 else fault.message for fault in error.faults[:5]]


def _widened(sheet: Sheet, heading: str) -> Sheet:
    if not heading.strip():
        raise InputError("No column was chosen. Choose one from the list, then press “Add the column”.")
    if len(sheet.header) >= MAX_COLUMNS:
        raise InputError(f"The table may have {MAX_COLUMNS} columns. Remove one first.")
    return grid.with_column(sheet, heading)


def _saved(post: Post, draft: Draft, sheet: Sheet) -> Draft:
    """Leaves the file alone if no cell differs, so that a workbook stays one."""
    if grid.same(sheet, grid.stored(draft.pack)):
        return draft
    if not sheet.rows:
        return edited(post, draft, _NO_MATRIX)
    data = write_sheet(sheet.header, sheet.rows.values())
    read_sheet(data, MATRIX_CSV)
    return edited(post, draft, _NO_MATRIX | {MATRIX_CSV: data})


def _uploaded(post: Post, draft: Draft) -> Draft:
    if not (files := uploads(post.form, "file")):
        raise InputError("No file was chosen. Choose a CSV or Excel file, then press “Replace the table”.")
    read_sheet(files[0].data, files[0].attachment.name)
    name = MATRIX_XLSX if files[0].data.startswith(ZIPPED) else MATRIX_CSV
    return edited(post, draft, _NO_MATRIX | {name: files[0].data})


def _suggested(meaning: Meaning | None, approvers: list[str], policies: dict[str, str]) -> tuple[str, ...]:
    if isinstance(meaning, Field):
        return ("yes", "no") if meaning.type == "yesno" else meaning.choices
    effects = [effect for effect in get_args(Effect) if effect != "ask"]
    known = {"by": approvers, "then": effects, "policy": policies, "repeat": ["yes"], "internal": ["yes"]}
    return tuple(known.get(meaning or "", ()))


def _page(visit: Visit, draft: Draft, sheet: Sheet, error: str = "", *, added: bool = False) -> Response:
    parts, policies = visit.site.parts, policy_menu(draft.pack)
    matrix = read_matrix(sheet, written_book(draft.pack))
    approvers = [name.replace("_", " ") for name in (*ROLES, *sorted(parts.directory.groups))]
    meanings = [matrix.meanings.get(at) for at in range(len(sheet.header))]
    columns = [Column(h, m, _suggested(m, approvers, policies)) for h, m in zip(sheet.header, meanings, strict=True)]
    findings = [] if error else parts.drafts.rules.findings(draft)
    placed: dict[tuple[int, int | None], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.file in MATRIX_FILES:
            placed[finding.line, finding.column].append(finding)
    fields = [field.label for field in matrix.book.facts if field not in meanings and field.type != "price"]
    return draft_page(
        visit,
        draft,
        "table",
        error,
        sheet=sheet if sheet.rows else grid.with_empty_row(sheet),
        columns=columns,
        findings=findings,
        placed=dict(placed),
        added=added,
        book=matrix.book,
        approvers=approvers,
        policies=policies,
        policy_is_menu=len(policies) * len(sheet.rows) <= MAX_MENU_ENTRIES,
        more_fields=sorted({"Department", *fields} - {*sheet.header}),
        more_columns=[heading for heading, key in HEADINGS.items() if key not in meanings],
        longest=MAX_CELL_CHARS,
    )
