"""Finds the tests that keep a draft to its good occurrences: FOIL (Quinlan 1990), and pruning."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, factorize, pack, run_starts
from logicgraph.learning.plain.drafts import LEAST_EXAMPLES, MOST_VALUES
from logicgraph.learning.plain.repertoire import (
    Answers,
    Columns,
    Placed,
    Question,
    Scene,
    Test,
    Value,
)

MOST_TESTS = 6
TEST_COST, TAG_COST, WORD_COST = 0.7, 0.3, 0.7
"""What a test must gain, and what each tag or word in it must, where a mended error gains 1."""
MOST_GOOD, MOST_BAD = 800, 2000
"""The occurrences on which the next test is chosen. Of more, a sample is taken."""
FOLDS, RUNS = 4, 100
"""The sentences are cut into runs, which are dealt out to the folds."""
CHECKED = 4
"""So many of the tests that look best are counted exactly."""


class Grower:
    """The occurrences of one draft, with their gains."""

    def __init__(
        self,
        scene: Scene,
        at: Columns,
        gains: Floats,
        random: np.random.Generator,
        adds_nodes: bool,
    ) -> None:
        self._scene, self._at, self._random = scene, at, random
        self._gains = _discounted(scene, at, gains)
        self._adds_nodes = adds_nodes
        self._answers: dict[Question, Answers] = {}
        self._masks: dict[Test, Mask] = {}

    def grow(self, questions: Sequence[Question], focus: Sequence[Value]) -> list[Test]:
        """The best tests that are found. One of them asks one of the `focus` questions, if any."""
        tests, covered, table = list[Test](), self.covered([]), None
        while len(tests) < MOST_TESTS and (self._gains[covered] < 0).any():
            if table is None or table.is_sample:
                table = _Table(self._scene, questions, self._at, *self._sample(covered))
            if (test := table.best_test(covered, self._allows)) is None:
                break
            tests.append(test)
            covered = self.covered(tests)
        tests = max((tests[:count] for count in range(len(tests) + 1)), key=self.worth)
        if focus and not any(_is_on(test, focus) for test in tests):
            ways = [self._refitted(Test(way, 0, ()), tests) for way in focus]
            tests = max(([test, *tests] for test in ways), key=self.worth)
        return self._pruned(tests, focus)

    def generalises(
        self, questions: Sequence[Question], focus: Sequence[Value], graphs: Ids
    ) -> bool:
        """Whether tests that are grown without a fold gain in it, over all the folds.

        Among thousands of tests, some pick out a few good occurrences by chance. A fold is made of
        runs of sentences, since those of one document are alike.
        """
        folds, gain = graphs // max(self._scene.shard.graph_count // RUNS, 1) % FOLDS, 0.0
        for fold in range(FOLDS):
            others = copy(self)  # it shares the answers that are known
            others._gains = np.where(folds == fold, 0, self._gains)
            if others.worth(tests := others.grow(questions, focus)) > -TEST_COST:
                gain += self._gains[self.covered(tests) & (folds == fold)].sum()
        return gain > 0

    def _allows(self, test: Test) -> bool:
        # A test that names a node may match twice, and the rule would add its nodes twice.
        return test.is_negated or not (self._adds_nodes and isinstance(test.question, Placed))

    def covered(self, tests: Sequence[Test]) -> Mask:
        covered = np.ones(len(self._gains), bool)
        for test in tests:
            if test not in self._masks:
                self._masks[test] = test.holds(self._answers_to(test.question), len(covered))
            covered &= self._masks[test]
        return covered

    def worth(self, tests: Sequence[Test]) -> float:
        """What the tests gain, less what it costs to read them and to trust them."""
        cost = sum(TEST_COST + len(t.values) * value_cost(self._scene, t.question) for t in tests)
        return float(self._gains[self.covered(tests)].sum()) - cost

    def _answers_to(self, question: Question) -> Answers:
        if question not in self._answers:
            self._answers[question] = question.answers(self._scene, self._at)
        return self._answers[question]

    def _sample(self, covered: Mask) -> tuple[Ids, Floats, bool]:
        """Some covered rows, the gain that each stands for, and whether any were left out."""
        rows, gains, is_sample = [], [], False
        for side, most in (self._gains > 0, MOST_GOOD), (self._gains < 0, MOST_BAD):
            every = np.flatnonzero(side & covered)
            some = self._random.choice(every, most, replace=False) if len(every) > most else every
            rows.append(some)
            gains.append(self._gains[some] * len(every) / max(len(some), 1))
            is_sample |= len(every) > most
        return concatenate(rows), concatenate(gains), is_sample

    def _pruned(self, tests: list[Test], focus: Sequence[Value]) -> list[Test]:
        """Drop a test, or choose its values anew beside the others, for as long as that helps."""
        while True:
            best = max([tests, *self._variants(tests, focus)], key=self.worth)
            if best is tests:
                return tests
            tests = best

    def _variants(self, tests: list[Test], focus: Sequence[Value]) -> Iterator[list[Test]]:
        for place, test in enumerate(tests):
            others = tests[:place] + tests[place + 1 :]
            if not focus or any(_is_on(other, focus) for other in others):
                yield others
            if test.question.name and (refitted := self._refitted(test, others)).values:
                yield [*others[:place], refitted, *others[place:]]

    def _refitted(self, test: Test, others: Sequence[Test]) -> Test:
        """The test with the values that pay for themselves where the other tests hold."""
        rows, keys, values = self._answers_to(test.question)
        counted = (keys == test.key) & self.covered(others)[rows]
        distinct, places = np.unique(values[counted], return_inverse=True)
        gains = np.bincount(places, self._gains[rows[counted]]) * (-1 if test.is_negated else 1)
        pays = gains > value_cost(self._scene, test.question)
        if self._scene.is_open(test.question.name):
            pays &= np.bincount(places) >= LEAST_EXAMPLES
        best = np.argsort(-gains, kind="stable")
        return replace(
            test, values=tuple(sorted(distinct[best[pays[best]][:MOST_VALUES]].tolist()))
        )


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


def _is_on(test: Test, focus: Sequence[Value]) -> bool:
    return test.question in focus and not test.is_negated


def value_cost(scene: Scene, question: Question) -> float:
    return WORD_COST if scene.is_open(question.name) else TAG_COST


class _Table:
    """All answers at some occurrences. A *feature* is a question with a key and a value."""

    def __init__(
        self,
        scene: Scene,
        questions: Sequence[Question],
        at: Columns,
        rows: Ids,
        gains: Floats,
        is_sample: bool,
    ) -> None:
        self.is_sample, self._questions, self._rows, self._gains = is_sample, questions, rows, gains
        some = {name: objects[rows] for name, objects in at.items()}
        answers = [question.answers(scene, some) for question in questions]
        asked = np.repeat(np.arange(len(answers)), [len(found.rows) for found in answers])
        owners, keys, values = (concatenate(column) for column in zip(*answers, strict=True))
        # One sort groups the answers by feature, and shows those that an occurrence has twice.
        key_count, value_count = int(keys.max(initial=0)) + 1, int(values.max(initial=0)) + 1
        cells = np.sort(((asked * key_count + keys) * value_count + values) * len(rows) + owners)
        codes, self._owners = np.divmod(cells[run_starts(cells)], len(rows))
        is_first = run_starts(codes)
        self._features, self._starts = (
            np.cumsum(is_first) - 1,
            np.append(np.flatnonzero(is_first), [len(codes)]),
        )
        self._groups, self._values = np.divmod(codes[is_first], value_count)
        self._asked, self._keys = np.divmod(self._groups, key_count)
        self._costs = np.array([value_cost(scene, question) for question in questions])[self._asked]

    def best_test(self, covered: Mask, allows: Callable[[Test], bool]) -> Test | None:
        """The test with the best FOIL gain among the covered occurrences, if any has one."""
        is_live = covered[self._rows]
        good, bad = self._gains.clip(0) * is_live, (-self._gains).clip(0) * is_live
        if not good.any():
            return None
        cells = is_live[self._owners]
        owners, features, count = self._owners[cells], self._features[cells], len(self._values)
        sums = [np.bincount(features, side[owners], count).astype(float) for side in (good, bad)]
        goods = np.bincount(features, good[owners] > 0, count)
        bads = np.bincount(features, minlength=count) - goods
        best, best_gain = None, 0.0
        for is_negated, support in (False, goods), (True, bads):
            least = np.where(self._costs == WORD_COST, LEAST_EXAMPLES, 1)
            for chosen in self._promising(
                np.flatnonzero(support >= least), sums, good.sum(), bad.sum(), is_negated
            ):
                values = tuple(sorted(self._values[chosen].tolist()))
                test = Test(
                    self._questions[self._asked[chosen[0]]],
                    int(self._keys[chosen[0]]),
                    values,
                    is_negated,
                )
                holds = np.full(len(good), is_negated)
                for feature in chosen:
                    holds[
                        self._owners[self._starts[feature] : self._starts[feature + 1]]
                    ] = not is_negated
                gain = float(_foil(good[holds].sum(), bad[holds].sum(), good.sum(), bad.sum()))
                gain -= self._prices(good.sum())[chosen].sum()
                if gain > best_gain + 1e-9 and allows(test):
                    best, best_gain = test, gain
        return best

    def _prices(self, good: float) -> Floats:
        """What each value must add to the FOIL gain. A rule with much to gain can ask for more."""
        return np.asarray(self._costs * max(1, good**0.5 / 4))

    def _promising(
        self, features: Ids, sums: Sequence[Floats], good: float, bad: float, is_negated: bool
    ) -> Iterator[Ids]:
        """The best sets of values, each of one question and key, if no occurrence had two."""
        wanted, unwanted = (side[features] for side in (sums[::-1] if is_negated else sums))
        prior = (bad if is_negated else good) / (good + bad)
        purity = (wanted + prior) / (wanted + unwanted + 1)
        features = features[purity > prior]
        features = features[np.lexsort([-purity[purity > prior], self._groups[features]])]
        # Each feature stands for the set of those of its group that are at least as pure.
        places = np.arange(len(features))
        firsts = np.maximum.accumulate(np.where(run_starts(self._groups[features]), places, 0))

        def so_far(column: Floats) -> Floats:
            total = np.cumsum(column[features])
            return np.asarray(total - total[firsts] + column[features][firsts])

        goods, bads = so_far(sums[0]).clip(0, good), so_far(sums[1]).clip(0, bad)
        if is_negated:
            goods, bads = good - goods, bad - bads
        gains = _foil(goods, bads, good, bad) - so_far(self._prices(good))
        gains[places - firsts >= MOST_VALUES] = -np.inf
        order = np.argsort(-gains.round(6), kind="stable")
        # Sets may look better than they are, so the best single values are tried too.
        sets = order[np.sort(np.unique(firsts[order], return_index=True)[1])][:CHECKED]
        for last in dict.fromkeys([*order[firsts[order] == order][:1], *sets]):
            yield features[firsts[last] : last + 1]


def _foil(good: Floats, bad: Floats, all_good: float, all_bad: float) -> Floats:
    """The information that a test gives about the good occurrences that pass it."""
    before = all_good / (all_good + all_bad)
    return np.asarray(good * np.log((good + before) / (good + bad + 1) / before))
