"""nginx, which ends TLS on loopback and gives its requests to several servers in turn."""

import socket
import tempfile
from pathlib import Path

from tests.harness.servers import Server, free_port, program

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  log_format served '$upstream_addr $request_method $uri'; access_log access.log served;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path unused; uwsgi_temp_path unused;
  scgi_temp_path unused;
  upstream web {{ {servers} }}
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {key};
    location / {{ proxy_pass http://web; proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto https; }}
  }}
}}
"""


class TlsProxy(Server):
    def __init__(self, urls, certificate, key):
        self.command = program("nginx")
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="jobnet-nginx-")), free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        servers = " ".join(f"server {url.removeprefix('http://')};" for url in urls)
        text = CONFIGURATION.format(servers=servers, port=self.port, certificate=certificate, key=key)
        (self.folder / "nginx.conf").write_text(text)

    def start(self):
        return self._launch([self.command, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def served(self):
        """Each request's server, method and path."""
        return [line.split(" ", 2) for line in (self.folder / "access.log").read_text().splitlines()]
