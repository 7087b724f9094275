"""What the occurrences of a rule would mend or spoil, by the gold."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import Answers
from logicgraph.engine.derived import column_of
from logicgraph.formats import ANY_GRAPH
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, find_rows, mask_of, pack
from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import rules
from logicgraph.learning.examples import labels
from logicgraph.learning.mining.walking import visible_attributes
from logicgraph.learning.plain.trees import Trees
from logicgraph.rewriting.choose import Occurrences

STILL_WRONG = -0.2
"""The gain of putting one error in the place of another. It keeps a rule to what it knows."""
IN_THE_WAY = -0.7
"""The gain of a wrong head for a word that the same rule could give the right one."""
WRONG_TURN = 1.5
"""A wrong reversal spoils so many times its own two words, since it takes others along."""
RIGHT_SHAPE = 0.3
"""The gain of adding what the gold has, with a value that a later rule must mend."""
WITH_LINK = 3.0, -2.0
"""The gains of a right and of a wrong new node with a link, such as a trace with its antecedent."""
UNCOUNTED = 0.5
"""The weight of an attribute that no metric of the task reads."""


class Verdicts(NamedTuple):
    """What the gold says of each of some occurrences."""

    gains: Floats
    """About 1 where it mends an error, and -1 where it makes one."""
    is_right: Mask
    """Whether the gold has what it writes."""


class Judge:
    """Holds the sentences beside their gold, and judges edits to them."""

    def __init__(self, merge: Merge, counted: set[str], can_mend: bool) -> None:
        """`can_mend` says whether later rules may be mined, which could mend a wrong value."""
        self.merge, self._counted = merge, counted
        self._shape_gain = RIGHT_SHAPE if can_mend else -1.0

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.merge)

    @cached_property
    def _has_trees(self) -> bool:
        """In AMR and its like, a word may have several heads, and a label is a value like any."""
        shard = self.merge.left
        return shard.layout.format not in ANY_GRAPH or bool(
            shard.has_type(shard.nodes, "root").any()
        )

    @property
    def error_count(self) -> int:
        """The objects that only one side has, and the values that differ."""
        merge = self.merge
        values = (
            len(merge.differing(name)) for name in visible_attributes(merge.left, merge.right)
        )
        return len(merge.left_only) + len(merge.right_only) + sum(values)

    def verdicts(self, found: Occurrences) -> Verdicts:
        """Occurrences that edit the same objects share one gain."""
        actions, matches = found.rule.actions, found.matches
        if not len(found):
            return Verdicts(np.zeros(0), np.zeros(0, bool))
        gains, is_right = self._each(found)
        names = {name for action in actions for name in rules.objects(action)}
        edits = [matches[name] for name in found.rule.pattern.objects if name in names]
        if edits and len(edits) < len(found.rule.pattern.objects):
            alike = factorize(pack([*edits, is_right]))[1]
            gains = gains / np.bincount(alike)[alike]
        return Verdicts(gains, is_right)

    def _each(self, found: Occurrences) -> Verdicts:
        shard, matches = self.merge.left, found.matches
        match found.rule.actions:
            case [rules.Attach(word, head), *_]:
                return self._attaching(matches[word], matches[head], self._new_labels(found))
            case [rules.Reverse(edge), *_]:
                return self._reversing(matches[edge], self._new_labels(found))
            case [rules.Set(edge, "label", value)] if (
                value and self._has_trees and shard.has_type(matches[edge], "dep").all()
            ):
                return self._relabelling(shard.target[matches[edge]], matches.values.of(value))
            case [rules.Set() as action]:
                return self._setting(found, action)
        return self._restructuring(found)

    def _new_labels(self, found: Occurrences) -> Ids | None:
        """The labels that a rule which moves words gives them, if it does."""
        last = found.rule.actions[-1]
        if isinstance(last, rules.Set) and last.value:
            return found.matches.values.of(last.value)
        return None

    def _attaching(self, words: Ids, heads: Ids, new: Ids | None) -> Verdicts:
        trees = self.trees
        is_right = heads == trees.gold_heads[words]
        if new is not None:
            is_right &= new == trees.gold_labels[words]
        gains = trees.gain(words, heads, trees.labels[words] if new is None else new)
        # A wrong head may also keep the word from the right one, which another occurrence offers.
        is_astray = heads != trees.gold_heads[words]
        has_offer = mask_of(words[~is_astray], self.merge.left.size)[words]
        at_most = np.where(has_offer, IN_THE_WAY, STILL_WRONG)
        return Verdicts(np.where(is_astray, np.minimum(gains, at_most), gains), is_right)

    def _reversing(self, edges: Ids, new: Ids | None) -> Verdicts:
        trees, shard = self.trees, self.merge.left
        old_heads, new_heads = shard.source[edges], shard.target[edges]
        new = trees.labels[new_heads] if new is None else new
        gains = trees.gain(old_heads, new_heads, new)
        gains += trees.gain(new_heads, trees.heads[old_heads], trees.labels[old_heads])
        is_right = trees.gold_heads[old_heads] == new_heads
        is_right &= trees.gold_labels[old_heads] == new
        return Verdicts(np.where(gains > 0, gains, WRONG_TURN * gains + STILL_WRONG), is_right)

    def _relabelling(self, words: Ids, new: Ids) -> Verdicts:
        trees = self.trees
        gains = trees.gain(words, trees.heads[words], new)
        is_futile = (gains == 0) & (new != trees.labels[words])
        return Verdicts(np.where(is_futile, STILL_WRONG, gains), new == trees.gold_labels[words])

    def _setting(self, found: Occurrences, action: rules.Set) -> Verdicts:
        merge, objects = self.merge, found.matches[action.object]
        partners, old = merge.right_of[objects], merge.left.column(action.name)[objects]
        gold = merge.right.column(action.name)[partners]
        new = 0 if action.value is None else found.matches.values.of(action.value)
        is_neutral = (new == old) | (partners == 0)
        gains = np.select([is_neutral, new == gold, old == gold], [0, 1, -1], STILL_WRONG)
        names = {action.name, "feats"} if action.name[:1].isupper() else {action.name}
        weight = 1 if names & self._counted else UNCOUNTED
        return Verdicts(gains * weight, (new == gold) & (partners > 0))

    def _restructuring(self, found: Occurrences) -> Verdicts:
        is_right = labels(self.merge, found, exact=True).wanted > 0
        actions = found.rule.actions
        if any(isinstance(action, rules.AddNode) for action in actions):
            has_link = self.merge.right.has_phrases and isinstance(actions[-1], rules.AddEdge)
            gain, loss = WITH_LINK if has_link else (1.0, -1.0)
            return Verdicts(np.where(is_right, gain, loss), is_right)
        has_shape = labels(self.merge, found, exact=False).wanted > 0
        gains = np.select([is_idle(found), is_right, has_shape], [0, 1, self._shape_gain], -1.0)
        return Verdicts(gains, is_right)


def is_idle(found: Occurrences) -> Mask:
    """The occurrences that would only set values and add edges that are there already."""
    matches, matched = found.matches, set(found.rule.pattern.objects)
    idle = np.ones(len(found), bool)
    for action in found.rule.actions:
        match action:
            case rules.Set(owner, name, value) if owner in matched:
                new = 0 if value is None else matches.values.of(value)
                idle &= new == column_of(matches.shard, name)[matches[owner]]
            case rules.AddEdge(source, target) if {source, target} <= matched:
                idle &= _is_there(action, matches)
            case _:
                return np.zeros(len(found), bool)
    return idle


def _is_there(new: rules.AddEdge, matches: Answers) -> Mask:
    """Where an edge with the same ends and values is there. Without a label, it must have none."""
    shard = matches.shard
    edges = (shard.adjacency() if "type" in new.attributes else shard.adjacency(TREE_TYPES)).edges
    edges = edges[mask_of(matches[new.target], shard.size)[shard.target[edges]]]
    if "label" not in new.attributes:
        edges = edges[shard.column("label")[edges] == 0]
    wanted = [matches[new.source], matches[new.target]]
    present = [shard.source[edges], shard.target[edges]]
    for name, value in new.attributes.items():
        wanted.append(matches.values.of(value))
        present.append(shard.column(name)[edges])
    return find_rows(wanted, present) >= 0
