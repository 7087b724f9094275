"""Each match on a line, marked in its sentence."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from logicgraph.engine.answers import Answers
from logicgraph.engine.documents import every_sentence
from logicgraph.formats.node_ids import has_named_nodes
from logicgraph.graph.arrays import Ids, Mask, find_rows, join_rows, mask_of, ranges, run_starts
from logicgraph.graph.shard import NODE, Shard
from logicgraph.graph.symbols import nulls, repeated
from logicgraph.view.names import join_words
from logicgraph.view.places import headings
from logicgraph.view.text.tables import shown
from logicgraph.view.text.terminal import Palette, printable, to_bytes

WORDS_AT_ONCE = 500_000


def highlight(answers: Answers, palette: Palette) -> Iterator[bytes]:
    """A line for each match, like `s1  [S Dogs] [V bark] .  E=nsubj` or `[A:NP Big dogs] bark`."""
    return map(to_bytes, marked_lines(answers, palette))


def marked_lines(answers: Answers, palette: Palette) -> Iterator[pl.Series]:
    """Those lines, some at a time."""
    matches, graphs = every_sentence(answers)
    sizes = np.bincount(matches, np.diff(answers.shard.order.bounds)[graphs]).astype(int)
    has_text = not has_named_nodes(answers.shard)
    sizes = sizes if has_text else np.ones_like(sizes)
    starts = np.flatnonzero(run_starts(np.cumsum(sizes) // WORDS_AT_ONCE))
    for rows in np.split(np.arange(len(answers)), starts[1:]):
        chunk = answers.rows(rows)
        parts = [
            palette.paint(pl.lit(printable(headings(chunk))), "dim"),
            pl.lit(_marked_sentences(chunk, palette)) if has_text else _marks(chunk, palette),
            *(palette.paint(pl.lit(note), "cyan") for note in _notes(chunk)),
        ]
        lines = pl.select(pl.concat_str(parts, separator="  ", ignore_nulls=True))
        yield lines.to_series()


def _marks(answers: Answers, palette: Palette) -> pl.Expr:
    """The marked nodes alone, in the order of the variables."""
    marks = [pl.lit(nulls(len(answers)))]
    for variable in answers.query.objects:
        rows = _node_rows(answers, variable)
        forms = printable(answers.shard.strings("form", answers[variable][rows])).fill_null("_")
        mark = nulls(len(answers)).scatter(rows, f"[{variable} " + forms + "]")
        marks.append(palette.paint(pl.lit(mark), "marked"))
    return pl.concat_str(marks, separator=" ", ignore_nulls=True).replace("", None)


def _node_rows(answers: Answers, variable: str) -> Ids:
    """The matches in which the variable is a node."""
    if variable not in answers.query.objects:
        return np.zeros(0, int)
    return np.flatnonzero(answers.shard.kind[answers[variable]] == NODE)


def _marked_sentences(answers: Answers, palette: Palette) -> pl.Series:
    """The sentences of each match, with its variables marked.

    Nodes that are no words are shown only where they are marked, or end what is marked.
    """
    # The nodes of each match's graphs, match after match. A *place* is an index into them.
    shard, (matches, graphs) = answers.shard, every_sentence(answers)
    firsts, sizes = shard.order.bounds[graphs], np.diff(shard.order.bounds)[graphs]
    stretches, ranks = ranges(firsts, sizes)
    owners, nodes = matches[stretches], shard.nodes[ranks]
    rank_to_place = np.cumsum(sizes) - sizes - firsts
    forms = printable(shard.strings("form", nodes))

    marks = [pl.DataFrame(schema={"place": pl.Int64, "name": pl.String})]
    for variable in answers.query.outputs:
        rows = _node_rows(answers, variable)
        named = answers[variable][rows]
        if len(matches) > len(answers):
            rows = find_rows([rows, shard.graph[named]], [matches, graphs])
        places = rank_to_place[rows] + shard.order.rank(named)
        marks.append(pl.DataFrame({"place": places}).with_columns(name=pl.lit(variable)))
    table = pl.concat(marks).group_by("place").agg(pl.col("name").str.join(",")).sort("place")
    places = table["place"].to_numpy()
    marked = nodes[places]
    starts, ends, has_words = spans_of(shard, marked)
    table = table.with_columns(
        **{name: printable(shard.strings(name, marked)) for name in ("form", "label", "type")},
        start=starts + places - ranks[places],
        end=ends + places - ranks[places],
    )

    is_shown = shard.has_type(nodes, "word") & _near(shard, nodes, owners, places)
    alone, spans = table.filter(~has_words), table.filter(has_words)
    is_shown[spans["end"].to_numpy()] = True
    words = forms.scatter(np.flatnonzero(~is_shown), None)
    form = pl.coalesce("form", "<" + pl.col("type") + ">", pl.lit("_"))
    mark = palette.paint(pl.format("[{} {}]", "name", form), "marked")
    words = words.scatter(alone["place"], alone.select(mark).to_series())
    return join_words(_bracketed(words, spans, palette), owners, len(answers))


def spans_of(shard: Shard, nodes: Ids) -> tuple[Ids, Ids, Mask]:
    """The first and last rank of each node, and whether it is a phrase or has words of its own."""
    order, edges = shard.order, shard.adjacency(("mention", "member")).edges
    rows, mentions = join_rows([nodes], [shard.source[edges]])
    words = shard.target[edges[mentions]]
    starts, ends = order.rank(nodes), order.last(nodes)
    starts[rows], ends[rows] = order.rank(words), order.last(words)
    np.minimum.at(starts, rows, order.rank(words))
    np.maximum.at(ends, rows, order.last(words))
    return starts, ends, shard.has_type(nodes, "phrase") | mask_of(rows, len(nodes))


def _near(shard: Shard, nodes: Ids, owners: Ids, marked: Ids) -> Mask:
    """For each node, whether it is shown: of a document, only sentences with a marked node are."""
    sentences = shard.column("sentence")[nodes]
    marked = marked[sentences[marked] > 0]
    if not len(marked):
        return np.ones(len(nodes), bool)
    beside = find_rows([owners, sentences], [owners[marked], sentences[marked]]) >= 0
    return beside | ~np.isin(owners, owners[marked])


def _bracketed(words: pl.Series, spans: pl.DataFrame, palette: Palette) -> pl.Series:
    """The words with `[A:NP` before the start of each span, and `]` after its end."""
    opening = palette.paint(
        pl.format("[{}:{}", "name", pl.coalesce("label", "form", "type")), "marked"
    )
    opens = spans.sort("end", descending=True).group_by("start").agg(text=opening.str.join(" "))
    parts = pl.lit(opens["text"]), pl.lit(words.gather(opens["start"]))
    opened = pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
    words = words.scatter(opens["start"], opened)
    ends, counts = np.unique(spans["end"].to_numpy(), return_counts=True)
    closing = palette.paint(pl.lit(repeated("]", counts)), "marked")
    closed = pl.lit(words.gather(ends).fill_null("_")) + closing
    return words.scatter(ends, pl.select(closed).to_series())


def _notes(answers: Answers) -> Iterator[pl.Series]:
    """The edges and values, which have no place in the sentence."""
    for variable in answers.query.outputs:
        rows = np.setdiff1d(np.flatnonzero(answers[variable]), _node_rows(answers, variable))
        values = printable(shown(answers, variable).gather(rows)).fill_null("_")
        yield nulls(len(answers)).scatter(rows, f"{variable}=" + values)
