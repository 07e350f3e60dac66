"""A real OpenID Connect provider on loopback. `make test` installs it, where there is npm."""

import re
import secrets
from pathlib import Path

import httpx

from tests.harness.servers import NotInstalled, program

FOLDER = Path(__file__).parent
CLIENT_SECRET = "quince+Secret:50%/with-32-characters"
"""It has characters that must be encoded on their way to the provider."""


class Provider:
    def __init__(self, cluster, web_url):
        """It is one of the cluster's processes, and ends with them."""
        if not (FOLDER / "node_modules" / "oidc-provider").exists():
            raise NotInstalled("oidc-provider is not installed: run `npm ci` in tests/harness/provider")
        command = program("node"), FOLDER / "server.js", CLIENT_SECRET, f"{web_url}/login/return"
        process = cluster.said(cluster.start("provider", command=command), "Serving")
        self.issuer = re.search(r"Serving (\S+)\.", process.log.read_text())[1]
        self._http = httpx.Client(base_url=self.issuer, timeout=60)
        self.variables = {
            "JOBNET_OIDC_ISSUER": self.issuer,
            "JOBNET_OIDC_CLIENT_ID": "jobnet",
            "JOBNET_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "JOBNET_WEB_URL": web_url,
        }

    def _control(self, **asked):
        return self._http.post("/control", json=asked).json()

    def person(self, name, groups, **claims):
        """Adds a person, and returns their subject, which is also what they enter in the provider's form."""
        subject = secrets.token_hex(8)
        self._control(people={subject: {"name": name, "groups": groups, **claims}})
        return subject

    def misbehave(self, **faults):
        """Replaces the faults that `server.js` commits, and drops the requests that it has left hanging."""
        self._control(faults=faults)

    def rotate_key(self):
        self._control(new_key=True)

    def hanging_requests(self):
        return self._control()["held"]
