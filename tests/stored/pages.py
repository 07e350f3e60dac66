"""The console of a rig, whose pages are fetched in this process and on the rig's clock."""

import html
import re

from starlette.testclient import TestClient

from jobnet import Client
from jobnet.web.app import create_app


def console(rig):
    """Returns an HTTP client that is signed in, and whose addresses are those of the tenant's pages."""
    served = Client("default")
    served.backend = rig.client.backend
    http = TestClient(create_app(served), base_url="http://testserver/t/default/")
    token = rig.client.token_create("viewer").token
    http.get("http://testserver/login", params={"token": token}, follow_redirects=False)
    return http


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def section(page, name):
    """Returns the markup of the section with that id, or nothing."""
    found = re.search(rf'<section[^>]* id="{name}".*?</section>', page, re.S)
    return found[0] if found else ""


def rows(page, name):
    """Returns the text of each row of a section's table, without its head."""
    return [text_of(row) for row in re.findall(r"<tr>.*?</tr>", section(page, name), re.S)[1:]]
