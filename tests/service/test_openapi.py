"""Requests generated from the OpenAPI schema get no server error, and answers that match the schema."""

import os
import re
from contextlib import suppress

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.specs import FILLING, linear

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FEWRUNS_TEST_EXAMPLES", 6))


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_generated_requests_are_answered_as_the_schema_says(server, http, create, mode):
    campaign = create(**FILLING, surrogate={"method": "chaos", "degree": 1})
    for run in campaign.ask(14)[2:]:
        run.tell(linear(run.inputs))
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 20

    def exercise(operation):
        @seed(0)
        @settings(
            max_examples=EXAMPLES,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            # Random names would only ever meet 404.
            known = {"name": campaign.name, "id": len(repr(case.body)) % 14 + 1}
            case.path_parameters = {name: known.get(name, value) for name, value in case.path_parameters.items()}
            response = case.call(base_url=server.url, headers={"Authorization": f"Bearer {server.token}"})
            case.validate_response(response, checks=CHECKS)

        send()

    for operation in sorted(operations, key=lambda it: ["get", "post", "patch", "delete"].index(it.method)):
        with suppress(Unsatisfiable):  # A route with no parameters has no invalid request.
            exercise(operation)


def test_the_reference_page_needs_no_network(http):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
    assert addresses
    assert all(address.startswith("/") and http.get(address).is_success for address in addresses)
