"""From text to a syntax tree in which every node knows its place."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from logicgraph.errors import Place, RuleError
from logicgraph.files import at_home, shipped_folder
from logicgraph.language.mistakes import explain

MAX_DEPTH = 150
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
TEMPLATE_PIECE = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})+\}|[^{}]+|.", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Source:
    """The text of a rule file or a pattern. It is `shipped` if it is part of the library."""

    path: str
    text: str = field(repr=False)
    shipped: bool = False

    def place(self, start: int, end: int) -> Place:
        line_start = self.text.rfind("\n", 0, start) + 1
        line_end = self.text.find("\n", start)
        line = self.text[line_start : line_end if line_end >= 0 else None]
        number = self.text.count("\n", 0, start) + 1
        return Place(self.path, number, line, start - line_start + 1, end - start)


@dataclass(frozen=True, eq=False)
class Syntax:
    """A rule of the grammar with its parts, or a token with its text. A part left out is `none`."""

    kind: str
    parts: tuple["Syntax", ...]
    text: str
    source: Source
    start: int
    end: int

    def __bool__(self) -> bool:
        return self.kind != "none"

    def walk(self) -> Iterator["Syntax"]:
        """This and all its parts at any depth, as they are written."""
        waiting = [self]
        while waiting:
            yield (syntax := waiting.pop())
            waiting += syntax.parts[::-1]

    @property
    def place(self) -> Place:
        return self.source.place(self.start, self.end)

    @property
    def written(self) -> str:
        return self.source.text[self.start : self.end]

    def error(self, cause: str, hint: str = "") -> RuleError:
        return RuleError(cause, self.place, hint)


@cache
def _parser() -> Lark:
    grammar = (shipped_folder("grammars") / "rules.lark").read_text(encoding="utf-8")
    starts = ["file", "query", "field"]
    return Lark(grammar, parser="lalr", start=starts, propagate_positions=True, cache=_tables())


def _tables() -> str | bool:
    """Where lark may keep its tables. They are a pickle, so nobody else may get at the folder."""
    folder = at_home(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "logicgraph"
    if os.name == "posix" and folder.is_absolute():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            if status.st_uid == os.geteuid() and not status.st_mode & 0o077:
                return str(folder / "parser-tables")
    return False


def parse(source: Source, start: str) -> Syntax:
    """The syntax tree of a whole source. `start` is `file`, `query` or `field`."""
    return _parse(source, start, source.text, 0)


def _parse(source: Source, start: str, text: str, offset: int) -> Syntax:
    """Parse a stretch of a source, such as a template's field, that begins at `offset`."""
    try:
        tree = (_shipped_tree if source.shipped else _parser().parse)(text, start)
        return _convert(tree, source, offset, 0)
    except UnexpectedInput as error:
        position, width = error.pos_in_stream or 0, 1
        if isinstance(error, UnexpectedToken):
            width = len(error.token)
            if error.token.type == "$END":
                position, width = error.token.end_pos or 0, 0
        accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
        expected = [_display_name(name) for name in accepted]
        cause, hint = explain(text[:position], text[position:] if width else "", width, expected)
        place = source.place(offset + position, offset + position + max(width, 1))
        raise RuleError(cause, place, hint) from None


@cache
def _shipped_tree(text: str, start: str) -> Tree[Token]:
    """The parse of a library file. It is cached, as most programs import the same few."""
    return _parser().parse(text, start)


def _display_name(terminal: str) -> str:
    """A keyword or a sign in backquotes, and any other terminal by its name."""
    if terminal == "$END":
        return terminal
    pattern = _parser().get_terminal(terminal).pattern
    return f"`{pattern.value}`" if pattern.type == "str" else terminal


def _convert(tree: Tree[Token] | Token | None, source: Source, offset: int, depth: int) -> Syntax:
    """A tree of lark's as `Syntax`, with strings unquoted and templates parsed."""
    if tree is None:
        return Syntax("none", (), "", source, offset, offset)
    if isinstance(tree, Token):
        start, end = offset + (tree.start_pos or 0), offset + (tree.end_pos or 0)
        if tree.type == "STRING":
            return _string(_unquote(tree), source, start, end)
        text = tree[1:] if tree.type == "SELECTOR" else str(tree)
        return Syntax(tree.type, (), _unquote(text) if text[0] == '"' else text, source, start, end)
    start, end = (0, 0) if tree.meta.empty else (tree.meta.start_pos, tree.meta.end_pos)
    if depth > MAX_DEPTH:
        place = source.place(offset + start, offset + start + 1)
        raise RuleError(f"the rule is nested more than {MAX_DEPTH // 3} deep", place)
    parts = tuple(_convert(child, source, offset, depth + 1) for child in tree.children)
    return Syntax(str(tree.data), parts, "", source, offset + start, offset + end)


def _unquote(token: str) -> str:
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[0]), token[1:-1])


def _string(text: str, source: Source, start: int, end: int) -> Syntax:
    """A `STRING`, or a `template` of strings and expressions if it has fields in braces."""
    parts: list[Syntax] = []
    for piece in TEMPLATE_PIECE.finditer(text):
        if piece[0] == "{":
            raise RuleError("a { is not closed", source.place(start, end), "a brace is written {{")
        if piece[0].startswith("{") and piece[0] != "{{":
            parts += _parse(source, "field", piece[0][1:-1], start + piece.start() + 2).parts
            if parts[-1].kind == "NAME":
                hint = "a field is like {X.lemma}; a brace is written {{"
                raise parts[-1].error(f"the field {piece[0]} reads no variable", hint)
        else:
            literal = piece[0][0] if piece[0] in ("{{", "}}") else piece[0]
            parts.append(Syntax("STRING", (), literal, source, start, end))
    if all(part.kind == "STRING" for part in parts):
        return Syntax("STRING", (), "".join(part.text for part in parts), source, start, end)
    return Syntax("template", tuple(parts), "", source, start, end)
