"""How far the tokens of a sentence spell its `# text`, letter for letter, and what follows each."""

from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.tokens.alignment import is_white, letters_of, stretches
from logicgraph.formats.tokens.marks import SPACE_AFTER, TEXT
from logicgraph.formats.tokens.surface import Surface
from logicgraph.graph.arrays import Ids, Mask, run_starts
from logicgraph.graph.shard import Shard


class Spelling:
    """Lays the `forms` of some sentences over their `texts`. Columns have a row per token.

    >>> forms = pl.Series(["Go", ",", "sit", "!"])
    >>> spelling = Spelling(pl.Series(["Go, sat!"]), forms, sentences=np.zeros(4, int))
    >>> spelling.fits.tolist(), spelling.gaps.to_list()
    ([True, True, False, False], ['', ' ', None, None])
    """

    def __init__(self, texts: pl.Series, forms: pl.Series, sentences: Ids) -> None:
        texts, self._forms = texts.str.normalize("NFC"), forms.str.normalize("NFC")
        self._sentences, self._firsts = sentences, np.searchsorted(sentences, sentences)
        self._is_last = np.diff(sentences, append=-1) != 0
        # The texts as one string, with a mark after each.
        self._whole = (texts + "|").str.join("").item()
        letters = np.flatnonzero(~is_white(self._whole))
        marks = np.cumsum(_lengths(texts) + 1) - 1
        self._marks = marks[sentences]
        # A token starts at the letter whose number in the text is that of its own first letter.
        counts = _lengths(letters_of(self._forms))
        offsets = np.cumsum(counts) - counts
        first_letters = np.searchsorted(letters, marks - _lengths(texts))[sentences]
        numbers = first_letters + offsets - offsets[self._firsts]
        self._starts = letters.take(numbers, mode="clip")
        self._ends = self._starts + _lengths(self._forms)
        self._stops = letters.take(np.searchsorted(letters, self._ends), mode="clip")
        """Where the white space after each token ends."""

    @cached_property
    def fits(self) -> Mask:
        """Whether the text has the token, and all before it. The last must also end the text."""
        found = stretches(self._whole, self._starts, np.minimum(self._ends, self._marks))
        goes_on = self._is_last & (self._stops != self._marks)
        is_wrong = (found != self._forms).to_numpy() | goes_on
        mistakes = np.cumsum(is_wrong)
        fits: Mask = mistakes == (mistakes - is_wrong)[self._firsts]
        return fits

    @property
    def is_spelt(self) -> Mask:
        """Whether all the tokens of its sentence fit."""
        return self.fits.compress(self._is_last).take(self._sentences)

    @cached_property
    def gaps(self) -> pl.Series:
        """The white space after a token that fits. The text does not show that of the last."""
        rows = np.flatnonzero(self.fits & ~self._is_last)
        gaps = stretches(self._whole, self._ends[rows], self._stops[rows])
        return pl.repeat(None, len(self.fits), dtype=pl.String, eager=True).scatter(rows, gaps)


def _lengths(strings: pl.Series) -> Ids:
    return strings.str.len_chars().to_numpy().astype(int)


def misfits(shard: Shard, graphs: Mask) -> Ids:
    """In each of these graphs, the first token whose form, or else mark, the text does not have."""
    surface = Surface.of(shard, graphs & shard.comment(TEXT).is_not_null().to_numpy())
    texts = shard.comment(TEXT).gather(shard.graph[surface.first[surface.is_first]])
    spelling = Spelling(texts, surface.forms, surface.sentences)
    is_mismarked = (spelling.gaps != "") == surface.values(SPACE_AFTER).is_not_null()
    is_wrong = np.where(spelling.is_spelt, is_mismarked.fill_null(False), ~spelling.fits)
    words = surface.first.compress(is_wrong)
    return words.compress(run_starts(shard.graph[words]))


def gaps_after(shard: Shard) -> tuple[Ids, pl.Series]:
    """Each token, and its gap. A multiword token counts only if it is a node."""
    (tokens, members), words = shard.members, shard.words
    nodes = np.arange(shard.size)
    nodes[members] = tokens
    nodes = nodes[words][run_starts(nodes[words])]
    is_first = run_starts(shard.graph[nodes])
    texts = shard.comment(TEXT).gather(shard.graph[nodes[is_first]]).fill_null("")
    forms = shard.strings("form", nodes).fill_null(NOTHING)
    return nodes, Spelling(texts, forms, np.cumsum(is_first) - 1).gaps
