"""Annotation that is nodes and edges only for the programs that name its types.

Most programs care neither for multiword tokens nor for mentions. They do not pay for reading them,
and `node(N)` or `move edges` does not meet them.
"""

from collections.abc import Set
from importlib import import_module

from logicgraph.graph.shard import Shard

LAYERS = {
    "tokens.multiword": ("token", "member"),
    "coreference": ("entity", "mention", "bridge", "split_antecedent"),
    "coreference.constituents": ("constituent",),
    "entities": ("entity", "mention", "constituent"),
}
"""The types of each layer, by the name of a module here that has a function `unfolded`."""


def unfolded(shard: Shard, types: Set[str]) -> Shard:
    """The shard with the nodes and edges of each layer that has one of the types."""
    for module, its_types in LAYERS.items():
        if not types.isdisjoint(its_types):
            shard = _with_layer(shard, module)
    return shard


def are_named(types: Set[str]) -> bool:
    """Whether one of the types belongs to a layer."""
    return not all(map(types.isdisjoint, LAYERS.values()))


def needs_text(types: Set[str]) -> bool:
    """Whether the facts in an index will not do. Tokens are lines, and mentions are in MISC."""
    return not types.isdisjoint(LAYERS["tokens.multiword"])


def _with_layer(shard: Shard, module: str) -> Shard:
    """The next query on a loaded corpus finds the result, and so the indexes that it has got."""
    if module not in shard.indexes:
        result = import_module(f"{__package__}.{module}").unfolded(shard)
        # A shard that held itself would have to wait for the garbage collector.
        shard.indexes[module] = None if result is shard else result
    return shard.indexes[module] or shard
