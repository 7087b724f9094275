"""Moves the predicates and roles of a corpus onto a parser's output, and those found back."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from logicgraph.compare.joining import gaps_between, join, warn_about, words_between
from logicgraph.errors import CorpusError
from logicgraph.formats.roles import layer
from logicgraph.graph.arrays import Ids, mask_of, ranges, scatter
from logicgraph.graph.build import Builder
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


def on_syntax_of(corpus: Shard, other: Shard) -> Shard:
    """The predicates and roles of a shard, on another's words and trees for the same sentences."""
    graphs = np.arange(corpus.graph_count)
    retokenised = graphs[_differ(corpus, graphs, other, graphs)]
    return Graft(corpus, layer.syntax_of(other), graphs, retokenised).parsed()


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

    def restored(self, labelled: Shard, layers: Container[str] = ("role",)) -> Shard:
        """The corpus with what rules made of `parsed()`, in the place of its own `layers`."""
        corpus, pairs = self.corpus, (self.retokenised, self.graphs[self.retokenised])
        differing = dict(zip(*(graphs.tolist() for graphs in pairs), strict=True))
        copies = self.syntax.size + np.arange(len(self._nodes))
        originals = scatter(copies, self._nodes, labelled.size)
        if "predicate" in layers:
            corpus, originals = self._with_predicates(labelled, originals, differing)
        if "role" not in layers:
            return corpus
        corpus = layer.without(corpus, corpus.adjacency(layer.ARGUMENT_EDGES).edges)
        roles = layer.edge_table(labelled, ("role",), "rank")
        owners = originals[roles["predicate"].to_numpy()]
        roles = roles.with_columns(predicate=owners).filter(owners > 0)
        roles = _moved(roles, labelled, corpus, differing)
        return layer.add_roles(corpus, roles[["predicate", "label", "rank", "start", "end"]])

    def _with_predicates(
        self, labelled: Shard, originals: Ids, differing: dict[int, int]
    ) -> tuple[Shard, Ids]:
        """The corpus with the predicates of `labelled` and no others, and the node of each there.

        One that the rules have left on its word keeps its node, and so its place in the file.
        """
        given, found = layer.predicate_table(self.parsed()), layer.predicate_table(labelled)
        kept = found.join(given, ["predicate", "node"], "semi")["predicate"].to_numpy()
        nodes = scatter(kept, originals[kept], labelled.size)
        old = layer.layer_nodes(self.corpus, ("predicate",))
        builder = Builder(layer.without(self.corpus, np.setdiff1d(old, nodes[kept])))

        new = np.setdiff1d(found["predicate"], kept)
        words = _words_of(new, labelled, self.corpus, differing)
        new = words.filter(type="target")["predicate"].to_numpy()
        nodes[new] = builder.add_nodes(self.graphs[labelled.graph[new]])
        both = np.append(kept, new)
        for name in labelled.attributes:
            values = labelled.strings(name, both)
            if values.count() or name in self.corpus.attributes:
                builder.write(name, nodes[both], builder.symbols.encode(values))
        corpus = builder.shard()
        for type in "target", "cotarget":
            predicates, offsets = layer.columns(words.filter(type=type), "predicate", "start")
            corpus = layer.add_word_edges(corpus, nodes[predicates], offsets, type)
        return corpus, nodes


def _words_of(predicates: Ids, old: Shard, new: Shard, differing: dict[int, int]) -> pl.DataFrame:
    """The targets and cotargets, with `start` counted in the words of `new`.

    Where two words are one there, only the predicates of the first are kept.
    """
    edges = layer.edge_table(old, ("target", "cotarget"))
    edges = edges.filter(np.isin(edges["predicate"], predicates)).sort("graph", "start")
    graphs, starts = (column.copy() for column in layer.columns(edges, "graph", "start"))
    for graph in differing.keys() & set(graphs.tolist()):
        rows = slice(*np.searchsorted(graphs, [graph, graph + 1]))
        starts[rows] = words_between(old, new, graph, differing[graph])[starts[rows]]
    edges = edges.with_columns(start=starts)
    targets = edges.filter(type="target")
    targets = targets.filter(pl.col("node") == pl.first("node").over("graph", "start"))
    further = edges.filter(type="cotarget").join(
        targets, "predicate", "semi", maintain_order="left"
    )
    return pl.concat([targets, further]).unique(
        ["predicate", "start"], keep="first", maintain_order=True
    )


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
