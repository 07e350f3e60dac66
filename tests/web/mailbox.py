"""A mail server on loopback, which refuses the addresses in `dead`."""

import email.header
import socketserver
import threading
from collections import defaultdict


class Mailbox:
    def __init__(self):
        self.dead, self.subjects = set(), defaultdict(list)
        mailbox = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                self.wfile.write(b"220 ready\r\n")
                for line in self.rfile:
                    verb, answer = line[:4].upper(), b"250 ok"
                    if verb == b"RCPT":
                        address = line.decode().partition("<")[2].partition("@")[0]
                        answer = b"550 no such user" if address in mailbox.dead else answer
                    elif verb == b"DATA":
                        self.wfile.write(b"354 go on\r\n")
                        message = email.message_from_bytes(b"".join(iter(self.rfile.readline, b".\r\n")))
                        subject = email.header.make_header(email.header.decode_header(message["Subject"]))
                        mailbox.subjects[address].append(str(subject))
                    self.wfile.write(answer + b"\r\n")

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)

    def url(self, *names):
        to = ",".join(f"{name}@example.com" for name in names)
        return f"mailto://127.0.0.1:{self._server.server_address[1]}?from=jobnet@example.com&to={to}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
