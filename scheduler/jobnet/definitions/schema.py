"""A JSON Schema of the definition file, for editors. It checks keys and forms; only the reader checks meaning."""

from typing import Any

from jobnet.definitions.document_keys import DOCUMENT, JOBNET
from jobnet.definitions.job_keys import JOB
from jobnet.definitions.trigger_keys import CALENDAR, CONDITION, DURATION, TRIGGER

_SHARED = {
    "jobnet": JOBNET,
    "trigger": TRIGGER,
    "job": JOB,
    "calendar": CALENDAR,
    "event": CONDITION,
    "duration": DURATION,
}


def json_schema() -> dict[str, Any]:
    references = {id(shape.schema): f"#/definitions/{name}" for name, shape in _SHARED.items()}

    def copy(node: Any, *, top: bool = False) -> Any:
        if id(node) in references and not top:
            return {"$ref": references[id(node)]}
        if isinstance(node, dict):
            return {key: copy(value) for key, value in node.items()}
        return [copy(item) for item in node] if isinstance(node, list) else node

    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "jobnet definition file",
        **copy(DOCUMENT.schema),
        "definitions": {name: copy(shape.schema, top=True) for name, shape in _SHARED.items()},
    }
