"""The clients of models and of other systems."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from supplier_agent.text.errors import SetupError
from supplier_bot.wiring.stores import Stores

if TYPE_CHECKING:
    from supplier_agent.diligence.company_registers.asking import Source
    from supplier_agent.diligence.company_registers.checks import Registers
    from supplier_agent.domain.books.system import Books
    from supplier_agent.evals.upload import Uploader
    from supplier_agent.model.gemini import Gemini
    from supplier_agent.model.tracing import Tracer
    from supplier_agent.policy.search.embedders import Embedder
    from supplier_agent.workflow.research import Researcher
    from supplier_bot.books.connection import BooksConnection
    from supplier_bot.mail.smtp import Smtp
    from supplier_bot.slack.api import SlackApi
    from supplier_bot.slack.seal_posts import SealPosts
    from supplier_bot.slack.workspace import SlackWorkspace


class Clients(Stores):
    @cached_property
    def gemini(self) -> Gemini | None:
        s = self.settings
        if not s.gemini_api_key:
            return None
        from supplier_agent.model.gemini import Gemini

        url, fallback = s.google_gemini_base_url, s.gemini_fallback_model
        return Gemini(s.gemini_api_key, s.gemini_model, url, s.gemini_deadline, fallback, meter=self.usage)

    @property
    def why_no_model(self) -> str:
        from supplier_agent.model.gemini import NO_KEY

        return "LOCAL_ONLY is on" if self.settings.local_only else NO_KEY

    @cached_property
    def researcher(self) -> Researcher | None:
        if not self.settings.tavily_api_key:
            return None
        from supplier_agent.workflow.research import Researcher

        return Researcher(self.settings.tavily_api_key, self.settings.tavily_base_url, self.gemini)

    @cached_property
    def embedder(self) -> Embedder | None:
        from supplier_agent.policy.search.embedders import GeminiEmbedder, LocalEmbedder

        if self.settings.embeddings == "off":
            return None
        if self.gemini and self.settings.embeddings == "auto":
            return GeminiEmbedder(self.gemini)
        return LocalEmbedder(self.settings.model_cache_dir)

    @cached_property
    def slack(self) -> SlackApi:
        from supplier_bot.slack.api import SlackApi

        return SlackApi(self.settings.slack_bot_token or "", self.settings.slack_api_url)

    @cached_property
    def workspace(self) -> SlackWorkspace:
        from supplier_bot.slack.workspace import SlackWorkspace

        return SlackWorkspace(self.slack)

    @cached_property
    def seal_posts(self) -> SealPosts | None:
        if not (self.settings.slack_bot_token and self.settings.approval_channel):
            return None
        from supplier_bot.slack.seal_posts import SealPosts

        return SealPosts(self.workspace, self.settings.approval_channel)

    @cached_property
    def smtp(self) -> Smtp | None:
        if not (self.settings.smtp_url and self.settings.mail_from):
            return None
        from supplier_bot.mail.smtp import Smtp

        return Smtp(self.settings.smtp_url, self.settings.mail_from)

    @cached_property
    def registers(self) -> Registers | None:
        s = self.settings
        if not (s.check_registers or s.companies_house_api_key):
            return None
        from supplier_agent.diligence.company_registers import checks, companies_house, gleif, vies

        sources: list[Source] = [vies.Vies(s.vies_url), gleif.Gleif(s.gleif_url)] if s.check_registers else []
        if s.companies_house_api_key:
            sources.append(companies_house.CompaniesHouse(s.companies_house_url, s.companies_house_api_key))
        return checks.Registers(sources, self.clock)

    @cached_property
    def books_connection(self) -> BooksConnection | None:
        s = self.settings
        if not s.books:
            return None
        from supplier_bot.books.connection import BooksConnection
        from supplier_bot.books.http import Line
        from supplier_bot.books.systems import system_named
        from supplier_bot.jobs.queue import Queue

        system = system_named(s.books, s.books_url)
        line, alert = Line(system.name), Queue(self.cases).alert
        self.cleanup.callback(line.close)
        app = (s.books_client_id, s.books_client_secret)
        return BooksConnection(system, line, *app, self.database, self.vault, self.clock, alert)

    @cached_property
    def books(self) -> Books | None:
        connection = self.books_connection
        return connection.system.client(connection.caller) if connection else None

    @cached_property
    def tracer(self) -> Tracer:
        from supplier_agent.model.tracing import Tracer

        s = self.settings
        tracer = Tracer(
            s.langsmith_tracing, s.langsmith_api_key, s.langsmith_endpoint, s.langsmith_project, s.langsmith_show_text
        )
        self.cleanup.callback(tracer.close)
        return tracer

    @cached_property
    def uploader(self) -> Uploader:
        from supplier_agent.evals.upload import Uploader

        s = self.settings
        if not s.langsmith_api_key:
            fix = "LOCAL_ONLY is on. Turn it off" if s.local_only else "LANGSMITH_API_KEY is not set. Set it"
            raise SetupError(f"Results cannot go to LangSmith, because {fix}, or leave out --upload.")
        return Uploader(s.langsmith_api_key, s.langsmith_endpoint, s.langsmith_project, s.langsmith_show_text)
