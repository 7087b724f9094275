"""Reading, querying, rewriting and writing a corpus."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from logicgraph.api.jobs import Job, Mapped, Scan, Workers, run
from logicgraph.api.matches import Matches
from logicgraph.api.notebook import Drawn
from logicgraph.api.passes import Stream, derive
from logicgraph.api.rules import Pattern, Rules, as_rules, parse_pattern
from logicgraph.api.writing import Output
from logicgraph.engine.registry import engine_named
from logicgraph.errors import FileError
from logicgraph.files import STANDARD_STREAM, File, writing
from logicgraph.formats import (
    DEFAULT_FORMAT,
    corpus_files,
    cut_files,
    format_named,
    is_index,
    read_files,
)
from logicgraph.graph.shard import Shard

if TYPE_CHECKING:
    import polars as pl

    from logicgraph.report import Tally

Paths: TypeAlias = str | Path | Iterable[str | Path]


class Corpus(Drawn):
    """Sentences in order. It never changes: `rewrite` and `map` return a new one."""

    def __init__(self, shards: Iterable[Shard]) -> None:
        is_lazy = isinstance(shards, Stream | Mapped)
        self.shards: Iterable[Shard] = shards if is_lazy else tuple(shards)
        self.tallies: dict[str, Tally] = {}
        """Per rule of the `rewrite` that made this corpus; if streamed, from its latest pass."""

    def __len__(self) -> int:
        return sum(run(self.shards, Job(attrgetter("graph_count"), reads_only=True)))

    def __repr__(self) -> str:
        size = "streamed" if isinstance(self.shards, Stream) else f"{len(self):,} sentences"
        return f"<Corpus: {size}>"

    def map(self, function: Callable[[Shard], Shard]) -> "Corpus":
        return Corpus(derive(self.shards, lambda: map(function, self.shards)))

    def query(
        self,
        pattern: str | Pattern,
        rules: Rules | str | Path | None = None,
        engine: str | None = None,
    ) -> Matches:
        """The matches of a pattern, which may call the predicates of `rules`."""
        if isinstance(pattern, str):
            pattern = parse_pattern(pattern, rules)
        elif rules is not None:
            pattern = parse_pattern(pattern.text, rules)
        return Matches.find(pattern, self.shards, engine_named(engine))

    def rewrite(self, rules: Rules | str | Path, engine: str | None = None) -> "Corpus":
        from logicgraph.api.rewriting import Rewriting  # a query starts sooner without it

        compiled = as_rules(rules)
        tallies: dict[str, Tally] = {}

        def rewritten() -> Iterator[Shard]:
            rewriting = Rewriting(compiled, engine)
            for shard, own in run(self.shards, replace(rewriting.job, portable=False)):
                rewriting.count(own)
                yield shard
            tallies.update(rewriting.tallies)

        result = Corpus(derive(self.shards, rewritten))
        result.tallies = tallies
        return result

    def run_asp(self, path: str | Path) -> "pl.DataFrame":
        """Run a clingo program on each sentence: a row for each shown atom of its best model."""
        from logicgraph.api.asp import AspRun

        return AspRun(path).to_polars(self.shards)

    def to_pydatalog(self, *attributes: str) -> None:
        """Put the facts in pyDatalog's database, with the named attributes or else all."""
        from logicgraph.api.pydatalog import load

        load(self.shards, attributes)

    def write(self, path: str | Path, format: str | None = None) -> None:
        """Write a file, or a folder if the format needs one. It appears whole or not at all."""
        output = Output(self.shards, format, path)
        if output.is_folder:
            output.write_folder()
        else:
            with writing(path) as stream:
                stream.writelines(output.chunks())

    def to_text(self, format: str | None = None) -> str:
        return b"".join(self.encode(format)).decode()

    def encode(self, format: str | None = None) -> Iterator[bytes]:
        """The bytes of each shard."""
        return Output(self.shards, format).chunks()


def read(*paths: Paths, stream: bool = False) -> Corpus:
    """The corpus in some files, folders or globs, or in `-`, the standard input.

    A streamed corpus is read anew on each pass, and only a shard or two are in memory at a time.
    """
    files = files_of(*paths)
    if stream:
        return Corpus(scan(files, Workers()))
    if all(map(is_index, files)):
        return Corpus(Mapped(cut_files(files, facts_only=True), cut_files(files)))
    return Corpus(read_files(files))


def files_of(*paths: Paths) -> list[str]:
    groups = ([some] if isinstance(some, str | os.PathLike) else some for some in paths)
    files = corpus_files(os.fspath(path) for group in groups for path in group)
    if not files:
        raise FileError("no corpus is named")
    return files


def scan(files: list[str], workers: Workers) -> Scan:
    drained: set[str] = set()

    def unread() -> Iterator[str]:
        for file in files:
            if file in drained:
                raise FileError(f"{file}: a pipe can be read only once", hint="load it unstreamed")
            if file == STANDARD_STREAM or Path(file).is_fifo():
                drained.add(file)
            yield file

    return Scan(lambda facts_only: zip(repeat(None), cut_files(unread(), facts_only)), workers)


def as_corpus(corpus: Corpus | Paths) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else read(corpus)


def parse(text: str, format: str = DEFAULT_FORMAT) -> Corpus:
    """The corpus that a string holds."""
    return Corpus(format_named(format).read([File("<text>", io.BytesIO(text.encode()))]))
