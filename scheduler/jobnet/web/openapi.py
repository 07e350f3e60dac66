"""The OpenAPI document, from the signatures and docstrings of the operations."""

import inspect
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from jobnet import limits
from jobnet.client.operation import Operation
from jobnet.client.table import OPERATIONS
from jobnet.errors import OVER_HTTP
from jobnet.web.access import holder_of
from jobnet.web.api import PREFIX, TAKES_A_FILE

Json = dict[str, Any]

REFUSALS = {
    "400": "The request cannot be right as it stands.",
    "401": "The token is missing, unknown, revoked or expired.",
    "403": "The token is for another tenant, or its role, tags or grants do not allow this.",
    "404": "The tenant has no such thing.",
    "409": "The command does not fit the state that its subject is in.",
    "413": "The body is too large, or the answer would be.",
    "429": "The server is busy with other forecasts.",
    "503": "The database does not answer.",
}
_TEXT = {"type": "string"}
_NAME = _TEXT | {"minLength": 1, "maxLength": limits.NAME_LENGTH}


@cache
def document() -> Json:
    results, shared = TypeAdapter.json_schemas(
        [(name, "serialization", route.result) for name, route in OPERATIONS.items()],
        ref_template="#/components/schemas/{model}",
    )
    paths: dict[str, Json] = {}
    for name, route in OPERATIONS.items():
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _operation(
            route, results[name, "serialization"]
        )
    error = {
        "type": "object",
        "properties": {"detail": _TEXT, "code": {"enum": list(OVER_HTTP)}},
        "required": ["detail", "code"],
    }
    refusal = _content({"$ref": "#/components/schemas/Error"})
    return {
        "openapi": "3.1.0",
        "info": {"title": "jobnet", "version": version("jobnet")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"] | {"Error": error},
            "responses": {status: {"description": text, "content": refusal} for status, text in REFUSALS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _content(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _parameter(name: str, where: str, schema: Json, required: bool = False) -> Json:
    """Outside a body there is no null: an argument is left out instead."""
    kinds = [kind for kind in schema.get("anyOf", ()) if kind != {"type": "null"}]
    if kinds:
        schema = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    style = {"style": "deepObject", "explode": True} if schema.get("type") == "object" else {}
    return {"name": name, "in": where, "required": required, "schema": schema, **style}


def _operation(route: Operation[..., Any], result: Json) -> Json:
    schema = route.arguments.model_json_schema()
    in_path = ["tenant", *route.in_path]
    rest = {name: each for name, each in schema["properties"].items() if name not in in_path}
    required = [name for name in schema.get("required", ()) if name in rest]
    parameters = [_parameter(name, "path", _NAME, required=True) for name in in_path]
    done: Json = {"description": "Done.", "content": _content(result)}
    or_less = ", or a job's token" * route.by_jobs + ", or for a dry run viewer" * (route.name == TAKES_A_FILE)
    operation: Json = {
        "operationId": route.name.rstrip("_"),
        "summary": route.name.replace("_", " ").strip(),
        "description": f"{inspect.getdoc(route.function)}\n\nNeeds {holder_of(route.needs)}{or_less}.",
        "tags": [route.topic],
        "parameters": parameters,
        "responses": {"200": done} | {status: {"$ref": f"#/components/responses/{status}"} for status in REFUSALS},
    }
    if route.has_body:
        body = {"type": "object", "properties": rest, "required": required, "additionalProperties": False}
        operation["requestBody"] = {"required": bool(required), "content": _content(body)}
    else:
        parameters += [_parameter(name, "query", each, name in required) for name, each in rest.items()]
    if route.name == TAKES_A_FILE:
        operation["requestBody"]["content"]["application/yaml"] = {"schema": _TEXT}
        parameters += [_parameter(name, "query", each) for name, each in rest.items() if name not in required]
    if route.has_idempotency_key:
        parameters.append(_parameter("Idempotency-Key", "header", rest["key"]) | {"description": "Stands for `key`."})
    if route.has_pages:
        done["headers"] = {"Link": {"description": "The next page, if this one is full.", "schema": _TEXT}}
    return operation
