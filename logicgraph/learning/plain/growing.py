"""Finds the tests that keep a draft to its good occurrences: adds them one by one, and prunes."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, factorize, pack
from logicgraph.learning.plain.drafts import LEAST_EXAMPLES
from logicgraph.learning.plain.foil import AnswerTable, Sample
from logicgraph.learning.plain.questions import (
    TAG_COST,
    Answers,
    Columns,
    Question,
    Test,
    Value,
)
from logicgraph.learning.plain.scene import FAMILY, Scene

MOST_TESTS = 6
TEST_COST = 0.7
"""What a test must gain beside the cost of its values, where a mended error gains 1."""
MOST_GOOD, MOST_BAD = 800, 2000
"""The occurrences on which the next test is chosen. Of more, a sample is taken."""
FOLDS, RUNS = 4, 100
"""The sentences are cut into runs, which are dealt out to the folds."""
FEW_LABELS, CASES_PER_LABEL, LABELLED_SHARE = 3, 4, 0.99
"""An edge gets a test of so few labels, each with so many cases, if that keeps this of the gain."""


class Grower:
    """The occurrences of one draft, with their gains."""

    def __init__(
        self,
        scene: Scene,
        at: Columns,
        gains: Floats,
        questions: Sequence[Question],
        focus: Sequence[Value],
        *,
        strictness: float,
        adds_nodes: bool,
        random: np.random.Generator,
    ) -> None:
        """One test will ask a question of any `focus`. `strictness` multiplies all costs."""
        self._scene, self._at, self._gains = scene, at, _discounted(scene, at, gains)
        self._questions, self._focus = questions, focus
        self._strictness, self._adds_nodes, self._random = strictness, adds_nodes, random
        self._answers: dict[Question, Answers] = {}
        self._masks: dict[Test, Mask] = {}

    def grow(self) -> list[Test]:
        """The best tests that are found."""
        tests, covered, table = list[Test](), self.covered([]), None
        while len(tests) < MOST_TESTS and (self._gains[covered] < 0).any():
            if table is None or not table.sample.is_complete:
                table = AnswerTable(self._scene, self._questions, self._at, self._sample(covered))
            if (test := table.best_test(covered, self._allows)) is None:
                break
            tests.append(test)
            covered = self.covered(tests)
        tests = max((tests[:count] for count in range(len(tests) + 1)), key=self.worth)
        if not self._has_focus(tests):
            ways = [self._refitted(Test(question, 0, ()), tests) for question in self._focus]
            tests = max(([test, *tests] for test in ways), key=self.worth)
        return self._pruned(tests)

    def with_labels(self, tests: list[Test], edges: Sequence[str]) -> list[Test]:
        """The tests, with labels for each of these edges that has only a few where they are right.

        A label says more to the reader than `*`, and often makes another test needless.
        """
        labels: list[Test] = []
        for edge in edges:
            questions = [Value(edge, "label"), Value(edge, FAMILY)]
            label_tests = [test for test in tests if test.question in questions]
            if not all(test.is_negated for test in label_tests):
                continue
            covered = self.covered([*labels, *tests])
            found = filter(None, (self._usual_labels(question, covered) for question in questions))
            if best := min(found, key=lambda test: len(test.values), default=None):
                labels.append(best)
        return self._pruned(tests, labels) if labels else tests

    def _usual_labels(self, question: Value, covered: Mask) -> Test | None:
        """A test of the few values that the gain of the covered occurrences rests on, if any."""
        rows, _, values = self._answers_to(question)
        distinct, places = np.unique(values[covered[rows]], return_inverse=True)
        gains = np.bincount(places, self._gains[rows[covered[rows]]])
        best = self._best_first(distinct, gains)[:FEW_LABELS]
        is_enough = np.cumsum(gains[best]) >= LABELLED_SHARE * self._gains[covered].sum()
        best = best[: is_enough.argmax() + 1] if is_enough.any() else best[:0]
        if not 0 < len(best) * CASES_PER_LABEL <= (self._gains[covered] > 0).sum():
            return None
        return Test(question, 0, tuple(sorted(distinct[best].tolist())))

    def by_fold(self, graphs: Ids) -> Iterator[tuple[Mask, list[Test]]]:
        """The sentences of each fold, and the tests that are grown without them, if those gain.

        Among thousands of tests, some pick out a few good occurrences by chance. A fold is made of
        runs of sentences, since those of one document are alike.
        """
        count = self._scene.shard.graph_count
        runs = np.arange(count) // max(count // RUNS, 1)
        # The runs with good occurrences are dealt out in turn, so that each fold has its share.
        folds = np.searchsorted(np.unique(runs[graphs[self._gains > 0]]), runs) % FOLDS
        for fold in np.unique(folds[graphs]):
            others = copy(self)  # it shares the answers that are known
            others._gains = np.where(folds[graphs] == fold, 0, self._gains)
            if others.gain(others.covered(tests := others.grow())) > 0:
                yield folds == fold, tests

    def covered(self, tests: Sequence[Test]) -> Mask:
        """The occurrences that pass all the tests."""
        covered = np.ones(len(self._gains), bool)
        for test in tests:
            if test not in self._masks:
                self._masks[test] = test.holds(self._answers_to(test.question), len(covered))
            covered &= self._masks[test]
        return covered

    def gain(self, occurrences: Mask) -> float:
        return float(self._gains[occurrences].sum())

    def worth(self, tests: Sequence[Test]) -> float:
        """What the tests gain, less what it costs to read them and to trust them."""
        costs = (TEST_COST + len(t.values) * t.question.value_cost(self._scene) for t in tests)
        return round(self.gain(self.covered(tests)) - self._strictness * sum(costs), 6)

    def _allows(self, test: Test) -> bool:
        # Where a test matches twice, the rule would add its nodes twice.
        return test.is_negated or not (self._adds_nodes and test.question.spare_letters)

    def _has_focus(self, tests: Sequence[Test]) -> bool:
        return not self._focus or any(t.question in self._focus and not t.is_negated for t in tests)

    def _answers_to(self, question: Question) -> Answers:
        if question not in self._answers:
            self._answers[question] = question.answers(self._scene, self._at)
        return self._answers[question]

    def _sample(self, covered: Mask) -> Sample:
        rows, gains, is_complete = [], [], True
        for side, most in (self._gains > 0, MOST_GOOD), (self._gains < 0, MOST_BAD):
            eligible = sampled = np.flatnonzero(side & covered)
            if len(eligible) > most:
                sampled = np.sort(self._random.choice(eligible, most, replace=False))
                is_complete = False
            rows.append(sampled)
            gains.append(self._gains[sampled] * len(eligible) / max(len(sampled), 1))
        return Sample(concatenate(rows), concatenate(gains), is_complete)

    def _pruned(self, tests: list[Test], fixed: Sequence[Test] = ()) -> list[Test]:
        """Drop a test, or choose its values anew beside the others, for as long as that helps."""
        tests = [*fixed, *tests]
        while True:
            best = max([tests, *self._variants(tests, fixed)], key=self.worth)
            if best is tests:
                return tests
            tests = best

    def _variants(self, tests: list[Test], fixed: Sequence[Test]) -> Iterator[list[Test]]:
        for place, test in enumerate(tests):
            if test in fixed:
                continue
            others = tests[:place] + tests[place + 1 :]
            if self._has_focus(others):
                yield others
            if test.question.name and (refitted := self._refitted(test, others)).values:
                yield [*others[:place], refitted, *others[place:]]

    def _refitted(self, test: Test, others: Sequence[Test]) -> Test:
        """The test with the values that pay for themselves where the other tests hold."""
        rows, keys, values = self._answers_to(test.question)
        counted = (keys == test.key) & self.covered(others)[rows]
        distinct, places = np.unique(values[counted], return_inverse=True)
        at_rows = self._gains[rows[counted]] * (-1 if test.is_negated else 1)
        gains, cost = np.bincount(places, at_rows), test.question.value_cost(self._scene)
        pays = gains > cost * self._strictness
        if cost > TAG_COST:
            pays &= np.bincount(places, at_rows > 0) >= LEAST_EXAMPLES
        best = self._best_first(distinct, gains)
        best = best[pays[best]][: test.question.most_values]
        return replace(test, values=tuple(sorted(distinct[best].tolist())))

    def _best_first(self, values: Ids, gains: Floats | Ids) -> Ids:
        """The order of some values by their gains, and then by the alphabet."""
        return np.lexsort([self._scene.shard.symbols.alphabetical(values), -gains.round(6)])


def _discounted(scene: Scene, at: Columns, gains: Floats) -> Floats:
    """The gains, where n occurrences with the same words count as much as √n different ones.

    A name or a signature that recurs in one document says little about the next document.
    """
    nodes = [objects for objects in at.values() if not scene.shard.source[objects].any()]
    if len(nodes) == 1:
        nodes += [beside[nodes[0]] for beside in scene.neighbours]
    forms = [scene.values("form", objects) for objects in nodes]
    if not forms or not all(column.any() for column in forms):
        return gains
    alike = factorize(pack([*forms, gains > 0]))[1]
    return np.asarray(gains / np.sqrt(np.bincount(alike)[alike]))
