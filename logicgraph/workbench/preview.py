"""What a rewrite does to each sentence, also to one that it splits or discards."""

from dataclasses import replace

import numpy as np

from logicgraph.formats.tokens.layouts import retokenized
from logicgraph.graph.arrays import Ids, mask_of
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import sources_in
from logicgraph.graph.shard import GONE, Shard
from logicgraph.view.pictures.figures import Figure, of_graphs, of_rewrite


class Preview:
    """Compares a shard with the result of a rewrite, by the graphs that it had."""

    def __init__(self, before: Shard, after: Shard) -> None:
        self._before, self._after, self._sources = before, after, sources_in(before, after)
        graph = np.pad(before.graph, (0, after.size - before.size))
        graph[after.kind != GONE] = self._sources[after.graph[after.kind != GONE]]
        self._rejoined = replace(
            after, graph_count=before.graph_count, graph=graph, layout=before.layout, comments={}
        )
        """The result, with the parts of a sentence as one graph, and a discarded one empty."""
        is_changed = Changes(before, self._rejoined).graphs()
        is_changed |= np.bincount(self._sources, minlength=before.graph_count) != 1
        for name, values in after.comments.items():
            differs = values.ne_missing(before.comment(name).gather(self._sources)).to_numpy()
            is_changed |= mask_of(self._sources[differs], before.graph_count)
        self._is_retokenized = mask_of(graph[retokenized(before, after)], before.graph_count)
        is_changed |= self._is_retokenized
        self.graphs: Ids = np.flatnonzero(is_changed)
        """Those that have changed."""

    def figure(self, graph: int) -> Figure:
        """The graph before and after, with notes on what a picture does not show."""
        before, after = self._before, self._after
        # A sentence that others are joined to is shown with them.
        nodes = before.nodes[self._rejoined.graph[before.nodes] == graph]
        left = of_graphs(before, np.union1d(before.graph[nodes], [graph]).tolist())
        figure = of_rewrite(before, self._rejoined, graph, left)
        parts = np.flatnonzero(self._sources == graph).tolist()
        if len(parts) != 1:
            texts = " and ".join(f'"{after.text(part)}"' for part in parts)
            is_joined = (
                after.kind[before.nodes[before.graph[before.nodes] == graph]] != GONE
            ).any()
            gone = "joined to the sentence before" if is_joined else "discarded"
            figure.notes.append(f"split into {texts}" if parts else gone)
        if parts and self._is_retokenized[graph]:
            figure.notes.append("a multiword token has changed")
        for name, values in after.comments.items():
            old = self._before.comment(name)[graph]
            for new in dict.fromkeys(values[part] for part in parts if values[part] != old):
                figure.notes.append(f"# {name} is unset" if new is None else f"# {name} = {new}")
        return figure
