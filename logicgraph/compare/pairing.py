"""Walks two corpora side by side: by position or, where that fails, by `sent_id`.

Corpora that stay in step are streamed. From where they part, both are held in memory.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

import numpy as np

from logicgraph.compare.identifiers import IdCheck, IdJoin, ids_of, whole
from logicgraph.compare.positions import PositionCheck, Stretch, letters, side_by_side
from logicgraph.errors import CorpusError
from logicgraph.formats.layers import unfolded
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt, Part
from logicgraph.report import Report

THE_FIRST = ": {count}, the first being the {first}"
CHANGED = "sentences whose words have changed, and are aligned as far as they agree" + THE_FIRST
UNLIKE = "sentences that {fate}, as their sent_id has other words on each side" + THE_FIRST
LACKING = "sentences that {fate}, as {other} lacks their sent_id" + THE_FIRST
LEFT_OUT = "are left out"
NOT_BY_ID = "they cannot pair up by sent_id"


class Pair(NamedTuple):
    """Two shards with the same sentences and one table of symbols."""

    left: Shard
    right: Shard
    numbers: Ids
    """The place of each sentence in the right corpus."""


def paired(
    lefts: Iterable[Shard],
    rights: Iterable[Shard],
    respelled: bool = False,
    types: Set[str] = frozenset(),
) -> Iterator[tuple[Shard, Shard]]:
    """Shards with the same sentences and one symbol table, however the corpora are cut up.

    They have the tokens and the mentions as nodes, if those are among the `types`.
    """
    return ((left, right) for left, right, _ in Pairing(respelled, types).of(lefts, rights))


class Pairing:
    """One walk through two corpora, which warns at its end of what did not pair up."""

    def __init__(
        self,
        respelled: bool,
        types: Set[str],
        names: tuple[str, str] = ("the first corpus", "the second corpus"),
        always_tells_changes: bool = False,
        fate: str = LEFT_OUT,
    ) -> None:
        """Words that differ are told only if pairs go by id, unless `always_tells_changes`.

        `fate` says what the caller does with the right sentences that have no partner.
        """
        self._unlike = UNLIKE.replace("{fate}", fate)
        self._lacking = [
            LACKING.replace("{fate}", LEFT_OUT).replace("{other}", names[1]),
            LACKING.replace("{fate}", fate).replace("{other}", names[0]),
        ]
        self._respelled, self._types = respelled, types
        self._tells_changes = always_tells_changes
        self._left_ids, self._right_ids = IdCheck(), IdCheck()
        self._report = Report()
        self._count = self._namesake_count = 0
        """The pairs so far, and those of them that have one id."""
        self.left_only: list[Part] = []
        """After the walk, the left sentences whose ids the right corpus lacks."""
        self.unpaired_rights: Iterable[tuple[Shard, Ids]] = ()
        """After the walk, the right sentences that are in no pair, with their places."""

    def of(self, lefts: Iterable[Shard], rights: Iterable[Shard]) -> Iterator[Pair]:
        lefts, rights = ((unfolded(s, self._types) for s in side) for side in (lefts, rights))
        stretches, check = side_by_side(lefts, rights, self._respelled), PositionCheck()
        for stretch in stretches:
            error = check.error_in(stretch)
            if error or _ids_disagree(stretch):
                yield from self._out_of_step([stretch, *stretches], check, error)
                break
            self._see_ids(stretch)
            yield self._by_position(stretch)
        if self._tells_changes:
            self._report.issue_warnings()

    def _see_ids(self, stretch: Stretch) -> None:
        self._left_ids.see(ids_of([whole(stretch.left)]))
        self._right_ids.see(ids_of(stretch.right_parts))

    def _by_position(self, stretch: Stretch) -> Pair:
        numbers = self._count + np.arange(stretch.pair_count)
        self._count += len(numbers)
        are_namesakes = ids_of([whole(stretch.left)]) == ids_of(stretch.right_parts)
        self._namesake_count += int(are_namesakes.sum())
        self._tell(CHANGED, [Part(stretch.left, stretch.changed)])
        return Pair(stretch.left, stretch.right, numbers)

    def _out_of_step(
        self, rest: Sequence[Stretch], check: PositionCheck, error: CorpusError | None
    ) -> Iterable[Pair]:
        """The remaining pairs. `check` has seen the first stretch, and found the `error`."""
        for stretch in rest:
            self._see_ids(stretch)
        has_ids = self._left_ids.are_unique and self._right_ids.are_unique
        if has_ids and (pairs := self._by_id(rest)) is not None:
            return pairs
        if error := next(filter(None, chain([error], map(check.error_in, rest[1:]))), None):
            reason = _why_ids_fail(rest)
            raise CorpusError(error.cause, hint=f"{error.hint}\n{reason}" if reason else error.hint)
        return map(self._by_position, rest)

    def _by_id(self, rest: Sequence[Stretch]) -> list[Pair] | None:
        """The pairs by id, or None if the ids mean different things, as after a renumbering."""
        join = IdJoin(rest, self._count)
        found = list(join.namesakes())
        equal_by_id = sum(len(pairs.numbers) - len(pairs.changed) for pairs in found)
        if equal_by_id < sum(stretch.pair_count - len(stretch.changed) for stretch in rest):
            return None
        unlike = [pairs.unlike() for pairs in found]
        alike_count = self._namesake_count + sum(int((~mask).sum()) for mask in unlike)
        if not alike_count or 2 * alike_count < self._count + sum(map(len, unlike)):
            return None

        self._tells_changes, self.left_only = True, join.left_only
        kept = []
        for pairs, is_unlike in zip(found, unlike, strict=True):
            self._tell(self._unlike, [Part(pairs.left, np.flatnonzero(is_unlike))])
            if not is_unlike.all():
                left, right, numbers, changed = pairs.where(~is_unlike)
                self._tell(CHANGED, [Part(left, changed)])
                kept.append(Pair(left, right, numbers))
        for template, parts in zip(self._lacking, (self.left_only, join.right_only), strict=True):
            self._tell(template, parts)
        self.unpaired_rights = join.rights_but(concatenate([pair.numbers for pair in kept]))
        return kept

    def _tell(self, template: str, parts: Sequence[Part]) -> None:
        for part in parts:
            if len(part.graphs):
                first = part.shard.describe(int(part.graphs[0]))
                self._report.warn(template, first, len(part.graphs))


def _ids_disagree(stretch: Stretch) -> bool:
    """Whether some pair has two ids, and more than that speaks against it.

    A parser may number its sentences in its own way, so different ids alone say little.
    """
    left_ids, right_ids = ids_of([whole(stretch.left)]), ids_of(stretch.right_parts)
    differ = (left_ids != right_ids).fill_null(False)
    if left_ids.filter(differ).is_in(right_ids.implode()).any():
        return True
    suspects = stretch.changed[differ.to_numpy()[stretch.changed]].tolist()
    return any(letters(stretch.left, n) != letters(stretch.right, n) for n in suspects)


def _why_ids_fail(rest: Sequence[Stretch]) -> str:
    """Why corpora that have ids do not pair up by those either."""
    lefts = [whole(stretch.left) for stretch in rest]
    rights = [part for stretch in rest for part in stretch.right_parts]
    sides = [(parts, ids_of(parts)) for parts in (lefts, rights)]
    if all(ids.null_count() == len(ids) for _, ids in sides):
        return ""
    for parts, ids in sides:
        if len(faulty := (ids.is_null() | ~ids.is_first_distinct()).arg_true()):
            fault = "has none" if ids[faulty[0]] is None else f"repeats {ids[faulty[0]]}"
            return f"{NOT_BY_ID}: the sentence at {Excerpt(parts).place(faulty[0])} {fault}"
    return f"{NOT_BY_ID}: their ids do not name the same sentences"
