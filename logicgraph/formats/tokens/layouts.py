"""Where each layout keeps its multiword tokens while they are no nodes."""

from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.formats import format_named
from logicgraph.formats.conllu.fields import NOTHING, REST
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.conllu.remainder import TOKENS, Retokenized, remainder_of
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.jsonl import JsonLayout
from logicgraph.formats.roles.universal import UniversalLayout
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, find_rows, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import repeated

CONLL_FORMATS = ("conllu", "up", "conll2009")


def conll_graphs(shard: Shard) -> Mask:
    """The graphs that are CoNLL sentences. In any other, `token` is a type like all others."""
    format = shard.layout.format
    if format == "jsonl":
        return mask_of(remainder_of(shard).sentences, shard.graph_count)
    modules = [format_named(name).module for name in CONLL_FORMATS]
    return np.full(shard.graph_count, bool(format) and format_named(format).module in modules)


def tokens_of(shard: Shard) -> MultiwordTokens:
    """The multiword tokens that the shard's layout has."""
    layout = shard.layout.base if isinstance(shard.layout, UniversalLayout) else shard.layout
    if isinstance(layout, ConlluLayout):
        return layout.multiword.left_in(shard)
    remainder = remainder_of(shard)
    first, last = (remainder.tokens[name].to_numpy() for name in TOKENS)
    return MultiwordTokens.of(remainder.tokens, first, last, remainder.columns).left_in(shard)


def retokenized(before: Shard, after: Shard) -> Ids:
    """The first words of the multiword tokens that are not the same in both versions."""
    if after.layout is before.layout:
        return NO_IDS

    def rows(tokens: MultiwordTokens) -> list[Ids]:
        lines = tokens.columns.join(tokens.cells.with_columns(ID=pl.lit("")))
        return [tokens.first, tokens.last, after.symbols.encode(lines)]

    old, new = rows(tokens_of(before)), rows(tokens_of(after))
    return np.concatenate([old[0][find_rows(old, new) < 0], new[0][find_rows(new, old) < 0]])


def with_tokens(shard: Shard, tokens: MultiwordTokens) -> Shard:
    """The shard with these multiword tokens in its layout."""
    match layout := shard.layout:
        case ConlluLayout():
            layout = replace(layout, multiword=tokens)
        case UniversalLayout():
            tokens = _widened(tokens, shard, layout) if layout.dialect.is_marked else tokens
            layout = replace(layout, base=replace(layout.base, multiword=tokens))
        case JsonLayout():
            layout = replace(layout, tokens=_as_in_remainder(tokens))
        case _:
            layout = Retokenized(layout, layout.format, _as_in_remainder(tokens))
    return replace(shard, layout=layout)


def _widened(tokens: MultiwordTokens, shard: Shard, layout: UniversalLayout) -> MultiwordTokens:
    """The new tokens with a `_` for the mark, the roleset and each column of roles."""
    rows = np.flatnonzero(tokens.cells[REST].is_null().to_numpy())
    rows = rows[~np.isin(tokens.first[rows], layout.base.multiword.first)]
    predicates = shard.graph[shard.nodes[shard.has_type(shard.nodes, "predicate")]]
    counts = np.bincount(predicates, minlength=shard.graph_count)[shard.graph[tokens.first[rows]]]
    lines = tokens.lines.gather(rows) + repeated(f"\t{NOTHING}", counts + 2)
    return replace(tokens, source=tokens.lines.clone().scatter(rows, lines))


def _as_in_remainder(tokens: MultiwordTokens) -> pl.DataFrame:
    ends = pl.DataFrame([tokens.first, tokens.last], TOKENS, orient="col")
    return ends.hstack(tokens.cells.drop("ID", REST))
