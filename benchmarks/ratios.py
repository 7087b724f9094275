"""Rows of the table that compares logicgraph with its peers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from harness import Run, agreed, best_of, duration, print_table

import logicgraph as lg

HEADER = ["work", "answer", "logicgraph", "against", "which takes", "ratio", "target", "met"]


@dataclass(frozen=True)
class Ratio:
    work: str
    answer: str
    seconds: float
    rival: str
    rival_seconds: float
    target: Fraction | int | None = None
    """The least ratio that is aimed at."""
    notes: tuple[str, str] = ("", "")

    def cells(self) -> list[str]:
        ratio = self.rival_seconds / self.seconds
        time, rival_time = (
            duration(seconds) + (note and f" ({note})")
            for seconds, note in zip((self.seconds, self.rival_seconds), self.notes, strict=True)
        )
        shown = f"{ratio:.1f}" if ratio >= 1 else f"1/{1 / ratio:.1f}"
        met = "" if not self.target else "yes" if ratio >= self.target else "no"
        target = str(self.target or "")
        return [self.work, self.answer, time, self.rival, rival_time, shown, target, met]


def print_ratios(title: str, ratios: Iterable[Ratio]) -> None:
    print_table(title, HEADER, [ratio.cells() for ratio in ratios])


def of_processes(
    work: str, answer: str, run: Run, rival: str, rival_run: Run, target: Fraction | int | None
) -> Ratio:
    notes = f"{run.megabytes:.0f} MB", f"{rival_run.megabytes:.0f} MB"
    return Ratio(work, answer, run.seconds, rival, rival_run.seconds, target, notes)


def of_counts(work: str, run: Run, rival: str, rival_run: Run, target: int | None) -> Ratio:
    """The ratio of two processes that print a number of matches."""
    count = int(agreed(work, run.output, rival_run.output))
    return of_processes(work, f"{count:,}", run, rival, rival_run, target)


def of_query(
    name: str,
    text: str,
    corpus: lg.Corpus,
    rival: str,
    count: Callable[[], int],
    runs: int,
    target: int | None = None,
) -> Ratio:
    pattern = lg.parse_pattern(text)
    # One run more, since the first builds indexes.
    timing = best_of(runs + 1, lambda: len(corpus.query(pattern)))
    rival_timing = best_of(runs, count)
    answer = agreed(name, timing.result, rival_timing.result)
    notes = f"first {duration(timing.first)}", ""
    return Ratio(
        f"{name} `{text}`", f"{answer:,}", timing.best, rival, rival_timing.best, target, notes
    )
