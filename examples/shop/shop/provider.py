"""A mock payment provider, which answers 429 to calls above its rates. `python -m shop.provider [PORT]` serves it."""

import json
import math
import sys
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, HTTPServer


class Rate:
    def __init__(self, calls: int, seconds: float) -> None:
        self._seconds = seconds
        self.latest = deque([-math.inf] * calls, maxlen=calls)

    def wait(self, now: float) -> float:
        return max(0, self.latest[0] + self._seconds - now)


class Provider:
    """It takes 5 calls in any second, and 10 for one customer in any minute."""

    def __init__(self) -> None:
        self._in_all = Rate(5, 1)
        self._by_customer: dict[int, Rate] = defaultdict(lambda: Rate(10, 60))

    def take(self, customer: int, now: float) -> float:
        """Returns 0 if it takes the call, or else the seconds until it would."""
        rates = self._in_all, self._by_customer[customer]
        if not (wait := max(rate.wait(now) for rate in rates)):
            for rate in rates:
                rate.latest.append(now)
        return wait


class Handler(BaseHTTPRequestHandler):
    provider = Provider()

    def do_POST(self) -> None:
        try:
            charge = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            customer, amount = int(charge["customer"]), charge["amount"]
        except (ValueError, TypeError, KeyError):
            self.send_error(400, "Send JSON with a customer and an amount")
            return
        wait = self.provider.take(customer, time.monotonic())
        print(f"{'Refused' if wait else 'Charged'} customer {customer}: {amount}", flush=True)
        self.send_response_only(429 if wait else 204)
        if wait:
            self.send_header("Retry-After", str(math.ceil(wait)))
        self.end_headers()


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8001), Handler)
    print(f"The provider is at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
