"""Candidate rules that remove a left-subgraph (Jijkoun 5.4.3)."""

from collections.abc import Iterator

from logicgraph.language.rules import Remove
from logicgraph.learning.mining.mismatches import Mismatches, SubgraphKind
from logicgraph.learning.mining.patterns import PatternBuilder, variables_for
from logicgraph.learning.mining.sketches import Candidates, Effect

REMOVE = Effect("remove")


def removals(
    mismatches: Mismatches, generalise: bool, of: SubgraphKind | None = None
) -> Iterator[Candidates]:
    """The pattern is the subgraph with its border, and the actions delete its interior."""
    for subgraph, weight in mismatches.left_subgraphs(of):
        variables = variables_for(subgraph.nodes, subgraph.border)
        builder = PatternBuilder(mismatches.left, variables, subgraph.edges)
        deleted = subgraph.nodes or subgraph.edges  # a node takes its edges with it
        for item in deleted:
            builder.tests[item] = mismatches.permissions.required_tests(item)
        actions = tuple(Remove(builder.variables[item]) for item in deleted)
        labels = builder.wider_labels(mismatches.families) if generalise else {}
        yield Candidates(builder.sketches(actions, REMOVE, labels), weight, graph=subgraph.graph)
