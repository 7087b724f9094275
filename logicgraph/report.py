"""What a run has to tell: one record for each piece of a corpus, merged in the corpus's order."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

from logicgraph.errors import AnnotationWarning, JoinWarning, RewriteError, warn

LOST = "annotation is lost that no rule names:"


@dataclass
class Tally:
    """What became of a rule's matches."""

    applied: int = 0
    dropped: int = 0
    """The matches that lost a conflict."""
    skipped: int = 0
    """The matches for which an action read an absent value."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.applied + other.applied, self.dropped + other.dropped, self.skipped + other.skipped
        )


class Cases(NamedTuple):
    """How often there was cause for a warning, and where first."""

    total: int
    first: str


class CorpusCheck(Protocol):
    """A check that can warn only when it has seen every shard, such as that for typos."""

    def see(self, shard: Any) -> None: ...

    def fresh(self) -> Self:
        """A check that has seen nothing, and looks only for what this one still lacks."""

    def merge(self, other: Self) -> None: ...

    def warnings(self) -> Iterable[Warning]: ...


@dataclass(slots=True)
class Report:
    """The counts and warnings of a reader or a stage, for one piece or for a whole corpus."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    """What became of each rule's matches, by the name of the rule."""
    refusals: list[RewriteError] = field(default_factory=list)
    """An error for each sentence that a rewrite has left as it was."""
    counts: dict[str, int] = field(default_factory=dict)
    """Anything else that is counted, such as the violations of each forbid."""
    checks: list[CorpusCheck] = field(default_factory=list)
    cases: dict[tuple[type[Warning], str], Cases] = field(default_factory=dict)
    """The cases of each warning, by its category and its template."""
    losses: dict[str, Cases] = field(default_factory=dict)
    """What edits have cost though no rule names it, by kind. One warning lists them all."""
    details: list[Any] = field(default_factory=list)
    """What grows with the corpus, such as the hunks of a diff."""
    on_detail: Callable[[Any], object] | None = None
    """Takes each detail as it comes, so that the report of a whole corpus keeps none."""

    def add_tallies(self, tallies: Mapping[str, Tally]) -> None:
        for name, tally in tallies.items():
            self.tallies[name] = self.tallies.get(name, Tally()) + tally

    def add_losses(self, losses: Mapping[str, Cases]) -> None:
        for kind, (count, first) in losses.items():
            before = self.losses.get(kind, Cases(0, first))
            self.losses[kind] = Cases(before.total + count, before.first)

    def count(self, name: str, count: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + count

    def add_detail(self, detail: object) -> None:
        (self.on_detail or self.details.append)(detail)

    def warn(
        self,
        template: str,
        first: object = "",
        count: int = 1,
        category: type[Warning] = JoinWarning,
    ) -> None:
        """Count cases of a warning, which is given once, when the run ends.

        >>> report = Report()
        >>> report.warn("{count} open trees, the first at {first}", "a.mrg:3")
        >>> report.warn("{count} open trees, the first at {first}", "b.mrg:9", count=2)
        >>> report.warnings()
        [JoinWarning('3 open trees, the first at a.mrg:3')]
        """
        before = self.cases.get((category, template), Cases(0, str(first)))
        self.cases[category, template] = Cases(before.total + count, before.first)

    def see(self, shard: Any) -> None:
        """Show a shard to the checks."""
        for check in self.checks:
            check.see(shard)

    def fresh(self) -> "Report":
        """An empty report, to be filled from one more piece and then merged into this one."""
        return Report(checks=[check.fresh() for check in self.checks])

    def merge(self, later: "Report") -> None:
        self.add_tallies(later.tallies)
        self.refusals += later.refusals
        self.add_losses(later.losses)
        for name, count in later.counts.items():
            self.count(name, count)
        for check, seen in zip(self.checks, later.checks, strict=True):
            check.merge(seen)
        for (category, template), (count, first) in later.cases.items():
            self.warn(template, first, count, category)
        for detail in later.details:
            self.add_detail(detail)

    def warnings(self) -> list[Warning]:
        counted = [
            category(template.replace("{count}", f"{count:,}").replace("{first}", first))
            for (category, template), (count, first) in self.cases.items()
        ]
        if losses := sorted(self.losses.items()):
            lines = (f"  {kind}: {count:,}, the first at {at}" for kind, (count, at) in losses)
            counted.append(AnnotationWarning("\n".join([LOST, *lines])))
        return counted + [warning for check in self.checks for warning in check.warnings()]

    def issue_warnings(self) -> None:
        warn(*self.warnings())
