"""From values back to the text of a rule, such that any string stays a string."""

import re

PLAIN_WORD = re.compile(r"[A-Za-z0-9_]+(?:[:@-][A-Za-z0-9_]+)*")
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*)*")
ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"})
BRACES = str.maketrans({"{": "{{", "}": "}}"})


def literal(text: str) -> str:
    """Text as a piece of a template."""
    return text.translate(BRACES)


def template(text: str) -> str:
    """A string whose braces mark fields."""
    return f'"{text.translate(ESCAPES)}"'


def word(text: str) -> str:
    """A constant as it is written in brackets.

    >>> print(word("nsubj:pass"), word("?"), word("{"))
    nsubj:pass "?" "{{"
    """
    return text if PLAIN_WORD.fullmatch(text) else template(literal(text))


def attribute(variable: str, name: str) -> str:
    """`X.name`, with the name in quotes if it needs them."""
    return f"{variable}.{name if PLAIN_NAME.fullmatch(name) else template(name)}"
