"""How two analyses of the same sentences differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.notebook import Drawn
from logicgraph.api.passes import Stream, derive
from logicgraph.api.warnings import warn
from logicgraph.compare.alignment import align, differ_in_words
from logicgraph.compare.differences import MISMATCH, Layers, differences, layers_in
from logicgraph.compare.merge import Merge
from logicgraph.compare.pairing import paired
from logicgraph.compare.schemata import Schema
from logicgraph.language.sources import read_source
from logicgraph.view.text.merges import COLUMNS, MergeView, difference_table
from logicgraph.view.text.terminal import Palette

COUNTS = ("sentences", "differing", "retokenised", "searched", "fallbacks")


@dataclass(frozen=True)
class Compared:
    """The merges of one shard."""

    merge: Merge
    layers: Layers
    differences: pl.DataFrame
    counts: dict[str, int]

    def table(self) -> pl.DataFrame:
        return difference_table(self.merge, self.differences)

    def text(self, limit: int | None, palette: Palette) -> bytes:
        graphs = np.unique(self.differences["graph"].to_numpy())[:limit]
        if not len(graphs):
            return b""
        return MergeView(self.merge, graphs, palette).text(self.differences, self.layers)


class Summary:
    """What is counted as the shards go by."""

    def __init__(self, parts: Iterable[Compared] = ()) -> None:
        self.counts = Counter(dict.fromkeys(COUNTS, 0))
        self._mismatches = [_tally(pl.DataFrame(schema=COLUMNS))]
        for part in parts:
            self.see(part)

    def see(self, part: Compared) -> None:
        self.counts.update(part.counts)
        self._mismatches.append(_tally(part.table()))

    def mismatches(self) -> pl.DataFrame:
        kinds = pl.concat(self._mismatches).group_by(MISMATCH)
        total = kinds.agg(pl.col("example").first(), pl.col("count").sum())
        return total.sort(-pl.col("count"), *MISMATCH, nulls_last=True)


def _tally(table: pl.DataFrame) -> pl.DataFrame:
    return table.group_by(MISMATCH).agg(
        example=pl.col("sentence").first(), count=pl.len().cast(pl.Int64)
    )


class Comparison(Drawn):
    """The merges of two corpora. If one is streamed, each use reads it anew."""

    def __init__(self, parts: Iterable[Compared]) -> None:
        self.parts = parts

    def __repr__(self) -> str:
        if isinstance(self.parts, Stream):
            return "<Comparison: streamed>"
        return "<Comparison: {differing:,} of {sentences:,} sentences differ>".format(**self.counts)

    @property
    def counts(self) -> dict[str, int]:
        """Of sentences: all, and those that differ, differ in words, or broke the schema."""
        return dict(Summary(self.parts).counts)

    def mismatches(self) -> pl.DataFrame:
        """The `count` of each kind of difference, with an `example`; the most frequent first."""
        return Summary(self.parts).mismatches()

    def to_polars(self) -> pl.DataFrame:
        """A row per difference, in corpus order."""
        return pl.concat([pl.DataFrame(schema=COLUMNS), *(part.table() for part in self.parts)])

    def to_text(self) -> str:
        """The merges of the sentences that differ."""
        return b"".join(part.text(None, Palette(False)) for part in self.parts).decode()


def diff(
    left: Corpus | Paths,
    right: Corpus | Paths,
    schema: str | Path | None = None,
    *,
    only: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
) -> Comparison:
    """Align the corpora, under a schema file if one is given. `only` and `ignore` name layers."""
    layers = Layers(*([globs] if isinstance(globs, str) else globs for globs in (only, ignore)))
    own = None if schema is None else Schema(read_source(schema))
    sides = as_corpus(left).shards, as_corpus(right).shards

    def parts() -> Iterator[Compared]:
        present: set[str] = set()
        for ours, theirs in paired(*sides):
            present |= layers_in(ours) | layers_in(theirs)
            yield _compared(align(ours, theirs), own, layers)
        warn([*layers.warnings(present), *(own.typo_check.warnings() if own else [])])

    source = sides[0] if isinstance(sides[0], Stream) else sides[1]
    return Comparison(derive(source, parts))


def _compared(merge: Merge, schema: Schema | None, layers: Layers) -> Compared:
    searched = fallbacks = 0
    if schema:
        merge, searched, fallbacks = schema.enforce(merge)
    table = differences(merge, layers)
    retokenised = int(differ_in_words(merge.left, merge.right).sum())
    counts = merge.left.graph_count, table["graph"].n_unique(), retokenised, searched, fallbacks
    return Compared(merge, layers, table, dict(zip(COUNTS, counts, strict=True)))
