"""The script that starts a job's Python process. It loads the worker's package, and none of the packages beside it."""

import os
import sys

_HERE = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [each for each in sys.path if each != _HERE]  # Its modules would hide others, such as `http`.

if "jobnet_worker" not in sys.modules:
    from importlib.util import module_from_spec, spec_from_file_location

    _spec = spec_from_file_location("jobnet_worker", os.path.normpath(os.path.join(_HERE, "..", "..", "__init__.py")))
    assert _spec and _spec.loader
    sys.modules[_spec.name] = module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[_spec.name])

if __name__ == "__main__":
    from jobnet_worker.runners.process.serving import main

    main(int(sys.argv[1]), sys.argv[2])
