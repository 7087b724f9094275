"""What a constraint sees of a phrase tree beyond edges: sisters, and the way between two nodes."""

import numpy as np

from logicgraph.graph.arrays import Ids, depths, repeat_numbers, scatter
from logicgraph.graph.shard import Shard
from logicgraph.learning.encoding.blocks import FeatureBlock, Part

LONGEST_WAY = 24
SPELLED_STEPS = 6


def sisters(shard: Shard) -> list[Ids]:
    """For each node, the sister before it and the one after it, or 0."""
    parents = shard.parents
    children = shard.nodes[parents[shard.nodes] > 0]
    children = children[np.argsort(parents[children], kind="stable")]
    related = parents[children[:-1]] == parents[children[1:]]
    earlier, later = children[:-1][related], children[1:][related]
    return [scatter(later, earlier, shard.size), scatter(earlier, later, shard.size)]


def add_way(sheet: FeatureBlock, shard: Shard, rows: Ids, first: Ids, second: Ids) -> None:
    """The phrases on the way up from each of two nodes to the lowest one that holds both."""
    parents, labels, symbols = shard.parents, shard.column("label"), shard.symbols
    far = (parents[first] != second) & (parents[second] != first)
    far &= (parents[first] > 0) & (parents[second] > 0)
    rows, ends, depth = rows[far], [parents[first[far]], parents[second[far]]], depths(parents)
    passed: list[list[tuple[Ids, Ids]]] = [[], []]
    going = np.arange(len(rows))
    for _ in range(LONGEST_WAY):
        going = going[ends[0][going] != ends[1][going]]
        lead = depth[ends[0][going]] - depth[ends[1][going]]
        for side, climbs in enumerate([going[lead >= 0], going[lead <= 0]]):
            passed[side].append((climbs, labels[ends[side][climbs]]))
            ends[side][climbs] = parents[ends[side][climbs]]
    top = labels[ends[0]] * (ends[0] == ends[1])
    sheet.add(rows, "way turns at ", top)
    whole: list[Part] = ["way ", top]
    for name, steps in zip(("first", "second"), passed, strict=True):
        pairs, seen = map(np.concatenate, zip(*steps, strict=True))
        times = symbols.from_numbers(np.minimum(repeat_numbers([pairs, seen]) + 1, 4))
        sheet.add(rows[pairs], f"way from {name} passes ", seen, " ", times)
        # In order, with a run of one label as a single step.
        order = np.argsort(pairs, kind="stable")
        pairs, seen = pairs[order], seen[order]
        new = (pairs != np.roll(pairs, 1)) | (seen != np.roll(seen, 1))
        pairs, seen, places = pairs[new], seen[new], repeat_numbers([pairs[new]])
        whole.append(" :")
        spelled = np.full((SPELLED_STEPS, len(rows)), symbols.add("_"))
        shown = places < SPELLED_STEPS
        spelled[places[shown], pairs[shown]] = seen[shown]
        whole += [part for column in spelled for part in (" ", column)]
    sheet.add(rows, *whole)
