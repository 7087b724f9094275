"""How a rule fared in training."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Mask
from logicgraph.graph.shard import NODE
from logicgraph.language.core import Edge
from logicgraph.language.rules import Rule
from logicgraph.rewriting.choose import Occurrences

EXAMPLE_MARGIN = 3
"""Words shown on either side of the occurrence."""
EXAMPLES_TRIED = 20


@dataclass(frozen=True)
class RuleStatistics:
    """The counts that `inspect` shows for a rule, and a place where the rule is right."""

    count: int
    """The occurrences in the training data at which the rule is right."""
    applied: int
    """How often the rule was applied by a constraint that had not seen the sentence."""
    correct: int
    """How often that was right."""
    example: str
    nodes: tuple[str, ...] = ()
    outline: str = ""
    """With `nodes`, it tells a rule that was renamed. Formats 1 and 2 kept neither."""

    @property
    def is_ever_right(self) -> bool:
        """Whether the constraint had a positive example."""
        return bool(self.count)

    @property
    def remark(self) -> str:
        """The comment on the rule in a model's rule file."""
        return f"count {self.count}, for example: {self.example}"

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.applied, 1)


def record(occurrences: Occurrences, right: Mask, applied: Mask, correct: Mask) -> RuleStatistics:
    shown = correct if correct.any() else right
    example = _example(occurrences.rows(shown)) if shown.any() else ""
    count, tried, mended = (int(mask.sum()) for mask in (right, applied, correct))
    rule = occurrences.rule
    return RuleStatistics(count, tried, mended, example, nodes_of(rule), outline_of(rule))


def nodes_of(rule: Rule) -> tuple[str, ...]:
    """The variables that features belong to. An edge is known by its ends, and not by its name."""
    edges = {atom.edge for atom in rule.pattern.body if isinstance(atom, Edge)}
    return tuple(name for name in rule.pattern.objects if name not in edges)


def outline_of(rule: Rule) -> str:
    """A digest of a rule's text that no renaming of the rule or of its objects changes."""
    numbers = {name: str(number) for number, name in enumerate(rule.pattern.objects)}
    tokens = re.findall(r"\w+|\S", rule.syntax.written.partition(":")[2])
    text = " ".join(numbers.get(token, token) for token in tokens)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _example(occurrences: Occurrences) -> str:
    """The words around the most compact of the first occurrences, those matched as `[H word]`."""
    matches = occurrences.matches.rows(np.arange(min(len(occurrences), EXAMPLES_TRIED)))
    shard = matches.shard
    objects = occurrences.rule.pattern.objects
    ranks = {
        n: shard.order.rank(matches[n]) for n in objects if (shard.kind[matches[n]] == NODE).all()
    }
    if not ranks:
        return shard.text(int(matches[GRAPH][0]))
    widths = np.ptp(list(ranks.values()), axis=0)
    row = int(widths.argmin())
    names = {int(rank[row]): name for name, rank in ranks.items()}
    start, stop = shard.order.bounds[matches[GRAPH][row] :][:2]
    shown = range(
        max(start, min(names) - EXAMPLE_MARGIN), min(stop, max(names) + EXAMPLE_MARGIN + 1)
    )
    forms = shard.strings("form", shard.nodes[shown]).fill_null("")
    words = [
        f"[{names[n]} {form}]" if n in names else form for n, form in zip(shown, forms, strict=True)
    ]
    return " ".join(" ".join(words).split())
