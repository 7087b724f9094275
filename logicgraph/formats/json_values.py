"""The values of JSON as the strings that facts are, and back."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from logicgraph.errors import CorpusError, Place

Record = dict[str, Any]
Attributes = dict[str, str]
dumps = partial(json.dumps, ensure_ascii=False)


def decoded(line: Place) -> Any:
    """The value of a line of JSON."""
    try:
        record = json.loads(line.text)
        if "\\u" in line.text:
            dumps(record).encode()  # an escape may stand for half a character
    except json.JSONDecodeError as error:
        cause, hint = f"this is not JSON: {error.msg}", "each graph must be on one line"
        raise CorpusError(cause, replace(line, column=error.colno), hint) from None
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"this JSON cannot be read: {error}", line) from None
    return record


def listed(record: Record, key: str, line: Place) -> list[Record]:
    """The objects under a key, which may be missing or null."""
    items = [] if record.get(key) is None else record[key]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise CorpusError(f'"{key}" must be a list of objects', line)
    return items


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
