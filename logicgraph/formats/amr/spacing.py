"""The white space between the roles of a PENMAN graph."""

import re
from statistics import mode
from typing import NamedTuple

from logicgraph.formats.amr.text import STRING, SYMBOL

_FIRST_INDENT = re.compile(r"(?m)^\(.*\n([ \t]*):")
_CONSTANT = re.compile(rf'(?<!\s)(\s*+):{SYMBOL}++\S*+ [-+"0-9]')
_ROLE = re.compile(rf"{STRING}|(?<!\s)(\s*+):")


class Style(NamedTuple):
    """How a file lays out its graphs. The default is that of the AMR Bank."""

    step: str | None = " " * 6
    """What a level adds to the indentation. None if a graph is one line."""
    has_inline_constants: bool = True

    @classmethod
    def of(cls, text: str) -> "Style":
        """The style that most graphs of a text have."""
        graphs = re.sub(r"(?m)^\ufeff?[ \t]*+#.*\n", "", text)
        steps, gaps = _FIRST_INDENT.findall(graphs), _CONSTANT.findall(graphs)
        is_inline = mode([*("\n" not in gap for gap in gaps), True])
        if steps:
            return cls(mode(steps), is_inline)
        return cls(None) if re.search(r":\S+ \(", graphs) else cls()


class Spacing:
    """The space before each role of a graph: as it was, or else as it or its file has it."""

    def __init__(self, body: str, style: Style, line_end: str) -> None:
        self.old = [found[1] for found in _ROLE.finditer(body) if found[1] is not None]
        """By the place of the role in the text."""
        indent = _FIRST_INDENT.match(body)
        self._style = style._replace(step=indent[1]) if indent else style
        self._line_end = line_end

    def new(self, indent: str, sisters: list[str], may_be_inline: bool) -> str:
        """The space before a role of a node that stands at this indentation."""
        if self._style.step is None or (may_be_inline and self._style.has_inline_constants):
            return " "
        on_a_line = (space for space in sisters if "\n" in space)
        return next(on_a_line, self._line_end + indent + self._style.step)
