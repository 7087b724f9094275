"""What rules can do to mentions that brackets cannot say, or that CorefUD does not allow."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from logicgraph.formats.coreference import cells, chains, declarations, spans
from logicgraph.formats.coreference.brackets import ENTITY
from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.coreference.mentions import LINK_CELLS, Mentions
from logicgraph.formats.faults import at, having, in_graphs, lacking, matching
from logicgraph.formats.renumbering import Line
from logicgraph.graph.arrays import Ids, mask_of, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Shard

NO_NAME = r"^$|[-\s()|=\[\]<>,:]"
NO_FIELD = r"[-\s()|]"


def of_nodes(changes: Changes, nodes: Ids, declared: pl.Series) -> Iterator[Fault]:
    """What is wrong with the attributes and the edges that rules gave to these mention nodes."""
    shard, members = changes.after, changes.after.adjacency(("mention",))
    word_of = np.arange(shard.size)
    word_of[members.sources[::-1]] = members.targets[::-1]

    def fault(mentions: Ids, cause: str) -> Fault:
        return at(shard, word_of[mentions], cause)

    if shard.layout.format != "columns":  # there it is a named entity
        entities = shard.nodes[shard.has_type(shard.nodes, "entity")]
        yield fault(lacking(shard, CHAIN, entities), f"a mention has no {CHAIN} to name its chain")
    had_edge = scatter(shard.source, 1, shard.size)[nodes] > 0
    yield fault(nodes[~had_edge], "a mention has no edge of type mention to a word")
    for name in (name for name in changes.attributes if name != "type"):
        written = having(shard, name, nodes[changes.values_differ(name, nodes)])
        if name == "form":  # that of a copy follows from its words, as it did in the original
            written = written[written < changes.before.size]
        holding = [each for each in declared.unique() if name in declarations.attributes(each)]
        is_held = declared.gather(shard.graph[written]).is_in(holding).to_numpy()
        cause = f"{declarations.COMMENT} has no field for the {name} of a mention"
        yield fault(written[~is_held], cause)
        wrong = matching(shard, name, written, NO_NAME if name == CHAIN else NO_FIELD)
        yield fault(wrong, f"the {name} of a mention holds a space, a bracket or a separator")

    is_mention, edges = mask_of(nodes, shard.size), shard.adjacency().edges
    edges = edges[is_mention[shard.source[edges]] | is_mention[shard.target[edges]]]
    # Those that were read follow from the words, and are not written.
    edges = edges[~shard.has_type(edges, "constituent") | (edges >= changes.before.size)]
    sources, targets = shard.source[edges], shard.target[edges]
    is_link = shard.has_type(edges, *LINK_CELLS) & is_mention[sources] & is_mention[targets]
    is_member = shard.has_type(edges, "mention") & shard.has_type(targets, "word", "empty")
    cause = "an edge at a mention is neither of type mention and to a word, nor a link"
    yield fault(np.where(is_mention[sources], sources, targets)[~is_link & ~is_member], cause)
    links = edges[is_link & changes.objects()[edges]]
    loops = links[shard.source[links] == shard.target[links]]
    yield fault(shard.source[lacking(shard, "label", loops)], "a link has no chain as its label")
    for name in "label", "relation":
        wrong = shard.source[matching(shard, name, links, NO_NAME)]
        yield fault(wrong, f"the {name} of a link holds a space, a bracket or a separator")


def of_declarations(before: Shard, after: Shard) -> Iterator[Fault]:
    """The declarations that rules have changed, other than by a new last field, above brackets."""
    name, changes = declarations.COMMENT, Changes(before, after)
    if name not in after.comments or not cells.has_brackets(after):
        return
    old, new = before.comment(name), after.comment(name).head(before.graph_count)
    begins_alike = (pl.lit(new) + "-").str.starts_with(pl.lit(old) + "-").fill_null(False)
    is_kept = pl.select(begins_alike).to_series() | old.is_null()
    # Rules that write the brackets themselves are taken at their word.
    if not changes.values_differ(ENTITY, after.nodes).any():
        yield in_graphs(~is_kept.to_numpy(), f"{name} no longer names the fields of the mentions")


def of_mentions(
    new: Mentions, old: Mentions, before: Shard, after: Shard, documents: Ids
) -> Iterator[Fault]:
    """What is wrong with the mentions after all has been mended that can be, and was not before."""

    def fault(now: pl.DataFrame, then: pl.DataFrame, cause: str) -> Fault:
        return at_mentions(new, now.join(then, now.columns, "anti")["mention"], after, cause)

    yield fault(_crossing(new), _crossing(old), "two mentions of one chain cross")
    cause = "two mentions of one chain have gaps, and their parts cannot be told apart"
    yield fault(_tangled(new, Line(after)), _tangled(old, Line(before)), cause)
    yield fault(_lone_splits(new), _lone_splits(old), "a mention has only one split antecedent")
    for field in spans.COUNTING:
        cause = f"the {field} of a mention is not the number of one of its words"
        yield fault(_miscounted(new, field), _miscounted(old, field), cause)
    for field in (field for field in chains.SHARED if field in new.fields):
        table = chains.compared(new, old, documents, field)
        differs = pl.col("value").n_unique().over(chains.KEY) > 1
        wrong = table.filter(differs, pl.col("has_joined") | pl.col("is_set"))["mention"]
        yield at_mentions(new, wrong, after, f"the mentions of a chain differ in {field}")


def at_mentions(mentions: Mentions, numbers: pl.Series, shard: Shard, cause: str) -> Fault:
    """The fault that some mentions have. Its witnesses are their first words."""
    return at(shard, mentions.first_nodes(numbers.unique().sort()), cause)


def _crossing(mentions: Mentions) -> pl.DataFrame:
    """The pairs of one chain that share words, though neither has all of the other."""
    table = mentions.members.join(mentions.fields.select("mention", CHAIN), "mention")
    table = table.filter(pl.struct("node", CHAIN).is_duplicated()).join(mentions.sizes(), "mention")
    pairs = table.join(table, ["node", CHAIN]).group_by("mention", "mention_right")
    shared = pairs.agg(crosses=pl.len() < pl.min_horizontal("size", "size_right").first())
    return shared.filter("crosses").drop("crosses")


def _tangled(mentions: Mentions, line: Line) -> pl.DataFrame:
    """The mentions that begin within another of their chain and have as many parts."""
    parted = mentions.stretches(line).filter(pl.col("parts") > 1)
    table = parted.group_by("mention", "parts").agg(pl.min("first"), pl.max("last"))
    table = table.join(mentions.fields.select("mention", CHAIN), "mention").sort("first", "mention")
    reach = pl.col("last").cum_max().shift().over(CHAIN, "parts")
    return table.filter(pl.col("first") <= reach).select("mention")


def _lone_splits(mentions: Mentions) -> pl.DataFrame:
    splits = mentions.links.filter(type="split_antecedent").unique(["mention", "antecedent"])
    return splits.filter(pl.col("mention").is_unique()).select("mention")


def _miscounted(mentions: Mentions, field: str) -> pl.DataFrame:
    return spans.named_members(mentions, field).filter(pl.col("node").is_null()).select("mention")
