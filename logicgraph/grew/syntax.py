"""From Grew's text to a syntax tree, and the comments beside it."""

import re
from bisect import bisect_left
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from logicgraph.errors import RuleError, did_you_mean
from logicgraph.files import shipped_folder
from logicgraph.language.syntax import MAX_DEPTH, Source, Syntax

TERMINALS = {
    "$END": "the end",
    "ID": "a name",
    "LABEL": "a label",
    "LEXICON": "`#BEGIN`",
    "NUMBER": "a number",
    "ORDER": "a comparison",
    "PCRE": "a regular expression",
    "SIDE": "`:<`, `:>`",
    "STR": "a regular expression",
    "STRING": "a string",
}
UNCLOSED = {
    '"': "the string is not closed",
    "#BEGIN": "a lexicon follows its rule, and stands between the lines #BEGIN NAME and #END",
}
COMMENT = re.compile(r"%([^\n]*)|/\*(.*?)\*/", re.DOTALL)
WORD = re.compile(r"[\w.]+|\S")


@cache
def _parser() -> Lark:
    grammar = (shipped_folder("grammars") / "grew.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["text", "strategy"], propagate_positions=True)


def parse(source: Source, start: str) -> Syntax:
    """The syntax tree of a whole source. `start` is `text` or `strategy`."""
    try:
        return _convert(_parser().parse(source.text, start), source, 0)
    except UnexpectedInput as error:
        raise _explained(error, source) from None


def _explained(error: UnexpectedInput, source: Source) -> RuleError:
    position, found = error.pos_in_stream or 0, ""
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        position = len(source.text.rstrip())
    elif word := WORD.match(source.text, position):
        found = word[0]
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    *others, last = options = sorted(set(map(_display_name, accepted)))
    cause = f"unexpected `{found[:30]}`" if found else "the text ends too early"
    cause += f"; expected {', '.join(others)}{' or ' if others else ''}{last}"
    hints = [hint for start, hint in UNCLOSED.items() if source.text.startswith(start, position)]
    if "a string" not in options and found == '"':
        hints = []
    keywords = [option.strip("`") for option in options if re.fullmatch(r"`\w+`", option)]
    place = source.place(position, position + max(len(found), 1))
    return RuleError(cause, place, hints[0] if hints else did_you_mean(found, keywords))


def _display_name(terminal: str) -> str:
    return TERMINALS.get(terminal) or f"`{_parser().get_terminal(terminal).pattern.value}`"


def _convert(tree: Tree[Token] | Token | None, source: Source, depth: int) -> Syntax:
    """A tree of lark's as `Syntax`, with strings unquoted."""
    if tree is None:
        return Syntax("none", (), "", source, 0, 0)
    if isinstance(tree, Token):
        text = str(tree)
        if tree.type in ("STRING", "STR"):
            text = re.sub(r'\\([\\"])', r"\1", text[text.index('"') + 1 : -1])
        return Syntax(tree.type, (), text, source, tree.start_pos or 0, tree.end_pos or 0)
    start, end = (0, 0) if tree.meta.empty else (tree.meta.start_pos, tree.meta.end_pos)
    if depth > MAX_DEPTH // 3:
        raise RuleError(
            f"this is nested more than {depth - 1} deep", source.place(start, start + 1)
        )
    parts = tuple(_convert(child, source, depth + 1) for child in tree.children)
    return Syntax(str(tree.data), parts, "", source, start, end)


class Comments:
    """The comments of a text, which are handed out once each, from first to last."""

    def __init__(self, tree: Syntax) -> None:
        self._text = text = tree.source.text
        blanked = list(text)
        for token in (part for part in tree.walk() if part.kind.isupper()):
            blanked[token.start : token.end] = " " * (token.end - token.start)
        self._found = list(COMMENT.finditer("".join(blanked)))
        self._starts, self._taken = [comment.start() for comment in self._found], 0

    def before(self, position: int) -> list[str]:
        """The comments up to a position, without those that only draw a line."""
        first, self._taken = self._taken, max(self._taken, bisect_left(self._starts, position))
        found = (comment[1] or comment[2] or "" for comment in self._found[first : self._taken])
        texts = (line.lstrip("%").strip() for text in found for line in text.split("\n"))
        return [text for text in texts if any(map(str.isalnum, text))]

    def through(self, syntax: Syntax) -> list[str]:
        """The comments before and in some syntax, and the one that follows it on its line."""
        following = re.compile(r"[ \t,;]*%").match(self._text, syntax.end)
        return self.before(following.end() if following else syntax.end)
