"""Complete the OpenAPI schema with what the guard and the error handlers do."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from fewruns.schemas.problems import MEDIA_TYPE, Problem
from fewruns.schemas.runs import NewRuns

SCHEMA = "#/components/schemas/{model}"


def install(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        if "security" not in schema:
            _complete(schema)
        return schema

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(schema: dict[str, Any]) -> None:
    _, more = models_json_schema([(Problem, "serialization"), (NewRuns, "validation")], ref_template=SCHEMA)
    components = schema["components"]
    components["schemas"] |= more["$defs"]
    del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    problem = {"content": {MEDIA_TYPE: {"schema": {"$ref": SCHEMA.format(model="Problem")}}}}
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused. `type` and `detail` say why.", **problem}
            operation["responses"]["503"] = {"description": "Send it again after `Retry-After`.", **problem}
