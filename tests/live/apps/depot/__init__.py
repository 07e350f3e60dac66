"""A Django project on PostgreSQL with Sentry, whose tasks and signal receivers write down what happens to them."""

import json
import os


def note(what, **values):
    with open(os.environ["DEPOT_NOTES"], "a") as notes:
        print(json.dumps({"on": os.environ["DEPOT_RUNS_ON"], "pid": os.getpid(), "what": what, **values}), file=notes)
