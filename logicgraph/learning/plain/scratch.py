"""The layers that a task puts up only for its classifiers to see, such as the tree as it was.

A plain rule speaks of the sentence as it stands, so it does without them.
"""

from collections.abc import Iterator

from logicgraph.language import core
from logicgraph.language.program import Program
from logicgraph.language.rules import AddEdge, Remove, Rule, rules_in
from logicgraph.learning.layers import layers_of, types_in


def layers_in_use(task: Program) -> set[str]:
    """The layers that plain rules may test. Others, such as DEPS, may be missing later."""
    about, visible = layers_of(task)
    learned = (layer for learnable in task.learnables for layer in types_in(learnable.query))
    return {*about, *visible, *learned}


def scratch_layers(task: Program) -> set[str]:
    return {layer for layer, _, _ in _scratch(task)}


def scratch_rules(task: Program) -> set[Rule]:
    return {rule for _, *rules in _scratch(task) for rule in rules}


def _scratch(task: Program) -> Iterator[tuple[str, Rule, Rule]]:
    """Each layer that no rule reads, with the rule that adds it and the one that deletes it."""
    rules = rules_in([*task.inputs, *task.steps, *task.outputs, *task.golds])
    statements = task.learnables, task.groups, task.metrics, task.forbids
    queries = [rule.pattern for rule in rules]
    queries += [statement.query for of_kind in statements for statement in of_kind]
    for first in (step for step in task.inputs if isinstance(step, Rule)):
        match first.actions:
            case [AddEdge(attributes={"type": core.Constant(layer)})] if not first.scorer:
                readers = [query for query in queries if layer in types_in(query)]
                for last in rules_in(task.outputs):
                    if readers == [last.pattern] and _only_deletes(last, layer):
                        yield layer, first, last


def _only_deletes(rule: Rule, layer: str) -> bool:
    edges = (atom for atom in rule.pattern.body if isinstance(atom, core.Edge))
    return any(edge.types == (layer,) and rule.actions == (Remove(edge.edge),) for edge in edges)
