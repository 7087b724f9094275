"""What is wrong with brackets that did not scan. Only now are they read one by one."""

import re
from collections.abc import Iterator, Sequence

from logicgraph.errors import CorpusError, Place
from logicgraph.formats.pieces import Text, count_lines

TOKEN = re.compile(rb"[()]|[^\s()]+")
LINE = re.compile(rb"[^\r\n]*")
UNCLOSED = "this bracket is never closed"


def first_mistake(documents: Sequence[Text], plain: Sequence[bytes]) -> CorpusError:
    """`plain` has the texts as they were scanned."""
    return next(error for pair in zip(documents, plain, strict=True) for error in _mistakes(*pair))


def _mistakes(document: Text, data: bytes) -> Iterator[CorpusError]:
    tokens = list(TOKEN.finditer(data))
    kinds = "".join(token[0].decode() if token[0] in b"()" else "a" for token in tokens)
    starts: list[int] = []
    """The tokens that begin a tree."""

    def error(row: int, cause: str, hint: str = "") -> CorpusError:
        tree = document.tree + sum(start <= row for start in starts) - 1
        cause = f"tree {tree}: {cause}" if tree >= document.tree else cause
        return CorpusError(cause, _place(document, tokens[row]), hint)

    # A tree that is closed too early falls into pieces, and one that is not closed swallows the
    # next. So the margin says where trees begin: it is the column of the first.
    margin, depth = _column(data, tokens[0]) if tokens else 0, 0
    inside: list[int] = []
    """The brackets of the last tree that stand at the margin."""
    for row, kind in enumerate(kinds):
        after = kinds[row + 1 : row + 3]
        depth += {"(": 1, ")": -1, "a": 0}[kind]
        if kind == "(":
            at_margin = not starts or _column(data, tokens[row], margin) <= margin
            if depth == 1 and (at_margin or _alike(tokens, starts[-1], row)):
                starts.append(row)
                inside.clear()
            elif at_margin:
                inside.append(row)
            if after == "a)" or (after.startswith(")") and depth > 1):
                yield error(row, "this bracket holds neither a word nor a phrase")
            elif after.startswith("(") and depth > 1 and not _column(data, tokens[row], 0):
                yield error(starts[-1], UNCLOSED, _next_tree(document, tokens[row]))
        elif depth < 0:
            began = _place(document, tokens[starts[-1]]).line if starts else 0
            hint = f"the tree begins on line {began}" if began else ""
            yield error(row, "a closing bracket too many, here or earlier in the tree", hint)
        elif kind == "a" and depth == 0:
            yield error(row, "this text stands outside the brackets")
    if depth:
        hint = _next_tree(document, tokens[inside[0]]) if inside else "the file ends first"
        yield error(starts[-1], UNCLOSED, hint)


def _alike(tokens: Sequence[re.Match[bytes]], first: int, second: int) -> bool:
    """Whether two brackets have the same label, or none."""
    return second + 1 < len(tokens) and tokens[first + 1][0] == tokens[second + 1][0]


def _next_tree(document: Text, token: re.Match[bytes]) -> str:
    return f"the next tree seems to begin on line {_place(document, token).line}"


def _column(data: bytes, token: re.Match[bytes], most: int = 2**20) -> int:
    """From 0. It is not counted far beyond `most`."""
    before = data[max(token.start() - most - 1, 0) : token.start()]
    return len(before) - 1 - max(before.rfind(b"\n"), before.rfind(b"\r"))


def _place(document: Text, token: re.Match[bytes]) -> Place:
    data = document.data
    start = token.start() - _column(data, token, len(data))
    text = LINE.findall(data[start : token.end() + 1000])[0].decode(errors="ignore")
    column = len(data[start : token.start()].decode()) + 1
    line = document.line + count_lines(data[:start])
    return Place(document.path, line, text, column, len(token[0].decode()))
