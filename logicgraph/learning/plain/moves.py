"""Drafts that give a word another head, and leave any tree a tree.

A word moves to an ancestor, or into a branch on one given side of its own. So if the tree is listed
from the top down and from that side, every head comes before its dependents, also after all the
matches of a rule have been applied at once. There can be no cycle.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from math import log10

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, factorize
from logicgraph.language.quoting import literal, template
from logicgraph.learning.mining.patterns import has_type
from logicgraph.learning.mining.sketches import (
    DEPENDENT,
    HEAD,
    ComesBefore,
    Conditions,
    PatternEdge,
    PatternNode,
)
from logicgraph.learning.plain.drafts import LEAST_EXAMPLES, Block, Draft, Focus, frequent
from logicgraph.learning.plain.questions import MOST_VALUES
from logicgraph.learning.plain.scene import FAMILY, Scene
from logicgraph.learning.plain.trees import Trees

EDGE = "E"
"""The edge into the word that moves."""
REVERSE = f"reverse {EDGE}"
ABOVE_DEPENDENT, ABOVE_HEAD = "ABCF", "PQR"
LONGEST_PATH = 4
LABELS_ALONE = 3
"""So many of a draft's most frequent labels also get a draft of their own."""
LEVELS = 4
"""How far up the gold tree a word is followed to see what it belongs to."""
MOST_FOR_A_WORD = 1.5
"""What `Trees.gain` gives for a word whose head and label were both wrong."""
IS_WORD = PatternNode(HEAD, tests=(has_type("word"),))
"""Keeps a rule from giving the root a second dependent, or a head."""


def drafts(trees: Trees) -> Iterator[tuple[Draft, float]]:
    """The ways to give words their gold heads, each with the most that it could gain."""
    words, gold_heads = trees.shard.words, trees.gold_heads
    words = words[(trees.heads[words] != gold_heads[words]) & (gold_heads[words] > 0)]
    words = words[trees.shard.has_type(gold_heads[words], "word")]
    is_turned = trees.heads[gold_heads[words]] == words
    yield from _reversals(trees, words[is_turned])
    yield from _attachments(trees, words[~is_turned])


def _reversals(trees: Trees, words: Ids) -> Iterator[tuple[Draft, float]]:
    """For words that should hang from one of their dependents."""
    pattern = PatternEdge(HEAD, DEPENDENT, variable=EDGE), IS_WORD
    old, new = trees.labels[trees.gold_heads[words]], trees.gold_labels[words]
    for relabelling, focus, count in _by_labels(trees, old, new):
        # Each turn uses up a label that the rule looks for, so repeating it comes to an end.
        block: Block = "repeat" if relabelling else ""
        yield Draft(pattern, REVERSE + relabelling, focus, block), 2 * MOST_FOR_A_WORD * count


def _attachments(trees: Trees, words: Ids) -> Iterator[tuple[Draft, float]]:
    """For each path from a word to its gold head: so many edges up, and then so many down."""
    word_line, head_line = _ancestors(trees, words), _ancestors(trees, trees.gold_heads[words])
    lacks_path = np.ones(len(words), bool)
    for up, down in product(range(LONGEST_PATH + 1), repeat=2):
        meets = lacks_path & (word_line[up] == head_line[down]) & (word_line[up] > 0)
        lacks_path &= ~meets
        if not up or up + down > LONGEST_PATH:
            continue
        is_left = trees.shard.order.precedes(head_line[down - 1], word_line[up - 1], False)
        is_left &= down > 0
        for to_the_left in True, False:
            moved = words[meets & (is_left == to_the_left)]
            old, new = trees.labels[moved], trees.gold_labels[moved]
            for relabelling, focus, count in _by_labels(trees, old, new):
                actions = f"attach {DEPENDENT} to {HEAD}{relabelling}"
                most = (MOST_FOR_A_WORD if relabelling else 1.0) * count
                yield Draft(_path(up, down, to_the_left), actions, focus), most


def _by_labels(trees: Trees, old: Ids, new: Ids) -> Iterator[tuple[str, Focus, int]]:
    """For each new label, and for none: the action that sets it, old labels, and their count."""
    symbols, changes = trees.shard.symbols, np.where(old == new, 0, new)
    for label in [0, *frequent(changes, symbols).tolist()]:
        action = f", {EDGE}.label = {template(literal(symbols[label] or ''))}" if label else ""
        olds = old[changes == label]
        common = frequent(olds, symbols)[:MOST_VALUES]
        for values in [common, *common[:LABELS_ALONE, None]]:
            if (count := int(np.isin(olds, values).sum())) >= LEAST_EXAMPLES:
                yield action, Focus(EDGE, "label", tuple(sorted(symbols.strings(values)))), count


def _ancestors(trees: Trees, words: Ids) -> list[Ids]:
    """The words, their heads, and so on upwards."""
    line = [words]
    for _ in range(LONGEST_PATH):
        line.append(trees.heads[line[-1]])
    return line


def _path(up: int, down: int, to_the_left: bool) -> Conditions:
    """The pattern that leads so many edges up from the dependent, and then down to its new head."""
    top = ABOVE_DEPENDENT[up - 1] if down else HEAD
    word_line = [DEPENDENT, *ABOVE_DEPENDENT[: up - 1], top]
    head_line = [HEAD, *ABOVE_HEAD[: down - 1], top] if down else []
    edges = [
        PatternEdge(upper, lower, variable=f"{EDGE}{number or ''}")
        for number, (lower, upper) in enumerate([*pairwise(word_line), *pairwise(head_line)])
    ]
    if not down:
        return (*edges[::-1], IS_WORD)
    branches = (head_line[-2], word_line[-2]) if to_the_left else (word_line[-2], head_line[-2])
    return (*edges[:up][::-1], *edges[up:][::-1], ComesBefore(*branches))


def with_dependents(draft: Draft, edges: Ids, trees: Trees, scene: Scene) -> tuple[Draft, float]:
    """A reversal that takes along the dependents which mostly should go, and what they gain.

    It lists those that go or those that stay, whichever says more in fewer labels.
    """
    shard = trees.shard
    rows, others, words = scene.across(shard.source[edges], "dep", outgoing=True)
    is_other = (others != edges[rows]) & (trees.labels[words] > 0)
    turned, others, words = edges[rows[is_other]], others[is_other], words[is_other]
    if not len(words):
        return draft, 0
    old_heads, new_heads = shard.source[turned], shard.target[turned]
    # A second auxiliary stays, to be turned in its own time.
    comes_between = _is_above(trees, words, old_heads) & _is_above(trees, new_heads, words)
    votes = np.where(_is_above(trees, old_heads, words) | comes_between, -1, 1)

    price = max(log10(len(edges)), 1) / 2  # of a label in the list, in votes
    best, test, goes = 0.0, "", np.zeros(len(words), bool)
    for name, lists_those_that_go in product(("label", FAMILY), (True, False)):
        labels, places = factorize(scene.values(name, others))
        is_listed = np.bincount(places, votes if lists_those_that_go else -votes) > price
        taken = is_listed[places] == lists_those_that_go
        if (worth := votes[taken].sum() - price * is_listed.sum()) > best:
            listed = scene.written(name, labels[is_listed].tolist())
            test = listed if lists_those_that_go else f"label!={listed}" if listed else "*"
            best, goes = worth, taken
    if not test:
        return draft, 0
    actions = draft.actions.replace(REVERSE, f"{REVERSE} taking [{test}]", 1)
    gains = trees.gain(words, new_heads, trees.labels[words])
    return replace(draft, actions=actions), float(gains[goes].sum())


def _is_above(trees: Trees, upper: Ids, lower: Ids) -> Mask:
    """Whether the one word is a near ancestor of the other in the gold."""
    found = np.zeros(len(upper), bool)
    for _ in range(LEVELS):
        lower = trees.gold_heads[lower]
        found |= lower == upper
    return found
