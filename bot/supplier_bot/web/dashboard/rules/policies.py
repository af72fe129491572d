"""The pages on which policy documents are added, reworded, replaced and removed."""

from pathlib import PurePosixPath, PureWindowsPath

from fastapi import APIRouter, Response

from supplier_agent.files.documents import MAX_FILE_BYTES
from supplier_agent.policy.drafts import Draft
from supplier_agent.policy.editing import Text, is_editable, new_policy, reworded, texts_of
from supplier_agent.policy.matrix.sheet import MATRIX_FILES
from supplier_agent.policy.pack import RULES_FILE
from supplier_agent.policy.prose import read_prose
from supplier_agent.text.errors import InputError, NotFound, SetupError
from supplier_bot.web.dashboard.rules.drafting import draft_page, edited, onward, opened
from supplier_bot.web.dashboard.visits import Post, Poster, Uploader, Visit, Visitor
from supplier_bot.web.downloads import download
from supplier_bot.web.pages import uploads

routes = APIRouter()


@routes.get("/rules/policies")
def show(visit: Visitor, draft: str = "") -> Response:
    return _page(visit, opened(visit, draft), {})


@routes.post("/rules/policies")
def change(post: Uploader, draft: str = "") -> Response:
    current = opened(post, draft)
    post.count()
    if post.too_large:
        return _page(post, current, post.typed, post.too_large)
    try:
        return onward(post, edited(post, current, _edits(post, current)), "policies")
    except InputError as error:
        return _page(post, current, post.typed, str(error))


@routes.get("/rules/file")
def fetch(visit: Visitor, name: str, draft: str = "", before: bool = False) -> Response:
    """Hands over one file. Whoever approves a change may read it too."""
    current = visit.site.parts.drafts.get(visit.caller, draft)
    files = current.before if before else current.files
    if name not in files:
        raise NotFound("The pack holds no such file. Check the address.")
    return download(PurePosixPath(name).name, files[name])


@routes.get("/rules/text")
def show_text(visit: Visitor, name: str, draft: str = "") -> Response:
    current = opened(visit, draft)
    return draft_page(visit, current, "text", findings=[], file=name, texts=texts_of(name, _data(current, name)))


@routes.post("/rules/text")
def reword(post: Poster, name: str, draft: str = "") -> Response:
    current, typed = opened(post, draft), post.typed
    post.count()
    data = _data(current, name)
    texts = [Text(old.title, typed.get(f"text-{at}", old.words)) for at, old in enumerate(texts_of(name, data))]
    try:
        new = reworded(name, data, [text.words for text in texts])
        current = current if new == data else edited(post, current, {name: new})
    except InputError as error:
        return draft_page(post, current, "text", str(error), findings=[], file=name, texts=texts)
    return onward(post, current, "questions" if name == RULES_FILE else "policies")


def _data(draft: Draft, name: str) -> bytes:
    if name not in draft.pack.files and name != RULES_FILE:
        raise NotFound("The pack holds no such file. Check the address.")
    return draft.files.get(name, b"")


def _documents(draft: Draft) -> list[str]:
    return sorted(draft.pack.files.keys() - {RULES_FILE, *MATRIX_FILES})


def _edits(post: Post, draft: Draft) -> dict[str, bytes | None]:
    typed, documents = post.typed, _documents(draft)
    edits: dict[str, bytes | None] = {name: None for name in documents if name == typed.get("remove")}
    for file in uploads(post.form, "files"):
        name = PureWindowsPath(file.name).name
        _check(name, file.data)
        namesakes = [each for each in documents if PurePosixPath(each).name.casefold() == name.casefold()]
        edits[namesakes[0] if len(namesakes) == 1 else name] = file.data
    if typed.get("title") or typed.get("words"):
        name, data = new_policy(typed.get("title", ""), typed.get("words", ""))
        if name in map(str.casefold, documents):
            raise InputError(f"The pack holds {name} already. Edit that, or give this policy another title.")
        edits[name] = data
    if not (edits or "go" in typed):
        raise InputError("Nothing was added. Choose a file, or write a policy.")
    return edits


def _check(name: str, data: bytes) -> None:
    """Refuses a file that gives no policy, so that no other kind of file gets into the pack by this form."""
    try:
        prose = read_prose({name: data})
    except SetupError as error:
        raise InputError(str(error)) from error
    if not prose.passages:
        raise InputError(" ".join(prose.skipped))


def _page(visit: Visit, draft: Draft, typed: dict[str, str], error: str = "") -> Response:
    return draft_page(
        visit,
        draft,
        "policies",
        error,
        documents={name: is_editable(name, draft.files[name]) for name in _documents(draft)},
        findings=visit.site.parts.drafts.rules.findings(draft),
        typed=typed,
        megabytes=MAX_FILE_BYTES // 10**6,
    )
