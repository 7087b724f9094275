"""Names, values and lines as a rule file has them.

In the text of a condition or an action, `SPACE` and `JOINT` mark where a long line may be broken.
"""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

from logicgraph.language import quoting

WIDTH, INDENT = 110, "    "
SPACE, JOINT = "\n", "\r"
"""A space, and nothing, unless the line ends there. Strings have neither, as both are escaped."""


@dataclass(frozen=True)
class Expression:
    """The text of something that is computed, such as `X.lemma`."""

    text: str


@dataclass(frozen=True)
class Value:
    """Constants and expressions, end to end."""

    pieces: tuple[str | Expression, ...]
    is_optional: bool = False
    """Whether it may be absent in a match that Grew would still rewrite."""

    @classmethod
    def of(cls, *pieces: "str | Expression | Value") -> "Value":
        flat = chain.from_iterable(p.pieces if isinstance(p, Value) else [p] for p in pieces)
        joined: list[str | Expression] = []
        for piece in filter(None, flat):
            if isinstance(piece, str) and joined and isinstance(joined[-1], str):
                joined[-1] += piece
            else:
                joined.append(piece)
        return cls(tuple(joined))

    @property
    def constant(self) -> str | None:
        """The text itself, if nothing in it is computed."""
        texts = [piece for piece in self.pieces if isinstance(piece, str)]
        return "".join(texts) if len(texts) == len(self.pieces) else None

    def __str__(self) -> str:
        match self.pieces:
            case [Expression(text)]:
                return text
        return self._template()

    def in_brackets(self) -> str:
        return self._template() if self.constant is None else word(self.constant)

    def _template(self) -> str:
        pieces = (
            quoting.literal(p) if isinstance(p, str) else f"{{{p.text}}}" for p in self.pieces
        )
        return quoting.template("".join(pieces))


def computed(text: str, is_optional: bool = False) -> Value:
    return Value((Expression(text),), is_optional)


def word(text: str) -> str:
    """A constant in brackets, where letters of any script need no quotes."""
    is_word = text.isalpha() and all(letter.isascii() or letter > "\xbf" for letter in text)
    return text if is_word else quoting.word(text)


def key(attribute: str) -> str:
    """The name of an attribute in brackets."""
    return quoting.attribute("", attribute)[1:]


def identifier(name: str) -> str:
    """A name of Grew's as that of a rule.

    >>> identifier("comp-obj"), identifier("l'un--b")
    ('comp-obj', 'l_un_b')
    """
    return re.sub(r"--+|^-|-$|[^\w-]", "_", name)


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is taken."""
    candidates = chain([name], (f"{name}{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def listed(items: Iterable[str]) -> str:
    return f",{SPACE}".join(items)


def brackets(items: Iterable[str]) -> str:
    return f"[{listed(items)}]"


def braces(conditions: Iterable[str]) -> str:
    return f"{{ {listed(conditions)} }}"


def either(branches: Sequence[Sequence[str]]) -> list[str]:
    """The conditions which say that those of one of the branches hold."""
    if not branches:
        return ["1 = 0"]
    if not all(branches):
        return []
    return list(branches[0]) if len(branches) == 1 else [f"{SPACE}or ".join(map(braces, branches))]


def flat(text: str) -> str:
    return text.replace(SPACE, " ").replace(JOINT, "")


def filled(items: Sequence[str], first: str, indent: str) -> list[str]:
    """Lines with as many whole items as fit. An item too long for any line is broken."""
    lines, is_empty = [first], True
    for item in items:
        if not is_empty and len(lines[-1]) + 1 + len(flat(item)) > WIDTH:
            lines, is_empty = [*lines, indent], True
        lines[-1] += "" if is_empty else " "
        for place, piece in enumerate(re.split(f"(?=[{SPACE}{JOINT}])", item)):
            if place and len(lines[-1]) + len(flat(piece)) > WIDTH:
                lines.append(indent + INDENT + flat(piece).lstrip())
            else:
                lines[-1] += flat(piece)
        is_empty = False
    return lines


def commented(comments: Iterable[str], indent: str) -> list[str]:
    margin = f"{indent}% "
    wrapper = textwrap.TextWrapper(
        WIDTH, margin, margin, break_long_words=False, break_on_hyphens=False
    )
    return [line for comment in comments for line in wrapper.wrap(comment)]


def annotated(lines: list[str], comments: Sequence[str], indent: str) -> list[str]:
    """Some lines with their comments: beside them if there is room, and else above."""
    if len(lines) == len(comments) == 1 and len(beside := f"{lines[0]}  % {comments[0]}") <= WIDTH:
        return [beside]
    return [*commented(comments, indent), *lines]


def punctuated(items: Sequence[str], end: str) -> list[str]:
    return [f"{item}," for item in items[:-1]] + [f"{item}{end}" for item in items[-1:]]
