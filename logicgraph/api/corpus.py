"""Reading, querying, rewriting and writing a corpus."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, cast, overload

from logicgraph.api import parts
from logicgraph.api.drawing import Drawable
from logicgraph.api.matches import Matches
from logicgraph.api.rules import Pattern, Rules, as_pattern, as_rules
from logicgraph.api.scopes import scoped
from logicgraph.api.sentence import Sentence
from logicgraph.api.spelling import with_known_names
from logicgraph.engine.registry import engine_named
from logicgraph.errors import RewriteError
from logicgraph.files import File, Input
from logicgraph.formats import DEFAULT_FORMAT, FORMATS, cut_files, format_named, recognised
from logicgraph.graph.scope import Scope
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


class Corpus(Drawable, Sequence[Sentence]):
    """Sentences in order or, in the scope `document`, documents.

    A corpus never changes: `rewrite`, `filter` and slices give a new one.
    """

    def __init__(self, contents: Iterable[Sentence] | Iterable[Shard]) -> None:
        self.pipeline: Pipeline[Shard] = _pipeline_of(contents)
        self.tallies: dict[str, Tally] = {}
        """Per rule of the `rewrite` that made this corpus; if streamed, from its latest pass."""
        self.refusals: list[RewriteError] = []
        """In the same way, an error for each sentence that `keep_going` has left as it was."""

    def __len__(self) -> int:
        return sum(self.pipeline.view(partial(parts.item_count, self._scope)))

    def __bool__(self) -> bool:
        return any(self.pipeline.view(attrgetter("graph_count")))

    def __repr__(self) -> str:
        size = "streamed" if self.is_streamed else f"{len(self):,} {self._scope}s"
        return f"<Corpus: {size}>"

    def __iter__(self) -> Iterator[Sentence]:
        for shard in self.shards:
            for number in range(parts.item_count(self._scope, shard)):
                yield Sentence(shard, number, self.pipeline.origin)

    def __reversed__(self) -> Iterator[Sentence]:
        return reversed(list(iter(self)))

    @overload
    def __getitem__(self, key: SupportsIndex) -> Sentence: ...

    @overload
    def __getitem__(self, key: slice | Iterable[int]) -> "Corpus": ...

    def __getitem__(self, key: SupportsIndex | slice | Iterable[int]) -> "Sentence | Corpus":
        """A sentence by its number, or a corpus by a slice, a list of numbers or a mask.

        A streamed corpus is read no further than needed. To count from its end takes a pass.
        """
        numbers = parts.numbers_of(key, self.__len__)
        if isinstance(key, slice | Iterable):
            return Corpus(parts.numbered(self.pipeline, numbers, self._scope))
        shard, (number,) = next(parts.located(self.pipeline, numbers, self._scope))
        return Sentence(shard, int(number), self.pipeline.origin)

    def __add__(self, other: "Corpus") -> "Corpus":
        if not isinstance(other, Corpus):
            return NotImplemented
        from logicgraph.api.joining import joined

        return Corpus(joined(self.pipeline, other.pipeline))

    def __radd__(self, other: int) -> "Corpus":
        """Lets `sum` join corpora, as it begins with 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    @property
    def _scope(self) -> Scope:
        return self.pipeline.origin.scope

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

    def filter(
        self,
        pattern: str | Pattern,
        rules: Rules | str | Path | None = None,
        engine: str | None = None,
    ) -> "Corpus":
        """The sentences in which a pattern has a match, each once."""
        return Corpus(parts.matching(self.query(pattern, rules, engine)._selection, self._scope))

    def split(self, *shares: float, seed: int = 0) -> tuple["Corpus", ...]:
        """A corpus for each share of the sentences, drawn at random by whole documents."""
        from logicgraph.api.splitting import split

        return tuple(map(Corpus, split(self.pipeline, shares, seed)))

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
        from logicgraph.api.corpus_wide_rules import with_tables_of_rules
        from logicgraph.api.rewriting import Rewriting  # a query starts sooner without it

        compiled, tallies, refusals = as_rules(rules), dict[str, Tally](), list[RewriteError]()

        def note(report: Report) -> None:
            tallies.update(report.tallies)
            refusals[:] = report.refusals

        format = format_named(to).name if to else compiled.program.format
        palette = Palette(coloured) if on_diff else None
        shards, scoped_engine = scoped(self.pipeline, engine_named(engine), compiled)
        shards, scoped_engine = with_tables_of_rules(
            shards, scoped_engine, compiled.program, format, keep_going
        )
        work = Rewriting(compiled, scoped_engine, format, keep_going, palette)
        origin = self.pipeline.origin
        origin = replace(origin.using(compiled), format=format or origin.format, found=None)
        if origin.is_parsed and compiled.program.in_documents:  # what they add may cross sentences
            origin = replace(origin, scope=Scope.DOCUMENT)
        stage = work.stage(on_diff, note)
        if origin.is_part:
            stage = parts.editing(stage, self._scope, compiled.program.in_documents)
        rewritten = shards.then(stage).settled(origin)
        if not rewritten.is_streamed and all(shard.known for shard in rewritten):
            rewritten = Pipeline.of(with_known_names(rewritten), origin)
        result = Corpus(rewritten)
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


def _pipeline_of(contents: Iterable[Sentence] | Iterable[Shard]) -> Pipeline[Shard]:
    if isinstance(contents, Corpus):
        return contents.pipeline
    if isinstance(contents, Pipeline):
        return contents
    given = list(contents)
    if all(isinstance(shard, Shard) for shard in given):
        return Pipeline.of(cast(list[Shard], given))
    if not all(isinstance(sentence, Sentence) for sentence in given):
        raise TypeError("a corpus is made of sentences; read files with `read`, or join by `sum`")
    from logicgraph.api.joining import joint_origin

    sentences = cast(list[Sentence], given)
    origin = joint_origin(list({id(s.origin): s.origin for s in sentences}.values()))
    items = [parts.Item(sentence.shard, sentence.number) for sentence in sentences]
    return Pipeline.of(parts.of_items(items, origin.scope), origin)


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
    return Corpus(Pipeline.of(with_known_names(shards), shards.origin))


def files_of(*paths: Paths, force: bool = False) -> CorpusFiles:
    if any(isinstance(group, Corpus) for group in paths):
        raise TypeError("this takes the paths of files, and no corpus; write the corpus first")
    groups = ([group] if isinstance(group, str | os.PathLike) else group for group in paths)
    return CorpusFiles([os.fspath(path) for group in groups for path in group], force)


def as_corpus(corpus: Corpus | Paths) -> Corpus:
    """The corpus itself, that of one or more sentences or spaCy Docs, or that in some files."""
    if isinstance(corpus, Corpus):
        return corpus
    is_one = isinstance(corpus, str | os.PathLike | Sentence) or _is_from_spacy(corpus)
    given: list[Any] = [corpus] if is_one else list(cast(Iterable[Any], corpus))
    if given and _is_from_spacy(given[0]):
        from logicgraph.bridges.from_docs import from_spacy

        return from_spacy(given)
    return Corpus(given) if given and isinstance(given[0], Sentence) else read(given)


def _is_from_spacy(given: object) -> bool:
    return type(given).__module__.startswith("spacy.")


def parse(text: str, format: str | None = None, *, scope: str = "sentence") -> Corpus:
    """The corpus that a string holds. Without a format, that is told as for standard input."""
    data = text.encode()
    found = format_named(format) if format else recognised(data[: 2**16], FORMATS[DEFAULT_FORMAT])
    shards = with_known_names(found.read([File("<text>", io.BytesIO(data))]))
    return Corpus(Pipeline.of(shards).in_scope(scope))
