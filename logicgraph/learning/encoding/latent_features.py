"""From declared features with hidden nodes to bags of rows (Liu 4.2.5).

A feature of more than two nodes is *latent*, and those of its nodes that the rule does not name
are *hidden*. Features with the same nodes form a *factor*, whose first name lists its options. A
factor hangs from the occurrence or from an earlier factor, whichever shares most nodes with it,
and its other nodes are chosen anew for each option there.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings, stack
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.graph.arrays import Ids, concatenate, mask_of, pack, run_starts, scatter
from logicgraph.language.core import Sort
from logicgraph.language.rules import Named
from logicgraph.learning.encoding.blocks import FeatureBlock
from logicgraph.learning.encoding.declared import add_categories, refuse_quantities
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.latent_bags import BagChoice, Bags

Columns: TypeAlias = Mapping[str, Ids]
ROW = "#option"
ROWS_AT_ONCE = 50_000
SEVERAL = -1
"""In the place of a graph."""
FIRST = "first"
"""A feature of this name gets no weight. It marks the option that training starts from."""


@dataclass
class Factor:
    """The latent features that have the same nodes, and the factors that hang from them."""

    nodes: frozenset[str]
    features: list[Named] = field(default_factory=list)
    below: list["Factor"] = field(default_factory=list)


class HiddenOptions(NamedTuple):
    """Like `Bags`, but the features still go by their names."""

    factor: Factor
    nodes: Columns
    """For each option, its graph and the nodes of the factor."""
    block: FeatureBlock
    choices: Sequence[tuple[Ids, Ids, "HiddenOptions"]]
    """For each choice, the `groups` and `starts` of a `BagChoice`, and its options."""

    def levels(self) -> list["HiddenOptions"]:
        """These options, and those of every factor below."""
        return [self, *(level for _, _, below in self.choices for level in below.levels())]

    def slimmed(self) -> "HiddenOptions":
        """Without the nodes, and with the features in their matrix. That is half the memory."""
        _ = self.block.matrix
        choices = [(groups, starts, below.slimmed()) for groups, starts, below in self.choices]
        return self._replace(nodes={GRAPH: self.nodes[GRAPH]}, choices=choices)

    def bags(self, keys: Ids, offset: int = 0) -> Bags:
        """The columns from `offset` on stand for the keys, which ascend. Other features go."""
        matrix, places = self.block.matrix, _places(self.block.keys, keys)
        columns = np.where(places < 0, 0, offset + places + 1).astype(np.int32)[matrix.indices]
        entries = (columns > 0).astype(np.int8), np.maximum(columns - 1, 0)
        rows = csr_array((*entries, matrix.indptr.copy()), (matrix.shape[0], offset + len(keys)))
        rows.eliminate_zeros()
        choices = [
            BagChoice(groups, starts, below.bags(keys, offset))
            for groups, starts, below in self.choices
        ]
        return Bags(rows, choices)


def recurring_features(parts: Sequence[HiddenOptions]) -> tuple[Ids, list[str]]:
    """The hashes, in ascending order, and the names of the features of more than one sentence."""
    levels = [level for part in parts for level in part.levels()]
    seen, graphs = [], []
    for level in levels:
        matrix, block_keys = level.block.matrix, level.block.keys
        of_entries = np.repeat(level.nodes[GRAPH], np.diff(matrix.indptr))
        any_graph = scatter(matrix.indices, of_entries, len(block_keys))
        elsewhere = matrix.indices[any_graph[matrix.indices] != of_entries]
        seen.append(block_keys[1:])
        graphs.append(np.where(mask_of(elsewhere, len(block_keys)), SEVERAL, any_graph)[1:])
    keys, key_of = np.unique(np.concatenate(seen), return_inverse=True)
    graph = np.concatenate(graphs)
    recurs = (graph == SEVERAL) | (graph != scatter(key_of, graph, len(keys))[key_of])
    keys = keys[mask_of(key_of[recurs], len(keys))]

    names, is_named = np.empty(len(keys), object), np.zeros(len(keys), bool)
    for level in levels:
        places = _places(level.block.keys, keys)
        places = places[places >= 0]
        places = places[~is_named[places]]
        names[places], is_named[places] = level.block.names_of(keys[places]), True
    return keys, list(names)


def _places(keys: Ids, known: Ids) -> Ids:
    """Where each key is among known ones that ascend, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    places = np.searchsorted(known[:-1], keys)
    return np.where(known[places] == keys, places, -1)


def options_in_parts(sites: Sites, search: bool) -> Iterator[HiddenOptions]:
    """As `options_at`, for one part of the occurrences after another."""
    for rows in np.array_split(sites.rows, len(sites.rows) // ROWS_AT_ONCE + 1):
        yield options_at(Sites(sites.table, rows), search)


def options_at(sites: Sites, search: bool) -> HiddenOptions:
    """The hidden structures of some occurrences. Without `search`, each has only its first."""
    table, features = sites.table, sites.table.features
    nodes = {name: sites.objects(name) for name in table.objects}
    root = _factors(features.declared, nodes)
    block = FeatureBlock(table.shard.symbols, len(sites.rows))
    lister = _Lister(features.solver, search, features.measures)
    return lister.describe(root, root.features, nodes | {GRAPH: table.graphs[sites.rows]}, block)


def _factors(declared: Sequence[Named], known: Columns) -> Factor:
    """The tree of factors, whose root has the nodes of the rule."""
    root = Factor(frozenset(known))
    found = {root.nodes: root}
    for feature in filter(is_latent, declared):
        nodes = frozenset(_nodes(feature))
        if nodes not in found:
            above = max(found, key=lambda other: len(other & nodes))
            if not above & nodes:
                cause = f"feature {feature.name} shares no node with the rule or an earlier feature"
                hint = "latent features go by the names of their nodes"
                raise RuleError(cause, feature.query.syntax.place, hint)
            found[nodes] = Factor(nodes)
            found[above].below.append(found[nodes])
        found[nodes].features.append(feature)
    return root


@dataclass(frozen=True)
class _Lister:
    """Lists the options of factors, from the top down."""

    solver: Columnar
    search: bool
    measures: bool
    """Whether a number is meant as a quantity, which cannot be given here."""

    def describe(
        self, factor: Factor, features: Sequence[Named], options: Columns, block: FeatureBlock
    ) -> HiddenOptions:
        """Gives the options of a factor their features, and lists what hangs from them."""
        for feature in features:
            if feature.name != FIRST:
                found = self._solve(feature, options)
                add_categories(block, found[ROW], feature, found)
        below = [self._choice(lower, options, lower.nodes & factor.nodes) for lower in factor.below]
        return HiddenOptions(factor, options, block, below)

    def _choice(
        self, factor: Factor, above: Columns, shared: frozenset[str]
    ) -> tuple[Ids, Ids, HiddenOptions]:
        """Options above that agree in the shared nodes have one group of options here."""
        keys, key_of = _distinct(above, sorted(shared))
        listing = [
            feature for feature in factor.features if feature.name == factor.features[0].name
        ]
        listed = [self._solve(feature, keys) for feature in listing]
        options, option_of = _distinct(
            stack(listed, [ROW, GRAPH, *factor.nodes]), [ROW, *sorted(factor.nodes - shared)]
        )
        order = self._in_order(factor, options)
        places = scatter(order, np.arange(len(order)) + 1, len(options[ROW]))[option_of] - 1
        options = {name: column[order] for name, column in options.items()}

        block = FeatureBlock(self.solver.shard.symbols, len(order))
        ends = np.cumsum([found.count for found in listed])
        for feature, found, rows in zip(listing, listed, np.split(places, ends), strict=False):
            add_categories(block, rows[rows >= 0], feature, found.where(rows >= 0))
        starts = np.flatnonzero(run_starts(options[ROW]))
        groups = scatter(options[ROW][starts], np.arange(len(starts)) + 1, len(keys[GRAPH])) - 1
        others = [feature for feature in factor.features if feature not in listing]
        return groups[key_of], starts, self.describe(factor, others, options, block)

    def _in_order(self, factor: Factor, options: Columns) -> Ids:
        """The order of the options: by group, and in each the one marked as first in front."""
        marked = [
            self._solve(feature, options)[ROW]
            for feature in factor.features
            if feature.name == FIRST
        ]
        order = np.lexsort([~mask_of(concatenate(marked), len(options[ROW])), options[ROW]])
        return order if self.search else order[run_starts(options[ROW][order])]

    def _solve(self, feature: Named, table: Columns) -> Bindings:
        count, query = len(table[GRAPH]), feature.query
        given = {name: table[name] for name in (GRAPH, *_nodes(feature)) if name in table}
        known = Bindings(count, {**given, ROW: np.arange(count, dtype=np.int32)})
        wanted = frozenset([ROW, GRAPH, *query.outputs])
        found = self.solver.solve(query.body, known, wanted).only(wanted)
        if self.measures and found.count:
            refuse_quantities(feature, found, self.solver.shard.symbols)
        return found


def is_latent(feature: Named) -> bool:
    return len(_nodes(feature)) > 2


def _nodes(feature: Named) -> tuple[str, ...]:
    return feature.query.outputs[: feature.query.sorts.count(Sort.OBJECT)]


def _distinct(table: Columns, by: Sequence[str]) -> tuple[dict[str, Ids], Ids]:
    """One row for each value of some columns, in their order, and the place of each row there.

    >>> table, places = _distinct({GRAPH: np.zeros(3, int), "A": np.array([5, 3, 5])}, by=["A"])
    >>> table["A"].tolist(), places.tolist()
    ([3, 5], [1, 0, 1])
    """
    graphs = table[GRAPH]
    leading = table[ROW] if ROW in by else graphs
    keys = pack([leading, *(_in_graph(table[name], graphs) for name in by if name != ROW)])
    order = np.argsort(keys, kind="stable")  # quick, since the graphs are nearly in order
    is_first = run_starts(keys[order])
    places = scatter(order, np.cumsum(is_first) - 1, len(keys))
    rows = order[is_first]
    return {name: table[name][rows] for name in table}, places


def _in_graph(nodes: Ids, graphs: Ids) -> Ids:
    """The nodes counted from the least in their graph, so that many fit into one key."""
    least = np.full(graphs.max(initial=0) + 1, nodes.max(initial=0))
    np.minimum.at(least, graphs, nodes)
    return np.asarray(nodes - least[graphs])
