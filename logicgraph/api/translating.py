"""Grew's grammars and requests in our language."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from logicgraph.files import STANDARD_STREAM, Input, at_home
from logicgraph.grew import translation
from logicgraph.grew.grammar import decoded, read_file
from logicgraph.language.syntax import Source
from logicgraph.output.transaction import transaction


@dataclass(frozen=True)
class Translation:
    """The text of a rule file for `parse_rules`, or that of a pattern for `query`."""

    text: str
    _inputs: list[Input] = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def inputs(self) -> list[Input]:
        """The grammar, with all the files that it includes, imports and has lexicons in."""
        return self._inputs

    def write(self, path: str | Path, *, force: bool = False) -> None:
        with transaction(self, force=force) as output:
            output.write(path, self.text)


def translate(
    grew: str | Path,
    *,
    strategy: str | None = None,
    config: str = "ud",
    enhanced: bool | None = None,
) -> Translation:
    """A grammar or a request of Grew's, given as a file, as `-` or as the text itself.

    `strategy` is a name, by default `main`, or an expression such as `Onf(rule)`. `enhanced` says
    whether the corpus may have DEPS and empty nodes, which Grew matches like any others.

    >>> translate("pattern { V [upos=VERB]; V -[obj]-> O } without { V << O }").text
    'V[upos=VERB] -[obj]-> O, not V << O\\n'
    """
    if isinstance(grew, str) and _is_text(grew):
        source, inputs = Source("<text>", re.sub(r"\r\n?", "\n", grew)), []
    elif grew == STANDARD_STREAM:
        source, inputs = decoded("<stdin>", sys.stdin.buffer.read()), [Input.of(grew, "rules")]
    else:
        source, inputs = read_file(at_home(grew)), [Input.of(grew, "rules")]
    text, files = translation.translate(source, translation.Options(strategy, config, enhanced))
    return Translation(text, inputs + [Input.of(file, "rules") for file in files])


def _is_text(argument: str) -> bool:
    """Whether an argument is Grew's own text, which has a brace or a quote, and names no file."""
    try:
        return bool(re.search(r'[{"\n]', argument)) and not at_home(argument).is_file()
    except OSError:  # too long for the name of a file
        return True
