"""Finds the parse of each sentence by its text, and the words of the one in the other."""

import warnings
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np
import polars as pl

from logicgraph.compare.sequences import find_in_turn
from logicgraph.errors import CorpusError, JoinWarning
from logicgraph.graph.arrays import Floats, Ids, ending_in, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import Symbols

LEAST_SIMILARITY = 0.7
MOST_MISSING = 0.05
"""The share of sentences that may lack a parse."""
MOST_COMPARISONS = 1_000_000


def join(corpus: Shard, parses: Shard) -> Ids:
    """For each sentence its parse, or -1. Each side may have sentences that the other lacks.

    Equal texts are joined first, then those that are equal but for punctuation, then similar ones.
    """
    texts, parsed_texts = _letters(corpus), _letters(parses)
    partners = np.full(len(texts), -1)
    for ignored in "^$", r"\W":
        unparsed, spare = _unjoined(partners, len(parsed_texts))
        symbols = Symbols()
        keys = symbols.encode(texts.gather(unparsed).str.replace_all(ignored, ""))
        parsed_keys = symbols.encode(parsed_texts.gather(spare).str.replace_all(ignored, ""))
        partners[unparsed] = ending_in(spare, -1)[find_in_turn([keys], [parsed_keys])]
    unparsed, spare = _unjoined(partners, len(parsed_texts))
    if len(unparsed) * len(spare) <= MOST_COMPARISONS:
        parse_of = dict(zip(parsed_texts.gather(spare), spare.tolist(), strict=True))
        for graph in unparsed.tolist():
            for text in get_close_matches(texts[graph], parse_of, 1, LEAST_SIMILARITY):
                partners[graph] = parse_of.pop(text)
    _report(corpus, parses, partners)
    return partners


def _letters(shard: Shard) -> pl.Series:
    """The forms of each graph's words, run together without spaces."""
    forms = {"graph": shard.graph[shard.words], "form": shard.strings("form", shard.words)}
    texts = pl.DataFrame(forms).group_by("graph").agg(pl.col("form").str.join(""))
    letters = pl.repeat("", shard.graph_count, eager=True).scatter(texts["graph"], texts["form"])
    return letters.str.replace_all(r"\s", "")


def _unjoined(partners: Ids, parse_count: int) -> tuple[Ids, Ids]:
    """The sentences that have no parse, and the parses that have no sentence."""
    is_taken = mask_of(partners[partners >= 0], parse_count)
    return np.flatnonzero(partners < 0), np.flatnonzero(~is_taken)


def _report(corpus: Shard, parses: Shard, partners: Ids) -> None:
    """Warn of what is left unjoined, or raise an error if that is too much."""
    unparsed, spare = _unjoined(partners, parses.graph_count)
    # A spare parse that stands just where a sentence lacks one is most likely a wrong parse of it.
    expected = np.append([-1], partners)[unparsed] + 1
    misfits = np.isin(expected, spare) & ((unparsed == 0) | (expected > 0))
    if misfits.any():
        graph, parse = int(unparsed[misfits][0]), int(expected[misfits][0])
        hint = f"    {corpus.describe(graph)}\n    {parses.describe(parse)}"
        raise CorpusError(
            "this parse does not match its sentence", parses.layout.place(parse), hint
        )
    if len(unparsed) > MOST_MISSING * len(partners):
        cause = f"{len(unparsed):,} of {len(partners):,} sentences have no parse"
        raise CorpusError(cause, hint=f"the first is the {corpus.describe(int(unparsed[0]))}")
    warn_about("sentences that have no parse and get no roles", unparsed, corpus.describe)
    warn_about("parses that belong to no sentence", spare, parses.describe)


def warn_about(what: str, graphs: Ids, describe: Callable[[int], str]) -> None:
    """Warn of the number of some graphs, if there are any, and describe the first."""
    if len(graphs):
        first = describe(int(graphs[0]))
        warnings.warn(f"{what}: {len(graphs):,}, the first being the {first}", JoinWarning, 1)


def gaps_between(old: Shard, new: Shard, old_graph: int, new_graph: int) -> Ids:
    """For each gap before, between and after the old words, the nearest gap among the new ones."""
    places, new_gaps = _places(_forms(old, old_graph), _forms(new, new_graph))
    return np.asarray(np.abs(places[:, None] - new_gaps).argmin(axis=1))


def words_between(old: Shard, new: Shard, old_graph: int, new_graph: int) -> Ids:
    """For each old word, the offset of the new one that has its middle."""
    places, new_gaps = _places(_forms(old, old_graph), _forms(new, new_graph))
    return np.searchsorted(new_gaps[1:-1], (places[:-1] + places[1:]) / 2)


def _places(old_forms: Sequence[str], new_forms: Sequence[str]) -> tuple[Floats, Ids]:
    """Where the old gaps and the new ones are among the new letters.

    The gaps around a run of equal words correspond. The others are placed between those, in
    proportion to the letters.
    """
    old_letters = np.cumsum([0, *map(len, old_forms)])
    new_letters = np.cumsum([0, *map(len, new_forms)])
    anchors = {(0, 0)}
    for run in SequenceMatcher(None, old_forms, new_forms, False).get_matching_blocks():
        anchors |= {(run.a, run.b), (run.a + run.size, run.b + run.size)}
    old_gaps, new_gaps = np.array(sorted(anchors)).T
    return np.interp(old_letters, old_letters[old_gaps], new_letters[new_gaps]), new_letters


def _forms(shard: Shard, graph: int) -> Sequence[str]:
    nodes = shard.nodes[slice(*shard.order.bounds[graph : graph + 2])]
    return shard.strings("form", nodes[shard.has_type(nodes, "word")]).fill_null("_").to_list()
