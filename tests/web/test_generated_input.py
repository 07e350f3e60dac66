"""Schemathesis on every operation. No scheduler runs here, so no job that it defines runs and no channel is called."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from jobnet.client.table import OPERATIONS
from tests.harness.cluster import Cluster
from tests.web.site import Site

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "8"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
REPORT = "{report: {params: {n: 1}, triggers: {t: {at: '2090-01-01'}}, jobs: {a: {run: 'true'}}}}"


@pytest.fixture
def idle_site(tmp_path, database_url):
    """Its own, since `recover` may remove every token."""
    with Cluster(tmp_path, database_url) as cluster:
        yield Site(cluster)


def test_no_input_breaks_the_server_or_the_schema(idle_site):
    schema = schemathesis.openapi.from_url(f"{idle_site.url}/openapi.json")
    answered = set()

    def try_out(operation):
        client = idle_site.tenant(REPORT)
        headers = {"Authorization": f"Bearer {client.token_create('admin', all_tenants=True).token}"}
        known = {"tenant": client.tenant, "jobnet": "report", "run_id": client.submit("report").id}

        @seed(1)
        @settings(
            max_examples=EXAMPLES,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), st.integers(0, 4))
        def send(case, chance):
            # Made-up names all end in 404, so most requests get real ones.
            if chance < 4:
                case.path_parameters.update({name: known[name] for name in known if f"{{{name}}}" in operation.path})
            answered.add(
                (operation.label, case.call_and_validate(headers=headers, checks=CHECKS, timeout=90).status_code)
            )

        send()

    for operation in schema.get_all_operations():
        try_out(operation.ok())
    assert len({label for label, _ in answered}) == len(OPERATIONS)
    assert len({label for label, status in answered if status == 200}) > len(OPERATIONS) // 2
    assert "Traceback" not in idle_site.process.log.read_text()
