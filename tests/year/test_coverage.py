"""A new key or operation must be drawn by some story, or be listed here as having no bearing on scheduling."""

from functools import cache
from random import Random

from jobnet.client.table import OPERATIONS
from jobnet.definitions.schema import json_schema
from tests.year.draw import draw
from tests.year.names import Names
from tests.year.story import TENANT

KEYS_WITH_NO_BEARING = {
    "jobnet": "description notify.output",
    "trigger": "description",
    # What a worker executes, and how. The scheduler sees only the state in which an attempt ends.
    "job": "description call task http method headers body json args kwargs send env env_file expand_env cwd stdin "
    "shell warn_codes grace idle_timeout api",
    # Other ways to write down which days are closed.
    "calendar": "categories file division date_format encoding where dates years",
}
OPERATIONS_WITH_NO_BEARING = {
    *("definition", "export", "calendars", "history", "diff", "list", "jobnet", "overrides", "schedules", "logs"),
    *("rerun_plan", "outlook", "size", "nodes", "tenants", "status", "audit", "batch", "node_reload", "report"),
    *("token_create", "token_list", "token_revoke", "channel_set", "channel_list", "channel_delete"),
    *("grant_set", "grant_list", "grant_delete"),
}
SCHEMA = json_schema()
EVERYTHING = object()


@cache
def steps():
    return [(story["top"], verb, keys) for story in map(draw, range(1000)) for _, verb, keys in story["steps"]]


def keys_in(value, schema, path):
    """The schema's keys that a value has, each as a path from the nearest part that the schema names."""
    if "$ref" in schema:
        path = schema["$ref"].rpartition("/")[2]
        schema = SCHEMA["definitions"][path]
    for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from keys_in(value, each, path)
    for key, inner in schema.get("properties", {}).items():
        if value is EVERYTHING or (isinstance(value, dict) and key in value):
            # A plan has the keys of a jobnet.
            name = f"{path.removesuffix('.plans')}.{key}"
            yield name
            yield from keys_in(value if value is EVERYTHING else value[key], inner, name)
    for kind, part in ((dict, "additionalProperties"), (list, "items")):
        if isinstance(schema.get(part), dict) and (value is EVERYTHING or isinstance(value, kind)):
            for each in [value] if value is EVERYTHING else value.values() if kind is dict else value:
                yield from keys_in(each, schema[part], path)


def test_each_key_is_drawn_or_has_no_bearing():
    documents = [top | {"tenant": TENANT} | keys for top, verb, keys in steps() if verb == "apply"]
    for top, verb, keys in steps():
        if verb == "rename":
            names = Names().renamed((keys["jobnet"], keys.get("trigger")), "new")
            documents.append(top | {"jobnets": names.written({keys["jobnet"]: {"triggers": {"t": {}}}}, Random(0))})
    drawn = {key for document in documents for key in keys_in(document, SCHEMA, "document")}
    listed = {f"{part}.{key}" for part, keys in KEYS_WITH_NO_BEARING.items() for key in keys.split()}
    left = set(keys_in(EVERYTHING, SCHEMA, "document")) - drawn
    outermost = {key for key in left if not any(key.startswith(f"{other}.") for other in left)}
    assert outermost == listed


def test_each_operation_is_drawn_or_has_no_bearing():
    drawn = {"apply_documents" if verb == "apply" else verb for _, verb, _ in steps()}
    assert OPERATIONS.keys() - drawn == OPERATIONS_WITH_NO_BEARING
