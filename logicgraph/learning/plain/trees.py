"""Drafts that give a word another head, and leave any tree a tree.

A word moves to an ancestor, or into a branch on one given side of its own. So if the tree is listed
from the top down and from that side, every head comes before its dependents, also after all the
matches of a rule have been applied at once. There can be no cycle.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.graph.arrays import Floats, Ids, Mask, scatter
from logicgraph.graph.shard import Shard
from logicgraph.language.quoting import literal, template, word
from logicgraph.learning.mining.patterns import has_type
from logicgraph.learning.mining.sketches import (
    DEPENDENT,
    HEAD,
    ComesBefore,
    Condition,
    Conditions,
    PatternEdge,
    PatternNode,
)
from logicgraph.learning.plain.drafts import (
    LEAST_EXAMPLES,
    MOST_VALUES,
    Block,
    Draft,
    Focus,
    frequent,
)

EDGE = "E"
"""The edge into the word that moves."""
REVERSE = f"reverse {EDGE}"
ABOVE_DEPENDENT, ABOVE_HEAD = "ABCF", "PQR"
LONGEST_PATH = 4
LABELS_ALONE = 3
"""So many of a draft's most frequent labels also get a draft of their own."""
RARE = 3
"""A label that occurs no more often than this tells what to do with unseen ones."""
LEVELS = 4
"""How far up the gold tree a word is followed to see what it belongs to."""
IS_WORD = PatternNode(HEAD, tests=(has_type("word"),))
"""Keeps a rule from giving the root a second dependent, or a head."""


class Trees:
    """The head and the label of each word, as they are and as the gold has them."""

    def __init__(self, merge: Merge) -> None:
        self.shard, self._merge = merge.left, merge
        self.heads, self.labels = merge.left.heads, _labels(merge.left)
        self.gold_heads = merge.left_of[merge.right.heads[merge.right_of]]
        self.gold_labels = _labels(merge.right)[merge.right_of]

    def worth(self, words: Ids, heads: Ids, labels: Ids) -> Floats:
        """What it is worth that words have these heads and labels. The second of the two adds 1."""
        head, label = heads == self.gold_heads[words], labels == self.gold_labels[words]
        return np.asarray((head * 1.0 + label + (head & label)) / 2)

    def gain(self, words: Ids, heads: Ids, labels: Ids) -> Floats:
        return self.worth(words, heads, labels) - self._worth_now[words]

    @cached_property
    def _worth_now(self) -> Floats:
        return self.worth(np.arange(self.shard.size), self.heads, self.labels)

    @property
    def total(self) -> float:
        return float(self._worth_now[self.shard.words].sum())

    def drafts(self) -> Iterator[tuple[Draft, float]]:
        """The ways to give words their gold heads, each with the most that it could gain."""
        words = self.shard.words
        words = words[(self.heads[words] != self.gold_heads[words]) & (self.gold_heads[words] > 0)]
        words = words[self.shard.has_type(self.gold_heads[words], "word")]
        is_turned = self.heads[self.gold_heads[words]] == words
        yield from self._reversals(words[is_turned])
        yield from self._attachments(words[~is_turned])

    def _reversals(self, words: Ids) -> Iterator[tuple[Draft, float]]:
        pattern = PatternEdge(HEAD, DEPENDENT, variable=EDGE), IS_WORD
        old, new = self.labels[self.gold_heads[words]], self.gold_labels[words]
        for relabelling, focus, count in self._by_labels(old, new):
            # Each turn uses up a label that the rule looks for, so repeating it comes to an end.
            block: Block = "repeat" if relabelling else ""
            yield Draft(pattern, REVERSE + relabelling, focus, block), 3.0 * count

    def _attachments(self, words: Ids) -> Iterator[tuple[Draft, float]]:
        own, other = self._line(words), self._line(self.gold_heads[words])
        is_open = np.ones(len(words), bool)
        for up, down in product(range(LONGEST_PATH + 1), repeat=2):
            meets = is_open & (own[up] == other[down]) & (own[up] > 0)
            is_open &= ~meets
            if not up or up + down > LONGEST_PATH:
                continue
            is_left = self.shard.order.precedes(other[down - 1], own[up - 1], False) & (down > 0)
            for to_the_left in True, False:
                moved = words[meets & (is_left == to_the_left)]
                pattern = _path(up, down, to_the_left) if len(moved) else ()
                old, new = self.labels[moved], self.gold_labels[moved]
                for relabelling, focus, count in self._by_labels(old, new):
                    actions = f"attach {DEPENDENT} to {HEAD}{relabelling}"
                    yield Draft(pattern, actions, focus), (1.5 if relabelling else 1.0) * count

    def _by_labels(self, old: Ids, new: Ids) -> Iterator[tuple[str, Focus, int]]:
        """For each new label: the action that sets it, old labels, and their count."""
        symbols, changes = self.shard.symbols, np.where(old == new, 0, new)
        for label in [0, *frequent(changes).tolist()]:
            action = f", {EDGE}.label = {template(literal(symbols[label] or ''))}" if label else ""
            olds = old[changes == label]
            common = frequent(olds)[:MOST_VALUES]
            for values in [common, *common[:LABELS_ALONE, None]]:
                if (count := int(np.isin(olds, values).sum())) >= LEAST_EXAMPLES:
                    yield action, Focus(EDGE, "label", (*sorted(symbols.strings(values)),)), count

    def _line(self, words: Ids) -> list[Ids]:
        """The words, their heads, and so on upwards."""
        line = [words]
        for _ in range(LONGEST_PATH):
            line.append(self.heads[line[-1]])
        return line

    def with_dependents(self, draft: Draft, edges: Ids) -> tuple[Draft, float]:
        """A reversal that takes along the dependents which mostly should go, and what they gain."""
        shard = self.shard
        rows, others = shard.adjacency(("dep",)).outgoing.follow(shard.source[edges])
        is_other = others != edges[rows]
        turned, words = edges[rows[is_other]], shard.target[others[is_other]]
        old_heads, new_heads, labels = (
            shard.source[turned],
            shard.target[turned],
            self.labels[words],
        )
        # A second auxiliary stays, to be turned in its own time.
        comes_between = self._is_above(words, old_heads) & self._is_above(new_heads, words)
        stays = self._is_above(old_heads, words) | comes_between
        counts = np.bincount(labels, minlength=1)
        votes = np.bincount(labels, np.where(stays, -1, 1), minlength=1)
        # Labels that have not been seen do as the rare ones do.
        goes_unseen = votes[counts <= RARE].sum() > 0
        named = np.flatnonzero(votes[1:] < 0 if goes_unseen else votes[1:] > 0) + 1
        listed = "|".join(map(word, sorted(shard.symbols.strings(named))))
        if not (listed or goes_unseen):
            return draft, 0
        test = f"label!={listed}" if goes_unseen and listed else listed or "*"
        actions = draft.actions.replace(REVERSE, f"{REVERSE} taking [{test}]", 1)
        gains = self.gain(words, new_heads, labels)[np.isin(labels, named) != goes_unseen]
        return replace(draft, actions=actions), float(gains.sum())

    def _is_above(self, upper: Ids, lower: Ids) -> Mask:
        found = np.zeros(len(upper), bool)
        for _ in range(LEVELS):
            lower = self.gold_heads[lower]
            found |= lower == upper
        return found


def _labels(shard: Shard) -> Ids:
    """For each object, the label of the tree's edge into it."""
    tree = shard.adjacency(("dep",))
    return scatter(tree.targets, shard.column("label")[tree.edges], shard.size)


def _path(up: int, down: int, to_the_left: bool) -> Conditions:
    """The pattern that leads so many edges up from the dependent, and then down to its new head."""
    own = (
        [DEPENDENT, *ABOVE_DEPENDENT[:up]]
        if down
        else [DEPENDENT, *ABOVE_DEPENDENT[: up - 1], HEAD]
    )
    other = [HEAD, *ABOVE_HEAD[: down - 1], own[-1]] if down else []
    pairs = [*pairwise(own), *pairwise(other)]
    edges: list[Condition] = [
        PatternEdge(upper, lower, variable=f"{EDGE}{number or ''}")
        for number, (lower, upper) in enumerate(pairs)
    ]
    if not down:
        return (*edges[::-1], IS_WORD)
    branches = (other[-2], own[-2]) if to_the_left else (own[-2], other[-2])
    return (*edges[:up][::-1], *edges[up:][::-1], ComesBefore(*branches))
