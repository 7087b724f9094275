"""What is written to a terminal, which a corpus may not command."""

import codecs
import io
import re
from typing import Any, BinaryIO

from logicgraph.errors import harmless

COLOUR = re.compile(r"(\x1b\[[0-9;]*m)")


class Screen(io.RawIOBase):
    """Passes text on without its control characters, but for the colours of a `coloured` one.

    >>> terminal = io.BytesIO()
    >>> _ = Screen(terminal, coloured=False).write(b"a\\x1b[31m\\r\\n")
    >>> terminal.getvalue().decode()
    'a�[31m\\n'
    """

    def __init__(self, terminal: BinaryIO, coloured: bool) -> None:
        self._terminal, self._coloured = terminal, coloured
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def isatty(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = self._decoder.decode(data).replace("\r", "")
        parts = COLOUR.split(text) if self._coloured else [text]
        parts[::2] = map(harmless, parts[::2])
        self._terminal.write("".join(parts).encode())
        return len(data)
