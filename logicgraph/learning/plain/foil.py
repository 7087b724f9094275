"""Chooses the next test of a rule by its FOIL gain (Quinlan 1990), among all tests at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, run_starts
from logicgraph.learning.plain.drafts import LEAST_EXAMPLES
from logicgraph.learning.plain.questions import TAG_COST, Columns, Question, Test
from logicgraph.learning.plain.scene import Scene

CHECKED = 4
"""So many of the tests that look best are counted exactly."""
TIE = 1e-9


class Sample(NamedTuple):
    """Some occurrences, with the gain that each stands for."""

    rows: Ids
    gains: Floats
    is_complete: bool


class _Balance(NamedTuple):
    """What the good occurrences gain and what the bad ones lose, at each occurrence or outcome."""

    good: Floats
    bad: Floats


class AnswerTable:
    """All answers at a sample of occurrences.

    An *outcome* is a question with a key and a value, and a *group* the outcomes that differ only
    in the value. A test is some outcomes of one group.
    """

    def __init__(
        self, scene: Scene, questions: Sequence[Question], at: Columns, sample: Sample
    ) -> None:
        self.sample, self._questions = sample, questions
        sampled, row_count = {name: at[name][sample.rows] for name in at}, len(sample.rows)
        answers = [question.answers(scene, sampled) for question in questions]
        asked = np.repeat(np.arange(len(answers)), [len(found.rows) for found in answers])
        rows, keys, values = (concatenate(column) for column in zip(*answers, strict=True))

        # One sort brings the answers of an outcome together, and shows those that a row has twice.
        key_count, value_count = int(keys.max(initial=0)) + 1, int(values.max(initial=0)) + 1
        groups = asked * key_count + keys
        cells = np.sort((groups * value_count + values) * row_count + rows)
        codes, self._rows = np.divmod(cells[run_starts(cells)], row_count)
        is_first = run_starts(codes)
        self._outcomes = np.cumsum(is_first) - 1
        self._starts = np.append(np.flatnonzero(is_first), [len(codes)])

        # The columns below have an entry for each outcome.
        groups, self._values = np.divmod(codes[is_first], value_count)
        self._asked, self._keys = np.divmod(groups, key_count)
        # Ties go by the alphabet, since the numbers of symbols vary from run to run.
        symbols = scene.shard.symbols
        self._groups = self._asked * (key_count + 1) + symbols.alphabetical(self._keys)
        self._value_ranks = symbols.alphabetical(self._values)
        self._costs = np.array([question.value_cost(scene) for question in questions])[self._asked]
        self._most_values = np.array([question.most_values for question in questions])[self._asked]

    def best_test(self, covered: Mask, allows: Callable[[Test], bool]) -> Test | None:
        """The test with the best FOIL gain among the covered occurrences, if any has one."""
        is_live = covered[self.sample.rows]
        gains = self.sample.gains * is_live
        at_rows = _Balance(gains.clip(0), (-gains).clip(0))
        if not at_rows.good.any():
            return None
        cells = is_live[self._rows]
        rows, outcomes, count = self._rows[cells], self._outcomes[cells], len(self._values)
        sums = (np.bincount(outcomes, side[rows], count).astype(float) for side in at_rows)
        at_outcomes, totals = _Balance(*sums), (at_rows.good.sum(), at_rows.bad.sum())
        good_counts = np.bincount(outcomes, gains[rows] > 0, count)
        bad_counts = np.bincount(outcomes, minlength=count) - good_counts
        least = np.where(self._costs > TAG_COST, LEAST_EXAMPLES, 1)
        # What each value must add to the FOIL gain. A rule with much to gain can ask for more.
        prices = self._costs * max(1, totals[0] ** 0.5 / 4)

        best, best_gain = None, 0.0
        for is_negated, counts in (False, good_counts), (True, bad_counts):
            usable = np.flatnonzero(counts >= least)
            for chosen in self._promising(usable, at_outcomes, totals, prices, is_negated):
                passes = self._has_any(chosen) != is_negated
                gain = _foil(at_rows.good[passes].sum(), at_rows.bad[passes].sum(), *totals)
                gain -= prices[chosen].sum()
                if gain > best_gain + TIE and allows(test := self._test(chosen, is_negated)):
                    best, best_gain = test, float(gain)
        return best

    def _test(self, outcomes: Ids, is_negated: bool) -> Test:
        question, key = self._questions[self._asked[outcomes[0]]], int(self._keys[outcomes[0]])
        return Test(question, key, tuple(sorted(self._values[outcomes].tolist())), is_negated)

    def _has_any(self, outcomes: Ids) -> Mask:
        has = np.zeros(len(self.sample.rows), bool)
        for outcome in outcomes:
            has[self._rows[self._starts[outcome] : self._starts[outcome + 1]]] = True
        return has

    def _promising(
        self,
        outcomes: Ids,
        balance: _Balance,
        totals: tuple[float, float],
        prices: Floats,
        is_negated: bool,
    ) -> Iterator[Ids]:
        """The sets of outcomes that would make the best tests, if no occurrence had two of them."""
        good, bad = totals
        wanted, unwanted = (side[outcomes] for side in (balance[::-1] if is_negated else balance))
        prior = (bad if is_negated else good) / (good + bad)
        purity = (wanted + prior) / (wanted + unwanted + 1)
        outcomes, purity = outcomes[purity > prior], purity[purity > prior]
        by_purity = self._value_ranks[outcomes], -purity, self._groups[outcomes]
        outcomes = outcomes[np.lexsort(by_purity)]
        # Each outcome now stands for the set of those from the first of its group up to itself.
        places = np.arange(len(outcomes))
        firsts = np.maximum.accumulate(np.where(run_starts(self._groups[outcomes]), places, 0))

        def of_sets(column: Floats) -> Floats:
            running = np.cumsum(column[outcomes])
            return np.asarray(running - running[firsts] + column[outcomes][firsts])

        goods, bads = of_sets(balance.good).clip(0, good), of_sets(balance.bad).clip(0, bad)
        if is_negated:
            goods, bads = good - goods, bad - bads
        gains = _foil(goods, bads, good, bad) - of_sets(prices)
        best_first = np.argsort(-gains.round(6), kind="stable")
        best_first = best_first[(places - firsts < self._most_values[outcomes])[best_first]]
        best_of_groups = best_first[np.sort(np.unique(firsts[best_first], return_index=True)[1])]
        # Sets may look better than they are, so the best single value is tried too.
        singles = best_first[firsts[best_first] == best_first]
        for last in dict.fromkeys([*singles[:1], *best_of_groups[:CHECKED]]):
            yield outcomes[firsts[last] : last + 1]


def _foil(good: Floats, bad: Floats, all_good: float, all_bad: float) -> Floats:
    """The information that a test gives about the good occurrences that pass it."""
    before = all_good / (all_good + all_bad)
    return np.asarray(good * np.log((good + before) / (good + bad + 1) / before))
