"""The spaCy component `logicgraph`. spaCy imports this module at every start, so it is light."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import logicgraph as lg
from logicgraph.bridges import extra

spacy = extra("spacy")


class Component:
    """Applies a rule file or a model folder to the sentences of each Doc."""

    def __init__(self, rules: str | None, model: str | None) -> None:
        if (rules is None) == (model is None):
            raise lg.LogicGraphError('the component needs either "rules" or "model" in its config')
        self._rules = None if rules is None else lg.load_rules(rules)
        self._model = None if model is None else lg.load_model(model)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 1000) -> Iterator[Any]:
        """Rules run once for a whole batch, which costs little more than for one sentence."""
        for batch in spacy.util.minibatch(docs, batch_size):
            corpus = self._changed(lg.from_spacy(batch))
            names = [name for shard in corpus.shards for name in shard.meta["sent_id"]]
            sentences: list[list[Any]] = [[] for _ in batch]
            for name, sentence in zip(names, lg.to_spacy(corpus, batch[0].vocab), strict=True):
                sentences[int(name.partition("-")[0]) - 1].append(sentence)
            yield from map(_updated, batch, sentences)

    def _changed(self, corpus: "lg.Corpus") -> "lg.Corpus":
        # A batch is too small a sample to call a value misspelt.
        with warnings.catch_warnings(action="ignore", category=lg.SpellingWarning):
            if self._rules:
                corpus = corpus.rewrite(self._rules)
            return self._model.apply(corpus) if self._model else corpus


def _updated(doc: Any, sentences: list[Any]) -> Any:
    """The Doc with its new annotation or, if its words have changed, a new Doc."""
    if not sentences:
        return doc
    made = spacy.tokens.Doc.from_docs(sentences, ensure_whitespace=False)
    if [token.text for token in made] != [token.text for token in doc]:
        spaces = made.to_array("SPACY")
        spaces[-1] = bool(doc[-1].whitespace_)
        return made.from_array("SPACY", spaces)
    if made.has_annotation("DEP") or doc.has_annotation("DEP"):
        doc.from_array(["HEAD", "DEP"], made.to_array(["HEAD", "DEP"]))
    sources = [token for sentence in sentences for token in sentence]
    tags = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else None for t in doc]
    if tags != [source._.misc.get("NE") for source in sources]:
        doc.ents = [spacy.tokens.Span(doc, e.start, e.end, e.label_) for e in made.ents]
    for token, source in zip(doc, sources, strict=True):
        _annotate(token, source)
    return doc


def _annotate(token: Any, source: Any) -> None:
    token.pos_, token.tag_ = source.pos_, source.tag_
    if token.lemma_.strip() not in ("", "_") or source.lemma_:  # those two come back as absent
        token.lemma_ = source.lemma_
    if str(token.morph) != str(source.morph):
        token.set_morph(str(source.morph))
    token._.misc, token._.edges = source._.misc, source._.edges


def make(nlp: Any, name: str, rules: str | None, model: str | None) -> Component:
    return Component(rules, model)


spacy.Language.factory("logicgraph", default_config={"rules": None, "model": None}, func=make)
