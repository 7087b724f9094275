"""Finds the parse of each sentence by its text, and the words of the one in the other."""

import warnings
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, JoinWarning
from logicgraph.graph.arrays import Ids, find_rows, mask_of, repeat_numbers
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import Symbols

LEAST_SIMILARITY = 0.7
MOST_MISSING = 0.05
"""The share of sentences that may lack a parse."""
MOST_COMPARISONS = 1_000_000


def join(corpus: Shard, parses: Shard) -> Ids:
    """For each sentence its parse, or -1. Each side may have sentences that the other lacks."""
    ours, theirs = _letters(corpus), _letters(parses)
    partners = np.full(len(ours), -1)
    for ignored in "^$", r"\W":
        loose, spare = np.flatnonzero(partners < 0), _spare(partners, len(theirs))
        symbols = Symbols()
        keys = [
            symbols.encode(texts.gather(rows).str.replace_all(ignored, ""))
            for texts, rows in ((ours, loose), (theirs, spare))
        ]
        found = find_rows(*([key, repeat_numbers([key])] for key in keys))
        partners[loose] = np.append(spare, -1)[found]
    loose, spare = np.flatnonzero(partners < 0), _spare(partners, len(theirs))
    if len(loose) * len(spare) <= MOST_COMPARISONS:
        texts = dict(zip(theirs.gather(spare), spare.tolist(), strict=True))
        for graph in loose.tolist():
            for text in get_close_matches(ours[graph], texts, 1, LEAST_SIMILARITY):
                partners[graph] = texts.pop(text)
    _report(corpus, parses, partners)
    return partners


def _letters(shard: Shard) -> pl.Series:
    forms = {"graph": shard.graph[shard.words], "form": shard.strings("form", shard.words)}
    texts = pl.DataFrame(forms).group_by("graph").agg(pl.col("form").str.join(""))
    letters = pl.repeat("", shard.graph_count, eager=True).scatter(texts["graph"], texts["form"])
    return letters.str.replace_all(r"\s", "")


def _spare(partners: Ids, count: int) -> Ids:
    return np.flatnonzero(~mask_of(partners[partners >= 0], count))


def _report(corpus: Shard, parses: Shard, partners: Ids) -> None:
    loose, spare = np.flatnonzero(partners < 0), _spare(partners, parses.graph_count)
    expected = np.append(-1, partners)[loose] + 1
    misfits = np.isin(expected, spare) & ((loose == 0) | (expected > 0))
    if misfits.any():
        graph, parse = int(loose[misfits][0]), int(expected[misfits][0])
        hint = f"    {corpus.describe(graph)}\n    {parses.describe(parse)}"
        raise CorpusError(
            "this parse does not match its sentence", parses.layout.place(parse), hint
        )
    if len(loose) > MOST_MISSING * len(partners):
        cause = f"{len(loose):,} of {len(partners):,} sentences have no parse"
        raise CorpusError(cause, hint=f"the first is the {corpus.describe(int(loose[0]))}")
    count("sentences that have no parse and get no roles", loose, corpus.describe)
    count("parses that belong to no sentence", spare, parses.describe)


def count(doubt: str, graphs: Ids, describe: Callable[[int], str]) -> None:
    if len(graphs):
        first = describe(int(graphs[0]))
        warnings.warn(f"{doubt}: {len(graphs):,}, the first being the {first}", JoinWarning, 1)


def gaps_between(ours: Shard, theirs: Shard, graph: int, other: int) -> Ids:
    """For each gap before, between and after our words, the nearest among theirs."""
    forms = [_forms(ours, graph), _forms(theirs, other)]
    letters = [np.cumsum([0, *map(len, side)]) for side in forms]
    blocks = SequenceMatcher(None, forms[0], forms[1], False).get_matching_blocks()
    anchors = {(0, 0), *((a + n, b + n) for a, b, size in blocks for n in (0, size))}
    known = np.array(sorted(anchors))
    places = np.interp(letters[0], letters[0][known[:, 0]], letters[1][known[:, 1]])
    return np.asarray(np.abs(places[:, None] - letters[1]).argmin(axis=1))


def _forms(shard: Shard, graph: int) -> Sequence[str]:
    nodes = shard.nodes[slice(*shard.order.bounds[graph : graph + 2])]
    return shard.strings("form", nodes[shard.has_type(nodes, "word")]).fill_null("_").to_list()
