"""Audits a corpus: ranks the annotations that are most unlike the rest of it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from logicgraph.api.corpus import Corpus, Paths, read
from logicgraph.api.results import TEXT, palette_for, result_format
from logicgraph.auditing.parts import parts_of
from logicgraph.auditing.questions import FIELDS, annotated_fields
from logicgraph.auditing.ranking import suspects
from logicgraph.auditing.words import Words
from logicgraph.errors import AnnotationWarning, CorpusError, LogicGraphError, did_you_mean, warn
from logicgraph.files import Input
from logicgraph.output.transaction import transaction
from logicgraph.view.names import Names
from logicgraph.view.text import suspects as view
from logicgraph.view.text.tables import SERIALISERS

FEW_WORDS = 2_000


class Suspects:
    """The words whose annotation is suspect, the likeliest error first."""

    def __init__(self, table: pl.DataFrame, total: int, inputs: Iterable[Input]) -> None:
        self._table, self._inputs = table, list(inputs)
        self.total = total
        """How many suspects there are, with those beyond the limit."""

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<Suspects: {len(self):,} of {self.total:,}>"

    def inputs(self) -> Iterable[Input]:
        return self._inputs

    def to_polars(self) -> pl.DataFrame:
        return view.flat(self._table)

    def write(self, path: str | Path, format: str | None = None, *, force: bool = False) -> int:
        """Write the suspects as "text", "tsv" or "json", and return their number."""
        format = result_format(path, format)
        with (
            transaction(self, force=force) as output,
            output.open(path, coloured=format == TEXT) as stream,
        ):
            if format == TEXT:
                stream.writelines(view.listing(self._table, palette_for(path)))
            else:
                stream.writelines(SERIALISERS[format]([self.to_polars()]))
        return len(self)


def audit(
    corpus: Corpus | Paths, limit: int | None = None, *, fields: str | Iterable[str] = ()
) -> Suspects:
    """The first `limit` suspects, or all. `fields` names those to report, if not all of them."""
    named = [fields] if isinstance(fields, str) else list(fields)
    _check_arguments(limit, named)
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus, stream=True)
    table, total = view.EMPTY, 0
    word_count, annotated, has_phrases = 0, set[str](), False
    for part in parts_of(corpus.pipeline):
        names = Names(part)
        words = Words(part, names.node_ids)
        word_count += len(part.words)
        annotated.update(annotated_fields(words))
        has_phrases |= part.has_phrases
        if len(found := suspects(words, named or FIELDS)):
            total += len(found)
            table = pl.concat([table, view.table_of(found[:limit], words, names)])
            table = table.sort("confidence", descending=True, maintain_order=True)[:limit]
    _check_annotation(named, annotated, word_count)
    if has_phrases:
        warn(
            AnnotationWarning("of phrase trees, only the words' tags are audited, and no brackets")
        )
    return Suspects(table, total, corpus.inputs())


def _check_arguments(limit: int | None, fields: Sequence[str]) -> None:
    if limit is not None and limit < 0:
        raise LogicGraphError(f"the limit is {limit}, and must be 0 or more")
    for field in fields:
        if field not in FIELDS:
            cause = f"there is no field {field}: an audit has {', '.join(FIELDS)}"
            raise LogicGraphError(cause, hint=did_you_mean(field, FIELDS))


def _check_annotation(named: Sequence[str], annotated: set[str], word_count: int) -> None:
    """Says why a corpus has few suspects, or none, if that is not to its credit."""
    if not word_count:
        raise CorpusError("there is nothing to audit: the corpus has no words")
    missing = " or ".join(field for field in named or FIELDS if field not in annotated)
    if not annotated.intersection(named or FIELDS):
        raise CorpusError(f"there is nothing to audit: no word has {missing}")
    if named and missing:
        warn(AnnotationWarning(f"no word has {missing}"))
    if word_count < FEW_WORDS:
        cause = f"with only {word_count:,} words, much that is right is unlike the rest"
        warn(AnnotationWarning(f"{cause}, and errors may go unseen"))
