"""The parts of a task that are for other data than it has learned from.

A task may take phrase trees as well as dependencies, or learn a layer that this gold lacks. A file
of plain rules is there to be read, so it leaves those parts out.
"""

from collections.abc import Iterable

from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.program import Program
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.types import types_written


def unmet_layers(task: Program, learned: Iterable[Rule], given: Shard) -> set[str]:
    """The layers that the learned rules will never meet, on input like the `given`."""

    def written_by(rules: Iterable[Rule]) -> set[str]:
        return {layer for rule in rules for layer in types_written(rule)}

    applied = [*rules_in([*task.inputs, *task.steps, *task.outputs]), *learned]
    only_in_gold = written_by(rules_in(task.golds)) - written_by(applied)
    of_phrases = set() if given.has_phrases else {"phrase", "child"} - written_by(applied)
    return (only_in_gold | of_phrases) - set(given.symbols.strings(given.column("type").distinct))


def needs_any(query: core.Query, layers: set[str]) -> bool:
    """Whether a match must have a node or an edge of one of these layers."""
    for atom in query.body:
        match atom:
            case core.Edge(types=types) | core.Has(
                _, "type", core.ValueTest(types, stems=(), regexes=(), negated=False)
            ) if types and layers.issuperset(types):
                return True
    return False
