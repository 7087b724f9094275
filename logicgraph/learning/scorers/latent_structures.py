"""The hidden structure that an occurrence takes, for people to read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.formats.node_texts import texts
from logicgraph.graph.shard import NODE, Shard
from logicgraph.learning.encoding.latent_features import HiddenOptions
from logicgraph.learning.scorers.latent_bags import Picks

WordedPart: TypeAlias = tuple[int, str, Mapping[str, str]]
"""The `depth`, `feature` and `nodes` of a `Part`, with words for the nodes."""


class Part(NamedTuple):
    """The option that one factor takes."""

    depth: int
    """How many factors it depends on."""
    feature: str
    """The stored name of the feature that lists the option."""
    nodes: Mapping[str, int]
    """Those that the factor chooses, by variable."""
    features: Sequence[str]
    """The stored names of all the option's features."""


class Example(NamedTuple):
    """An occurrence of the training data and its structure, in words, as a model stores it."""

    sentence: str
    nodes: Mapping[str, str]
    parts: Sequence[WordedPart]


def parts_of(options: HiddenOptions, picks: Picks, row: int) -> list[Part]:
    """The structure of one occurrence, from the top down. The first part is the occurrence."""
    return list(_parts(options, picks, row, frozenset(), depth=0))


def _parts(
    options: HiddenOptions, picks: Picks, option: int, known: frozenset[str], depth: int
) -> Iterator[Part]:
    factor, block = options.factor, options.block
    names = block.names_of(block.keys[block.matrix[[option]].indices])
    title = factor.features[0].name if depth else ""
    listing = next((name for name in sorted(names) if name.partition("=")[0] == title), title)
    variables = factor.features[0].query.objects if depth else sorted(factor.nodes)
    nodes = {name: int(options.nodes[name][option]) for name in variables if name not in known}
    yield Part(depth, listing, nodes, names)
    for (groups, _, below), (winners, further) in zip(options.choices, picks, strict=True):
        if groups[option] >= 0:
            yield from _parts(below, further, winners[groups[option]], factor.nodes, depth + 1)


def worded(parts: Sequence[Part], caption: Callable[[int], str]) -> list[WordedPart]:
    """The parts that choose a node. One that the rule names goes by its variable."""
    variables = {node: name for name, node in parts[0].nodes.items()} if parts else {}
    return [
        (depth, feature, {name: variables.get(n) or caption(n) for name, n in nodes.items()})
        for depth, feature, nodes, _ in parts[1:]
        if nodes
    ]


def example_at(options: HiddenOptions, picks: Picks, row: int, shard: Shard) -> Example:
    def caption(node: int) -> str:
        alone = np.array([node])
        form, label, kind = (shard.strings(name, alone)[0] for name in ("form", "label", "type"))
        words = texts(shard, alone)[0] or ""
        return str(form or f"({label or kind} {words}".rstrip() + ")")

    parts = parts_of(options, picks, row)
    named = {name: caption(n) for name, n in parts[0].nodes.items() if shard.kind[n] == NODE}
    return Example(shard.text(int(options.nodes[GRAPH][row])), named, worded(parts, caption))
