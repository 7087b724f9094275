"""What the workbench's page can ask about a corpus."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, read
from logicgraph.api.matches import Matches
from logicgraph.api.models import load_model
from logicgraph.api.rules import Rules, load_rules, parse_pattern
from logicgraph.api.scopes import scoped
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.documents import every_sentence
from logicgraph.errors import LimitError, ModelError, did_you_mean
from logicgraph.graph.applying import apply
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Rule
from logicgraph.language.sources import LIBRARY, library_files
from logicgraph.language.syntax import Source, parse
from logicgraph.learning.model.applying import Applier
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Generated
from logicgraph.rewriting.proposals import propose
from logicgraph.view.pictures import svg
from logicgraph.view.pictures.figures import Figure, of_match, of_rewrite
from logicgraph.view.pictures.rules import of_rule
from logicgraph.view.text import tables
from logicgraph.view.text.terminal import as_text
from logicgraph.workbench.examples import examples
from logicgraph.workbench.preview import Preview

PAGE, TABLE_ROWS, TRIAL_SENTENCES = 10, 2000, 500
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
"""Without it, spreadsheets do not take a file for UTF-8."""
BOX = str(LIBRARY / "<rules>")
"""Rules from the page count as a file in the library's folder, so that imports are found there."""
Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    pattern: str = ""
    rules: str = ""
    """The text of a rule file."""
    keys: tuple[str, ...] = ()
    """Expressions to group by."""
    values: tuple[str | None, ...] = ()
    """Those of the keys in the matches that are wanted."""
    show: tuple[str, ...] = ()
    page: int = 0
    name: str = ""
    """Of a model's rule."""


class Workbench:
    """A corpus with its rules and model. Each public method answers one kind of request."""

    def __init__(
        self,
        corpora: list[str],
        rules: str | None,
        model: str | None,
        force: bool = False,
        scope: str = "sentence",
    ) -> None:
        self._names = corpora
        given = load_rules(rules).program if rules else Program()
        self._given = Program(
            predicates=given.predicates, rule_sets=given.rule_sets, search=given.search
        )
        self._model = load_model(model) if model else None
        self._corpus = read(corpora, force=force, scope="document" if given.in_documents else scope)
        self.matches(Request("X[]"))  # builds what the first search would else wait for

    def about(self, _: Request) -> Json:
        shards = list(self._corpus.shards)
        return {
            "names": self._names,
            "sentences": sum(shard.graph_count for shard in shards),
            "words": sum(len(shard.words) for shard in shards),
            "attributes": sorted({name for shard in shards for name in shard.attributes}),
            "has_model": self._model is not None,
        } | (examples(shards[0]) if shards else {"patterns": [], "rule": ""})

    def check(self, request: Request) -> Json:
        rules = self._compiled(request.rules)
        found = parse_pattern(request.pattern, rules).query.objects if request.pattern else []
        return {"objects": found}

    def matches(self, request: Request) -> Json:
        """A page of matches. The search goes no further than this page and one more match."""
        found, start = self._search(request).in_order(), request.page * PAGE
        rows: list[tuple[Answers, int]] = []
        while len(rows) <= PAGE and (answers := next(found, None)):
            rows += [(answers, row) for row in range(len(answers))[start:][: PAGE + 1]]
            start = max(0, start - len(answers))
        cards = [_card(of_match(*row), request) for row in rows[:PAGE]]
        return {"cards": cards, "more": len(rows) > PAGE}

    def count(self, request: Request) -> Json:
        counts = [
            (len(a), len(np.unique(every_sentence(a)[1]))) for a in self._search(request).answers
        ]
        return {"matches": sum(n for n, _ in counts), "sentences": sum(n for _, n in counts)}

    def groups(self, request: Request) -> Json:
        table = self._table(request)
        return {"rows": table[:TABLE_ROWS].rows(), "size": len(table)}

    def export_matches(self, request: Request) -> bytes:
        found = self._search(request).tables(*request.keys)
        return BYTE_ORDER_MARK + b"".join(tables.to_tsv(found))

    def export_groups(self, request: Request) -> bytes:
        return BYTE_ORDER_MARK + b"".join(tables.to_tsv([self._table(request)]))

    def preview(self, request: Request) -> Json:
        """The sentences that the rules change, and what became of the rules' matches."""
        rules = self._compiled(request.rules)
        corpus = Corpus(scoped(self._corpus.pipeline, Columnar, rules)[0])
        rewritten = corpus.rewrite(rules)
        previews = map(Preview, corpus.shards, rewritten.shards)
        changed = [(preview, graph) for preview in previews for graph in preview.graphs.tolist()]
        tallies = rewritten.tallies
        page = changed[request.page * PAGE :][:PAGE]
        return {
            "cards": [_card(preview.figure(graph), request, sides=True) for preview, graph in page],
            "more": len(changed) > (request.page + 1) * PAGE,
            "sentences": len(changed),
            "rules": [
                {"name": name, **asdict(tallies[name]), "sides": list(map(_drawn, of_rule(rule)))}
                for name, rule in rules.by_name().items()
            ],
        }

    def model(self, _: Request) -> Json:
        return {"rules": list(map(asdict, self._model.inspect(5) if self._model else []))}

    def uses(self, request: Request) -> Json:
        """A rule of the model, and what it does to the first sentences of the corpus."""
        rules = self._model.stored.trained_rules if self._model else []
        rule = next((rule for rule in rules if rule.name == request.name), None)
        if rule is None:
            raise ModelError(f"there is no trained rule named {request.name}")
        cards: list[Json] = []
        for answers in self._applied[rule]:
            for row in range(len(answers))[: PAGE - len(cards)]:
                batch = Batch(answers.shard)
                propose(batch, rule, answers.rows(np.array([row])))
                graph = int(answers[GRAPH][row])
                figure = of_rewrite(
                    answers.shard, apply(batch).shard, graph, of_match(answers, row)
                )
                cards.append(_card(figure, request, sides=True))
        return {
            "cards": cards,
            "sides": list(map(_drawn, of_rule(rule))),
            "count": sum(map(len, self._applied[rule])),
            "tried": min(TRIAL_SENTENCES, len(self._corpus)),
        }

    @cached_property
    def _applied(self) -> dict[Rule, list[Answers]]:
        """Where the model applies each rule, at the beginning of the corpus."""
        assert self._model
        found: dict[Rule, list[Answers]] = defaultdict(list)
        applier = Applier(self._model.stored, 0, lambda at, _: found[at.rule].append(at.matches))
        wanted = TRIAL_SENTENCES
        for shard in self._corpus.shards:
            if wanted > 0:
                applier.rewrite(select(shard, np.arange(shard.graph_count)[:wanted]))
            wanted -= shard.graph_count
        return found

    def _compiled(self, text: str) -> Rules:
        """The rules in a request's text, which may read no file but those of the library."""
        source = Source(BOX, text)
        for statement in parse(source, "file").parts:
            name = statement.parts[-1] if statement.kind in ("import", "lexicon") else None
            if name and name.text not in library_files():
                hint = did_you_mean(name.text, library_files())
                hint = hint or "put it in a rule file, and give that to serve with --rules"
                raise name.error("only files of the shipped library can be read here", hint)
        return Rules(compile_program(source, self._given))

    def _table(self, request: Request) -> pl.DataFrame:
        *keys, counts = self._search(replace(request, values=())).group_by(*request.keys)
        return pl.DataFrame([*map(as_text, keys), counts])

    def _search(self, request: Request) -> Matches:
        pattern = parse_pattern(request.pattern, self._compiled(request.rules))
        values = dict(zip(request.keys, request.values, strict=False))
        # Streamed, so that a page of matches searches only as far as it needs.
        shards = Pipeline[Shard](
            Generated(lambda: self._corpus.shards), self._corpus.pipeline.origin
        )
        return Matches.find(pattern, shards, values=values)


def _card(figure: Figure, request: Request, sides: bool = False) -> Json:
    figure = replace(next(figure.sentences()), show=request.show)
    card = {"title": figure.title, "words": figure.words(), **_drawn(figure)}
    return card | {"sides": list(map(_drawn, figure.sides("before", "after")))} if sides else card


def _drawn(figure: Figure) -> Json:
    try:
        return {"svg": svg.picture(figure), "notes": figure.notes}
    except LimitError as error:
        return {"svg": "", "notes": [error.cause]}
