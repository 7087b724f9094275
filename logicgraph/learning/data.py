"""The data that is learned from: the same sentences as the model will get them, and as gold."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from logicgraph.compare.grafting import grafts
from logicgraph.compare.pairing import Pairing, paired
from logicgraph.errors import AnnotationWarning, ModelError, warn
from logicgraph.formats.layers import unfolded
from logicgraph.formats.recutting import whole_shards
from logicgraph.formats.standoff.making import reparsed, unannotated
from logicgraph.graph.arrays import Mask
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import assemble, combine, select
from logicgraph.graph.symbols import Symbols
from logicgraph.language.program import Program
from logicgraph.learning.layers import (
    check_syntax,
    finds_entities,
    respells,
    takes_documents,
    takes_roles,
    types_named,
)
from logicgraph.report import Report


class Dataset(NamedTuple):
    """Two shards with the same sentences and one table of symbols."""

    input: Shard
    """The task's input rules have not run yet, so it may be the gold itself."""
    gold: Shard
    uncorrected: Shard | None = None
    """The sentences of the input that the gold lacks, if it is only a sample of them."""

    @property
    def sentence_count(self) -> int:
        return self.gold.graph_count

    @property
    def new_format(self) -> str | None:
        """The gold's format, if the input is phrase trees and the gold is not."""
        is_converted = self.input.has_phrases and not self.gold.has_phrases
        return self.gold.layout.format if is_converted else None

    def where(self, wanted: Mask) -> "Dataset":
        sentences = np.flatnonzero(wanted)
        return self._replace(input=select(self.input, sentences), gold=select(self.gold, sentences))


def dataset(
    gold: Iterable[Shard], input: Iterable[Shard] | None, task: Program, purpose: str
) -> Dataset:
    """Two corpora, side by side in memory. `purpose` names them in an error.

    For a task about roles, the input gives only parses, and the gold's roles are grafted on them.
    """
    shards, uncorrected = list(gold), None
    input = None if input is None else list(input)
    if shards and input and takes_documents(shards[0], input[0]):
        shards, input = list(reparsed(shards, whole_shards(input))), None
    if finds_entities(task):
        pairs = list(paired(map(unannotated, input or shards), shards))
    elif input is None:
        pairs = _with_itself(shards, task)
    elif shards and takes_roles(shards[0], task, *input[:1]):
        pairs = _with_itself([graft.parsed() for graft in grafts(shards, input)], task)
    else:
        names = "the input", "the gold"
        # What is learned of attributes is lost on a word that has no partner.
        needs_partners = any(learnable.attributes for learnable in task.learnables)
        pairing = Pairing(respells(task), types_named(task), names, needs_partners)
        pairs = [(left, right) for left, right, _ in pairing.of(input, shards)]
        uncorrected = assemble(pairing.left_only, Symbols()) if pairing.left_only else None
        if 2 * sum(right.graph_count for _, right in pairs) < sum(s.graph_count for s in shards):
            warn(AnnotationWarning("the input lacks most of the gold: were the two swapped?"))
    if not pairs:
        raise ModelError(f"nothing can be learned: the {purpose} data has no sentences")
    symbols = Symbols()
    inputs, golds = zip(*pairs, strict=True)
    given = combine(inputs, symbols)
    is_own_gold = all(left is right for left, right in pairs)
    return Dataset(given, given if is_own_gold else combine(golds, symbols), uncorrected)


def _with_itself(gold: list[Shard], task: Program) -> list[tuple[Shard, Shard]]:
    report = Report()
    for shard in gold:
        check_syntax(shard, task, report)
    report.issue_warnings()
    types = types_named(task)
    return [(shard, shard) for shard in (unfolded(shard, types) for shard in gold)]
