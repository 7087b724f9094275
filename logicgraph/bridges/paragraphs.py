"""Raw text as the paragraphs that a parser gets, each with its place."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple


class Paragraph(NamedTuple):
    """Its words have one space between them, or parsers take white space for a word."""

    text: str
    starts: list[int]
    """Where each of its lines begins in the `text`."""
    lines: list[int]
    """The number of each."""

    def line_at(self, offset: int) -> int:
        return self.lines[bisect_right(self.starts, offset) - 1]


def paragraphs(text: str, by_line: bool) -> Iterator[Paragraph]:
    r"""An empty line ends a paragraph and, with `by_line`, every line does.

    >>> [tuple(paragraph) for paragraph in paragraphs("a  b\nc\n\nd", False)]
    [('a b c', [0, 4], [1, 2]), ('d', [0], [4])]
    """
    written = text.removeprefix("\ufeff").splitlines(keepends=True)
    # A form feed also ends a line here, but editors do not count it.
    numbers = accumulate((line.endswith(("\n", "\r")) for line in written), initial=1)
    lines = zip((" ".join(line.split()) for line in written), numbers, strict=False)
    for has_words, run in groupby(lines, lambda line: bool(line[0])):
        if has_words:
            stretch = list(run)
            yield from map(_joined, [[line] for line in stretch] if by_line else [stretch])


def _joined(lines: list[tuple[str, int]]) -> Paragraph:
    texts = [text for text, _ in lines]
    starts = accumulate((len(text) + 1 for text in texts[:-1]), initial=0)
    return Paragraph(" ".join(texts), list(starts), [number for _, number in lines])
