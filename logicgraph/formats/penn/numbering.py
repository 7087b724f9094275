"""From links to index numbers: the way back from `indices`."""

from typing import NamedTuple

import numpy as np

from logicgraph.formats.penn import notation
from logicgraph.formats.penn.forest import PhraseForest
from logicgraph.formats.penn.indices import Indices, Links, resolve
from logicgraph.graph.arrays import Ids, Mask, mask_of, repeat_numbers, scatter


class Habits(NamedTuple):
    """How each row of a forest was written, and how its new links are to be."""

    indices: Indices
    links: Links
    on_phrase: Mask
    with_equals: Mask


def number(forest: PhraseForest, habits: Habits) -> Indices:
    """The index numbers that express the links of the forest.

    Links that were read keep their numbers, in each tree in which those still mean the same.
    """
    kept = [(old == new) & (new > 0) for old, new in zip(habits.links, forest.links, strict=True)]
    strays = _strays(forest)
    indices = _IndexChoice(forest, habits, strays).indices(*kept)
    wrong = np.not_equal(resolve(forest.skeleton, indices), forest.links).any(axis=0)
    if not wrong.any():
        return indices
    nothing = np.zeros_like(strays.gap)
    tags = Indices(strays.label * forest.is_word, nothing, nothing)
    fresh = _IndexChoice(forest, habits, tags).indices(nothing > 0, nothing > 0)
    return Indices(*np.where(np.isin(forest.trees, forest.trees[wrong]), fresh, indices))


def _strays(forest: PhraseForest) -> Indices:
    """The numbers that link nothing, and those that the tags of words seem to have."""

    def found(name: str, pattern: str) -> Ids:
        shard = forest.shard
        return notation.numbers(shard.symbols, shard.column(name)[forest.nodes], pattern)

    index, gap = (found(notation.STRAY, f"{sign}({notation.NUMBER})") for sign in "-=")
    label = np.where(forest.is_word, found("xpos", notation.FINAL_INDEX), index * forest.is_phrase)
    return Indices(label, gap * forest.is_phrase, index * forest.is_empty)


class _IndexChoice:
    """Chooses which nodes bear which numbers, in the way that `habits` says."""

    def __init__(self, forest: PhraseForest, habits: Habits, strays: Indices) -> None:
        self.forest, self.habits, self.strays = forest, habits, strays
        self.size = len(forest.nodes)
        self.traces, self.gapped = map(np.flatnonzero, forest.links)
        self.antecedents = forest.links.antecedent[self.traces]
        self.parallels = forest.links.gapping[self.gapped]

    def indices(self, kept_traces: Mask, kept_gaps: Mask) -> Indices:
        """The numbers, with the old ones for the links that are marked as kept."""
        old, links = self.habits.indices, self.forest.links
        traces, gapped, parallels = self.traces, self.gapped, self.parallels
        had_gap = mask_of(links.gapping[kept_gaps], self.size)
        had_equals = mask_of(
            links.gapping[kept_gaps & (old.gap[links.gapping] == old.gap)], self.size
        )
        equals = self._may_equal() & np.where(had_gap, had_equals, self.habits.with_equals)
        dashed = mask_of(
            np.concatenate([self.antecedents, parallels[~equals[parallels]]]), self.size
        )
        had_dash = mask_of(links.antecedent[kept_traces], self.size) | (had_gap & ~had_equals)
        label, gap = self._complete(
            np.stack([old.label * (dashed & had_dash), old.gap * (equals & had_equals)]),
            np.stack([dashed, equals]),
        )
        gap[gapped] = np.where(equals, gap, label)[parallels]

        wishes = np.where(kept_traces, old.leaf == 0, self.habits.on_phrase)[traces]
        on_phrase = wishes & self._may_stand_on_phrase(dashed)
        leaf = scatter(traces, label[self.antecedents] * ~on_phrase, self.size)
        label[traces[on_phrase] - 1] = label[self.antecedents[on_phrase]]
        strays = self.strays._replace(leaf=self.strays.leaf * (links.antecedent == 0))
        return Indices(*np.where([label, gap, leaf], [label, gap, leaf], strays))

    def _may_equal(self) -> Mask:
        """A parallel can bear `=` if it is the first of its group, and is in no other."""
        may: Mask = mask_of(self.parallels, self.size) & self.forest.is_phrase
        may[self.gapped] = may[self.parallels[self.gapped < self.parallels]] = False
        return may

    def _may_stand_on_phrase(self, dashed: Mask) -> Mask:
        """A trace needs a phrase to itself, and an antecedent that is as empty must precede."""
        holders, above = self.forest.skeleton.holders(), self.traces - 1
        labelled = self.forest.shard.column("label")[self.forest.nodes[above]] > 0
        looks_like_trace = holders & (np.roll(self.forest.links.antecedent, -1) == 0)
        too_late = looks_like_trace[self.antecedents] & (self.antecedents > above)
        may: Mask = holders[above] & labelled & ~dashed[above] & ~too_late
        return may

    def _complete(self, numbers: Ids, needed: Mask) -> Ids:
        """Adds the numbers that are missing, counting on from the highest in each tree."""
        trees = self.forest.trees
        highest = np.zeros(trees.max() + 1, np.int32)
        np.maximum.at(highest, trees, np.max([*numbers, *self.strays], axis=0))
        rows, kinds = np.nonzero((needed & (numbers == 0)).T)
        numbers[kinds, rows] = highest[trees[rows]] + repeat_numbers([trees[rows]]) + 1
        return numbers
