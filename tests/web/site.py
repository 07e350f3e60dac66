"""A cluster with a web server, and a tenant of its own for each test."""

import re
import secrets

import httpx
import yaml

from jobnet import Client


class Site:
    def __init__(self, cluster, port=0, env=None):
        self.cluster = cluster
        self.process = cluster.said(cluster.start("web", "--port", str(port), env=env), "Serving")
        port = re.search(r"port (\d+)\.", self.process.log.read_text())[1]
        self.url = f"http://127.0.0.1:{port}"
        self.root_token = cluster.client.token_create("admin", all_tenants=True, name="root").token

    def http(self, token=None):
        return httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=90
        )

    def browse(self, token):
        """As a browser without scripts, signed in."""
        with self.http() as http:
            cookies = http.get("/login", params={"token": token}).cookies
        return httpx.Client(
            base_url=self.url, headers={"Accept": "text/html"}, cookies=cookies, timeout=90, follow_redirects=True
        )

    def remote(self, tenant, token=None):
        return Client(tenant, url=self.url, token=token or self.root_token)

    def tenant(self, jobnets="{}", **top):
        """A direct client for a new tenant."""
        client = self.cluster.client.acting(f"t-{secrets.token_hex(4)}")
        client.apply(document(jobnets, **top))
        return client


def document(jobnets, **top):
    return {**top, "jobnets": yaml.load(jobnets, yaml.BaseLoader) if isinstance(jobnets, str) else jobnets}


def csrf_of(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]
