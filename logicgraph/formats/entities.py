"""The spans of `entity_tags` as rules see them: the nodes and edges that stand-off files have.

After a rewrite they are tags again. One that has got more than tags can say also stays a node.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.formats import entity_tags, parsed
from logicgraph.formats.base import layout_as_read
from logicgraph.formats.coreference.cells import has_brackets
from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.entity_tags import SPANS, TAG, Span
from logicgraph.formats.faults import at, having, lacking
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, ending_in, find_rows, mask_of
from logicgraph.graph.build import Builder
from logicgraph.graph.shard import GONE, Fault, Shard
from logicgraph.graph.spans import members_of

ATTRIBUTES = ("type", "label", "group", "form")
"""Those of an entity that tags can say, or that follow from its words."""
ANCHORS = ("mention", "constituent")


def unfolded(shard: Shard) -> Shard:
    """The shard with a node for each span that has none, after the last word of its sentence."""
    if not (TAG in shard.attributes or SPANS in shard.attributes) or not _has_layer(shard):
        return shard
    spans, constituents = _tagged(shard), shard.adjacency(("constituent",))
    spans = spans.filter(constituents.outgoing.degree(spans["node"].to_numpy()) == 0)
    if spans.is_empty():
        return shard
    from logicgraph.formats.standoff.constituents import head_words

    builder, nodes = Builder(shard), spans["node"].to_numpy(writable=True)
    nodes[nodes == 0] = _added(builder, shard, spans.filter(node=0))
    ends = (spans["words"].list.get(end).to_numpy() for end in (0, -1))
    firsts, lasts = map(shard.order.running_position, ends)
    builder.add_edges(nodes, head_words(shard, firsts - 1, lasts), type="constituent")
    return builder.shard()


def _added(builder: Builder, shard: Shard, spans: pl.DataFrame) -> Ids:
    """Add a node for each span, with its `form` and the edges to its words."""
    if spans.is_empty():
        return NO_IDS
    members = spans.with_row_index("row").select("row", "words").explode("words")
    rows, words = members["row"].to_numpy(), members["words"].to_numpy()
    is_glued = shard.strings("misc.SpaceAfter", words).eq_missing("No")
    gaps = pl.when(is_glued).then(pl.lit("")).otherwise(pl.lit(" "))
    members = members.with_columns(form=pl.lit(shard.strings("form", words).fill_null("_")) + gaps)
    forms = members.group_by("row", maintain_order=True).agg(pl.col("form").str.join(""))["form"]
    values = {"form": forms.str.strip_suffix(" "), **spans.select("label", "group").to_dict()}
    nodes = builder.add_nodes(spans["graph"].to_numpy(), type="entity", **values)
    builder.add_edges(nodes[rows], words, type="mention")
    return nodes


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with the tags that its entities now need, and without the nodes that tags say."""
    after, nodes = _retagged(before, after)
    return parsed.with_layout_for_layers(_folded(after, nodes[_are_plain(after, nodes)]))


def faults(before: Shard, after: Shard) -> Iterator[Fault]:
    """The entities that have more than a CoNLL-U file can hold."""
    if after.layout.format == "conllu" and not parsed.is_parsed(after):
        nodes = _followed_nodes(before, after)[1]
        cause = "CoNLL-U holds only the label and the words of an entity: add --to jsonl"
        yield at(after, nodes[~_are_plain(after, nodes)], cause)


def losses(before: Shard, after: Shard, result: Shard) -> Iterator[Fault]:
    """The entities that had more than their tags say, and have lost their last word."""
    nodes = _entities(after) if result is not after else NO_IDS
    nodes = nodes[result.kind[nodes] == GONE]
    yield at(after, nodes[~_are_plain(after, nodes)], "entities whose words are all gone")


def all_tagged(shard: Shard) -> Shard:
    """The shard with tags also for the entities that are only nodes, as those of brat are."""
    if not len(nodes := _entities(shard)):
        return shard
    spans = _tagged(shard)
    return _with_tags(shard, spans.clear(), np.setdiff1d(nodes, spans["node"].to_numpy()))


def without_plain(shard: Shard) -> Shard:
    """The shard without the entities that have no more than their tags."""
    nodes = _entities(shard)
    return _folded(shard, nodes[_are_plain(shard, nodes) & _have_words(shard, nodes)])


def _has_layer(shard: Shard) -> bool:
    """In a corpus with coreference, and in other formats, the entities are other things."""
    is_held = {shard.layout.format, layout_as_read(shard).format} <= {"conllu", "jsonl"}
    return is_held and (parsed.is_parsed(shard) or not has_brackets(shard))


def _entities(shard: Shard) -> Ids:
    """The entities that are no mentions of a chain."""
    return lacking(shard, CHAIN, shard.nodes[shard.has_type(shard.nodes, "entity")])


def _tagged(shard: Shard) -> pl.DataFrame:
    """The spans of `entity_tags.read`, each with the `node` that stands for it, or 0."""
    spans, nodes = entity_tags.read(shard), _entities(shard)
    if not len(nodes):
        return spans.with_columns(node=np.zeros(len(spans), nodes.dtype))
    rows, words = members_of(shard, nodes)
    names = "label", "group"
    of_nodes = [words, *(shard.column(name)[nodes[rows]] for name in names)]
    of_spans = [spans["words"].list.first().to_numpy(), *map(shard.symbols.encode, spans[names])]
    # Several spans may begin alike, and only then does it matter where they end.
    sizes = np.bincount(rows, minlength=len(nodes))[rows], spans["words"].list.len().to_numpy()
    exact = find_rows([*of_spans, sizes[1]], [*of_nodes, sizes[0]])
    found = np.where(
        (exact < 0) & spans["group"].is_null().to_numpy(), find_rows(of_spans, of_nodes), exact
    )
    return spans.with_columns(node=ending_in(nodes[rows], 0)[found])


def _followed_nodes(before: Shard, after: Shard) -> tuple[pl.DataFrame | None, Ids]:
    """The spans that were nodes for the rules, and the entities that are to have tags now."""
    old, new = _entities(before), _entities(after)
    if not (len(old) or len(new)) or not _has_layer(before):
        return None, NO_IDS
    spans = _tagged(before).filter(pl.col("node") > 0)
    nodes = new[np.isin(new, spans["node"].to_numpy())]
    if after.layout.format == layout_as_read(after).format == "conllu":
        added = new[(new >= before.size) & _have_words(after, new)]
        nodes = np.union1d(nodes, np.append(*(having(after, n, added) for n in ("label", "group"))))
    return spans, nodes


def _retagged(before: Shard, after: Shard) -> tuple[Shard, Ids]:
    spans, nodes = _followed_nodes(before, after)
    if spans is None:
        return after, nodes
    old, new = (_spans(s, n) for s, n in ((before, spans["node"].to_numpy()), (after, nodes)))
    same = old.join(new, old.columns, nulls_equal=True)["node"].to_numpy()
    removed = spans.filter(~np.isin(spans["node"].to_numpy(), same))
    changed, has_words = ~np.isin(nodes, same), _have_words(after, nodes)
    after = _with_tags(after, removed, nodes[changed])
    return _folded(after, nodes[~has_words]), nodes[has_words]


def _have_words(shard: Shard, nodes: Ids) -> Mask:
    return shard.adjacency(("mention",)).outgoing.degree(nodes) > 0


def _spans(shard: Shard, nodes: Ids) -> pl.DataFrame:
    """For each of the nodes that has words: the `node`, and the fields of its `Span`."""
    rows, words = members_of(shard, nodes)
    owners, names = nodes[rows], ("label", "group")
    table = pl.DataFrame({"node": owners, "words": words}).cast(pl.Int64)
    table = table.with_columns(shard.strings(name, owners).alias(name) for name in names)
    table = table.filter(shard.has_type(words, "word"))
    return table.group_by("node", *names, maintain_order=True).agg("words")


def _with_tags(shard: Shard, removed: pl.DataFrame, nodes: Ids) -> Shard:
    """The shard less some spans, and with tags for the nodes. Of two, the older has its way."""
    added = _spans(shard, nodes)
    if removed.is_empty() and added.is_empty():
        return shard
    shard, written = entity_tags.edited(shard, removed, map(Span._make, added.drop("node").rows()))
    builder = Builder(shard)
    groups = pl.Series([span.group for span in written], dtype=pl.String)
    builder.write("group", added["node"].to_numpy(), groups)
    return builder.shard()


def _are_plain(shard: Shard, nodes: Ids) -> Mask:
    """For each entity, whether it has no attribute and no edge that `unfolded` would not give."""
    if not len(nodes):
        return np.zeros(0, bool)
    edges = shard.adjacency()
    is_anchor = shard.has_type(edges.edges, *ANCHORS) & shard.has_type(edges.targets, "word")
    has_more = mask_of(np.append(edges.sources[~is_anchor], edges.targets), shard.size)
    anchors = edges.edges[is_anchor]
    for name in shard.attributes:
        if name not in ATTRIBUTES:
            has_more[having(shard, name, nodes)] = True
        if name != "type":
            has_more[shard.source[having(shard, name, anchors)]] = True
    return ~has_more[nodes]


def _folded(shard: Shard, nodes: Ids) -> Shard:
    """The shard without these nodes and their edges."""
    if not len(nodes):
        return shard
    is_gone = mask_of(nodes, shard.size)
    is_gone |= is_gone[shard.source] | is_gone[shard.target]
    kind = np.where(is_gone, np.int8(GONE), shard.kind)
    return replace(shard, kind=kind, nodes=shard.nodes[~is_gone[shard.nodes]], adjacencies={})
