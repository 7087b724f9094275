"""Where tokens stand in the text of their sentence, which may differ from them in places.

Both are compared without their white space. The *letters* of a string are its other characters.
"""

import sys
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.tokens.surface import joined
from logicgraph.graph.arrays import Floats, Ids, Mask, run_starts

WHITE_SPACE = [*range(9, 14), 32, 0x85, 0xA0, 0x1680, *range(0x2000, 0x200B)]
WHITE_SPACE += [0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
"""The code points that `\\s` matches in Polars."""
WINDOW = 120
"""So many letters are compared at once, since the time for that grows with their square."""


class Aligned(NamedTuple):
    """Texts in pieces. Each is its `lead`, and then the other three of each token in turn."""

    leads: pl.Series
    """For each sentence, what precedes its first token."""
    spellings: pl.Series
    """What stands for each token."""
    surplus: pl.Series
    """What follows the token, and belongs to none."""
    gaps: pl.Series
    """The white space before the next token."""
    likeness: Floats
    """For each sentence, the share of the letters that its text and its tokens have in common."""


def letters_of(strings: pl.Series) -> pl.Series:
    return strings.str.replace_all(r"\s", "")


def code_points(text: str) -> Ids:
    return np.frombuffer(text.encode(f"utf-32-{sys.byteorder[0]}e"), np.uint32)


def is_white(text: str) -> Mask:
    return np.isin(code_points(text), WHITE_SPACE)


def stretches(text: str, begins: Ids, stops: Ids) -> pl.Series:
    """The parts of a text between pairs of offsets, none of which is its end.

    >>> stretches("née|", np.array([0, 1, 3]), np.array([2, 3, 3])).to_list()
    ['né', 'ée', '']
    """
    # Bytes are cut, since Polars would count the characters from the start each time.
    data = text.encode()
    offsets = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)
    begins, lengths = offsets[begins], (offsets[stops] - offsets[begins]).clip(0)
    parts = pl.repeat(data, len(begins)).bin.slice(pl.Series(begins), pl.Series(lengths))
    return pl.select(parts.cast(pl.String)).to_series()


def aligned(texts: pl.Series, forms: pl.Series, sentences: Ids) -> Aligned:
    """The text of each sentence, cut at the ends of its tokens.

    >>> forms = pl.Series(['"', "Go", '"', "on"])
    >>> found = aligned(pl.Series(["“Go”  on!"]), forms, sentences=np.zeros(4, int))
    >>> list(zip(found.spellings, found.surplus, found.gaps))
    [('“', '', ''), ('Go', '', ''), ('”', '', '  '), ('on', '!', '')]
    """
    starts, ends, likeness = _among_letters(letters_of(texts), letters_of(forms), sentences)
    # The texts as one string, in which a mark after each is the letter that it ends before.
    whole = (texts + "|").str.join("").item()
    places, is_empty = np.flatnonzero(~is_white(whole)), ends == starts
    starts, ends = places[starts], np.where(is_empty, places[starts], places[ends - 1] + 1)
    marks = np.cumsum(texts.str.len_chars().to_numpy().astype(int) + 1) - 1
    is_first = run_starts(sentences)
    stops = np.where(np.roll(is_first, -1), marks[sentences], np.roll(starts, -1))
    between = stretches(whole, ends, stops)
    surplus = between.str.strip_chars_end()
    gaps = between.str.strip_prefix(surplus)
    leads = stretches(whole, np.concatenate([[0], marks[:-1] + 1]), starts[is_first])
    return Aligned(leads, stretches(whole, starts, ends), surplus, gaps, likeness)


def _among_letters(texts: pl.Series, forms: pl.Series, sentences: Ids) -> tuple[Ids, Ids, Floats]:
    """Where each form starts and ends among the letters of all texts, with a mark after each."""
    lengths = forms.str.len_chars().to_numpy().astype(int)
    bounds = np.searchsorted(sentences, np.arange(len(texts) + 1))
    starts = np.cumsum(lengths) - lengths
    starts -= starts[bounds[:-1]][sentences]
    ends, spelt = starts + lengths, joined(forms, sentences)
    likeness = np.ones(len(texts))
    for sentence in (spelt != texts).arg_true():
        rows = slice(*bounds[sentence : sentence + 2])
        one, other = spelt[sentence], texts[sentence]
        places = np.array(list(_common_places(one, other)))
        common = sum(
            end - start
            for (start, there), (end, stop) in pairwise(places.tolist())
            if one[start:end] == other[there:stop]
        )
        likeness[sentence] = common / places.max()
        in_forms, in_text = places.T
        # Letters that only the text has are left between two tokens, by looking just inside each.
        starts[rows] = np.interp(starts[rows] + 1e-6, in_forms, in_text).round()
        ends[rows] = np.interp(ends[rows] - 1e-6, in_forms, in_text).round().clip(starts[rows])
    sizes = texts.str.len_chars().to_numpy().astype(int) + 1
    offsets = (np.cumsum(sizes) - sizes)[sentences]
    return starts + offsets, ends + offsets, likeness


def _common_places(one: str, other: str) -> Iterator[tuple[int, int]]:
    """The pairs of offsets at which the two strings begin, end, meet or part.

    >>> sorted(set(_common_places("colour", "color")))
    [(0, 0), (4, 4), (5, 4), (6, 5)]
    """
    yield (here := (0, 0))
    while here != (len(one), len(other)):
        windows = one[here[0] : here[0] + WINDOW], other[here[1] : here[1] + WINDOW]
        *blocks, _ = SequenceMatcher(None, *windows, autojunk=False).get_matching_blocks()
        if max(map(len, windows)) == WINDOW:  # late matches may be due to the end of the window
            blocks = blocks[:1] + [block for block in blocks[1:] if block.a < WINDOW // 2]
        steps = [(a + step, b + step) for a, b, size in blocks for step in (0, size)]
        steps = steps or [(len(windows[0]), len(windows[1]))]
        places = [(here[0] + a, here[1] + b) for a, b in steps]
        yield from places
        here = places[-1]
