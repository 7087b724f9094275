"""Datalog over facts alone, without a corpus."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from logicgraph.api.corpus import Corpus
from logicgraph.api.matches import Matches
from logicgraph.api.results import TEXT, is_for_chart, is_for_corpus, palette_for, result_format
from logicgraph.api.rules import Pattern, Rules, as_pattern
from logicgraph.engine.registry import engine_named
from logicgraph.errors import CorpusError
from logicgraph.graph.build import blank
from logicgraph.language.core import Call, Compare, Nested, atoms
from logicgraph.language.strata import dependencies
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.view.text.grids import listing
from logicgraph.view.text.tables import SERIALISERS

OF_SENTENCES = ("sent_id", "text", "file", "line")


def query(
    pattern: str | Pattern, rules: Rules | str | Path | None = None, engine: str | None = None
) -> Matches:
    """The matches of a pattern in the facts and predicates of `rules`, each once.

    >>> from logicgraph import parse_rules
    >>> query("parent(ada, C)", parse_rules("parent(ada, bo).")).to_polars().rows()
    [('bo',)]
    """
    pattern = as_pattern(pattern, rules)
    return _WithoutSentences.find(pattern, no_corpus(pattern).pipeline, engine_named(engine))


def no_corpus(pattern: Pattern) -> Corpus:
    """One empty graph, in which all facts hold. It is an error if the pattern needs more."""
    whole = pattern.query
    for part in whole, *(clause for p in dependencies(whole.body) for clause in p.clauses):
        if not all(isinstance(atom, Call | Compare | Nested) for atom in atoms(part.body)):
            what = "the pattern" if part is whole else "this clause"
            cause = f"{what} looks at nodes or edges, and no corpus is given"
            raise CorpusError(cause, part.syntax.place)
    return Corpus(Pipeline.of([blank(1)]))


class _WithoutSentences(Matches):
    """Matches that are only values."""

    def head(self, count: int) -> Matches:
        return _WithoutSentences(super().head(count)._selection)

    def sample(self, n: int, seed: int = 0) -> Matches:
        return _WithoutSentences(super().sample(n, seed)._selection)

    def write(self, path: str | Path, format: str | None = None, **options: Any) -> int:
        limit, force = options.pop("limit", None), options.pop("force", False)
        if any(options.values()) or is_for_chart(path, format):
            return super().write(path, format, limit=limit, force=force, **options)
        if is_for_corpus(path, format):
            self.sentences()
        matches, format = self if limit is None else self.head(limit), result_format(path, format)
        with (
            transaction(self, force=force) as output,
            output.open(path, hold_back=False, coloured=format == TEXT) as stream,
        ):
            if not self.pattern.variables:
                stream.write(b"true\n" if len(matches) else b"false\n")
            elif format != TEXT:
                stream.writelines(SERIALISERS[format](matches.tables()))
            elif len(matches):
                table = pl.concat(matches.tables(), how="vertical_relaxed")
                stream.write(listing(table, palette_for(path)))
        return len(matches)

    def sentences(self, *_: Any, **__: Any) -> NoReturn:
        raise CorpusError("a query without a corpus has no sentences", hint="it gives a table")

    concordance = _figures = sentences

    def _tables(self, expressions: Sequence[str], has_lists: bool) -> Iterator[pl.DataFrame]:
        return (table.drop(OF_SENTENCES) for table in super()._tables(expressions, has_lists))

    def _repr_html_(self) -> str:
        return self.to_polars()._repr_html_()
