"""Grew's tests on edges, as ours.

An edge of Grew's is a set of features. Here some of them are the parts of its label, `enhanced` is
its type, and any other is an attribute: a *mark*, which a grammar sets, tests and takes off again.
`-[aux]->` matches no edge that has a mark, so a translation depends on the `Stage` it is made for.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from logicgraph.grew.features import Test
from logicgraph.grew.labels import Config
from logicgraph.grew.regexes import Regex, read_regex
from logicgraph.grew.writing import JOINT, brackets
from logicgraph.language.syntax import Syntax

DEP, ENHANCED = "dep", "enhanced"
ANY_BASE = "*"
WRITTEN = "E:label"
"""In a test, the label of an enhanced edge as Grew writes it."""
# How an expression for labels may begin, so that it is plain what it does with Grew's `E:`.
PREFIXED = re.compile(r"E:[^*?+{]")
LOWER_CASE = re.compile(r"[a-z](?![*?{])|\([a-z]\w*(\|[a-z]\w*)*\)(?![*?{])")
ANY_START = re.compile(r"\.\*[a-z](?![*?{])")


@dataclass(frozen=True)
class Stage:
    """What the graphs may hold at some point of a strategy, beyond words and plain edges."""

    has_enhanced: bool = False
    has_empty: bool = False
    marks: frozenset[tuple[str, str]] = frozenset()
    """Each mark, with the base of a label that it may be on."""
    on_root: frozenset[str] = frozenset()
    """The attributes that the root may have been given."""

    def __or__(self, other: "Stage") -> "Stage":
        return Stage(
            self.has_enhanced or other.has_enhanced,
            self.has_empty or other.has_empty,
            self.marks | other.marks,
            self.on_root | other.on_root,
        )

    @property
    def types(self) -> tuple[str, ...]:
        return (DEP, ENHANCED) if self.has_enhanced else (DEP,)

    def marks_on(self, bases: Iterable[str]) -> list[str]:
        bases = set(bases)
        is_on = (m for m, base in self.marks if ANY_BASE in (base, *bases) or base in bases)
        return sorted(set(is_on))


@dataclass(frozen=True)
class Filter:
    """Tests that an edge passes together. They may also test the whole `label`."""

    config: Config
    types: tuple[str, ...]
    tests: tuple[Test, ...] = ()

    def __and__(self, other: "Filter") -> "Filter":
        types = tuple(name for name in self.types if name in other.types)
        return Filter(self.config, types, self.tests + other.tests)

    def without(self, other: "Filter") -> list["Filter"]:
        """The filters of which an edge passes one if it passes this and fails the other."""
        both, rest = self & other, tuple(name for name in self.types if name not in other.types)
        impossible = [Test(name, "absent") for name in ("label", self.config.base)]
        failures = [o for t in other.tests if t not in self.tests for o in t.opposites()]
        found = [
            Filter(self.config, both.types, (*self.tests, t))
            for t in failures
            if t not in impossible
        ]
        return [passed for passed in (*found, replace(self, types=rest)) if passed.types]

    @property
    def bases(self) -> set[str]:
        """The bases of the labels that may pass."""
        for test in self.tests:
            if test.constants and test.name in ("label", self.config.base):
                return {
                    self.config.split(label).get(self.config.base, "") for label in test.constants
                }
        return {ANY_BASE}

    @property
    def only_label(self) -> str | None:
        labels = [test.constants for test in self.tests if test.name == "label" and test.constants]
        return labels[0][0] if labels and len(labels[0]) == 1 else None

    def admits_root(self) -> bool:
        """Whether an edge that leaves the root may pass. Such edges are taken to be `root`."""
        on_label = (test for test in self.tests if test.name in ("label", self.config.base))
        return all(test.passes("root") for test in on_label)

    def items(self, usual: tuple[str, ...] = (DEP,)) -> list[str]:
        """The tests in brackets. The type is among them unless it is the `usual` one."""
        config, tests = self.config, list(dict.fromkeys(self.tests))
        items = [test.item("label") for test in tests if test.name == "label"]
        items += config.items([test for test in tests if test.name in config.signs])
        known = ("label", WRITTEN, *config.signs)
        items += [test.item(mark(test.name)) for test in tests if test.name not in known]
        if items and items[0] != "label=*":
            items[0] = items[0].removeprefix("label=")
        return items if self.types == usual else [*items, f"type={f'{JOINT}|'.join(self.types)}"]

    def conditions(self, edge: str) -> list[str]:
        """The tests that brackets cannot hold."""
        return [f'"E:{{{edge}.label}}" = {t.values[0]}' for t in self.tests if t.name == WRITTEN]

    def arrow(self, may_leave_root: bool) -> str:
        items = self.items() or ([f"type={DEP}"] if may_leave_root else [])
        return f"-{brackets(items)}->" if items else "->"


@dataclass(frozen=True)
class MatchedEdge:
    """An edge of a pattern, with the names that it and its ends have in the rule."""

    name: str
    source: str
    target: str
    filters: tuple[Filter, ...]
    stage: Stage

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({name for passed in self.filters for name in passed.types}))

    @property
    def bases(self) -> set[str]:
        """The bases that its label may have. A mark that it must have may narrow them."""
        bases = {base for passed in self.filters for base in passed.bases}
        for name in (name for name, _ in self.stage.marks if self.surely(name, has=True)):
            if ANY_BASE in bases:
                bases = {base for other, base in self.stage.marks if other == name}
        return bases

    @property
    def marks(self) -> list[str]:
        """The marks that it may have."""
        return [m for m in self.stage.marks_on(self.bases) if not self.surely(m, has=False)]

    def surely(self, name: str, has: bool) -> bool:
        """Whether the pattern says that it has the feature, or that it lacks it."""
        return all(
            any(t.name == name and (t.operator != "absent") == has for t in passed.tests)
            for passed in self.filters
        )


def mark(feature: str) -> str:
    """The attribute of a mark."""
    return "edge_type" if feature == "type" else feature


class Filters:
    """Reads tests on edges. Each gives the filters of which an edge must pass one."""

    def __init__(self, config: Config, stage: Stage) -> None:
        self.config, self.stage = config, stage

    def read(self, arrow: Syntax) -> list[Filter]:
        match arrow.parts:
            case [Syntax("among", labels)]:
                return self.among(label.text for label in labels)
            case [Syntax("except", labels)]:
                return self.all_but(label.text for label in labels)
            case [Syntax("parts", tests)]:
                return self.passing(map(Test.read, tests))
            case [regex]:
                return self.matching(read_regex(regex))
        return self.passing([])

    def passing(self, tests: Iterable[Test]) -> list[Filter]:
        types, others = self.stage.types, []
        for test in tests:
            if test.name == ENHANCED and self.config.is_universal:
                values = {DEP: None, ENHANCED: "yes"}
                known = types if test.passes(None) else (*types, ENHANCED)
                types = tuple(dict.fromkeys(name for name in known if test.passes(values[name])))
            else:
                others.append(test)
        return [Filter(self.config, types, tuple(others))] if types else []

    def among(self, labels: Iterable[str]) -> list[Filter]:
        found = [self._labelled(kind, "=", some) for kind, some in self._by_type(labels) if some]
        return [self._unmarked(passed) for passed in found]

    def all_but(self, labels: Iterable[str]) -> list[Filter]:
        filters = []
        for kind, some in self._by_type(labels):
            if kind in self.stage.types and not some:
                filters.append(Filter(self.config, (kind,)))
            elif kind in self.stage.types:
                filters.append(self._labelled(kind, "<>", some))
                same = self._labelled(kind, "=", some)
                marks = self.stage.marks_on(same.bases)
                filters += [replace(same, tests=(*same.tests, Test(m, "present"))) for m in marks]
        return filters

    def matching(self, regex: Regex) -> list[Filter]:
        def labelled(types: tuple[str, ...], branches: list[str]) -> list[Filter]:
            test = Test("label", "=", (replace(regex, pattern="|".join(branches)),))
            return [Filter(self.config, types, (test,))] if branches else []

        branches = regex.branches()
        is_prefixed = self.config.is_universal and not regex.flags
        enhanced = [b[2:] for b in branches if is_prefixed and PREFIXED.match(b)]
        plain = [b for b in branches if not (is_prefixed and PREFIXED.match(b))]
        unsure = [b for b in plain if self.stage.has_enhanced and not LOWER_CASE.match(b)]
        if self.stage.has_enhanced and (regex.flags or not all(map(ANY_START.match, unsure))):
            written = Filter(self.config, (ENHANCED,), (Test(WRITTEN, "=", (regex,)),))
            filters = [*labelled((DEP,), plain), written]
        elif unsure == branches:
            filters = labelled(self.stage.types, branches)
        else:
            filters = labelled((DEP,), plain) + labelled((ENHANCED,), enhanced + unsure)
        return [self._unmarked(passed) for passed in filters]

    def _by_type(self, labels: Iterable[str]) -> list[tuple[str, tuple[str, ...]]]:
        labels = tuple(labels)
        enhanced = [label for label in labels if self.config.is_universal and label[:2] == "E:"]
        return [
            (DEP, tuple(label for label in labels if label not in enhanced)),
            (ENHANCED, tuple(label[2:] for label in enhanced)),
        ]

    def _labelled(self, kind: str, operator: str, labels: tuple[str, ...]) -> Filter:
        return Filter(self.config, (kind,), (Test("label", operator, labels),))

    def _unmarked(self, passed: Filter) -> Filter:
        absent = (Test(name, "absent") for name in self.stage.marks_on(passed.bases))
        return replace(passed, tests=(*passed.tests, *absent))
