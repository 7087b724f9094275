"""What a model needs of its input, and the check that tells when a corpus lacks it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import polars as pl

from logicgraph.errors import AnnotationWarning, ModelError
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard

Needs: TypeAlias = Mapping[str, Mapping[str, Mapping[str, int]]]
"""The types of object that the input must have; for each, its attributes; and for those that are
`TAGS`, how often each value was seen in training."""

TAGS = ("label", "upos", "xpos")
PARSES = {"dep": "dependency trees", "phrase": "phrase trees"}
LEAST_UNKNOWN, LEAST_MISSED = 0.05, 0.1
"""Another label set shows twice: this share of the input has values that training never saw, and
this share of the training data has values that the input lacks. Another genre does not."""
FEWEST_MISSED = 3
"""A small training set may have much of one or two values that are rare elsewhere."""
CHANCE = 1.5
"""Among n values, a share of up to CHANCE / sqrt(n) may be unknown by chance."""
FREQUENT, LEAST_EXPECTED, LEAST_TRAINED = 0.03, 30, 500
"""Values that each have this share in training are missed if the input should have so many of
them, and has none. The shares among fewer training values than the last say too little."""
MOST_OVERESTIMATE = 10
"""Counts that come from the names of features are too high for the values that rules are about."""


def objects_of(shard: Shard, kind: str) -> Ids:
    return shard.objects[shard.has_type(shard.objects, kind)]


def value_counts(shard: Shard, name: str, objects: Ids) -> Counter[str]:
    """How often an attribute has each value. A label counts without its subtype or function tag."""
    totals = np.bincount(shard.column(name)[objects], minlength=1)
    symbols = np.flatnonzero(totals[1:]) + 1
    values: pl.Series = shard.symbols.decode(symbols)
    if name == "label":
        values = values.str.replace(r"(?s)^(.[^-=:]*).*", "$1")
    counts: Counter[str] = Counter()
    for value, total in zip(values, totals[symbols].tolist(), strict=True):
        # `run.XX` is how role columns say that the roleset is not known.
        if not (name == "roleset" and value.endswith(".XX")):
            counts[value] += total
    return counts


@dataclass
class InputCheck:
    """Sees a corpus, and tells what it lacks as a whole. One sentence may lack anything."""

    needs: Needs
    tolerance: float = 0
    """A further share of unknown values, where not all those of training are known."""
    rests_on_parse: bool = False
    """Whether the other kind of parse makes the result useless, and so is refused."""
    _has_seen: bool = False
    _found: set[tuple[str, str]] = field(default_factory=set)
    _parses: set[str] = field(default_factory=set)
    _tags: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)

    def see(self, shard: Shard) -> None:
        self._has_seen |= bool(len(shard.nodes))
        self._parses.update(kind for kind in PARSES if len(objects_of(shard, kind)))
        for kind, attributes in self.needs.items():
            objects = objects_of(shard, kind)
            for name in "type", *attributes:
                if attributes.get(name):
                    counts = value_counts(shard, name, objects)
                    self._tags.setdefault((kind, name), Counter()).update(counts)
                if (kind, name) not in self._found and value_counts(shard, name, objects):
                    self._found.add((kind, name))

    def fresh(self) -> "InputCheck":
        return InputCheck(self.needs, self.tolerance, self.rests_on_parse, _found=set(self._found))

    def merge(self, other: "InputCheck") -> None:
        self._has_seen |= other._has_seen
        self._found |= other._found
        self._parses |= other._parses
        for key, counts in other._tags.items():
            self._tags.setdefault(key, Counter()).update(counts)

    def warnings(self) -> list[Warning]:
        needed = PARSES.keys() & self.needs
        if self.rests_on_parse and needed and self._parses and not needed & self._parses:
            trained, given = PARSES[min(needed)], PARSES[min(self._parses)]
            cause = f"the model was trained on {trained}, and the corpus has {given}"
            raise ModelError(cause, hint=f"give it {trained}, or learn a model from {given}")
        return list(map(AnnotationWarning, self._lacks())) if self._has_seen else []

    def _lacks(self) -> Iterator[str]:
        for kind, attributes in self.needs.items():
            if (kind, "type") not in self._found:
                what = PARSES.get(kind, f"[type={kind}]" if kind != "predicate" else "predicates")
                hint = "; give its parses with --input" * (kind in PARSES)
                had = "none" + hint
                if kind in PARSES and (others := self._parses - {kind}):
                    had = f"{PARSES[others.pop()]}; learn from the kind of parse that it will get"
                yield f"the model was trained on input with {what}, and the corpus has {had}"
                continue
            if absent := [name for name in attributes if (kind, name) not in self._found]:
                names = " or ".join(absent)
                yield f"no {kind} of the corpus has a {names}, and the model was trained with them"
            for name, trained in attributes.items():
                if trained and name not in absent:
                    yield from self._other_tags(f"{kind} {name}", trained, self._tags[kind, name])

    def _other_tags(
        self, what: str, trained: Mapping[str, int], seen: Counter[str]
    ) -> Iterator[str]:
        unknown = sorted(seen.keys() - trained.keys(), key=lambda value: (-seen[value], value))
        share = sum(seen[value] for value in unknown) / seen.total()
        missed = [trained[value] for value in trained.keys() - seen]
        misses_much = sum(missed) >= LEAST_MISSED * sum(trained.values())
        misses_many = len(missed) >= min(FEWEST_MISSED, len(trained))
        by_chance = CHANCE * seen.total() ** -0.5
        if share >= LEAST_UNKNOWN + self.tolerance + by_chance and misses_much and misses_many:
            yield (
                f"the corpus seems to have another label set than the model: {share:.0%} of its"
                f" {what} values were not seen in training, such as {', '.join(unknown[:3])}"
            )
        elif absent := _missed(trained, seen, is_estimate=bool(self.tolerance)):
            share = sum(trained[value] for value in absent) / sum(trained.values())
            yield (
                f"the corpus may have another label set than the model: no {what} is"
                f" {' or '.join(absent[:3])}{' or the like' * (len(absent) > 3)},"
                f" and in training {'about ' * bool(self.tolerance)}{share:.0%} were"
            )


def _missed(trained: Mapping[str, int], seen: Counter[str], is_estimate: bool) -> list[str]:
    """The frequent values of training that the input lacks, if it is large enough to have them."""
    total = sum(trained.values())
    absent = [v for v, n in Counter(trained).most_common() if n >= FREQUENT * total and not seen[v]]
    expected = seen.total() * sum(trained[value] for value in absent) / total
    expected /= MOST_OVERESTIMATE if is_estimate else 1
    return absent if expected >= LEAST_EXPECTED and total >= LEAST_TRAINED else []
