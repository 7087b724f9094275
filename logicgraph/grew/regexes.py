"""Grew's two kinds of regular expression in Rust's syntax. Both must match the whole value."""

import re
from dataclasses import dataclass, replace

import polars as pl

from logicgraph.language.builtins import regex
from logicgraph.language.syntax import Syntax

STR_PIECE = re.compile(r"\\.|\[\^?\]?[^\]]*\]|.", re.DOTALL)
STR_OPERATORS = {r"\|": "|", r"\(": "(", r"\)": ")", r"\b": r"\b"}
SPECIAL = r"\.+*?()|[]{}^$/"


@dataclass(frozen=True)
class Regex:
    pattern: str
    """Without its anchors."""
    flags: str = ""

    def __str__(self) -> str:
        """The expression in a rule, without the `.*` that an anchor is not needed for.

        >>> print(Regex(".*ing"), Regex("a|b", "i"), Regex(".*x.*"))
        /ing$/ /^(a|b)$/i /x/
        """
        pattern = f"({self.pattern})" if len(self.branches()) > 1 else self.pattern
        pattern = re.sub(r"^\^\.\*(?=[^?*+])", "", f"^{pattern}$")
        pattern = re.sub(r"(?<=[^\\])\.\*\$$", "", pattern)
        return f"/{pattern}/{self.flags}"

    def matches(self, text: str) -> bool:
        return bool(pl.Series([text]).str.contains(f"(?{self.flags}u)^(?:{self.pattern})$")[0])

    def branches(self) -> list[str]:
        """The pieces between the `|` that are outside all parentheses."""
        branches, depth = [""], 0
        for piece in re.findall(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|.", self.pattern):
            depth += (piece == "(") - (piece == ")")
            if piece == "|" and not depth:
                branches.append("")
            else:
                branches[-1] += piece
        return branches

    def words(self) -> list[str] | None:
        """The words that it matches, if it is just a list of them."""
        words = self.pattern.split("|")
        return words if not self.flags and all(re.fullmatch(r"\w+", w) for w in words) else None


def read_regex(token: Syntax) -> Regex:
    """The expression of a `re"…"` or a `/…/`. One that Rust cannot match is a `RuleError`."""
    if token.kind == "STR":
        found = Regex(_from_str(token))
    else:
        found = Regex(*token.text[1:].rsplit("/", 1))
    regex(replace(token, text=str(found)))
    return found


def escaped(text: str) -> str:
    return "".join(f"\\{sign}" if sign in SPECIAL else sign for sign in text).replace("\n", r"\n")


def _from_str(token: Syntax) -> str:
    """An expression in the syntax of OCaml's Str, where `(`, `|` and `{` stand for themselves."""
    pieces: list[str] = []
    for piece in STR_PIECE.findall(token.text):
        is_first = not pieces or pieces[-1] in ("(", "|", "^")
        if re.fullmatch(r"\\[1-9]", piece):
            raise token.error(f"the back-reference {piece} has no equivalent")
        if piece == "[":
            raise token.error("bad regular expression: a [ is not closed")
        if piece in STR_OPERATORS:
            pieces.append(STR_OPERATORS[piece])
        elif piece.startswith("["):
            negation, members = ("^", piece[2:-1]) if piece[1] == "^" else ("", piece[1:-1])
            pieces.append(f"[{negation}" + re.sub(r"([\\\[\]&~/])", r"\\\1", members) + "]")
        elif piece in ".^$" or (piece in "*+?" and not is_first):
            pieces.append(piece)
        else:
            pieces.append(escaped(piece[-1]))
    return "".join(pieces)


def slicing(start: int, stop: int | None) -> str | None:
    """A regular expression whose group is a slice of the text.

    >>> slicing(1, None), slicing(0, -1), slicing(2, 4), slicing(-3, None)
    ('^.?(.*)', '^(.*?).?$', '^.{0,2}(.{0,2})', '(.{0,3})$')
    """

    def at_most(count: int) -> str:
        return "" if count <= 0 else ".?" if count == 1 else f".{{0,{count}}}"

    if start >= 0 and stop is None:
        return f"^{at_most(start)}(.*)"
    if stop is None:
        return f"({at_most(-start)})$"
    if start >= 0:
        end = f"({at_most(stop - start)})" if stop >= 0 else f"(.*?){at_most(-stop)}$"
        return f"^{at_most(start)}{end}"
    if stop < 0:
        return f"({at_most(stop - start)}?){at_most(-stop)}$" if stop > start else "^()"
    return None
