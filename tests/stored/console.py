"""The console of a rig, as a browser without scripts meets it."""

import asyncio
import re
from functools import cache
from html import unescape
from html.parser import HTMLParser

import httpx

from jobnet import Client
from jobnet.web.app import create_app


class _Forms(HTMLParser):
    """Each form that a page posts, as its address, its words and the fields that it would send untouched."""

    def __init__(self, page):
        super().__init__()
        self.found, self._form, self._select = [], None, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form" and given.get("method") == "post":
            self._form = given.get("action", ""), [], {}
            self.found.append(self._form)
        elif self._form and tag == "select":
            self._select = given["name"]
        elif self._form and tag == "option":
            self._form[2].setdefault(self._select, given.get("value", ""))
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            form = self.found[-1] if "form" in given else self._form
            (form[2] if form else {})[given["name"]] = given.get("value", "")

    def handle_data(self, data):
        if self._form:
            self._form[1].append(data.strip())

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None


@cache
def _app():
    """Making one takes longer than most tests do, so all share it."""
    client = Client("default")
    return client, create_app(client)


class Console:
    """`root` is signed in, and a leader takes each command as soon as it is woken."""

    def __init__(self, rig):
        (client, self._app), self._cookies = _app(), httpx.Cookies()
        client.backend = rig.client.backend
        rig.client.backend.wake = lambda _: rig.leader and rig.one_pass()
        self._request("GET", f"/login?token={rig.client.token_create('admin', all_tenants=True, name='root').token}")

    def _request(self, method, path, **keys):
        async def send():
            transport, html = httpx.ASGITransport(self._app), {"Accept": "text/html"}
            async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=html) as http:
                http.cookies = self._cookies
                answer = await http.request(method, path, follow_redirects=method == "POST", **keys)
                self._cookies = http.cookies
                return answer

        return asyncio.run(send())

    def page(self, path):
        answer = self._request("GET", f"/t/default/{path}")
        assert answer.status_code == 200, answer.text
        return answer.text

    def form(self, path, command, label=None, **typed):
        """Returns the page's first form for that command, or the first whose button says `label`, filled in."""
        for address, words, fields in _Forms(self.page(path)).found:
            if address.endswith(f"/do/{command}") and label in (None, *words):
                return address, fields | typed
        raise AssertionError(f"{path} has no form for {command} {label}.")

    def send(self, form):
        """Returns what the next page says was done, or None if the press is refused or asked about."""
        answer = self._request("POST", form[0], data=form[1])
        assert answer.status_code in (200, 400, 404, 409), answer.text
        self._last = form[0], answer.text
        return unescape(re.search(r'id="done".*?>(.*?)<', answer.text)[1]) if answer.status_code == 200 else None

    def question(self):
        """Returns the form that answers what the last press was asked."""
        address, page = self._last
        return address, next(fields for _, _, fields in _Forms(page).found if "confirmed" in fields)

    def press(self, *which, **typed):
        return self.send(self.form(*which, **typed))
