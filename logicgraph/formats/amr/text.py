"""Where the graphs and the comments of a PENMAN file stand, and the mistakes in it.

`penman` tells no positions, stops silently at stray text, and only logs a missing concept or value.
So those are looked for here, before it sees a graph.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
import penman

from logicgraph.errors import CorpusError, LimitError, Place
from logicgraph.formats.pieces import BYTE_ORDER_MARK, MAX_SENTENCE_BYTES, Cut, Text

Tree: TypeAlias = tuple[str, list[tuple[str, Any]]]
"""A variable and its branches, as `penman` has them: each a role and a text, or another tree."""
MAX_DEPTH = 300
SYMBOL = r'[^ \t\r\n\v\f"()/:~]'
STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_ALIGNMENT = r"~(?:[a-z]\.?)?[0-9]+(?:,[0-9]+)*"
_TOKEN = re.compile(
    rf"(?P<comment>(?<!{SYMBOL})#.*)|{STRING}|(?P<empty>\(\s*\))|(?P<bracket>[()])"
    rf"|(?P<concept>/(?=\s*[:()]))|(?P<value>:{SYMBOL}*+(?=(?:{_ALIGNMENT})?\s*[:)]))"
)
_MISTAKES = {
    "comment": "a comment within a graph, or a closing bracket is missing before it",
    "empty": "a node without a variable",
    "concept": "no concept follows this slash",
    "value": "this role has no value",
}
_LEAD = re.compile(rf"(?:[\s{BYTE_ORDER_MARK}]++|#.*+)*+")
_TAIL = re.compile(r"(?:[ \t]*#.*)?(?:\s*\n)?")
_PREAMBLE = re.compile(rf"{BYTE_ORDER_MARK}?(?:(?:[ \t]*#(?!.*::).*\n|[ \t\r]*\n)*[ \t\r]*\n)?")
_BETWEEN = re.compile(rb"(?m)^[ \t]*+(?!#).*\)\s*\n(?=(?:\s*+#.*+)*+\s*+\()")
_NO_BRACKETS = re.compile(rf"#(?<!{SYMBOL}#).*|\A{BYTE_ORDER_MARK}#.*|{STRING}".encode())
_JAMR = r"(?:node|edge|root)\t"
JAMR_LINE = re.compile(rf"(?<![^\n{BYTE_ORDER_MARK}])[ \t]*#[ \t]*::{_JAMR}.*\n")
"""A comment in which the aligner JAMR repeats a node or an edge, with the words that it is from."""
FIELD = re.compile(rf"(?m)(?<![^\s#])::(?!{_JAMR})(\S+)[ \t]*(.*?)(?=[ \t]+::\S|[ \t\r]*$)")
"""A name and its value in a comment, such as `::id lpp.1`."""


class Stretch(NamedTuple):
    """The text of one graph."""

    lead: str
    """The comments before it."""
    body: str
    tail: str
    place: Place

    def meta(self) -> dict[str, str]:
        fields = FIELD.findall(self.lead)
        return dict(fields) | dict(reversed(fields))  # the first of a name counts

    def place_of(self, offset: int, width: int = 1) -> Place:
        """The place of some characters of the body."""
        return _place(self.lead + self.body, len(self.lead) + offset, self.place, width)

    def tree(self) -> Tree:
        try:
            (tree,) = penman.iterparse(self.body.split("\n"))
        except penman.DecodeError as error:
            lines = self.body.split("\n")[: error.lineno - 1]
            place = self.place_of(sum(map(len, lines)) + len(lines) + error.offset)
            raise CorpusError(_in_plain_words(error.message), place) from None
        node: Tree = tree.node
        return node


def _in_plain_words(message: str) -> str:
    causes: Mapping[str, str] = {
        "Expected: ROLE": "expected a role such as :ARG0, or a closing bracket",
        "Expected: SYMBOL": "expected a variable, as in (d / dog)",
    }
    return causes.get(message, "expected a variable, a constant or a node after the role")


def between_graphs(text: Text, _: BinaryIO) -> Cut:
    """The `Boundary` of PENMAN: within a graph, no opening bracket follows a closing one."""
    end = max((found.end() for found in _BETWEEN.finditer(text.data)), default=0)
    if len(text.data) - end > MAX_SENTENCE_BYTES:
        cause = f"this graph does not end within {MAX_SENTENCE_BYTES // 2**20} MB"
        raise LimitError(cause, Place(text.path, text.line + text.data.count(b"\n", 0, end)))
    return Cut(text.data[:end], text.data[end:], _graph_count(text.data[:end]))


def _graph_count(data: bytes) -> int:
    r"""How many brackets close a graph.

    >>> _graph_count(b'# (no) graph\n(a / b :c (d / e) :f ")") (g / h)\n')
    2
    """
    text = np.frombuffer(_NO_BRACKETS.sub(b"", data), np.uint8)
    brackets = text[(text == ord("(")) | (text == ord(")"))]
    return int(np.count_nonzero(np.cumsum(np.where(brackets == ord("("), 1, -1)) == 0))


def preamble_of(text: str) -> str:
    """The comments at the top of a file that an empty line parts from the first graph."""
    return _matched(_PREAMBLE, text, 0)


def stretches_of(text: str, first: Place) -> Iterator[Stretch]:
    """The graphs of a text that begins at this place. The last has all that follows it."""
    start, line = 0, first.line
    while (opening := start + len(_matched(_LEAD, text, start))) < len(text):
        end = _end_of_graph(text, opening, first)
        rest = _matched(_LEAD, text, end)
        tail = rest if end + len(rest) == len(text) else _matched(_TAIL, text, end)
        yield Stretch(text[start:opening], text[opening:end], tail, replace(first, line=line))
        line += text.count("\n", start, start := end + len(tail))


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    found = pattern.match(text, start)
    return found[0] if found else ""


def _end_of_graph(text: str, opening: int, first: Place) -> int:
    if text[opening] != "(":
        is_bracket = text[opening] in "):"
        cause = "a closing bracket too many, here or before" if is_bracket else "this is no graph"
        hint = "" if is_bracket else "a graph begins with (, and a comment with #"
        raise CorpusError(cause, _place(text, opening, first), hint)
    depth = 0
    for token in _TOKEN.finditer(text, opening):
        if token.lastgroup == "bracket":
            depth += 1 if token[0] == "(" else -1
            if not depth:
                return token.end()
            if depth > MAX_DEPTH:
                cause = f"a graph may be nested {MAX_DEPTH} levels deep"
                raise LimitError(cause, _place(text, token.start(), first))
        elif token.lastgroup:
            place = _place(text, token.start(), first, len(token[0]))
            hint = f"the graph begins on line {_place(text, opening, first).line}"
            raise CorpusError(_MISTAKES[token.lastgroup], place, hint)
    raise CorpusError("this bracket is never closed", _place(text, opening, first))


def _place(text: str, offset: int, first: Place, width: int = 1) -> Place:
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : offset + 200].partition("\n")[0]
    return Place(
        first.path, first.line + text.count("\n", 0, start), line, offset - start + 1, width
    )


def without_alignment(atom: str) -> tuple[str, str]:
    """A concept, role or value, and its alignment with the words of the sentence.

    >>> without_alignment("dog~e.2"), without_alignment('"a~1"')
    (('dog', '~e.2'), ('"a~1"', ''))
    """
    if "~" not in atom or atom.endswith('"'):
        return atom, ""
    bare, sign, alignment = atom.rpartition("~")
    return bare, sign + alignment


def unquoted(atom: str) -> str:
    r"""The value of a constant. A string has the escapes of JSON, as in `penman`.

    >>> unquoted(r'"caf\u00e9\n"'), unquoted(r'"C:\data\new"')
    ('café\n', 'C:\\data\\new')
    """
    if not atom.startswith('"'):
        return atom
    try:
        return str(json.loads(atom, strict=False).encode().decode())  # refuses half a surrogate
    except ValueError:  # whoever wrote it meant the backslashes as they stand
        return re.sub(r'\\(["\\])', r"\1", atom[1:-1])


def quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)
