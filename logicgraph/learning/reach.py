"""Notices the rules that reach far beyond their evidence, where only a sample was corrected.

People correct the sentences in which they saw an error. In those, a rule for that error is mostly
right, even on held-out sentences, however often it is wrong elsewhere. The uncorrected sentences
have no gold, but they do show where else the rule would edit.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import numpy as np
import polars as pl
from scipy.special import bdtr

from logicgraph.engine.answers import GRAPH
from logicgraph.errors import AnnotationWarning, warn
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.rules import Step
from logicgraph.learning.data import Dataset
from logicgraph.learning.mining.walking import visible_attributes
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter

MOST_WORDS = 100_000
"""Of the uncorrected sentences, only about so many words are tried."""
LEAST_EDITS, LEAST_FACTOR = 20, 2
"""A marked rule makes so many edits in the rest, and so many times as many as in the sample."""
DENSER_IN_SAMPLE, DENSER_IN_REST, CHANCE = 2, 4, 0.001
"""Edits per word that differ by such a factor, and no likelier by chance, show a biased sample."""
FEW_EDITS, THIN_FACTOR = 10, 50
"""So few edits in the sample do not vouch for that many times as many."""
HANDFUL = 3
"""So few do not vouch for `LEAST_EDITS`."""
CLOSED, STRAYING = 0.15, 0.5
"""If the sample promises at most the first share of unseen values, the second is too many."""
RULES_IN_A_WARNING = 10


def overreaching(
    rewriter: Rewriter, steps: Sequence[Step], learned: Mapping[str, tuple[int, int]], data: Dataset
) -> dict[str, str]:
    """Why some of the `learned` rules reach beyond their evidence, by name. A warning lists them.

    Each has its right edits and all its edits in held-out sentences. The `steps` are all that a
    model runs on its input.
    """
    if data.uncorrected is None:
        return {}
    stride = ceil(len(data.uncorrected.words) / MOST_WORDS) or 1
    rest = select(data.uncorrected, np.arange(0, data.uncorrected.graph_count, stride))
    in_sample, in_rest = (_edits(rewriter, steps, shard) for shard in (data.input, rest))
    no_edits = _Edits([], len(data.input.words))
    in_sample = {n: replace(in_sample.get(n, no_edits), held_out=learned[n]) for n in learned}
    names = sorted(in_rest.keys() & learned, key=lambda name: (-in_rest[name].count, name))
    warnings: dict[str, str] = {}
    for sign in SIGNS:
        for name in names:
            evidence, reach = in_sample[name], in_rest[name]
            is_wide = reach.count >= max(LEAST_EDITS, LEAST_FACTOR * evidence.count)
            if is_wide and name not in warnings and (reason := sign(evidence, reach)):
                warnings[name] = (
                    f"{reach.count:,} edits in {rest.graph_count:,} uncorrected sentences rest on "
                    f"{evidence.count:,} in the sample; {reason}"
                )
    _warn(warnings)
    return warnings


def comment(warning: str) -> str:
    """The lines of a warning in a rule's comment, without their first `%`."""
    return f"warning: fires far more widely than its evidence\n% {warning}"


def _warn(warnings: Mapping[str, str]) -> None:
    if not warnings:
        return
    lines = [f"  {name}: {warning}" for name, warning in warnings.items()]
    if len(lines) > RULES_IN_A_WARNING:
        lines[RULES_IN_A_WARNING:] = [
            f"  and {len(lines) - RULES_IN_A_WARNING} more; see their comments"
        ]
    subject = "1 rule fires" if len(warnings) == 1 else f"{len(warnings)} rules fire"
    headline = f"{subject} far more widely than the evidence, and may be less precise than it shows"
    advice = "check some of those edits, and add their sentences to the sample, changed or not"
    warn(AnnotationWarning("\n".join([f"{headline}:", *lines, advice])))


@dataclass(frozen=True)
class _Edits:
    """Where one rule was applied in a corpus."""

    applied: Sequence[Occurrences]
    word_count: int
    """The size of the corpus."""
    held_out: tuple[int, int] = (0, 0)
    """If it has a gold: the right edits, and all edits, in sentences that were held out."""

    @property
    def count(self) -> int:
        return sum(map(len, self.applied))

    def attributes(self) -> Iterator[tuple[str, str]]:
        """Each variable of the rule, with the name of each attribute that it may have."""
        for found in self.applied[:1]:
            named = (name for name in found.rule.pattern.objects if not name.startswith("_"))
            yield from product(named, visible_attributes(found.matches.shard))

    def values(self, variable: str, name: str) -> pl.DataFrame:
        """For each edit, its `sentence` and the `value` of an attribute, or `_`."""
        return pl.concat(
            pl.DataFrame(
                {
                    "sentence": found.matches[GRAPH].astype(int),
                    "value": found.matches.shard.strings(name, found.matches[variable]),
                }
            ).fill_null("_")
            for found in self.applied
        )


def _edits(rewriter: Rewriter, steps: Sequence[Step], shard: Shard) -> dict[str, _Edits]:
    applied = defaultdict(list)
    for change in rewriter.changes(steps, shard):
        for found in filter(len, change.occurrences):
            applied[found.rule.name].append(found)
    return {name: _Edits(found, len(shard.words)) for name, found in applied.items()}


def _is_mostly_wrong(sample: _Edits, rest: _Edits) -> str | None:
    right, edits = sample.held_out
    return f"it was right in {right} of {edits} held-out edits" if 2 * right < edits else None


def _strays(sample: _Edits, rest: _Edits) -> str | None:
    """An attribute has a few values at the edits in the sample, and mostly others in the rest."""
    for variable, name in sample.attributes():
        seen = sample.values(variable, name).unique()["value"]
        # New values are about as likely as those that one sentence alone has (Good 1953).
        if (seen.is_unique().sum() + 1) / (len(seen) + 1) > CLOSED:
            continue
        values = rest.values(variable, name)["value"]
        unseen = values.filter(~values.is_in(seen.implode()))
        if len(unseen) >= STRAYING * len(values):
            share, example = len(unseen) / len(values), " ".join(unseen.mode().sort()[0].split())
            return f"{share:.0%} have a {variable}.{name} that it never has, such as {example}"
    return None


def _was_chosen(sample: _Edits, rest: _Edits) -> str | None:
    if factor := _denser(sample, rest, DENSER_IN_SAMPLE):
        return f"it has {factor:.0f} times as many per word, as if it was chosen for them"
    return None


def _was_avoided(sample: _Edits, rest: _Edits) -> str | None:
    if sample.count and (factor := _denser(rest, sample, DENSER_IN_REST)):
        return f"the rest has {factor:.0f} times as many per word"
    return None


def _is_thin(sample: _Edits, rest: _Edits) -> str | None:
    is_outnumbered = sample.count <= FEW_EDITS and rest.count >= THIN_FACTOR * sample.count
    return "that is too few to tell" if is_outnumbered or sample.count <= HANDFUL else None


SIGNS = (_is_mostly_wrong, _strays, _was_chosen, _was_avoided, _is_thin)
"""Each may say why a sample does not vouch for the edits in the rest. The gravest is first."""


def _denser(one: _Edits, other: _Edits, least_factor: float) -> float:
    """How many times as many edits per word the one corpus has, or 0 if that is not telling."""
    factor = one.count * other.word_count / max(other.count * one.word_count, 1)
    # If both were drawn alike, each edit would fall into a corpus in proportion to its size.
    share = other.word_count / (one.word_count + other.word_count)
    chance = bdtr(other.count, one.count + other.count, share)
    return factor if factor >= least_factor and chance < CHANCE else 0
