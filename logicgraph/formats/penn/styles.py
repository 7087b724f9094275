"""Which way of writing indices a corpus follows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from logicgraph.formats.penn.forest import PhraseForest
from logicgraph.formats.penn.layout import PennLayout
from logicgraph.graph.arrays import Ids, Mask, run_starts
from logicgraph.graph.shard import Shard

WAYS = {"traces": ("leaf", "phrase"), "gapping": ("dash", "equals")}
"""The way of the Penn Treebank, and the other."""


def style(shard: Shard) -> dict[str, str]:
    """The ways that were seen most in the files of the shard, whatever has become of it since."""
    if not isinstance(shard.layout, PennLayout):
        return {}
    totals = {name: int(votes.sum()) for name, votes in _votes(shard.layout).items()}
    return {name: WAYS[name][total > 0] for name, total in totals.items() if total}


def with_style(shard: Shard, style: Mapping[str, str]) -> Shard:
    """The shard, to be written in these ways where its own files show none."""
    if not isinstance(shard.layout, PennLayout):
        return shard
    return replace(shard, layout=replace(shard.layout, style=style))


def other_ways(layout: PennLayout) -> list[Mask]:
    """For each of `WAYS` and each tree, whether new indices are written in the other way.

    Its document decides; failing that the shard, then the given style, then the choice before.
    """
    paths = np.array([document.path for document in layout.documents])
    groups = np.cumsum(run_starts(paths)) * layout.is_file_by_file
    chosen = [np.zeros(len(paths), bool)]
    for name, votes in _votes(layout).items():
        given = layout.style[name] == WAYS[name][1] if name in layout.style else chosen[-1]
        of_group = np.bincount(groups, votes)[groups]
        chosen.append(np.where(votes, votes > 0, np.where(of_group, of_group > 0, given)))
    return [ways[layout.document] for ways in chosen[1:]]


def _votes(layout: PennLayout) -> dict[str, Ids]:
    """Per document, how much more often the other way is used than that of the Penn Treebank."""
    layout = layout.as_read
    forest, indices = PhraseForest(layout.original), layout.indices
    traces, gapped = map(np.flatnonzero, forest.links)
    is_other = (
        indices.leaf[traces] == 0,
        indices.gap[forest.links.gapping[gapped]] == indices.gap[gapped],
    )
    return {
        name: np.bincount(layout.document[forest.trees[rows]], 2 * other - 1, len(layout.documents))
        for name, rows, other in zip(WAYS, (traces, gapped), is_other, strict=True)
    }
