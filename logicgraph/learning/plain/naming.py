"""A name for a rule: what it does and, if another rule does the same, what sets it apart."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, count

import numpy as np

from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.language import core, rules
from logicgraph.learning.plain.drafts import Draft, frequent
from logicgraph.learning.plain.features import Feature
from logicgraph.learning.plain.questions import (
    Across,
    Affix,
    Agrees,
    Beside,
    Edges,
    FurtherChild,
    Precedes,
    Presence,
    Shape,
    Test,
    Value,
)
from logicgraph.learning.plain.scene import FAMILY
from logicgraph.rewriting.choose import Occurrences

USUAL = 0.85
"""One value, or two, name a rule's objects if this share of them has it."""
MOST_SIGNS = 2
"""A value of so few signs is spelled out in a name."""
LETTERS = r"[^\W_\x80-\xbf\u2000-\u22ff]+"
"""The letters and digits that the grammar allows in a name."""
SIGN_NAMES = {"*": "star", "-": "hyphen", ".": "period", "/": "slash", "$": "dollar"}


def name_of(
    draft: Draft, tests: Sequence[Test], applied: Occurrences, taken: Collection[str]
) -> str:
    """The shortest name that is not taken. `applied` are the rule's first edits."""
    edits = _Edits(applied)
    deed = edits.of_origin(draft.origin) if draft.origin else edits.deed()
    said = set(_identifier(deed).split("_"))
    # A test of one value says most. That labels are tested goes without saying.
    tests = [t for t in tests if len(t.values) == 1 or not _is_of_label(t)]
    tests.sort(key=lambda test: (len(test.values) > 1, test.is_negated))
    marks = dict.fromkeys(_mark(test, applied.matches.shard, said) for test in tests)
    marks.pop("", None)
    endings = chain(
        [""],
        marks or ["elsewhere"],
        map(" ".join, combinations(marks, 2)),
        (f"as in {words}" for words in edits.words()),
        map(str, count(2)),
    )
    names = (_identifier(f"{deed} {ending}") for ending in endings)
    return next(name for name in names if name not in taken)


def _is_of_label(test: Test) -> bool:
    return isinstance(test.question, Value) and test.question.attribute == "label"


def _identifier(text: str) -> str:
    """
    >>> _identifier("add *T* in comp:obl à")
    'add_T_in_comp_obl_à'
    """
    text = unicodedata.normalize("NFC", text).replace("@", " at ")
    return "_".join(re.findall(LETTERS, text))


def _in_words(value: str) -> str:
    """A value as part of a name. One without letters is spelled out.

    >>> _in_words("*T*"), _in_words(","), _in_words("conj:&"), _in_words("--")
    ('*T*', 'comma', 'conj:&', 'hyphen')
    """
    if _identifier(value):
        return value
    signs = list(dict.fromkeys(value))[:MOST_SIGNS]
    return " ".join(SIGN_NAMES.get(sign) or unicodedata.name(sign, "").lower() for sign in signs)


def _mark(test: Test, shard: Shard, said: Collection[str]) -> str:
    """A test in a few words: by its value if it has one, or else by what it looks at."""
    question, is_negated = test.question, test.is_negated
    values = shard.symbols.strings(np.array(test.values)) if question.name else []
    if values and all({*_identifier(value).split("_")} <= {*said} for value in values):
        return ""
    value = _in_words(values[0]) if len(values) == 1 else ""
    has, negation = ("without", "not") if is_negated else ("with", "")
    name = "label" if question.name == FAMILY else question.name
    match question:
        case Value():
            return f"{'unless' if is_negated else 'for'} {value}" if value else f"by {name}"
        case Presence(wanted=wanted) | Shape(title=wanted):
            return f"{has} {wanted}"
        case Affix(is_suffix=is_suffix):
            affix = "suffix" if is_suffix else "prefix"
            return f"{has} {affix} {value}" if value else f"by {affix}"
        case Precedes(is_adjacent=is_adjacent):
            return f"if {negation} adjacent" if is_adjacent else "by order"
        case Agrees(first=(_, first), second=(_, second)):
            same = f"same {first}" if first == second else f"{first} is {second}"
            return f"{'unless' if is_negated else 'if'} {same}"
        case Beside(is_after=is_after):
            side, neighbour = ("before", "next") if is_after else ("after", "previous")
            return f"{negation} {side} {value}" if value else f"by {neighbour} word"
        case Across(outgoing=False) | Edges(outgoing=False):
            return f"{negation} under {value}" if value else "by head"
        case Across() | Edges() | FurtherChild():
            return f"{has} {value}" if value else "by dependents"
        case Feature(predicate=predicate):
            return f"by {predicate.name.removesuffix('_feature')}"
    return ""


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


def _after(preposition: str, words: str) -> str:
    return f"{preposition} {words}" if words else ""


class _Edits:
    """Describes the edits of one rule by the values that nearly all of them have."""

    def __init__(self, applied: Occurrences) -> None:
        self._rule, self._at, self._shard = applied.rule, applied.matches, applied.matches.shard

    def of_origin(self, origin: rules.Rule) -> str:
        """The name of a trained rule of the task, with any value that it left open."""
        pairs = zip(origin.actions, self._rule.actions, strict=True)
        chosen = (
            self._value(value)
            for action, filled in pairs
            for blank, value in zip(*map(rules.expressions, (action, filled)), strict=True)
            if blank == rules.OPEN
        )
        return " ".join([origin.name, *chosen])

    def deed(self) -> str:
        actions, at = self._rule.actions, self._at
        last = actions[-1]
        new = self._value(last.value) if isinstance(last, rules.Set) and last.value else ""
        match actions[0]:
            case rules.Reverse(edge):
                if labels := self._listed(self._labels(at[edge])):
                    return f"promote {labels} to head"
                return f"demote head {_after('to', new)}"
            case rules.Attach(word, head):
                host = self._host(at[word], at[head])
                return f"attach {self._kind(at[word])} to {host} {_after('as', new)}"
            case rules.Remove(item):
                return f"delete {self._kind(at[item]) or self._values('type', at[item])}"
            case rules.Set(item, name, None):
                return f"unset {name} {_after('of', self._tag(at[item]))}"
            case rules.Set(item, name, value) if value is not None:
                return self._setting(at[item], name, value)
            case rules.AddEdge(source, target, attributes):
                return self._linking(at[source], at[target], attributes)
            case rules.AddNode() as node:
                return self._inserting(node)
        return "change"

    def words(self) -> Iterator[str]:
        """For each edit, the words of its first two nodes."""
        names = self._rule.pattern.objects
        forms = (self._shard.strings("form", self._at[name]).to_list() for name in names)
        for row in zip(*forms, strict=True):
            if words := [_in_words(form) for form in row if form][:2]:
                yield " ".join(words)

    def _setting(self, objects: Ids, name: str, value: core.Expression) -> str:
        kind = self._kind(objects) if name == "label" else self._tag(objects)
        if sources := " and ".join(self._sources(value, objects)):
            if name == "label":
                return f"extend {kind or 'label'} with {sources}"
            return f"set {name} {_after('of', kind)} from {sources}"
        if any(isinstance(part, core.Get) for part in core.subexpressions(value)):
            return f"{_derivation(name, value)} {_after('of', kind)}"
        old, new = self._values(name, objects), self._value(value)
        if name == "label":
            return f"relabel {old} as {new}"
        if self._shard.column(name)[objects].any():
            return f"change {name} {old} to {new}"
        return f"set {name} {new} {_after('on', kind)}"

    def _sources(self, value: core.Expression, edited: Ids) -> list[str]:
        """What a value reads of other objects than the edited one. Words say more than labels."""
        read = [
            part
            for part in core.subexpressions(value)
            if isinstance(part, core.Get) and (self._at[part.object] != edited).any()
        ]
        telling = [part for part in read if part.name != "label"] or read
        return [f"{self._kind(self._at[part.object])} {part.name}" for part in telling]

    def _linking(self, sources: Ids, targets: Ids, attributes: rules.Attributes) -> str:
        source, target = self._kind(sources), self._kind(targets)
        if "label" not in attributes:
            kind = self._value(attributes["type"]) if "type" in attributes else ""
            return f"link {source} {_after('to', f'{kind} {target}'.strip())}"
        label = self._listed(self._at.values.of(attributes["label"]))
        if not label:
            return f"propagate edge {_after('to', target)}"
        if label == target:
            return f"share {label} {_after('with', source)}"
        return f"add {label} {_after('from', source)} {_after('to', target)}"

    def _inserting(self, first: rules.AddNode) -> str:
        words = ["insert"]
        for action in self._rule.actions:
            if isinstance(action, rules.AddNode):
                values = (action.attributes.get(name) for name in ("label", "form", "type"))
                words.append(self._value(next(filter(None, values))))
        if first.anchor:
            words.append(_after(rules.place_words(first), self._kind(self._at[first.anchor])))
        if isinstance(last := self._rule.actions[-1], rules.AddEdge):
            link = last.attributes.get("type") or last.attributes.get("label")
            words.append(f"with {self._value(link)}" if link else "with edge")
        return " ".join(words)

    def _host(self, words: Ids, heads: Ids) -> str:
        """The new heads: by their label if they mostly have one, or else by where they are."""
        above = self._shard.heads
        if (above[above[words]] == heads).all():
            return "grandparent"
        is_later = self._shard.order.precedes(words, heads, False).mean() > 0.5
        kin = "sister" if (above[words] == above[heads]).all() else "word"
        place = f"{'later' if is_later else 'earlier'} {kin}"
        return self._listed(self._labels(heads), most=1) or place

    def _value(self, value: core.Expression) -> str:
        return self._listed(self._at.values.of(value), most=1)

    def _labels(self, objects: Ids) -> Ids:
        """The label of each object or, for a word, of the edge into it."""
        labels = self._shard.column("label")
        edges = self._shard.adjacency(("dep",)).incoming.only_edge(objects)
        return np.where(labels[objects], labels[objects], labels[edges])

    def _kind(self, objects: Ids) -> str:
        """What nearly all of the objects are, if that can be said in a word or two."""
        labels = self._labels(objects)
        columns = [labels, *(self._shard.column(n)[objects] for n in ("upos", "xpos", "form"))]
        single = (self._listed(column, most=1) for column in columns)
        return next(filter(None, single), "") or self._listed(labels)

    def _tag(self, objects: Ids) -> str:
        """Words by their tag, which says more about their own attributes than their label does."""
        return self._values("upos", objects) or self._kind(objects)

    def _values(self, name: str, objects: Ids) -> str:
        return self._listed(self._shard.column(name)[objects])

    def _listed(self, values: Ids, most: int = 2) -> str:
        """The one or two values that nearly all have, as `a` or `a or b`. Else nothing."""
        symbols = self._shard.symbols
        common = frequent(values, symbols, least=1)
        for size in range(1, most + 1):
            if np.isin(values, common[:size]).mean() >= USUAL:
                return " or ".join(map(_in_words, symbols.strings(common[:size])))
        return ""
