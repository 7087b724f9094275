"""Keywords in context: the words on either side of a node, and the sentences around."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.formats.documents import begins_document, document_numbers
from logicgraph.graph.arrays import Ids, Mask, pack, ranges, run_starts, scatter
from logicgraph.graph.shard import NODE, Shard
from logicgraph.graph.symbols import repeated
from logicgraph.view.names import Names, join_words
from logicgraph.view.text.grids import GAP, on_one_line, widths
from logicgraph.view.text.sentences import WORDS_AT_ONCE, spans_of
from logicgraph.view.text.terminal import Palette, as_text, to_bytes

SORTED_WORDS = 10
"""So many words of either side decide the order."""
LINES_AT_ONCE = 10_000


class Sentences:
    """The sentences of a shard: its graphs or, where a graph is a document, their parts.

    A *place* is an index into the shard's words.
    """

    def __init__(self, shard: Shard) -> None:
        self.shard, graphs = shard, shard.graph[shard.words]
        every_graph = np.arange(shard.graph_count)
        self.graph_starts = np.searchsorted(graphs, every_graph)
        begins = run_starts(shard.column("sentence")[shard.words]) & ~run_starts(graphs)
        starts = np.concatenate([self.graph_starts, np.flatnonzero(begins)])
        owners = np.concatenate([every_graph, graphs[begins]])
        order = np.argsort(starts + owners)  # the sum tells apart graphs that have no words
        self.graphs = owners[order]
        self.bounds = np.append(starts[order], len(graphs))
        """Sentence s has the places from `bounds[s]` up to `bounds[s + 1]`."""

    def at(self, graphs: Ids, places: Ids) -> Ids:
        """The sentence of each place in a graph. The end of a graph is in its last."""
        return np.searchsorted(self.bounds[:-1] + self.graphs, places + graphs, side="right") - 1

    def table(self, continues: bool) -> pl.DataFrame:
        """Each sentence's `text`, whether it `opens` a document, and any `name` that it gives it.

        The shard `continues` the file of the one before it, or does not.
        """
        shard, graphs = self.shard, self.graphs
        texts = Names(shard).texts.gather(graphs)
        parts = np.flatnonzero(np.bincount(graphs)[graphs] > 1)
        texts = texts.scatter(parts, self.joined(self.bounds[parts], self.bounds[parts + 1]))
        opens = run_starts(document_numbers(shard)[graphs])
        opens[0] = not continues or begins_document(shard)
        names = shard.comment("document").gather(graphs)
        return pl.DataFrame({"text": texts, "opens": opens, "name": names})

    def joined(self, starts: Ids, stops: Ids, backwards: bool = False) -> pl.Series:
        """The words from each start up to its stop, as one string."""
        texts = [pl.Series(dtype=pl.String)]
        cuts = np.flatnonzero(run_starts(np.cumsum(stops - starts) // WORDS_AT_ONCE))[1:]
        for first, stop in zip(np.split(starts, cuts), np.split(stops, cuts), strict=True):
            rows, places = ranges(first, stop - first)
            places = (first + stop - 1)[rows] - places if backwards else places
            texts.append(join_words(self.forms.gather(places), rows, len(first)).fill_null(""))
        return pl.concat(texts)

    @cached_property
    def forms(self) -> pl.Series:
        return self.shard.strings("form", self.shard.words).fill_null("_")

    @cached_property
    def offsets(self) -> Ids:
        """For each place, the columns that the words before it take, with a space for each."""
        return np.concatenate([[0], np.cumsum(widths(self.forms) + 1)])


@dataclass(frozen=True)
class Keywords:
    """The keyword of each of some matches, as a range of places."""

    sentences: Sentences
    nodes: Ids
    graphs: Ids
    starts: Ids
    stops: Ids
    first: Ids
    last: Ids
    """The sentences in which it begins and ends."""

    @classmethod
    def of(cls, answers: Answers, variables: Sequence[str], sentences: Sentences) -> "Keywords":
        """The keyword is the first of the variables that is a node. An event is its trigger."""
        shard, graphs, nodes = answers.shard, answers[GRAPH], np.zeros(len(answers), int)
        for name in reversed(variables):
            nodes = np.where(shard.kind[answers[name]] == NODE, answers[name], nodes)
        triggers = shard.adjacency(("trigger",))
        trigger = scatter(triggers.sources, triggers.targets, shard.size)[nodes]
        nodes = np.where(trigger > 0, trigger, nodes)
        graphs = np.where(nodes > 0, shard.graph[nodes], graphs)  # a match may cross sentences
        first_ranks, last_ranks, _ = spans_of(shard, nodes)
        ranks, nowhere = shard.order.rank(shard.words), sentences.graph_starts[graphs]
        starts = np.where(nodes > 0, np.searchsorted(ranks, first_ranks), nowhere)
        stops = np.where(nodes > 0, np.searchsorted(ranks, last_ranks, side="right"), nowhere)
        first = sentences.at(graphs, starts)
        last = np.maximum(first, np.searchsorted(sentences.bounds, stops) - 1)
        return cls(sentences, nodes, graphs, starts, stops, first, last)

    def keyword(self) -> pl.Series:
        """Its words or, if it has none, its form."""
        words = self.sentences.joined(self.starts, self.stops).replace("", None)
        return words.fill_null(self.sentences.shard.strings("form", self.nodes)).fill_null("")

    def left(self, width: int | None) -> pl.Series:
        """The words before it in its sentence, or those that fit into `width` columns."""
        start, fitting = self._leftwards(width)
        return _ellipses(start < fitting) + self.sentences.joined(fitting, self.starts)

    def right(self, width: int | None) -> pl.Series:
        fitting, stop = self._rightwards(width)
        return self.sentences.joined(self.stops, fitting) + _ellipses(fitting < stop)

    def beyond(self, width: int | None) -> tuple[pl.Series, pl.Series]:
        """The words that `left` and `right` leave out."""
        joined = self.sentences.joined
        return joined(*self._leftwards(width)), joined(*self._rightwards(width))

    def _leftwards(self, width: int | None) -> tuple[Ids, Ids]:
        """Where the sentence starts, and where the words that fit."""
        start = self.sentences.bounds[self.first]
        if width is None:
            return start, start
        offsets = self.sentences.offsets
        return start, np.maximum(start, np.searchsorted(offsets, offsets[self.starts] - width - 1))

    def _rightwards(self, width: int | None) -> tuple[Ids, Ids]:
        """Where the words that fit stop, and where the sentence."""
        stop = self.sentences.bounds[self.last + 1]
        if width is None:
            return stop, stop
        offsets = self.sentences.offsets
        fitting = np.searchsorted(offsets, offsets[self.stops] + width + 1, side="right") - 1
        return np.minimum(fitting, stop), stop

    def order(self, part: str) -> pl.Series:
        """What sorts by the `keyword`, or by the words `left` or `right` of it from the nearest."""
        sentences = self.sentences
        if part == "left":
            starts = np.maximum(sentences.bounds[self.first], self.starts - SORTED_WORDS)
            words = sentences.joined(starts, self.starts, backwards=True)
        elif part == "right":
            stops = np.minimum(sentences.bounds[self.last + 1], self.stops + SORTED_WORDS)
            words = sentences.joined(self.stops, stops)
        else:
            words = self.keyword()
        return words.str.normalize("NFC").str.to_lowercase()


@dataclass(frozen=True)
class Surroundings:
    """The sentences of a shard with some before and after them: their `text` and `document`."""

    table: pl.DataFrame
    offset: int
    """The row of the shard's first sentence."""

    def before(self, sentences: Ids, count: int) -> pl.Series:
        documents, rows = self.table["document"].to_numpy(), sentences + self.offset
        starts = np.searchsorted(documents, documents[rows])
        return self._joined(np.maximum(starts, rows - min(count, len(documents))), rows)

    def after(self, sentences: Ids, count: int) -> pl.Series:
        documents, rows = self.table["document"].to_numpy(), sentences + self.offset
        stops = np.searchsorted(documents, documents[rows], side="right")
        return self._joined(rows + 1, np.minimum(stops, rows + 1 + min(count, len(documents))))

    def _joined(self, starts: Ids, stops: Ids) -> pl.Series:
        """The matches in one sentence share one string."""
        _, firsts, kinds = np.unique(pack([starts, stops]), return_index=True, return_inverse=True)
        rows, sentences = ranges(starts[firsts], (stops - starts)[firsts])
        texts = join_words(self.table["text"].gather(sentences), rows, len(firsts))
        return texts.fill_null("").gather(kinds)


def _ellipses(is_cut: Mask) -> pl.Series:
    return pl.Series(["", "…"]).gather(is_cut.astype(int))


def aligned(table: pl.DataFrame, extra: Sequence[str], palette: Palette) -> Iterator[bytes]:
    """The lines of a concordance, some at a time, with the keywords one below the other."""
    parts = list(table.iter_slices(LINES_AT_ONCE))
    # The widths take a pass of their own, so that the text of only one part is held.
    widest = [[widths(cells).max() for cells in _columns(part, extra)] for part in parts]
    for number, part in enumerate(parts):
        columns = _columns(part, extra)
        name, *values, left, keyword = map(pl.lit, columns)
        after_name, *gaps, before_left, after_keyword = (
            pl.lit(repeated(" ", width - widths(cells)))
            for cells, width in zip(columns, np.max(widest, axis=0), strict=True)
        )
        line = pl.concat_str(
            palette.paint(name, "dim") + after_name,
            *(palette.paint(value, "cyan") + gap for value, gap in zip(values, gaps, strict=True)),
            before_left + left,
            palette.paint(keyword, "marked") + after_keyword,
            pl.lit(on_one_line(part["right"])),
            separator=GAP,
        ).str.strip_chars_end(" ")
        if "before" in table.columns:
            before, after = (
                GAP + palette.paint(pl.lit(on_one_line(texts).replace("", None)), "dim")
                for texts in part["before", "after"]
            )
            line = "\n" + pl.concat_str(before, line, after, separator="\n", ignore_nulls=True)
        text = to_bytes(pl.select(line).to_series())
        yield text if number else text.removeprefix(b"\n")


def _columns(table: pl.DataFrame, extra: Sequence[str]) -> list[pl.Series]:
    """Those that are padded: the name of the sentence, the `extra` ones, `left` and `keyword`."""
    names = table.select(pl.coalesce("sent_id", pl.format("{}:{}", "file", "line"))).to_series()
    values = (as_text(table.get_column(key)).fill_null("_") for key in extra if key != "sent_id")
    return list(map(on_one_line, (names, *values, *table["left", "keyword"])))
