"""Mentions as rules see them: a node for each, with an edge to each word and one for each link."""

from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError
from logicgraph.formats.coreference import cells, declarations
from logicgraph.formats.coreference.brackets import ENTITY
from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.coreference.mentions import LINK_CELLS, Mentions, numbers_table
from logicgraph.formats.faults import having
from logicgraph.formats.renumbering import Line
from logicgraph.graph.arrays import NO_IDS, Ids, mask_of
from logicgraph.graph.build import Builder
from logicgraph.graph.column import Column
from logicgraph.graph.shard import GONE, Shard

BRACKETING_FORMATS = ("conllu", "conllup", "columns", "up")


def unfolded(shard: Shard) -> Shard:
    """The shard with a node for each mention, after the last word of its sentence.

    The other end of a link is often in another sentence. So a link leads from its mention to
    the same, and its label is the chain of the antecedent.
    """
    if not cells.has_brackets(shard) or len(mention_nodes(shard)):
        return shard
    everywhere = np.ones(shard.graph_count, bool)
    mentions, wrong = cells.read(shard, everywhere, declarations.declared(shard), shard.size)
    if len(wrong):
        raise _unmatched(shard, wrong[:1])
    builder, links = Builder(shard), mentions.links
    fields = mentions.fields.select(mentions.names).to_dict()
    builder.add_nodes(mentions.fields["graph"].to_numpy(), type="entity", **fields)
    builder.add_edges(*mentions.pairs(), type="mention")
    owners, values = links["mention"].to_numpy(), links.select("type", "relation").to_dict()
    builder.add_edges(owners, owners, label=links["antecedent"], **values)
    return _with_forms(builder.shard(), np.arange(shard.size, shard.size + len(mentions.fields)))


def _with_forms(shard: Shard, mentions: Ids) -> Shard:
    """The shard in which each mention has its text as its `form`, once that is asked for."""

    def forms() -> Ids:
        from logicgraph.formats.node_texts import texts  # most queries start sooner

        values = shard.symbols.encode(texts(shard, mentions))
        return shard.column("form").written(mentions, values).values

    return replace(shard, attributes={**shard.attributes, "form": Column(forms)})


def _unmatched(shard: Shard, word: Ids) -> CorpusError:
    form, cell = (shard.strings(name, word).item() for name in ("form", ENTITY))
    cause = f'the brackets of a mention do not match within their sentence: {cell} at "{form}"'
    return CorpusError(cause, shard.layout.place(int(shard.graph[word[0]])))


def mention_nodes(shard: Shard) -> Ids:
    """The entities that are mentions. Those without a chain are names, or of another format."""
    nodes = having(shard, CHAIN, shard.nodes[shard.has_type(shard.nodes, "entity")])
    is_bracketed = shard.layout.format in BRACKETING_FORMATS
    return nodes if len(nodes) and (is_bracketed or cells.has_brackets(shard)) else NO_IDS


def read(shard: Shard, nodes: Ids, declared: pl.Series) -> Mentions:
    """The mentions that these nodes stand for, by their numbers."""
    graphs = shard.graph[nodes]
    fields = numbers_table(mention=nodes, graph=graphs).with_columns(declared.gather(graphs))
    names = {CHAIN}.union(*map(declarations.attributes, declared.unique()))
    fields = fields.with_columns(shard.strings(name, nodes).alias(name) for name in sorted(names))

    rows, edges = shard.adjacency(("mention",)).outgoing.follow(nodes)
    owners, words = Line(shard).in_order(nodes[rows], shard.target[edges])
    members = numbers_table(mention=owners, node=words)

    edges = np.sort(shard.adjacency(tuple(LINK_CELLS)).outgoing.follow(nodes)[1])
    others = np.where(shard.target[edges] == shard.source[edges], 0, shard.target[edges])
    links = numbers_table(mention=shard.source[edges]).with_columns(
        type=shard.strings("type", edges),
        antecedent=shard.strings(CHAIN, others).fill_null(shard.strings("label", edges)),
        relation=shard.strings("relation", edges),
    )
    return Mentions(fields, members, links)


def folded(shard: Shard, nodes: Ids) -> Shard:
    """The shard without these nodes, their edges, and the attributes that only they had."""
    is_gone = mask_of(nodes, shard.size)
    is_gone |= is_gone[shard.source] | is_gone[shard.target]
    kind, gone = np.where(is_gone, np.int8(GONE), shard.kind), np.flatnonzero(is_gone)
    left = np.flatnonzero(kind != GONE)
    names = {"label", "relation"}.union(
        *map(declarations.attributes, declarations.declared(shard).unique())
    )
    unused = {n for n in names if shard.column(n)[gone].any() and not shard.column(n)[left].any()}
    attributes = {name: column for name, column in shard.attributes.items() if name not in unused}
    nodes = shard.nodes[~is_gone[shard.nodes]]
    return replace(shard, kind=kind, nodes=nodes, attributes=attributes, adjacencies={})
