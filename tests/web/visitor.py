"""The dashboard in the test's own process, with no server and no browser."""

import re
from urllib.parse import urljoin

from fastapi import FastAPI
from fastapi.testclient import TestClient
from lxml import html

from supplier_bot.web.dashboard.app import dashboard_door


class Visitor:
    """A signed-in person, who fills in and sends a page's forms as a browser would."""

    def __init__(self, run, person):
        web = FastAPI()
        web.mount("/dashboard", dashboard_door(run.parts, run.dashboard_entry))
        self.client = TestClient(web, base_url="https://127.0.0.1/dashboard")
        self._show(self.client.post(f"/enter/{run.dashboard_entry.link(person).rpartition('/')[2]}"))
        self.token = {"_csrf": self.page.xpath("//input[@name='_csrf']/@value")[0]}

    def _show(self, response):
        self.response, self.status = response, response.status_code
        is_page = response.headers["content-type"].startswith("text/html")
        self.page = html.fromstring(response.text) if is_page else None
        return self

    @property
    def words(self):
        return re.sub(r"\s+", " ", self.page.find(".//main").text_content())

    @property
    def tabs(self):
        return self.page.xpath("//nav[@aria-label='Main']/a/text()")

    def open(self, path):
        return self._show(self.client.get(path))

    def follow(self, label):
        return self.open(urljoin(str(self.response.url), self._named("a", label).get("href")))

    def press(self, label, typed=None, files=None):
        """Sends the button's form, with `typed` over what it holds. `files` maps a name to (file name, bytes)."""
        button = self._named("button", label)
        form = next(button.iterancestors("form"))
        assert {*(typed or ()), *(files or ())} <= set(form.inputs.keys()), form.inputs.keys()
        data = dict(form.form_values()) | (typed or {})
        if button.get("name"):
            data[button.get("name")] = button.get("value", "")
        url = urljoin(str(self.response.url), button.get("formaction") or form.get("action", ""))
        if form.get("method") != "post":
            return self._show(self.client.get(url, params=data))
        return self._show(self.client.post(url, data=data, files=files))

    def _named(self, tag, label):
        found = [each for each in self.page.iter(tag) if label in (each.get("aria-label") or each.text_content())]
        assert found, f"no {tag} “{label}” in: {self.words}"
        return found[0]
