"""Pairs the tokens of some sentences with those that they had, and so finds the gaps that stay."""

import numpy as np

from logicgraph.formats.tokens.alignment import code_points, is_white, letters_of
from logicgraph.formats.tokens.surface import Surface
from logicgraph.graph.arrays import Ids, find_rows, ranges, run_starts, scatter

SPACE, GLUE, UNKNOWN = -1, -2, -3
"""A gap is named by the old token that it followed, or is one of these."""


class Pairing:
    """The `old` and the `new` tokens of the same sentences, which correspond by their words."""

    def __init__(self, old: Surface, new: Surface) -> None:
        self.old, self.new = old, new
        was_in = scatter(old.words, old.tokens + 1, new.shard.size)[new.words]
        tokens, was_in = new.tokens[was_in > 0], was_in[was_in > 0]
        is_first = run_starts(tokens)
        self.heads, self.tails = (
            scatter(tokens[is_end], was_in[is_end], len(new.first)) - 1
            for is_end in (is_first, np.roll(is_first, -1))
        )
        """For each new token, the old tokens of its first and its last old word, or -1."""
        self.is_same = (self.heads >= 0) & (self.heads == self.tails)
        """Whether it is one old token, with the same form."""
        self.is_same &= (old.forms.gather(self.heads) == new.forms).to_numpy()

    def kept_gaps(self) -> Ids:
        """The gap after each new token, where the old text has it. The last stays the last."""
        were_neighbours = (self.tails >= 0) & (self.tails + 1 == np.roll(self.heads, -1))
        gaps = np.where(were_neighbours, self.tails, UNKNOWN)
        gaps[self.new.is_last] = np.flatnonzero(self.old.is_last)
        if (gaps == UNKNOWN).any():
            gaps = np.where(gaps == UNKNOWN, self._gaps_of_same_letters(), gaps)
        return gaps

    def _gaps_of_same_letters(self) -> Ids:
        """The old gaps in and around each run of new tokens that only cuts its letters anew."""
        old, new, gaps = self.old, self.new, np.full(len(self.heads), UNKNOWN)
        tokens = np.flatnonzero(~self.is_same)
        if not len(tokens):
            return gaps
        is_start = new.is_first[tokens] | run_starts(tokens - np.arange(len(tokens)))
        runs, firsts, lasts = (
            np.cumsum(is_start) - 1,
            tokens[is_start],
            tokens[np.roll(is_start, -1)],
        )
        # Each run replaces the old tokens from `begins` up to `stops`, if it replaces any.
        bounds = np.searchsorted(old.sentences, new.sentences[firsts] + np.arange(2)[:, None])
        begins = np.where(new.is_first[firsts], bounds[0], self.heads[firsts - 1] + 1)
        stops = np.where(new.is_last[lasts], bounds[1], self.heads.take(lasts + 1, mode="clip"))
        # Offsets count the letters of all old tokens, and each run's are laid over them.
        old_letters, new_letters = letters_of(old.forms), letters_of(new.forms.gather(tokens))
        offsets = np.concatenate([[0], old_letters.str.len_chars().cum_sum()]).astype(int)
        lengths = new_letters.str.len_chars().to_numpy().astype(int)
        starts = np.cumsum(lengths) - lengths
        starts += (offsets[begins] - starts[is_start])[runs]
        owners, places = ranges(starts, lengths)
        was, now = (code_points(side.str.join("").item()) for side in (old_letters, new_letters))
        is_equal = np.bincount(runs, lengths) == offsets[stops] - offsets[begins]
        is_equal[runs[owners[np.append(was, [0]).take(places, mode="clip") != now]]] = False
        is_equal &= stops > begins
        # A cut is between two old tokens, or else within one, where a form may hold a space.
        cuts = (starts + lengths)[is_equal[runs]]
        between = find_rows([cuts], [offsets[1:]])
        white = is_white(old.forms.str.join("").item())
        within = np.where(np.isin(cuts, np.cumsum(~white)[white]), SPACE, GLUE)
        gaps[tokens[is_equal[runs]]] = np.where(between >= 0, between, within)
        follows = is_equal & ~new.is_first[firsts]
        gaps[firsts[follows] - 1] = begins[follows] - 1
        return gaps
