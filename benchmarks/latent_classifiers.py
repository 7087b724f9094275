"""Liu's binary classifiers (2009, 4.4.2), with the weights of every round."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

import logicgraph as lg
from logicgraph.api.rules import as_task
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.applying import apply
from logicgraph.graph.arrays import Floats, Ids, Mask, find_rows
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Rule
from logicgraph.learning.data import dataset
from logicgraph.learning.encoding.blocks import hashed
from logicgraph.learning.encoding.latent_features import options_in_parts
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.encoding.vocabulary import Encoder, Vocabulary, as_numbers
from logicgraph.learning.model.scoreboard import Scoreboard
from logicgraph.learning.scorers.latent import as_bags, descent_on, training_bags
from logicgraph.learning.scorers.latent_bags import Bags, Picks
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.proposals import propose
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences

ID = "ID"
LEAST_COUNT = 2


class Candidates:
    """Those of one split, on its parses. The gold is read first, and then taken from the trees."""

    def __init__(self, folder: Path, split: str, task: str) -> None:
        self._task = as_task(task)
        gold, parses = (lg.read(folder / f"{split}.{end}").shards for end in ("gold_conll", "mrg"))
        shard = dataset(gold, parses, self._task, split).input
        roles = shard.adjacency(("role",)).edges
        self._gold_labels = shard.strings("label", roles).to_numpy()
        exact = shard.column("start")[roles] == 0  # the others are no constituents
        identify, self._classify = self._task.trained_rules
        self._found = _occurrences(identify, Rewriter(self._task).run(self._task.inputs, shard))
        ends = [shard.source[roles[exact]], shard.target[roles[exact]]]
        places = find_rows([self._found.matches["P"], self._found.matches["A"]], ends)
        self._labels = np.append(self._gold_labels[exact], "")[places]

    def right(self, label: str) -> Mask:
        return np.asarray(self._labels != "" if label == ID else self._labels == label)

    def total(self, label: str) -> int:
        """The gold's arguments, also those that are no candidate."""
        return len(self._gold_labels) if label == ID else int((self._gold_labels == label).sum())

    def sites(self, identified: Mask | None) -> Sites:
        """The occurrences of identification or, for some candidates, of classification."""
        found = self._found
        if identified is not None:
            batch = Batch(found.matches.shard)
            propose(batch, found.rule, found.rows(identified).matches)
            found = _occurrences(self._classify, apply(batch).shard)
        table = Scoreboard([found], self._task, share=True).table
        return Sites(table, np.arange(table.count))


def _occurrences(rule: Rule, shard: Shard) -> Occurrences:
    found = find_occurrences(rule, Columnar(shard))[0]
    return found.rows(np.lexsort([found.matches["A"], found.matches["P"]]))


@dataclass
class Step:
    """Identification or classification: the training examples as bags, and how to make others."""

    candidates: Candidates
    is_classification: bool

    def __post_init__(self) -> None:
        self._taken = self.candidates.right(ID) if self.is_classification else None
        sites = self.candidates.sites(self._taken)
        self._vocabulary = Vocabulary.of(sites.table, sites.rows, LEAST_COUNT)
        self._vocabulary = self._vocabulary.with_names(sites.table)
        self.bags, self._latent_names = training_bags(self._encoded(sites), sites, search=True)

    @cached_property
    def names(self) -> list[str]:
        """Of the columns."""
        names = self._vocabulary.slots_and_names
        return [names[feature][1] for feature in self._vocabulary.features] + self._latent_names

    def right(self, label: str) -> Mask:
        right = self.candidates.right(label)
        return right if self._taken is None else right[self._taken]

    def weights(self, label: str, rounds: int, start: Picks | None = None) -> list[Floats]:
        """Those of round 0, and of up to so many more."""
        descent = replace(descent_on(self.bags, {}), start=start)
        fits = islice(descent.rounds(self.right(label)), rounds + 1)
        return [latest.fit.weights.astype(np.float32) for latest in fits]

    def bags_of(self, other: Candidates) -> Bags:
        """A bag for every candidate of another split. No label goes into it."""
        every = np.ones(len(other.right(ID)), bool)
        sites = other.sites(every if self.is_classification else None)
        parts = list(options_in_parts(sites, search=True))
        return as_bags(self._encoded(sites), parts, hashed(self._latent_names)[0])

    def _encoded(self, sites: Sites) -> csr_array:
        return as_numbers(Encoder(self._vocabulary, sites.table).encode_all(sites.rows))


class Classifiers:
    """One for identification and one for each label, on the features of a task."""

    def __init__(self, folder: Path, task: str, rounds: int) -> None:
        self.rounds = rounds
        self.candidates = cache(lambda split: Candidates(folder, split, task))
        self._step = cache(lambda second: Step(self.candidates("train"), second))
        self._bags = cache(lambda second, split: self._step(second).bags_of(self.candidates(split)))
        self.weights = cache(lambda label: self.step(label).weights(label, rounds))

    def step(self, label: str) -> Step:
        return self._step(label != ID)

    def accepted(self, label: str, split: str, weights: Floats, search: bool) -> Mask:
        scores = self._bags(label != ID, split).scores(weights[:, None], np.array([search]))
        return np.asarray(scores[:, 0] > 0)

    def scores(self, label: str, split: str, accepted: Mask) -> Floats:
        """Precision, recall and F1, in percent."""
        candidates = self.candidates(split)
        correct = (accepted & candidates.right(label)).sum()
        found, wanted = accepted.sum(), candidates.total(label)
        return 100 * correct / np.maximum([found, wanted, (found + wanted) / 2], 1)

    def after(self, label: str, split: str, number: int, identifying: int) -> Floats:
        """The scores after so many rounds, on what identification accepts after its own."""
        accepted = self.accepted(label, split, self.weights(label)[number], search=number > 0)
        if label != ID:
            accepted &= self.identified(split, identifying)
        return self.scores(label, split, accepted)

    def identified(self, split: str, number: int) -> Mask:
        return self.accepted(ID, split, self.weights(ID)[number], search=number > 0)

    def stopping_point(self, label: str) -> int:
        """The round after 0 that has the best F1 on dev, or 0 if there is no other."""
        identifying = 0 if label == ID else self.stopping_point(ID)
        rounds = range(1, len(self.weights(label))) or [0]
        return max(rounds, key=lambda number: self.after(label, "dev", number, identifying)[2])


def random_picks(bags: Bags, random: np.random.Generator) -> Picks:
    """Any option of each choice."""
    picks = Picks()
    for choice in bags.choices:
        sizes: Ids = np.diff(choice.starts, append=len(choice.options))
        picks.append((choice.starts + random.integers(sizes), random_picks(choice.options, random)))
    return picks
