"""The routes of the Rules page."""

from fastapi import APIRouter

from supplier_bot.web.dashboard.rules import changes, policies, questions, table, trial

routes = APIRouter()
for module in (changes, table, policies, questions, trial):
    routes.include_router(module.routes)
