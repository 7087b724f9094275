"""What a task's `learn` and `exactly one` statements let mined rules edit in a merge."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.derived import derives, items_of
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language.core import FIELDS, Query
from logicgraph.language.rules import Declarations, Learnable
from logicgraph.language.syntax import Syntax
from logicgraph.learning.mining.notation import format_test
from logicgraph.learning.mining.sketches import AttributeTest, HasValue, Lacks, TaskTest
from logicgraph.learning.mining.walking import visible_attributes


class Permissions:
    """Masks of the objects that rules may change, add and remove."""

    def __init__(self, merge: Merge, task: Declarations) -> None:
        self._merge, self._task = merge, task
        self._visible = visible_attributes(merge.left, merge.right)
        self._named = {
            learnable: attributes_named(learnable, merge.left, merge.right)
            for learnable in task.learnables
        }

    @property
    def attributes(self) -> list[str]:
        """The attributes that a rule might change: the visible ones, and those the task names."""
        named = [name for names in self._named.values() for name in names]
        return sorted({*self._visible, *named} - {"type"})

    def changeable(self, name: str) -> Mask:
        """The left objects at which this attribute may be changed."""
        queries = [
            learnable.query
            for learnable, names in self._named.items()
            if name in (names if learnable.attributes else self._visible)
        ]
        return _members(self._merge.left, queries)

    @cached_property
    def addable(self) -> Mask:
        """The right-only objects that may be added."""
        return self._free(self._merge.right, self._merge.right_only, self._merge.left_of)

    @cached_property
    def surplus(self) -> Mask:
        """The left-only objects that may go, whether they are removed or replaced."""
        return self._free(self._merge.left, self._merge.left_only, self._merge.right_of)

    @cached_property
    def replaceable(self) -> Mask:
        """The members of `exactly one` groups, which go only by making way for what is added."""
        groups = [group.query for group in self._task.groups if group.exactly]
        return _members(self._merge.left, groups)

    @cached_property
    def removable(self) -> Mask:
        """The left-only objects that a rule may delete."""
        return self.surplus & ~self.replaceable

    def _free(self, shard: Shard, one_sided: Ids, partners: Ids) -> Mask:
        """Those of one side's objects that may come or go as a whole."""
        learnables = self._task.learnables
        whole = [learnable.query for learnable in learnables if not learnable.attributes]
        free = mask_of(one_sided, shard.size) & _members(shard, whole)
        # A node of a phrase tree brings the edge from its parent.
        free |= free[shard.target] & shard.has_type(np.arange(shard.size), "child")
        # Each end of an edge must be common, or be free to come or go with it.
        is_node, can_be_end = shard.source == 0, free | (partners > 0)
        free &= is_node | (can_be_end[shard.source] & can_be_end[shard.target])
        return free

    def required_tests(self, item: int, name: str | None = None) -> tuple[AttributeTest, ...]:
        """The tests that keep a rule within the `learn` statement that lets it edit an object.

        The rule changes the attribute `name` or, without one, removes the object.
        """
        for learnable, members in self._learnables:
            if members[item] and (not learnable.attributes or name in self._named[learnable]):
                return _tests_of(learnable)
        return ()

    @cached_property
    def _learnables(self) -> list[tuple[Learnable, Mask]]:
        left, learnables = self._merge.left, self._task.learnables
        return [(learnable, _members(left, [learnable.query])) for learnable in learnables]


def attributes_named(learnable: Learnable, *shards: Shard) -> set[str]:
    """The attributes that a `learn` statement names. `feats` and `misc` stand for their items."""
    names = set(learnable.attributes)
    for field in names.intersection(FIELDS):
        if all(derives(shard, field) for shard in shards):
            names.remove(field)
            names.update(n for shard in shards for n in items_of(shard, shard.nodes, field))
    return names


def _tests_of(learnable: Learnable) -> tuple[AttributeTest, ...]:
    """The tests of a `learn` statement, but for those of type and label, which any pattern has."""
    _, brackets = learnable.query.syntax.parts
    named = [item for item in brackets.parts if item.kind != "values"]
    return tuple(_test(item) for item in named if item.parts[0].text not in ("type", "label"))


def _test(item: Syntax) -> AttributeTest:
    """A test that the miner could have written itself must be equal to the miner's."""
    name, *values = item.parts
    test: AttributeTest = Lacks(name.text)
    if values:
        test = HasValue(name.text, tuple(value.text for value in values[0].parts))
    return test if format_test(test) == item.written else TaskTest(item.written)


def _members(shard: Shard, queries: Sequence[Query]) -> Mask:
    """The objects that are the first output of any of the queries."""
    solver = Columnar(shard)
    members = [solver.answers(query)[query.outputs[0]] for query in queries]
    return mask_of(concatenate(members), shard.size)
