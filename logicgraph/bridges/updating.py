"""Brings what rules made of a Doc together with all that other components had left in it."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from logicgraph.bridges import extra
from logicgraph.bridges.from_docs import EDGE_TYPE, as_cell, sentences_in
from logicgraph.bridges.to_docs import set_entities

KEPT_OF_DOCS = (
    "_context",  # of `as_tuples`
    "cats",
    "sentiment",
    "has_unknown_spaces",
    "user_hooks",
    "user_span_hooks",
    "user_token_hooks",
)


def updated(doc: Any, made: Any, origins: Sequence[int]) -> Any:
    """The Doc with the annotation of `made` or, if the text has changed, a new Doc.

    `origins` has the place in `doc` of each token of `made`, or -1.
    """
    if not origins:
        return _Transfer(doc, made, origins).run()
    words, spaces = [token.text for token in made], _spaces(doc, made, origins)
    is_same = [(t.i, t.text, bool(t.whitespace_)) for t in doc] == list(
        zip(origins, words, spaces, strict=True)
    )
    if not is_same:
        new = extra("spacy").tokens.Doc(doc.vocab, words, spaces)
        doc = _Transfer(doc, new, origins).run()
    if made.has_annotation("DEP") or doc.has_annotation("DEP"):
        doc.from_array(["HEAD", "DEP"], made.to_array(["HEAD", "DEP"]))
    elif not is_same or len(list(made.sents)) != len(sentences_in(doc)):
        doc.from_array(["SENT_START"], made.to_array(["SENT_START"]))
    set_entities(doc, made)
    for token, source in zip(doc, made, strict=True):
        _annotate(token, source)
    return doc


def _spaces(doc: Any, made: Any, origins: Sequence[int]) -> list[bool]:
    """Whether each token has a space after it. Where words went, punctuation decides."""
    spaces, kept = [bool(token.whitespace_) for token in made], set(origins)
    for place, (left, right) in enumerate(pairwise(origins)):
        is_gap = 0 <= left < right - 1 and kept.isdisjoint(range(left + 1, right))
        if is_gap and spaces[place] == bool(doc[left].whitespace_):  # else a rule has set it
            had_space = any(token.whitespace_ for token in doc[left:right])
            spaces[place] = had_space and not (_opens(doc[left]) or _closes(doc[right]))
    spaces[-1] = bool(doc[-1].whitespace_)
    return spaces


def _opens(token: Any) -> bool:
    """Whether a token is punctuation that clings to the next one, as "(" does."""
    before = token.doc[max(token.i - 1, 0) : token.i]
    is_first = all(other.whitespace_ or other.is_left_punct for other in before)
    return bool(token.is_punct and not token.whitespace_ and is_first)


def _closes(token: Any) -> bool:
    """Whether a token is punctuation that clings to the one before, as "," does."""
    after = token.doc[token.i + 1 : token.i + 2]
    is_last = token.whitespace_ or all(other.is_punct for other in after)
    return bool(token.is_punct and not token.nbor(-1).whitespace_ and is_last)


def _annotate(token: Any, source: Any) -> None:
    token.pos_, token.tag_ = source.pos_, source.tag_
    if as_cell(token.lemma_) != as_cell(source.lemma_):
        token.lemma_ = source.lemma_
    if str(token.morph) != str(source.morph):
        token.set_morph(str(source.morph))
    if token._.word or source._.word:
        token._.word, token.norm_ = source._.word, source.norm_
    others = [edge for edge in token._.edges or () if edge[2] != EDGE_TYPE]  # rules never saw them
    token._.edges = list(dict.fromkeys(map(tuple, [*source._.edges, *others])))
    old = token._.misc or {}
    token._.misc = {
        name: old[name] if name in old and as_cell(str(old[name])) == value else value
        for name, value in source._.misc.items()
    }
    if token.whitespace_ != source.whitespace_ and token.i + 1 < len(token.doc):
        token._.misc.pop("SpaceAfter", None)
        token._.misc |= {} if token.whitespace_ else {"SpaceAfter": "No"}


class _Transfer:
    """Copies the annotation of a Doc to one with other tokens. What was on a deleted word goes."""

    def __init__(self, old: Any, new: Any, origins: Sequence[int]) -> None:
        self.old, self.new, self.origins = old, new, origins
        self.places = {origin: place for place, origin in enumerate(origins) if origin >= 0}
        self._offsets = [token.idx for token in old]

    def run(self) -> Any:
        old, new = self.old, self.new
        for name in KEPT_OF_DOCS:
            setattr(new, name, getattr(old, name))
        for origin, place in self.places.items():
            new[place].lemma = old[origin].lemma
            if new[place].text == old[origin].text:
                new[place].norm_ = old[origin].norm_
        if old.has_annotation("ENT_IOB"):
            new.ents = extra("spacy").util.filter_spans(self._spans(old.ents))
        for name, group in old.spans.items():
            spans = self._spans(group)
            make = extra("spacy").tokens.SpanGroup
            new.spans[name] = make(new, name=group.name, attrs=self._attributes(group), spans=spans)
        if len(old.tensor) == len(old):
            new.tensor = old.tensor[list(self.origins)]
            new.tensor[[place for place, origin in enumerate(self.origins) if origin < 0]] = 0
        else:
            new.tensor = old.tensor
        for key, value in old.user_data.items():
            if (moved := self._key(key)) is not None:
                new.user_data[moved] = self._value(value)
        for origin, place in self.places.items():
            new[place]._.edges = [
                (self.places[origin + offset] - place, *names)
                for offset, *names in old[origin]._.edges or ()
                if origin + offset in self.places
            ]
        return new

    def _span(self, span: Any) -> Any:
        """The stretch from the first to the last of its words that are left, or None."""
        places = [self.places[n] for n in range(span.start, span.end) if n in self.places]
        if not places:
            return None
        names = {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}
        return extra("spacy").tokens.Span(self.new, min(places), max(places) + 1, **names)

    def _spans(self, spans: Any) -> list[Any]:
        return [span for span in map(self._span, spans) if span is not None]

    def _attributes(self, group: Any) -> dict[str, Any]:
        """Those of a group of spans. A span categorizer has a score for each in `scores`."""
        attributes = dict(group.attrs)
        left = [row for row, span in enumerate(group) if self._span(span) is not None]
        scores = attributes.get("scores")
        if scores is not None and len(left) < len(group) == len(scores):
            is_array = hasattr(scores, "shape")
            attributes["scores"] = scores[left] if is_array else [scores[row] for row in left]
        return attributes

    def _key(self, key: Any) -> Any:
        """The new key of user data. That of an extension has the offsets of its token or span."""
        match key:
            case ("._.", name, int(start), None):
                place = self.places.get(bisect_left(self._offsets, start))
                return None if place is None else ("._.", name, self.new[place].idx, None)
            case ("._.", name, int(start), int(end)):
                first, last = (bisect_left(self._offsets, offset) for offset in (start, end))
                span = self._span(self.old[first:last])
                return None if span is None else ("._.", name, span.start_char, span.end_char)
        return key

    def _value(self, value: Any) -> Any:
        """User data, with the tokens and spans in it replaced by those of the new Doc."""
        tokens = extra("spacy").tokens
        if isinstance(value, tokens.Token) and value.doc is self.old:
            return self.new[self.places[value.i]] if value.i in self.places else None
        if isinstance(value, tokens.Span) and value.doc is self.old:
            return self._span(value)
        if type(value) in (list, tuple):
            return type(value)(map(self._value, value))
        if type(value) is dict:
            return {name: self._value(item) for name, item in value.items()}
        return value
