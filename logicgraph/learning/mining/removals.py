"""Candidate rules that remove a left-subgraph (Jijkoun 5.4.3)."""

from collections.abc import Iterator

from logicgraph.language.core import Variable
from logicgraph.language.rules import Remove
from logicgraph.learning.mining.mismatches import Mismatches, SubgraphKind
from logicgraph.learning.mining.patterns import PatternBuilder, has_type, variables_for
from logicgraph.learning.mining.sketches import Candidates, Effect, Negation, PatternEdge, Sketch

REMOVE = Effect("remove")


def removals(
    mismatches: Mismatches, generalise: bool, of: SubgraphKind | None = None
) -> Iterator[Candidates]:
    """The pattern is the subgraph with its border, and the actions delete its interior.

    A phrase goes only where the pattern has all its children, since any other would lose its place.
    """
    left = mismatches.left
    for subgraph, weight in mismatches.left_subgraphs(of):
        variables = variables_for(subgraph.nodes, subgraph.border)
        phrases = [node for node in subgraph.nodes if left.type(node) == "phrase"]
        if any(child not in variables for node in phrases for child in left.children(node)):
            continue
        builder = PatternBuilder(left, variables, subgraph.edges)
        deleted = subgraph.nodes or subgraph.edges  # a node takes its edges with it
        for item in deleted:
            builder.tests[item] = mismatches.permissions.required_tests(item)
        actions = tuple(Remove(builder.variables[item]) for item in deleted)
        labels = builder.wider_labels(mismatches.families) if generalise else {}
        complete = tuple(_has_no_further_child(variables[node]) for node in phrases)
        sketches = [
            Sketch((*pattern, *complete), actions, REMOVE) for pattern in builder.patterns(labels)
        ]
        yield Candidates(sketches, weight, graph=subgraph.graph)


def _has_no_further_child(phrase: Variable) -> Negation:
    return Negation((PatternEdge(phrase, "Z", tests=(has_type("child"),)),))
