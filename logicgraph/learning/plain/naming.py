"""A name for a rule, made of what it does and of the values that it does it to."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

import numpy as np

from logicgraph.graph.arrays import Ids
from logicgraph.language import core, rules
from logicgraph.learning.plain.drafts import Draft, frequent
from logicgraph.learning.plain.repertoire import (
    Across,
    Beside,
    Edges,
    Placed,
    Precedes,
    Presence,
    Scene,
    Test,
    Value,
)
from logicgraph.rewriting.choose import Occurrences

USUAL = 0.85
"""A value names a rule's objects if this share of them has it."""


def name_of(
    draft: Draft, tests: Sequence[Test], applied: Occurrences, taken: Collection[str]
) -> str:
    """What the rule does and, if another has that name, where. `applied` are its first edits."""
    deed = draft.origin.name if draft.origin else _Namer(applied).deed()
    scene = Scene(applied.matches.shard)
    tests = sorted(tests, key=lambda test: len(test.values) > 1)
    places = [place for test in tests if (place := _place(test, scene, deed))]
    names = chain(
        [deed],
        (f"{deed} {place}" for place in places),
        (f"{deed} {first} {second}" for first in places for second in places if first != second),
        [f"{deed} again"],
        (f"{deed} {number}" for number in count(3)),
    )
    return next(name for name in map(_identifier, names) if name not in taken)


def _identifier(text: str) -> str:
    """
    >>> _identifier("add *T* in comp:obl à")
    'add_T_in_comp_obl_a'
    """
    text = text.replace("@", " at ")
    letters = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    name = "_".join(re.findall("[A-Za-z0-9]+", letters))
    return name[:1].lower() + name[1:] if name[:1].isalpha() else f"change_{name}"


def _place(test: Test, scene: Scene, deed: str) -> str:
    """A test in a word or two, or nothing if the name has those words already."""
    question = test.question
    if isinstance(question, Precedes):
        return "adjacent" * (question.is_adjacent and not test.is_negated)
    if isinstance(question, Presence):
        return f"{'without' if test.is_negated else 'with'} {question.attribute}"
    value = scene.shard.symbols[test.values[0]] or "" if question.name else ""
    if not re.search("[A-Za-z]", value) or value in deed.split():
        return ""
    value += " etc" * (len(test.values) > 1)
    if isinstance(question, Value):
        return f"{'unless' if test.is_negated else 'for'} {value}"
    if isinstance(question, Beside | Placed):
        return f"{'not ' * test.is_negated}near {value}"
    is_above = isinstance(question, Across | Edges) and not question.outgoing
    if is_above:
        return f"{'not ' * test.is_negated}under {value}"
    return f"{'without' if test.is_negated else 'with'} {value}"


def _derivation(name: str, value: core.Expression) -> str:
    """How a value is made of another value of the same object."""
    parts = list(core.subexpressions(value))
    source = next(part.name for part in parts if isinstance(part, core.Get))
    functions = {part.function for part in parts if isinstance(part, core.Apply)} - {"concat"}
    if functions == {"lower"}:
        return f"lowercase {name}" if source == name else f"use lowercase {source} as {name}"
    if functions or any(isinstance(part, core.Constant) for part in parts):
        return f"respell {name}" if source == name else f"respell {source} as {name}"
    return f"use {source} as {name}"


class _Namer:
    """Describes the edits of one rule by the values that most of them have."""

    def __init__(self, applied: Occurrences) -> None:
        self._rule, self._matches, self._shard = (
            applied.rule,
            applied.matches,
            applied.matches.shard,
        )

    def deed(self) -> str:
        actions, at = self._rule.actions, self._matches
        last = actions[-1]
        new = f" as {self._value(last.value)}" if isinstance(last, rules.Set) and last.value else ""
        match actions[0]:
            case rules.Reverse(edge):
                return f"promote {self._kind(at[edge])} to head"
            case rules.Attach(word, head):
                return f"attach {self._kind(at[word])} to {self._host(at[word], at[head])}{new}"
            case rules.Remove(item):
                return f"delete {self._kind(at[item])}"
            case rules.Set(item, name, None):
                return f"unset {name} of {self._tag(at[item])}"
            case rules.Set(item, name, value) if value is not None:
                return self._setting(at[item], name, value)
            case rules.AddEdge(source, target, attributes):
                return self._linking(at[source], at[target], attributes)
            case rules.AddNode(anchor=anchor) as node:
                link = (
                    self._value(last.attributes["type"]) if isinstance(last, rules.AddEdge) else ""
                )
                place = f"{rules.place_words(node)} {self._kind(at[anchor])}" if anchor else ""
                return f"insert {' '.join(self._new_nodes())} {place}" + f" with {link}" * bool(
                    link
                )
        return "change"

    def _setting(self, objects: Ids, name: str, value: core.Expression) -> str:
        kind = self._kind(objects) if name == "label" else self._tag(objects)
        if sources := " ".join(self._sources(value, objects)):
            verb = "extend" if name == "label" else f"set {name} of"
            return f"{verb} {kind} with {sources}"
        if any(isinstance(part, core.Get) for part in core.subexpressions(value)):
            return f"{_derivation(name, value)} of {kind}"
        old, new = self._listed(self._shard.column(name)[objects]), self._value(value)
        if name == "label":
            return f"relabel {old} as {new}"
        return f"change {name} {old} to {new}" if old else f"set {name} {new} on {kind}"

    def _sources(self, value: core.Expression, edited: Ids) -> list[str]:
        """What a value reads of other objects than the edited one. Words say more than labels."""
        read = [
            part
            for part in core.subexpressions(value)
            if isinstance(part, core.Get) and (self._matches[part.object] != edited).any()
        ]
        telling = [part for part in read if part.name != "label"] or read
        return [f"{self._kind(self._matches[part.object])} {part.name}" for part in telling]

    def _linking(self, sources: Ids, targets: Ids, attributes: rules.Attributes) -> str:
        if "label" not in attributes:
            kind = self._value(attributes["type"])
            return f"link {self._kind(sources)} to {kind} {self._kind(targets)}"
        label = self._usual(self._matches.values.of(attributes["label"]))
        if label and label == self._kind(targets):
            return f"share {label} with {self._kind(sources)}"
        if not label:
            return f"propagate edge to {self._kind(targets)}"
        source, target = (
            self._usual(self._labels(end)) or self._tag(end) for end in (sources, targets)
        )
        return f"add {label} from {source} to {target}"

    def _new_nodes(self) -> Iterator[str]:
        for action in self._rule.actions:
            if isinstance(action, rules.AddNode):
                value = action.attributes.get("label") or action.attributes.get("form")
                text = self._value(value) if value else ""
                yield text if re.search(r"\w", text) else self._value(action.attributes["type"])

    def _host(self, words: Ids, heads: Ids) -> str:
        """The new heads: by their label if they mostly have one, or else by where they are."""
        above = self._shard.heads
        if (above[above[words]] == heads).all():
            return "grandparent"
        side = (
            "later" if self._shard.order.precedes(words, heads, False).mean() > 0.5 else "earlier"
        )
        kin = "sister" if (above[words] == above[heads]).all() else "word"
        return self._usual(self._labels(heads)) or f"{side} {kin}"

    def _value(self, value: core.Expression) -> str:
        return self._usual(self._matches.values.of(value), 0)

    def _labels(self, objects: Ids) -> Ids:
        """The label of each object or, for a word, of the edge into it."""
        labels = self._shard.column("label")
        edges = self._shard.adjacency(("dep",)).incoming.only_edge(objects)
        return np.where(labels[objects], labels[objects], labels[edges])

    def _kind(self, objects: Ids) -> str:
        """What nearly all of the objects are or, failing that, their most frequent labels."""
        columns = [self._shard.column(name)[objects] for name in ("upos", "xpos", "form", "type")]
        labels = self._labels(objects)
        texts = [*map(self._usual, [labels, *columns[:-1]]), self._listed(labels)]
        return next((text for text in texts if re.search(r"\w", text)), self._listed(columns[-1]))

    def _tag(self, objects: Ids) -> str:
        """Words by their tag, which says more about their own attributes than their label does."""
        tags = (self._shard.column(name)[objects] for name in ("upos", "xpos"))
        return next(filter(None, map(self._listed, tags)), "") or self._kind(objects)

    def _usual(self, symbols: Ids, share: float = USUAL) -> str:
        """The most frequent value, if it has that share."""
        common = [*frequent(symbols), symbols[0]][0]
        return (self._shard.symbols[common] or "") if (symbols == common).mean() >= share else ""

    def _listed(self, symbols: Ids) -> str:
        """The values, as `a`, `a or b`, or `a etc`."""
        first = self._usual(symbols, 0)
        others = symbols[symbols != self._shard.symbols.find(first)]
        if not first or len(others) <= (1 - USUAL) * len(symbols):
            return first
        second = self._usual(others)
        return f"{first} or {second}" if second else f"{first} etc"
