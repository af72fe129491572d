"""The page on which an owner lets a confidential supplier go to the books."""

from fastapi import APIRouter, HTTPException, Response

from supplier_agent.service.books.linking import Linking
from supplier_bot.web.dashboard.visits import Poster, Visit, Visitor

routes = APIRouter(prefix="/books/send/{request_id}")


@routes.get("")
def show(visit: Visitor, request_id: str) -> Response:
    return _page(visit, request_id)


@routes.post("")
def send(post: Poster, request_id: str) -> Response:
    post.count()
    linking_of(post).send(request_id, post.caller)
    return _page(post, request_id)


def linking_of(visit: Visit) -> Linking:
    if visit.site.parts.linking is None:
        raise HTTPException(404)
    return visit.site.parts.linking


def _page(visit: Visit, request_id: str) -> Response:
    linking = linking_of(visit)
    return visit.page("send", supplier=linking.kept_back(request_id, visit.caller), system=linking.sync.books.name)
