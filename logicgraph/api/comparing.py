"""How two analyses of the same sentences differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.drawing import Drawable
from logicgraph.api.results import TEXT, frequency_table, palette_for, result_format
from logicgraph.api.rules import Rules
from logicgraph.compare.alignment import align, differ_in_words
from logicgraph.compare.differences import MISMATCH, Layers, differences, layers_in
from logicgraph.compare.merge import Merge
from logicgraph.compare.pairing import paired
from logicgraph.compare.schemata import Schema
from logicgraph.errors import SpellingWarning, warn
from logicgraph.files import Input
from logicgraph.language.sources import read_source
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin
from logicgraph.pipeline.sources import Generated
from logicgraph.view.pictures.figures import Figure, of_merge
from logicgraph.view.text.merges import COLUMNS, MergeView, difference_table
from logicgraph.view.text.terminal import Palette

COUNTS = ("sentences", "differing", "retokenised", "searched", "fallbacks")
MISMATCHES_IN_TEXT = 20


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


class Comparison(Drawable):
    """The merges of two corpora. If one is streamed, each use reads it anew."""

    def __init__(self, parts: Pipeline[Compared]) -> None:
        self.parts = parts

    def __repr__(self) -> str:
        if self.is_streamed:
            return "<Comparison: streamed>"
        return "<Comparison: {differing:,} of {sentences:,} sentences differ>".format(**self.counts)

    @property
    def is_streamed(self) -> bool:
        return self.parts.is_streamed

    def inputs(self) -> Iterable[Input]:
        return self.parts.inputs()

    @property
    def counts(self) -> dict[str, int]:
        """How many sentences there are, and how many differ, in words or against the schema."""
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

    def write(
        self,
        path: str | Path,
        format: str | None = None,
        *,
        limit: int | None = None,
        top: int | None = None,
        force: bool = False,
    ) -> dict[str, int]:
        """Write the `top` mismatches as "text", "tsv" or "json", and return the `counts`.

        As text, they come after the merges, of which there are at most `limit`.
        """
        format, summary, palette = result_format(path, format), Summary(), palette_for(path)
        if top is None and format == TEXT:
            top = MISMATCHES_IN_TEXT
        with (
            transaction(self, force=force) as output,
            output.open(path, coloured=format == TEXT) as stream,
        ):
            for part in self.parts:
                if format == TEXT:
                    room = None if limit is None else max(limit - summary.counts["differing"], 0)
                    stream.write(part.text(room, palette))
                summary.see(part)
            table = summary.mismatches()[:top]
            if len(table) or format != TEXT:
                stream.write(frequency_table(table, format, path))
        return dict(summary.counts)

    def _figures(self) -> Iterator[list[Figure]]:
        return self._by_sentence(
            of_merge(part.merge, graph)
            for part in self.parts
            for graph in np.unique(part.differences["graph"].to_numpy()).tolist()
        )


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
    left, right = as_corpus(left), as_corpus(right)
    origin = Origin(used=(left, right))
    constraints = None if schema is None else Schema(read_source(schema))
    if constraints:
        origin = origin.using(Rules(constraints.program))

    def parts() -> Iterator[Compared]:
        present: set[str] = set()
        for left_shard, right_shard in paired(left.shards, right.shards, types={"token"}):
            present |= layers_in(left_shard) | layers_in(right_shard)
            yield _compared(align(left_shard, right_shard), constraints, layers)
        warn(*map(SpellingWarning, layers.warnings(present)))
        if constraints:
            warn(*constraints.typo_check.warnings())

    source = Generated(parts, left.is_streamed or right.is_streamed)
    return Comparison(Pipeline[Compared](source, origin).settled())


def _compared(merge: Merge, schema: Schema | None, layers: Layers) -> Compared:
    searched = fallbacks = 0
    if schema:
        merge, searched, fallbacks = schema.enforce(merge)
    table = differences(merge, layers)
    retokenised = int(differ_in_words(merge.left, merge.right).sum())
    counts = merge.left.graph_count, table["graph"].n_unique(), retokenised, searched, fallbacks
    return Compared(merge, layers, table, dict(zip(COUNTS, counts, strict=True)))
