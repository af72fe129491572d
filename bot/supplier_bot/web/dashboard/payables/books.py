"""The Books page: alarms to close, matches to settle, and how the sync stands."""

from collections.abc import Callable

from fastapi import APIRouter, Response

from supplier_agent.domain.approval.people import Actor
from supplier_agent.payables.books.journal import keepers
from supplier_agent.service.books.alarms import CLOSERS
from supplier_agent.service.books.linking import Linking
from supplier_agent.text.errors import Denied, InputError, SetupError, SupplierError, Unavailable
from supplier_bot.web.dashboard.payables.sending import linking_of
from supplier_bot.web.dashboard.visits import Post, Poster, Visit, Visitor
from supplier_bot.wording.payables import alarms as words
from supplier_bot.wording.payables import books_sync
from supplier_bot.wording.payables.books_notes import limits

MOST = 50  # Of each list. The next ones move up as these are dealt with.
routes = APIRouter(prefix="/books")


@routes.get("")
def show(visit: Visitor) -> Response:
    return _page(visit)


@routes.post("/close")
def close(post: Poster) -> Response:
    def act(_: Linking) -> list[str]:
        alarm = post.site.parts.alarms.close(post.typed.get("alarm", ""), post.typed.get("reason", ""), post.caller)
        return [words.closed(alarm)]

    return _after(post, act)


@routes.post("/match")
def match(post: Poster) -> Response:
    def act(linking: Linking) -> list[str]:
        supplier = post.typed.get("supplier", "")
        if vendor := post.typed.get("vendor"):
            return [f"Linked to {linking.link(supplier, vendor, post.caller).name}."]
        return [f"The next sync creates {linking.create(supplier, post.caller, post.typed.get('name', ''))}."]

    return _after(post, act)


@routes.post("/dry-run")
def dry_run(post: Poster) -> Response:
    return _after(post, lambda linking: books_sync.lines(linking.sync.preview(post.caller, go_ahead=False)), dry=True)


@routes.post("/go-ahead")
def go_ahead(post: Poster) -> Response:
    def act(linking: Linking) -> list[str]:
        linking.sync.preview(post.caller)
        post.site.parts.queue.add("books_write", "now", {})
        return [f"The first sync is queued. From now on, syncs write to {linking.sync.books.name}."]

    return _after(post, act)


def _reader(visit: Visit) -> tuple[Linking, Actor]:
    return linking_of(visit), visit.site.parts.alarms.member(visit.caller)


def _after(post: Post, act: Callable[[Linking], list[str]], dry: bool = False) -> Response:
    linking, _ = _reader(post)
    post.count()
    try:
        lines = act(linking)
    except (Denied, InputError) as error:
        return _page(post, 400, error=str(error), typed=post.typed)
    except (SetupError, Unavailable) as error:
        return _page(post, 503, error=str(error), typed=post.typed)
    return _page(post, dry_run=lines) if dry else _page(post, done=" ".join(lines))


def _page(visit: Visit, status: int = 200, **said: object) -> Response:
    linking, actor = _reader(visit)
    parts, books = visit.site.parts, linking.sync.books
    board, has_payables = parts.alarms.board(), parts.directory.has_payables
    try:
        cannot = [*limits(books.name, books.abilities())]
    except SupplierError as fault:  # The alarms must be seen while the system is away.
        cannot = [f"What {books.name} can do is not known just now. {fault}"]
    return visit.page(
        "payables/books",
        status,
        system=books.name,
        alarms=board.open,
        closed=sorted(board.closed, key=lambda alarm: alarm.closed_at or alarm.raised_at, reverse=True),
        was_read=bool(board.watched),
        doubts=linking.doubts(),
        sync=linking.sync.status(),
        cannot=cannot if has_payables else [*cannot, words.unwatched(books.name, has_payables)],
        may_close=bool(actor.groups.intersection(CLOSERS)),
        may_match=keepers(parts.directory) in actor.groups,
        is_admin="admins" in actor.groups,
        words=words,
        most=MOST,
        **{"error": "", "done": "", "dry_run": [], "typed": {}} | said,
    )
