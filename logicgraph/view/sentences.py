"""Each match on a line, marked in its sentence."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.formats.penn.spacing import repeated
from logicgraph.graph.arrays import Ids, ranges, run_starts
from logicgraph.graph.shard import NODE
from logicgraph.view.names import Names, join_words, nulls
from logicgraph.view.tables import objects, shown
from logicgraph.view.terminal import Palette, printable, to_bytes

WORDS_AT_ONCE = 500_000


def highlight(answers: Answers, palette: Palette) -> Iterator[bytes]:
    """Lines like `s1  [S Dogs] [V bark] .  E=nsubj`, or `[A:NP Big dogs] bark`."""
    names, sizes = Names(answers.shard), np.diff(answers.shard.order.bounds)[answers[GRAPH]]
    starts = np.flatnonzero(run_starts(np.cumsum(sizes) // WORDS_AT_ONCE))
    for rows in np.split(np.arange(len(answers)), starts[1:]):
        some = answers.rows(rows)
        parts = [
            palette.paint(pl.lit(printable(names.sentences(some[GRAPH]))), "dim"),
            pl.lit(_marked_sentences(some, sizes[rows], palette)),
            *(palette.paint(pl.lit(note), "cyan") for note in _notes(some)),
        ]
        lines = pl.select(pl.concat_str(parts, separator="  ", ignore_nulls=True))
        yield to_bytes(lines.to_series())


def _node_rows(answers: Answers, variable: str) -> Ids:
    """The matches in which the variable is a node."""
    if variable not in objects(answers.query):
        return np.zeros(0, int)
    return np.flatnonzero(answers.shard.kind[answers[variable]] == NODE)


def _marked_sentences(answers: Answers, sizes: Ids, palette: Palette) -> pl.Series:
    """Nodes that are no words are shown only where they are marked."""
    shard, firsts = answers.shard, answers.shard.order.bounds[answers[GRAPH]]
    owners, ranks = ranges(firsts, sizes)
    nodes, rank_to_place = shard.nodes[ranks], np.cumsum(sizes) - sizes - firsts
    words = printable(shard.strings("form", nodes))
    words = words.scatter(np.flatnonzero(~shard.has_type(nodes, "word")), None)

    marks = [pl.DataFrame(schema={"place": pl.Int64, "name": pl.String})]
    for variable in answers.query.outputs:
        rows = _node_rows(answers, variable)
        places = rank_to_place[rows] + shard.order.rank(answers[variable][rows])
        marks.append(pl.DataFrame({"place": places}).with_columns(name=pl.lit(variable)))
    table = pl.concat(marks).group_by("place").agg(pl.col("name").str.join(","))
    places = table["place"].to_numpy()
    marked, is_phrase = nodes[places], shard.has_type(nodes[places], "phrase")
    form, label, kind = (
        pl.lit(printable(shard.strings(name, marked))) for name in ("form", "label", "type")
    )
    opened = pl.format("[{}:{}", "name", label.fill_null(""))
    mark = pl.format("[{} {}]", "name", form.fill_null("<" + kind + ">").fill_null("_"))
    mark = palette.paint(pl.when(pl.Series(is_phrase)).then(opened).otherwise(mark), "marked")
    words = words.scatter(places, table.select(mark).to_series())
    if is_phrase.any():
        phrases = marked[is_phrase]
        ends = places[is_phrase] + shard.order.last(phrases) - shard.order.rank(phrases)
        words = _closed(
            words, ends, printable(shard.strings("form", nodes[np.unique(ends)])), palette
        )
    return join_words(words, owners, len(answers))


def _closed(words: pl.Series, ends: Ids, forms: pl.Series, palette: Palette) -> pl.Series:
    """A bracket after each place at which a marked phrase ends. Its last leaf is always shown."""
    places, counts = np.unique(ends, return_counts=True)
    brackets = palette.paint(pl.lit(repeated("]", counts)), "marked")
    last = pl.coalesce(words.gather(places), forms, pl.lit("_"))
    return words.scatter(places, pl.select(last + brackets).to_series())


def _notes(answers: Answers) -> Iterator[pl.Series]:
    """The edges and values, which have no place in the sentence."""
    for variable in answers.query.outputs:
        rows = np.setdiff1d(np.flatnonzero(answers[variable]), _node_rows(answers, variable))
        values = printable(shown(answers, variable).gather(rows)).fill_null("_")
        yield nulls(len(answers)).scatter(rows, f"{variable}=" + values)
