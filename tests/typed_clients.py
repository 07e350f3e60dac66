"""Only mypy reads this. It reports an `ignore` that is not needed, so each one is a mistake that it catches."""

from typing import assert_type

from jobnet import AsyncClient, Client
from jobnet.django import submit_on_commit
from jobnet.views import Run, RunInFull


def blocking(client: Client) -> None:
    assert_type(client.submit("report", {"n": 1}, key="k"), Run)
    assert_type(client.wait("id", timeout=1), RunInFull)
    assert_type(client.acting("acme").runs(), list[Run])
    client.submit("report", parms={})  # type: ignore[call-arg]
    client.runs(state="faild")  # type: ignore[arg-type]
    client.sumbit("report")  # type: ignore[attr-defined]
    submit_on_commit("report", kye="k")  # type: ignore[call-arg]


async def awaited(client: AsyncClient) -> None:
    assert_type(await client.submit("report", {"n": 1}, key="k"), Run)
    assert_type(await client.wait("id", timeout=1), RunInFull)
    await client.submit("report", parms={})  # type: ignore[call-arg]
    await client.apply("jobs.yaml", dryrun=True)  # type: ignore[call-arg]
    client.pause("report")  # type: ignore[unused-coroutine]
