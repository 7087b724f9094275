"""The spaCy component `logicgraph`. spaCy imports this module at every start, so it is light."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from logicgraph.bridges import extra
from logicgraph.bridges.forks import safely
from logicgraph.errors import LogicGraphError

spacy = extra("spacy")


class Component:
    """Applies a rule file or a model folder to the sentences of each Doc."""

    def __init__(self, rules: str | None, model: str | None) -> None:
        from logicgraph.bridges.annotating import load
        from logicgraph.bridges.to_docs import add_extensions

        if (rules is None) == (model is None):
            raise LogicGraphError('the component needs either "rules" or "model" in its config')
        add_extensions()  # now, since with `n_process` only the workers run the component
        self._program: bytes = safely(load, rules, model)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 1000) -> Iterator[Any]:
        """Rules run once for a whole batch, which costs little more than for one sentence."""
        from logicgraph.bridges.annotating import annotate
        from logicgraph.bridges.from_docs import as_conllu, sentences_in
        from logicgraph.bridges.to_docs import doc_of
        from logicgraph.bridges.updating import updated
        from logicgraph.report import Report

        for batch in spacy.util.minibatch(docs, batch_size):
            results = iter(safely(annotate, self._program, list(as_conllu(batch))))
            for doc in batch:
                spans, parts, origins, report = sentences_in(doc), [], [], Report()
                for span, annotated in zip(spans, islice(results, len(spans)), strict=True):
                    for sentence, places in (part for part in annotated if part.origins):
                        parts.append(doc_of(sentence, doc.vocab, report))
                        origins += [span.start + n if n >= 0 else -1 for n in places]
                report.issue_warnings()
                made = spacy.tokens.Doc.from_docs(parts, ensure_whitespace=False)
                yield updated(doc, made or spacy.tokens.Doc(doc.vocab), origins) if spans else doc


def make(nlp: Any, name: str, rules: str | None, model: str | None) -> Component:
    return Component(rules, model)


spacy.Language.factory("logicgraph", default_config={"rules": None, "model": None}, func=make)
