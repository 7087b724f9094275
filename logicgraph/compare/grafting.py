"""Moves the predicates and roles of a corpus onto a parser's output, and the roles back again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from logicgraph.compare.joining import gaps_between, join, warn_about
from logicgraph.errors import CorpusError
from logicgraph.formats.roles import layer
from logicgraph.graph.arrays import Ids, mask_of, ranges, scatter
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble, combine
from logicgraph.graph.symbols import Symbols


def grafts(corpus: Sequence[Shard], parses: Sequence[Shard]) -> Iterator["Graft"]:
    """A graft for each shard of the corpus, with the parses of that shard's sentences."""
    if not parses:
        raise CorpusError("the input has no parses")
    symbols = Symbols()
    sentences, trees = combine(corpus, symbols), layer.syntax_of(combine(parses, symbols))
    partners = join(sentences, trees)
    joined = np.flatnonzero(partners >= 0)
    differing = joined[_differ(sentences, joined, trees, partners[joined])]
    what = "parses whose words differ from their sentence's, and are joined to the nearest"
    warn_about(what, partners[differing], trees.describe)
    differs = mask_of(differing, len(partners))
    cuts = np.cumsum([shard.graph_count for shard in corpus])[:-1]
    for shard, parse_of, retokenised in zip(
        corpus, np.split(partners, cuts), np.split(differs, cuts), strict=True
    ):
        # The sentences that have a parse, in the order of their parses.
        graphs = np.argsort(parse_of)[np.count_nonzero(parse_of < 0) :]
        syntax = assemble([Part(trees, parse_of[graphs])], shard.symbols)
        yield Graft(shard, syntax, graphs, np.flatnonzero(retokenised[graphs]))


def _differ(corpus: Shard, sentences: Ids, trees: Shard, parses: Ids) -> Ids:
    """Whether the words differ, for each pair of a sentence and its parse."""
    counts = layer.word_counts(corpus)[sentences]
    differ = counts != layer.word_counts(trees)[parses]
    pairs, offsets = ranges(np.zeros_like(counts), counts * ~differ)
    forms = corpus.column("form")[layer.words_at(corpus, sentences[pairs], offsets)]
    parsed_forms = trees.column("form")[layer.words_at(trees, parses[pairs], offsets)]
    differ[pairs[forms != parsed_forms]] = True
    return np.asarray(differ)


@dataclass(frozen=True)
class Graft:
    """A shard of a corpus with roles, joined to a parser's `syntax` for its sentences."""

    corpus: Shard
    syntax: Shard
    graphs: Ids
    """For each parse, its sentence in the corpus."""
    retokenised: Ids
    """The parses that have other words."""

    @property
    def _nodes(self) -> Ids:
        """The predicates and entities that have a parse."""
        nodes = layer.layer_nodes(self.corpus)
        return nodes[mask_of(self.graphs, self.corpus.graph_count)[self.corpus.graph[nodes]]]

    def parsed(self) -> Shard:
        """The parses with the corpus's layer on them."""
        corpus, nodes = self.corpus, self._nodes
        parse_of = scatter(self.graphs, np.arange(len(self.graphs)), corpus.graph_count)
        attributes = pl.DataFrame({name: corpus.strings(name, nodes) for name in corpus.attributes})
        shard, added = layer.add_nodes(self.syntax, parse_of[corpus.graph[nodes]], attributes)
        edges = layer.edge_table(corpus, ("role", *layer.WORD_EDGES), "rank")
        copies = scatter(nodes, added, corpus.size)[edges["predicate"].to_numpy()]
        edges = edges.with_columns(predicate=copies).filter(copies > 0)
        pairs = zip(self.graphs[self.retokenised].tolist(), self.retokenised.tolist(), strict=True)
        edges = _moved(edges, corpus, shard, dict(pairs))
        for type in layer.WORD_EDGES:
            ends = layer.columns(edges.filter(type=type), "predicate", "start")
            shard = layer.add_word_edges(shard, *ends, type)
        roles = edges.filter(type="role")[["predicate", "label", "rank", "start", "end"]]
        return layer.add_roles(shard, roles)

    def restored(self, labelled: Shard) -> Shard:
        """The corpus with the roles of what rules made of `parsed()`, in the place of its own."""
        corpus = self.corpus
        corpus = layer.without(corpus, corpus.adjacency(layer.ARGUMENT_EDGES).edges)
        copies = self.syntax.size + np.arange(len(self._nodes))
        roles = layer.edge_table(labelled, ("role",), "rank")
        originals = scatter(copies, self._nodes, labelled.size)[roles["predicate"].to_numpy()]
        roles = roles.with_columns(predicate=originals).filter(originals > 0)
        pairs = zip(self.retokenised.tolist(), self.graphs[self.retokenised].tolist(), strict=True)
        roles = _moved(roles, labelled, corpus, dict(pairs))
        return layer.add_roles(corpus, roles[["predicate", "label", "rank", "start", "end"]])


def _moved(edges: pl.DataFrame, old: Shard, new: Shard, differing: dict[int, int]) -> pl.DataFrame:
    """The edges with `start` and `end` counted in the words of `new`, instead of those of `old`.

    `differing` maps the old graphs whose words differ to their new ones. Roles that lay apart
    still do.
    """
    # For each gap between old words, graph after graph, the gap that it is among the new words.
    widths = layer.word_counts(old) + 1
    firsts, gaps = np.cumsum(widths) - widths, ranges(np.zeros_like(widths), widths)[1]
    for old_graph, new_graph in differing.items():
        first, width = firsts[old_graph], widths[old_graph]
        gaps[first : first + width] = gaps_between(old, new, old_graph, new_graph)
    graphs = edges["graph"].to_numpy()
    starts, ends = (gaps[firsts[graphs] + edges[name].to_numpy()] for name in ("start", "end"))
    is_role = (edges["type"] == "role").to_numpy()
    lost = is_role & (starts >= ends)
    what = "roles that are left out, as their words have no counterpart"
    warn_about(what, graphs[lost], old.describe)
    last = gaps[firsts[graphs] + widths[graphs] - 1] - 1
    return edges.with_columns(start=np.minimum(starts, last), end=ends).filter(~lost)
