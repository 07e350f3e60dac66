"""The script that `record.py` runs on a release's code, so that all its imports are of that release.

It fills a database with `use(rig)` from the release's `write.py`, and then notes how the client answers that module's
`questions(client)`. If `use` returns the results of jobs that it left running, it notes those too.
"""

import json
import runpy
import sys
from contextlib import ExitStack
from pathlib import Path

import jobnet
from jobnet.views import to_json
from jobnet_worker.protocol.messages import encode
from tests.stored.conftest import Rig

assert Path(jobnet.__file__).is_relative_to(Path.cwd()), "Run it through tests.upgrade.record."
folder, url, name = sys.argv[1:]
story = runpy.run_path(f"{folder}/write.py")
with ExitStack() as stack, Path(folder, f"{name}.jsonl").open("w") as out:
    rig = Rig(url, stack)
    if running := story["use"](rig):
        Path(folder, f"{name}.running.jsonl").write_text("".join(f"{encode(each)}\n" for each in running))
    for tenant in story["TENANTS"]:
        client = rig.client.acting(tenant)
        for method, arguments, options in story["questions"](client):
            answer = json.loads(to_json(getattr(client, method)(*arguments, **options)))
            print(to_json([tenant, method, arguments, options, answer]), file=out)
