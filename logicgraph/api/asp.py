"""From rule files to ASP, and a user's own ASP on a corpus."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.rules import Rules, as_rules
from logicgraph.api.warnings import warn
from logicgraph.engine.asp.export import export
from logicgraph.engine.asp.programs import AspProgram
from logicgraph.graph.shard import Shard
from logicgraph.view.names import Names

SCHEMA = {"sent_id": pl.String, "atom": pl.String, "file": pl.String, "line": pl.Int64}


def to_asp(rules: Rules | str | Path, pattern: str | None = None) -> str:
    """The program that a rule file compiles to, or a pattern that may call its predicates."""
    program = as_rules(rules).program
    return export(program, None if pattern is None else program.query(pattern))


class AspRun:
    def __init__(self, path: str | Path) -> None:
        self._program = AspProgram(path)

    def to_polars(self, shards: Iterable[Shard]) -> pl.DataFrame:
        return pl.concat(list(self.tables(shards)))

    def tables(self, shards: Iterable[Shard]) -> Iterator[pl.DataFrame]:
        """Shard by shard. A sentence without a model has one row, whose atom is null."""
        for shard in shards:
            models = [
                [None] if model is None else list(map(str, model))
                for model in self._program.models(shard)
            ]
            graphs, names = np.repeat(np.arange(len(models)), list(map(len, models))), Names(shard)
            atoms = pl.Series([atom for model in models for atom in model], dtype=pl.String)
            table = names.places(graphs).with_columns(
                sent_id=names.sent_ids.gather(graphs), atom=atoms
            )
            yield table.select(*SCHEMA)
        warn(list(self._program.warnings))
        yield pl.DataFrame(schema=SCHEMA)
