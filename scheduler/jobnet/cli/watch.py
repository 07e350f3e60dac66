"""`python -m jobnet.cli.watch`: the watch for deadlines at risk, which the leading scheduler starts.

It is a process of its own, at a lower priority, so no forecast can hold up a firing. It reads the database's URL from
standard input, looks again after each further line, and ends when that closes.
"""

import os
import sys
import threading
import time

from jobnet.cli.logs import start_logging
from jobnet.settings import Settings
from jobnet.simulation.watch import Watch, logging_failure
from jobnet.store.database import Database
from jobnet_worker import linux

SHORTEST_REST_SECONDS, LONGEST_REST_SECONDS = 3, 30
REST_FOR_A_LOOK = 50


def main() -> None:
    linux.hide_from_own_user()
    os.nice(10)
    start_logging(Settings())
    watch, news = Watch(Database(sys.stdin.readline().rstrip("\n"))), threading.Event()

    def listen() -> None:
        for _ in sys.stdin:
            news.set()
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        news.clear()
        began = time.monotonic()
        logging_failure(watch.look)
        took = time.monotonic() - began
        time.sleep(min(took, SHORTEST_REST_SECONDS) + 0.2)  # Also in a storm of failures.
        news.wait(min(max(SHORTEST_REST_SECONDS, REST_FOR_A_LOOK * took), LONGEST_REST_SECONDS))


if __name__ == "__main__":
    main()
