"""Reading, querying, rewriting and writing a corpus."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from logicgraph.api.drawing import Drawable
from logicgraph.api.matches import Matches
from logicgraph.api.rules import Pattern, Rules, as_pattern, as_rules
from logicgraph.api.scopes import scoped
from logicgraph.engine.registry import engine_named
from logicgraph.errors import RewriteError
from logicgraph.files import File, Input
from logicgraph.formats import DEFAULT_FORMAT, FORMATS, cut_files, format_named, recognised
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import CorpusFiles, Origin
from logicgraph.pipeline.sources import Held, Indexed, Streamed
from logicgraph.pipeline.workers import Workers
from logicgraph.report import Report, Tally
from logicgraph.view.text.terminal import Palette

if TYPE_CHECKING:
    import polars as pl

    from logicgraph.api.asp import Solutions
    from logicgraph.view.pictures.figures import Figure

Paths: TypeAlias = str | Path | Iterable[str | Path]


class Corpus(Drawable):
    """Sentences in order. A corpus never changes: `rewrite` and `map` return a new one."""

    def __init__(self, shards: Iterable[Shard]) -> None:
        self.pipeline: Pipeline[Shard] = (
            shards if isinstance(shards, Pipeline) else Pipeline.of(shards)
        )
        self.tallies: dict[str, Tally] = {}
        """Per rule of the `rewrite` that made this corpus; if streamed, from its latest pass."""
        self.refusals: list[RewriteError] = []
        """In the same way, an error for each sentence that `keep_going` has left as it was."""

    def __len__(self) -> int:
        return sum(self.pipeline.view(attrgetter("graph_count")))

    def __repr__(self) -> str:
        size = "streamed" if self.is_streamed else f"{len(self):,} sentences"
        return f"<Corpus: {size}>"

    @property
    def is_streamed(self) -> bool:
        return self.pipeline.is_streamed

    @property
    def shards(self) -> Iterable[Shard]:
        """The fact stores behind the corpus."""
        source = self.pipeline.source
        return source.items if isinstance(source, Held) else self.pipeline

    def inputs(self) -> Iterable[Input]:
        """The files that the corpus was made from, which `write` does not destroy."""
        return self.pipeline.inputs()

    def map(self, function: Callable[[Shard], Shard]) -> "Corpus":
        """The corpus with a function applied to each shard, in order and in this thread."""
        return Corpus(self.pipeline.through(partial(map, function)).settled())

    def query(
        self,
        pattern: str | Pattern,
        rules: Rules | str | Path | None = None,
        engine: str | None = None,
    ) -> Matches:
        """The matches of a pattern, which may call the predicates of `rules`."""
        return Matches.find(as_pattern(pattern, rules), self.pipeline, engine_named(engine))

    def rewrite(
        self,
        rules: Rules | str | Path,
        engine: str | None = None,
        *,
        to: str | None = None,
        keep_going: bool = False,
        on_diff: Callable[[str], object] | None = None,
        coloured: bool = False,
    ) -> "Corpus":
        """The corpus after the rules, held by the format `to` if one is named.

        With `keep_going`, a sentence whose result is illegal stays as it was; see `refusals`.
        `on_diff` gets a unified diff of the changes, a stretch at a time, `coloured` if asked.
        """
        from logicgraph.api.rewriting import Rewriting  # a query starts sooner without it

        compiled, tallies, refusals = as_rules(rules), dict[str, Tally](), list[RewriteError]()

        def note(report: Report) -> None:
            tallies.update(report.tallies)
            refusals[:] = report.refusals

        format = format_named(to).name if to else compiled.program.format
        palette = Palette(coloured) if on_diff else None
        shards, scoped_engine = scoped(self.pipeline, engine_named(engine), compiled)
        work = Rewriting(compiled, scoped_engine, format, keep_going, palette)
        origin = self.pipeline.origin
        origin = replace(origin.using(compiled), format=format or origin.format)
        result = Corpus(shards.then(work.stage(on_diff, note)).settled(origin))
        result.tallies, result.refusals = tallies, refusals
        return result

    def run_asp(self, path: str | Path) -> "pl.DataFrame":
        """Run a clingo program on each sentence: a row for each shown atom of its best model."""
        return self.solve(path).to_polars()

    def solve(self, path: str | Path) -> "Solutions":
        """What `run_asp` gives, not yet computed, so that it can be written in little memory."""
        from logicgraph.api.asp import Solutions

        return Solutions(path, self.pipeline)

    def to_pydatalog(self, *attributes: str) -> None:
        """Put the facts in pyDatalog's database, with the named attributes or else all."""
        from logicgraph.api.pydatalog import load

        load(self.shards, attributes)

    def write(self, path: str | Path, format: str | None = None, *, force: bool = False) -> None:
        """Write one file or, if the path or the format calls for a folder, each file by its name.

        The output appears whole or not at all. Only with `force` may it destroy an input.
        """
        from logicgraph.api.writing import write_corpus

        write_corpus(self.pipeline, path, format, force)

    def to_text(self, format: str | None = None) -> str:
        from logicgraph.api.writing import to_bytes

        return to_bytes(self.pipeline, format).decode()

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.figures import of_graph

        graphs = (of_graph(shard, n) for shard in self.shards for n in range(shard.graph_count))
        return self._by_sentence(graphs)


def read(
    *paths: Paths,
    stream: bool = False,
    cluster: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, str], object] | None = None,
    scope: str = "sentence",
) -> Corpus:
    """The corpus in some files, folders, globs or indexes, or in `-`, the standard input.

    A streamed corpus is read anew on each pass and worked on by all cores, or by the Dask
    `cluster` at an address. Only a few shards are in memory at a time, and `on_progress` is told
    the number of sentences and the file of each. `force` reads an index that is out of date.
    With the `scope` "document", a graph is a document, and a match may cross sentences.
    """
    files = files_of(*paths, force=force)
    origin = Origin(files)
    if stream or cluster is not None:
        workers = Workers(cluster=cluster, on_progress=on_progress)
        return Corpus(Pipeline(Streamed(files.pieces, workers), origin).in_scope(scope))
    if files.indexes.issuperset(files.paths):
        source = Indexed(files.pieces(needs_text=False), cut_files(files.paths))
        return Corpus(Pipeline(source, origin).in_scope(scope))
    shards = Pipeline[Shard](Streamed(files.pieces, Workers(on_progress=on_progress)), origin)
    shards = shards.in_scope(scope)
    return Corpus(Pipeline.of(shards, shards.origin))


def files_of(*paths: Paths, force: bool = False) -> CorpusFiles:
    groups = ([group] if isinstance(group, str | os.PathLike) else group for group in paths)
    return CorpusFiles([os.fspath(path) for group in groups for path in group], force)


def as_corpus(corpus: Corpus | Paths) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else read(corpus)


def parse(text: str, format: str | None = None, *, scope: str = "sentence") -> Corpus:
    """The corpus that a string holds. Without a format, that is told as for standard input."""
    data = text.encode()
    found = format_named(format) if format else recognised(data[: 2**16], FORMATS[DEFAULT_FORMAT])
    return Corpus(Pipeline.of(found.read([File("<text>", io.BytesIO(data))])).in_scope(scope))
