"""Why a jobnet did or did not run."""

from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.explanations import explain
from jobnet.client.operations.why import Why


def why(context: Context, jobnet: str, at: When | None, *, trigger: str | None) -> Why:
    return Why(*explain(context, jobnet, None if at is None else str(at), trigger))
