"""Parts of a corpus: the sentences that have some numbers, or in which a pattern matches.

An *item* of a corpus is a sentence or, in the scope `document`, all those of a document.
"""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import index
from typing import NamedTuple, SupportsIndex

import numpy as np

from logicgraph.api.searching import Found
from logicgraph.api.selection import Selection
from logicgraph.engine.documents import every_sentence
from logicgraph.formats.documents import document_numbers
from logicgraph.graph.arrays import Ids, mask_of, ranges, run_starts
from logicgraph.graph.scope import Scope
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Generated, Indexed
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report

MOST_STEPS_BACK = 50
"""A part shares the columns of each shard that it goes back to. With more steps, it is a copy."""
COPIED_AT_ONCE = 5_000
MOST_COPIES = 4
"""Each goes through all shards, so that only a fixed number of them takes linear time."""


class Item(NamedTuple):
    """A sentence or a document, by its number in a shard."""

    shard: Shard
    number: int


def item_numbers(shard: Shard, scope: Scope) -> Ids:
    """For each sentence, the item that it belongs to."""
    return document_numbers(shard) if scope == Scope.DOCUMENT else np.arange(shard.graph_count)


def item_count(scope: Scope, shard: Shard) -> int:
    if scope == Scope.SENTENCE:
        return shard.graph_count
    return int(item_numbers(shard, scope).max(initial=-1)) + 1


def matching(selection: Selection, scope: Scope) -> Pipeline[Shard]:
    """The items that a match lies in."""
    kept = selection.found(needs_text=True).then(Stage(partial(_matching, scope), gives_shard=True))
    return kept.settled(replace(kept.origin.using(selection.pattern), is_part=True))


def _matching(scope: Scope, found: Found, _: Report) -> Shard:
    shard = found.searched
    return keep_items(shard, item_numbers(shard, scope)[every_sentence(found)[1]], scope)


def keep_items(shard: Shard, numbers: Ids, scope: Scope) -> Shard:
    """The shard with only the sentences of these items."""
    from logicgraph.formats.keeping import keep  # a query starts sooner without it

    is_wanted = mask_of(numbers, shard.graph_count)
    return keep(shard, np.flatnonzero(is_wanted[item_numbers(shard, scope)]))


def numbers_of(key: SupportsIndex | slice | Iterable[int], size: Callable[[], int]) -> Ids | range:
    """The numbers that an index stands for. The `size` is asked for only if they depend on it."""
    if isinstance(key, slice):
        looks_back = any(index(end) < 0 for end in (key.start, key.stop, key.step) if end)
        return range(*key.indices(size() if looks_back else sys.maxsize))
    if isinstance(key, str):
        raise TypeError(f"a corpus is indexed by numbers; try filter('_[meta.sent_id=\"{key}\"]')")
    numbers = np.array(list(key) if isinstance(key, Iterable) else [index(key)])
    if numbers.dtype == bool:
        if len(numbers) != (count := size()):
            raise IndexError(f"the mask has {len(numbers):,} values, and the corpus {count:,}")
        return np.flatnonzero(numbers)
    if numbers.size and (numbers.ndim > 1 or numbers.dtype.kind not in "iu"):
        raise TypeError("a corpus is indexed by whole numbers")
    if numbers.min(initial=0) < 0:
        if numbers.min() < -(count := size()):
            raise IndexError(f"{numbers.min()} lies before the start of a corpus of {count:,}")
        numbers = np.where(numbers < 0, numbers + count, numbers)
    return numbers.astype(int)


def numbered(
    shards: Pipeline[Shard], numbers: Ids | range, scope: Scope = Scope.SENTENCE
) -> Pipeline[Shard]:
    """The items with these numbers, from 0. A stream is read no further than the highest.

    A range may reach beyond the end of the corpus, and any other number that does is an error.
    """

    def chosen(source: Pipeline[Shard]) -> Iterator[Shard]:
        if numbers.step > 0 if isinstance(numbers, range) else (np.diff(numbers) > 0).all():
            return (keep_items(*found, scope) for found in located(source, numbers, scope))
        distinct, places = np.unique(numbers, return_inverse=True)
        found = located(source, distinct, scope)
        items = [Item(shard, number) for shard, inside in found for number in inside.tolist()]
        return of_items([items[place] for place in places.tolist()], scope)

    source = Generated(
        partial(chosen, shards), shards.is_streamed, lambda: chosen(shards.by_document())
    )
    return Pipeline[Shard](source).settled(replace(shards.origin, is_part=True))


def located(
    shards: Pipeline[Shard], numbers: Ids | range, scope: Scope
) -> Iterator[tuple[Shard, Ids]]:
    """Each shard that has items with these ascending numbers, and their numbers in it."""
    start, rest = 0, _with_texts(shards)
    while len(numbers) and (found := next(rest, None)):
        facts, with_text = found
        stop = start + item_count(scope, facts)
        if count := bisect_left(numbers, stop):
            yield with_text(), np.asarray(numbers[:count]) - start
        numbers, start = numbers[count:], stop
    if len(numbers) and not isinstance(numbers, range):
        raise IndexError(f"the corpus has {start:,} {scope}s, and so none numbered {numbers[0]}")


def _with_texts(shards: Pipeline[Shard]) -> Iterator[tuple[Shard, Callable[[], Shard]]]:
    """Each shard, and a way to have it with its text, which an index parses only on request."""
    if isinstance(source := shards.source, Indexed) and not shards.stages:
        return ((facts, partial(source.with_text, n)) for n, facts in enumerate(source.facts))
    return ((shard, lambda shard=shard: shard) for shard in shards)


def of_items(items: Sequence[Item], scope: Scope) -> Iterator[Shard]:
    """The shards of a corpus of these items, which may come in any order, and repeat."""
    shards = list(dict.fromkeys(item.shard for item in items))
    places = {shard: place for place, shard in enumerate(shards)}
    owners = np.array([places[item.shard] for item in items], int)
    numbers = np.array([item.number for item in items], int)
    steps, moves = np.diff(numbers), np.diff(owners)
    goes_back = np.where(moves == 0, steps <= 0, moves < 0)
    if np.count_nonzero(goes_back) <= MOST_STEPS_BACK:
        for run in _runs(len(items), np.flatnonzero(goes_back | (moves != 0)) + 1):
            yield keep_items(items[run.start].shard, numbers[run], scope)
        return
    from logicgraph.formats.copies import Picks, copied

    # For each shard, where each of its items begins, and where the last ends.
    bounds = [np.flatnonzero([*run_starts(item_numbers(shard, scope)), True]) for shard in shards]
    offsets = np.cumsum([0, *map(len, bounds)])[owners] + numbers
    starts, stops = (np.concatenate(bounds)[offsets + side] for side in (0, 1))
    size = max(COPIED_AT_ONCE, -(-len(items) // MOST_COPIES))
    for run in _runs(len(items), range(size, len(items), size)):
        rows, graphs = ranges(starts[run], stops[run] - starts[run])
        yield copied(Picks(shards, owners[run][rows], graphs))


def editing(stage: Stage[Shard, Shard], scope: Scope, in_documents: bool) -> Stage[Shard, Shard]:
    """The stage of a rewrite, for a part that may be a copy."""
    # Back in the order of their files, shuffled sentences would make other documents.
    by_originals = scope == Scope.DOCUMENT or not in_documents
    return replace(stage, work=partial(_edited, stage.work, by_originals))


def _edited(
    work: Callable[[Shard, Report], Shard], by_originals: bool, shard: Shard, report: Report
) -> Shard:
    from logicgraph.formats.copies import edited, is_copy

    if not (shard.graph_count and is_copy(shard)):
        return work(shard, report)
    return edited(shard, lambda original: work(original, report), by_originals)


def _runs(count: int, cuts: Iterable[int]) -> Iterator[slice]:
    return (slice(*ends) for ends in pairwise([0, *cuts, count]) if count)
