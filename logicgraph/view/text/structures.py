"""The hidden structure that the classifier `latent` chose, in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from logicgraph.learning.scorers.latent_structures import WordedPart


@dataclass(frozen=True)
class Hidden:
    """One choice in a hidden structure."""

    depth: int
    """1 if it depends on the occurrence alone, else one more than the choice that it follows."""
    feature: str
    """The feature that lists the options, with the values of this one."""
    nodes: Mapping[str, str]
    """What was chosen, by variable. A node that the rule names goes by its variable there."""

    def __str__(self) -> str:
        return f"{'  ' * (self.depth - 1)}{self.feature}: {bindings(self.nodes)}"


def structure(parts: Iterable[WordedPart]) -> list[Hidden]:
    return [
        Hidden(depth, " ".join(name.replace("=", " ").split()), nodes)
        for depth, name, nodes in parts
    ]


def structure_lines(choices: Sequence[Hidden]) -> Iterator[str]:
    return (f"  hidden   {choice}" for choice in choices)


def bindings(nodes: Mapping[str, str]) -> str:
    """Each node once, after all its variables.

    >>> bindings({"L": "(S)", "Low": "A", "Q": "(S)"})
    'L=Q=(S), Low=A'
    """
    variables: dict[str, list[str]] = {}
    for name, node in nodes.items():
        variables.setdefault(node, []).append(name)
    return ", ".join("=".join([*names, node]) for node, names in variables.items())
