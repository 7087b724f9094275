"""The values of JSON as the strings that facts are, and back."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

Record = dict[str, Any]
Attributes = dict[str, str]
dumps = partial(json.dumps, ensure_ascii=False)


def as_strings(record: Record) -> Attributes:
    """The values that are not null. What is no string becomes its JSON."""
    return {k: v if isinstance(v, str) else dumps(v) for k, v in record.items() if v is not None}


def like(old: Any, text: str) -> Any:
    """A new value as JSON of the old one's kind, such as a number, if it is read back as `text`."""
    if old is not None and not isinstance(old, str):
        with suppress(ValueError, RecursionError):
            new = json.loads(text)
            is_alike = type(new) is type(old) or {type(new), type(old)} == {int, float}
            if is_alike and dumps(new, allow_nan=False) == text:
                return new
    return text
