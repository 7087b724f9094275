"""Applying a model, and looking inside."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.jobs import Job
from logicgraph.api.notebook import Drawn
from logicgraph.api.passes import derive
from logicgraph.api.warnings import AnnotationWarning, warn
from logicgraph.compare.grafting import Graft, grafts
from logicgraph.compare.pairing import paired
from logicgraph.errors import ModelError
from logicgraph.formats import format_named
from logicgraph.formats.faults import refuse
from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language import core
from logicgraph.language.program import Program
from logicgraph.language.strata import dependencies
from logicgraph.learning.model import folder
from logicgraph.learning.model.applying import Applier
from logicgraph.learning.model.stored import StoredModel
from logicgraph.rewriting.legality import new_faults
from logicgraph.view.text.edits import EditLog
from logicgraph.view.text.models import RuleSummary, summaries


class Model(Drawn):
    """Rules with trained constraints."""

    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored

    def __repr__(self) -> str:
        return f"<Model: {len(self.stored.trained_rules)} trained rules>"

    @property
    def text(self) -> str:
        """The rule file."""
        return self.stored.program.source.text

    def apply(
        self,
        corpus: Corpus | Paths,
        *,
        input: Corpus | Paths | None = None,
        confidence: float = 0,
        on_edits: Callable[[pl.DataFrame], object] | None = None,
    ) -> Corpus:
        """The task's input rules run first, so the corpus may hold the answers or not.

        `input` holds the parses of the corpus's sentences, and is rewritten in its place. Semantic
        roles are found on the parses, and given to the corpus.
        No trained rule is applied below `confidence`. `on_edits` gets the `edits` of each shard.
        """
        work = self.job(confidence, on_edits is not None, doubts_syntax=input is None).work

        def applied(shard: Shard) -> Shard:
            result, remarks = work(shard)
            remarks.tell(on_edits)
            return result

        corpus, task = as_corpus(corpus), self.stored.steps_to_apply()
        if input is None:
            return corpus.map(applied)
        parses = as_corpus(input).shards

        def results() -> Iterator[Shard]:
            has_roles, shards = _has_roles(corpus.shards, task)
            if not has_roles:
                return (applied(parsed) for parsed, _ in paired(parses, shards))
            return (_labelled(graft, applied) for graft in grafts(list(shards), list(parses)))

        return Corpus(derive(parses, results))

    def job(
        self, confidence: float, recorded: bool, doubts_syntax: bool = True
    ) -> "Job[tuple[Shard, Remarks]]":
        """What `apply` does to each shard."""
        if not 0 <= confidence <= 1:
            raise ModelError(f"a confidence lies between 0 and 1, and {confidence} does not")
        return Job(partial(_applied, self.stored, confidence, recorded, doubts_syntax), locked=True)

    def edits(self, corpus: Corpus | Paths, *, confidence: float = 0) -> pl.DataFrame:
        """What `apply` does: the `sentence`, `words`, `rule`, `score`, `confidence` and `edit`."""
        tables = [EditLog().take()]
        len(self.apply(corpus, confidence=confidence, on_edits=tables.append))  # makes the pass
        return pl.concat(tables)

    def inspect(self, features: int = 3) -> list[RuleSummary]:
        """The trained rules, each with so many of the strongest features for it and against it."""
        return list(summaries(self.stored, features))

    def save(self, path: str | Path) -> None:
        folder.save(self.stored, path)


class Remarks(NamedTuple):
    """What there is to say of a shard that a model was applied to."""

    syntax: list[str]
    fallbacks: int
    edits: pl.DataFrame | None

    def tell(self, on_edits: Callable[[pl.DataFrame], object] | None) -> None:
        warn(self.syntax, AnnotationWarning)
        if self.fallbacks:
            doubt = f"{self.fallbacks:,} times, no legal choice was found for a sentence"
            warn([f"{doubt}, and one step left it as it was"], RuntimeWarning)
        if on_edits and self.edits is not None:
            on_edits(self.edits)


def _applied(
    model: StoredModel, confidence: float, recorded: bool, doubts_syntax: bool, shard: Shard
) -> tuple[Shard, Remarks]:
    log = EditLog()
    applier = Applier(model, confidence, log.add if recorded else None)
    syntax = _syntax_doubts(shard, model.steps_to_apply()) if doubts_syntax else []
    result = applier.rewrite(shard)
    return result, Remarks(syntax, applier.fallbacks, log.take() if recorded else None)


def _has_roles(shards: Iterable[Shard], task: Program) -> tuple[bool, Iterator[Shard]]:
    """Whether the task scores roles and the corpus is in a format for them; and its shards."""
    queries = [metric.query for metric in task.metrics]
    queries += [clause for q in queries for p in dependencies(q.body) for clause in p.clauses]
    edges = (a for query in queries for a in core.atoms(query.body) if isinstance(a, core.Edge))
    rest = iter(shards)
    first = list(islice(rest, 1))
    fits = any(format_named(shard.layout.format).has_roles for shard in first)
    return fits and any("role" in edge.types for edge in edges), chain(first, rest)


def _syntax_doubts(shard: Shard, task: Program) -> list[str]:
    if not _has_roles([shard], task)[0] or len(shard.adjacency(TREE_TYPES).edges):
        return []
    doubt = f"the sentences at {shard.layout.place(0)} have no syntax to find roles in"
    return [f"{doubt}; give their parses with --input"]


def _doubt_syntax(shard: Shard, task: Program) -> Shard:
    warn(_syntax_doubts(shard, task), AnnotationWarning)
    return shard


def _labelled(graft: Graft, applied: Callable[[Shard], Shard]) -> Shard:
    corpus = graft.corpus
    result = graft.restored(applied(graft.parsed()))
    faults = new_faults(corpus.layout.faults(result), corpus.layout.faults(corpus))
    refuse(result, faults, corpus.layout.format)
    return result


def load_model(path: str | Path) -> Model:
    return Model(folder.load(path))
