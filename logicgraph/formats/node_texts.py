"""The text of subtrees, phrases, entities, roles and the like, and its place in their graph's."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.extents import Extents, extents_of, standoff_texts
from logicgraph.formats.standoff.annotations import is_offsets, spans
from logicgraph.formats.tokens.alignment import stretches
from logicgraph.formats.tokens.surface import joined
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, mask_of, ranges, run_starts
from logicgraph.graph.shard import Shard
from logicgraph.graph.yields import Runs, runs_of, triggers

GAP = " … "


def texts(shard: Shard, objects: Ids) -> pl.Series:
    """The words of each object as they are written, or null if it has none."""
    distinct, places = factorize(triggers(shard, objects))
    found = pl.repeat(None, len(distinct), dtype=pl.String, eager=True)
    if located := _located(shard, runs_of(shard, distinct)):
        runs, words, extents = located
        pieces = _run_texts(shard, runs, words, extents)
        gaps = pl.Series([GAP, ""]).gather(run_starts(runs.rows).astype(int))
        found.scatter(np.unique(runs.rows), joined(gaps + pieces, runs.rows))
    if entities := _with_offsets(shard, distinct):
        quoted = (_quoted(text, parts) for text, parts in entities.values())
        found.scatter(list(entities), pl.Series(quoted, dtype=pl.String))
    return found.replace("", None).gather(places)


def _quoted(text: str, parts: Sequence[tuple[int, int]]) -> str:
    """The fragments of an entity. brat also cuts one at a line break, where no word is skipped."""
    quoted = text[slice(*parts[0])]
    for (_, end), (start, stop) in pairwise(parts):
        quoted += (" " if text[end:start].isspace() else GAP) + text[start:stop]
    return quoted


def graph_texts(shard: Shard, graphs: Ids) -> pl.Series:
    """The text in which `offsets` count: a stand-off text, else `# text`, else the tokens."""
    distinct, places = factorize(graphs)
    if standoff := standoff_texts(shard):
        return pl.Series([standoff.texts[g] for g in distinct], dtype=pl.String).gather(places)
    found = shard.comment("text").clone()
    lacking = mask_of(distinct, shard.graph_count) & found.is_null().to_numpy()
    of_words = shard.graph.take(shard.words)
    if len(of_words := of_words[lacking.take(of_words)]):
        extents, is_first = extents_of(shard, lacking), run_starts(of_words)
        begins, stops = extents.begins[is_first], extents.stops[np.roll(is_first, -1)]
        found.scatter(of_words[is_first], stretches(extents.text, begins, stops))
    return found.gather(graphs)


def offsets(shard: Shard, objects: Ids) -> tuple[Floats, Floats]:
    """Where each object starts and ends in the text of its sentence. NaN if it has no words."""
    distinct, places = factorize(triggers(shard, objects))
    starts, ends = np.full((2, len(distinct)), np.nan)
    if located := _located(shard, runs_of(shard, distinct, needs_gaps=False)):
        runs, _, extents = located
        is_first = run_starts(runs.rows)
        first, last = runs.first[is_first], runs.last[np.roll(is_first, -1)]
        is_written = extents.begins.take(first) < extents.stops.take(last)
        rows = runs.rows[is_first][is_written]
        starts[rows], ends[rows] = extents.starts[first[is_written]], extents.ends[last[is_written]]
    for row, (_, parts) in _with_offsets(shard, distinct).items():
        starts[row], ends[row] = min(parts)[0], max(end for _, end in parts)
    return starts.take(places), ends.take(places)


def _located(shard: Shard, runs: Runs) -> tuple[Runs, Ids, Extents] | None:
    """The runs as places among the words of their sentences, those words, and their extents."""
    rows, first, last = runs
    if not len(rows):
        return None
    sentences = shard.sentences or shard
    graphs = sentences.graph.take(shard.words)
    touched = ranges(graphs.take(first), graphs.take(last) - graphs.take(first) + 1)[1]
    chosen = mask_of(touched, sentences.graph_count)
    is_kept: Mask = chosen.take(graphs)
    places = np.cumsum(is_kept) - 1
    runs = Runs(rows, places.take(first), places.take(last))
    return runs, shard.words[is_kept], extents_of(sentences, chosen)


def _run_texts(shard: Shard, runs: Runs, words: Ids, extents: Extents) -> pl.Series:
    """The text of each run. Of a token that it cuts at either end, it has the words themselves."""
    _, first, last = runs
    units = extents.units

    def token_around(places: Ids) -> tuple[Ids, Ids]:
        """The first and the last word that share the stretch of each word."""
        unit = units.take(places)
        return np.searchsorted(units, unit), np.searchsorted(units, unit, "right") - 1

    def apart(starts: Ids, counts: Ids) -> pl.Series:
        """So many forms from each start, with spaces between them."""
        rows, places = ranges(starts, counts)
        spaces = pl.Series([" ", ""]).gather(run_starts(rows).astype(int))
        forms = shard.strings("form", words.take(places)).fill_null(NOTHING)
        found = pl.repeat("", len(starts), eager=True)
        return found.scatter(np.unique(rows), joined(spaces + forms, rows))

    # A run is a head and a tail, which are the parts of cut tokens, and whole tokens between them.
    (opening, head_end), (tail_start, closing) = token_around(first), token_around(last)
    has_head = first > opening
    has_tail = (last < closing) & (tail_start >= first)
    begins = np.where(has_head, extents.stops.take(first), extents.begins.take(first))
    stops = np.where(has_tail, extents.begins.take(last), extents.stops.take(last))
    head = apart(first, (np.minimum(head_end, last) - first + 1) * has_head)
    tail = apart(tail_start, (last - tail_start + 1) * has_tail)
    return head + stretches(extents.text, begins, stops) + tail


def _with_offsets(shard: Shard, objects: Ids) -> dict[int, tuple[str, list[tuple[int, int]]]]:
    """For each stand-off entity, by its row: its document's text, and its stretches of that.

    These may begin or end inside a word.
    """
    given = shard.column("offsets")[objects] * shard.has_type(objects, "entity")
    sentences = shard.sentences or shard
    if not len(rows := np.flatnonzero(given)) or not (standoff := standoff_texts(sentences)):
        return {}
    documents = (standoff.texts[graph] for graph in sentences.graph.take(objects[rows]))
    entities = zip(rows.tolist(), documents, shard.symbols.strings(given[rows]), strict=True)
    return {row: (text, spans(place)) for row, text, place in entities if is_offsets(place, text)}
