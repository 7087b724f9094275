"""The spaCy component `logicgraph`. spaCy imports this module at every start, so it is light."""

from collections.abc import Iterable, Iterator
from typing import Any

from logicgraph.bridges import extra
from logicgraph.bridges.forks import safely
from logicgraph.errors import LogicGraphError

spacy = extra("spacy")


class Component:
    """Applies a rule file or a model folder to the sentences of each Doc."""

    def __init__(self, rules: str | None, model: str | None, scope: str = "sentence") -> None:
        from logicgraph.bridges.annotating import groups_added, load
        from logicgraph.bridges.extensions import add_spacy_extensions
        from logicgraph.graph.scope import Scope

        if (rules is None) == (model is None):
            raise LogicGraphError('the component needs either "rules" or "model" in its config')
        self._scope = Scope.named(scope)
        add_spacy_extensions()  # now, since with `n_process` only the workers run the component
        self._program: bytes = safely(load, rules, model)
        self._groups: list[str] = safely(groups_added, self._program)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 1000) -> Iterator[Any]:
        """Rules run once for a whole batch, which costs little more than for one sentence."""
        from logicgraph.bridges.annotating import annotate
        from logicgraph.bridges.extensions import add_groups, forget, store
        from logicgraph.bridges.from_docs import as_given, numbered
        from logicgraph.bridges.to_docs import doc_of
        from logicgraph.bridges.updating import updated
        from logicgraph.report import Report

        for batch in spacy.util.minibatch(docs, batch_size):
            given = list(as_given(numbered(batch)))
            results = iter(safely(annotate, self._program, self._scope, given))
            for doc in batch:
                if len(doc):
                    (sentences, layers), origins = next(results)
                    forget(doc)
                    made = doc_of(sentences, doc.vocab, report := Report())
                    report.issue_warnings()
                    store(doc := updated(doc, made, origins), layers)
                add_groups(doc, self._groups)
                yield doc


def make(nlp: Any, name: str, rules: str | None, model: str | None, scope: str) -> Component:
    return Component(rules, model, scope)


spacy.Language.factory(
    "logicgraph", default_config={"rules": None, "model": None, "scope": "sentence"}, func=make
)
