"""A jobnet's `lock`, which names the parameters whose values each get a lock of their own."""

import json
import re
from hashlib import blake2b

from jobnet.definitions.names import check_name
from jobnet.definitions.params import Params, text_of
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted

LONGEST_VALUE = 120
_FIELD = re.compile(r"\{([^{}]*)\}")


def names_in(template: str) -> tuple[str, ...]:
    names = _FIELD.findall(template)
    if not names or re.search(r"[{}]", _FIELD.sub("", template)):
        raise BadInput(f'expected parameters in braces, such as "{{customer}}", found {quoted(template)}')
    return tuple(sorted({check_name(name.strip(), "parameter") for name in names}))


def value_of(names: tuple[str, ...], params: Params) -> str:
    """Readable, short enough for an index, and the same only for the same values."""
    text = " ".join(f"{name}={_word(text_of(params.get(name, '')))}" for name in names)
    if len(text) <= LONGEST_VALUE:
        return text
    return f"{text[: LONGEST_VALUE - 32]}#{blake2b(text.encode(), digest_size=16).hexdigest()}"


def _word(value: str) -> str:
    return value if re.fullmatch(r"[\w.@:/-]+", value) else json.dumps(value, ensure_ascii=False)
