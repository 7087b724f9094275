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
    ours: float
    rival: str
    theirs: float
    """Seconds."""
    target: Fraction | int | None = None
    """The least ratio that is aimed at."""
    notes: tuple[str, str] = ("", "")

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        ours, theirs = (
            duration(seconds) + (note and f" ({note})")
            for seconds, note in zip((self.ours, self.theirs), self.notes, strict=True)
        )
        shown = f"{ratio:.1f}" if ratio >= 1 else f"1/{1 / ratio:.1f}"
        met = "" if not self.target else "yes" if ratio >= self.target else "no"
        target = str(self.target or "")
        return [self.work, self.answer, ours, self.rival, theirs, shown, target, met]


def print_ratios(title: str, ratios: Iterable[Ratio]) -> None:
    print_table(title, HEADER, [ratio.cells() for ratio in ratios])


def of_processes(
    work: str, answer: str, ours: Run, rival: str, theirs: Run, target: Fraction | int | None
) -> Ratio:
    notes = f"{ours.megabytes:.0f} MB", f"{theirs.megabytes:.0f} MB"
    return Ratio(work, answer, ours.seconds, rival, theirs.seconds, target, notes)


def of_counts(work: str, ours: Run, rival: str, theirs: Run, target: int | None) -> Ratio:
    """Of two processes that print a number of matches."""
    count = int(agreed(work, ours.output, theirs.output))
    return of_processes(work, f"{count:,}", ours, rival, theirs, target)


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
    ours, theirs = best_of(runs + 1, lambda: len(corpus.query(pattern))), best_of(runs, count)
    answer, notes = agreed(name, ours.result, theirs.result), (f"first {duration(ours.first)}", "")
    return Ratio(f"{name} `{text}`", f"{answer:,}", ours.best, rival, theirs.best, target, notes)
