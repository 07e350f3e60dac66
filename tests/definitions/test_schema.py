import json
import re
from pathlib import Path
from typing import Any

import pytest
import yaml
from jsonschema import Draft7Validator

from jobnet.definitions.document_keys import DOCUMENT_KEYS, JOBNET_KEYS
from jobnet.definitions.job_keys import JOB_KEYS
from jobnet.definitions.reader import Text, read
from jobnet.definitions.schema import json_schema
from jobnet.definitions.trigger_keys import CALENDAR, TRIGGER_KEYS
from tests.definitions.inputs import EVERYTHING, jobnet

ROOT = Path(__file__).parents[2]
VALIDATOR = Draft7Validator(json_schema())


def accepted_documents(text: str) -> int:
    """How many definitions the text holds. They are loaded as an editor would, with numbers and booleans as such."""
    documents = json.loads(json.dumps(list(yaml.safe_load_all(text)), default=str))
    definitions = [each for each in documents if isinstance(each, dict) and "jobnets" in each]
    for definition in definitions:
        VALIDATOR.validate(definition)
    return len(definitions)


def test_it_accepts_every_key_as_typed_and_as_exported() -> None:
    Draft7Validator.check_schema(json_schema())
    assert accepted_documents(EVERYTHING) == 1
    assert VALIDATOR.is_valid(read([Text(EVERYTHING)]).documents()[0])


@pytest.mark.parametrize("page", ["definitions.md", "business-days.md"])
def test_it_accepts_the_examples_in_the_docs(page: str) -> None:
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert sum(map(accepted_documents, examples)) >= 3


def test_the_reference_names_every_key() -> None:
    reference = (ROOT / "docs" / "definitions.md").read_text()
    keys = {*DOCUMENT_KEYS, *JOBNET_KEYS, *TRIGGER_KEYS, *JOB_KEYS, *CALENDAR.schema["properties"]}
    assert {key for key in keys if not re.search(f"`{key}[`:]", reference)} == set()


@pytest.mark.parametrize(
    "keys",
    [
        {"overlap": "skp"},
        {"prority": 1},
        {"priority": "high"},
        {"notify": {"when": "error"}},
        {"jobs": {"a b": {"run": "x"}}},
        {"jobs": {"a": {"run": "x", "timeout": 60}}},
        {"jobs": {"a": {"run": "x", "retries": -1}}},
        {"jobs": {"a": {"run": "x", "hold": "maybe"}}},
        {"jobs": {"a": {"run": "x", "when": {"error": "stop"}}}},
        {"jobs": {"a": {"http": "example.com"}}},
        {"jobs": {"a": {"wait_for": {"signal": "a", "file": "b"}}}},
        {"triggers": {"t": {"cron": "0 9 *"}}},
        {"triggers": {"t": {"datetime": {"weekdays": "someday"}}}},
    ],
)
def test_it_refuses_mistakes(keys: dict[str, Any]) -> None:
    assert not VALIDATOR.is_valid(jobnet(**keys))
