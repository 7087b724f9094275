"""From rule files to ASP, and a user's own ASP on a corpus."""

from collections.abc import Iterable, Iterator
from itertools import starmap
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.results import TEXT, result_format
from logicgraph.api.rules import Rules, as_rules
from logicgraph.engine.asp.export import export, needs_of_solve
from logicgraph.engine.asp.programs import AspProgram, Models
from logicgraph.errors import SpellingWarning, warn
from logicgraph.graph.shard import Shard
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import OtherFiles
from logicgraph.view.names import Names
from logicgraph.view.text.tables import SERIALISERS

SCHEMA = {"sent_id": pl.String, "atom": pl.String, "file": pl.String, "line": pl.Int64}


def to_asp(rules: Rules | str | Path, pattern: str | None = None) -> str:
    """The program that a rule file compiles to, or a pattern that may call its predicates."""
    program = as_rules(rules).program
    query = None if pattern is None else program.query(pattern)
    text = export(program, query)
    if lacking := " and ".join(needs_of_solve(text, program, query)):
        warn(UserWarning(f"run this program with `logicgraph solve`: clingo alone lacks {lacking}"))
    return text


class Solutions:
    """The best model of a clingo program for each sentence. Each use runs the program anew."""

    def __init__(self, path: str | Path, shards: Pipeline[Shard]) -> None:
        self._program, self._shards = AspProgram(path), shards
        self._origin = shards.origin.using(OtherFiles.of(self._program.files, "rules"))

    def to_polars(self) -> pl.DataFrame:
        """A row for each shown atom. A sentence without a model has one, whose atom is null."""
        return pl.concat(list(self._tables()))

    def write(self, path: str | Path, format: str | None = None, *, force: bool = False) -> None:
        """Write those rows as "text", "tsv" or "json"."""
        format = result_format(path, format)
        serialise = _lines if format == TEXT else SERIALISERS[format]
        with transaction(self._origin, force=force) as output, output.open(path) as stream:
            stream.writelines(serialise(self._tables()))

    def _tables(self) -> Iterator[pl.DataFrame]:
        if self._program.needs_whole_corpus:
            yield from starmap(self._table, self._program.joint_models(self._shards))
        else:
            yield from (self._table(shard, self._program.models(shard)) for shard in self._shards)
        warn(*map(SpellingWarning, self._program.warnings))
        yield pl.DataFrame(schema=SCHEMA)

    def _table(self, shard: Shard, found: Models) -> pl.DataFrame:
        models = [[None] if model is None else list(map(str, model)) for model in found]
        graphs, names = np.repeat(np.arange(len(models)), list(map(len, models))), Names(shard)
        atoms = pl.Series([atom for model in models for atom in model], dtype=pl.String)
        table = names.places(graphs).with_columns(sent_id=names.sent_ids.gather(graphs), atom=atoms)
        return table.select(*SCHEMA)


def _lines(tables: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for table in tables:
        for sent_id, atom, file, line in table.iter_rows():
            text = f"{sent_id or f'{file}:{line}'}\t{atom or '% no model'}"
            yield "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in text).encode()
            yield b"\n"
