"""`python -m tests.chaos.launcher SAFEGUARD ARGUMENT...` is the `jobnet` command without that safeguard."""

import sys

from jobnet.cli import main
from tests.chaos.mutations import MUTATIONS

if __name__ == "__main__":
    MUTATIONS[sys.argv.pop(1)]()
    main()
