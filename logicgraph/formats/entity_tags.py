"""Named entities and other labelled spans as items of MISC, which is how `parse` writes them.

`NE=B-PERSON` and `NE=I-PERSON` tag entities, which cannot overlap. Other spans can, so a word lists
all that it is in, by group, number in the document and label: `Spans=sc:1:NP,sc:2:ADJ`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import polars as pl

from logicgraph.formats.documents import document_numbers
from logicgraph.formats.faults import having
from logicgraph.graph.build import Builder
from logicgraph.graph.shard import Shard

TAG, SPANS = "misc.NE", "misc.Spans"
OTHERS = "entity"
"""The group of the entities that `NE` has no room for."""


class Span(NamedTuple):
    """An entity, or a span of a group."""

    label: str | None
    group: str | None
    words: Sequence[int]
    """In order."""


def item_of(group: str, number: int, label: str | None) -> str:
    """What a word lists under `Spans`.

    >>> item_of("sc", 2, "a, b")
    'sc:2:a%2C%20b'
    """
    return ":".join(
        re.sub(r"[%,:|\s]", lambda sign: quote(sign[0]), part)
        for part in (group, str(number), label or "")
    )


def read(shard: Shard) -> pl.DataFrame:
    """A row for each span in a sentence, in the order of the text.

    It has the `label`, `group` and `words` of a `Span`, and its `item` and `number` in `Spans`.
    """
    rows = pl.concat([_entities(shard), _spans(shard)], how="diagonal_relaxed")
    spans = rows.group_by("graph", "key", "item", maintain_order=True).agg(
        pl.col("label", "group", "number", "place").first(), words="word"
    )
    return spans.sort("place", maintain_order=True).drop("key", "place")


def _cells(shard: Shard, name: str) -> pl.DataFrame:
    places = np.flatnonzero(shard.column(name)[shard.words])
    words = shard.words[places]
    cells = shard.strings(name, words)
    return pl.DataFrame(
        {"place": places, "word": words, "graph": shard.graph[words], "cell": cells}
    )


def _entities(shard: Shard) -> pl.DataFrame:
    """A row for each word of an entity. One that has lost its first word begins at the next."""
    cell, label, place = pl.col("cell"), pl.col("label"), pl.col("place")
    table = _cells(shard, TAG).filter(cell.str.contains(r"^[BIELSU]-."))
    table = table.with_columns(label=cell.str.slice(2))
    goes_on = cell.str.contains("^[IEL]") & (label == label.shift()) & (place.diff() == 1)
    return table.with_columns(key=(~goes_on.fill_null(False)).cum_sum())


def _spans(shard: Shard) -> pl.DataFrame:
    """A row for each word of each span of a group."""
    table = _cells(shard, SPANS).with_columns(item=pl.col("cell").str.split(",")).explode("item")
    parts = r"^(?<group>[^:]*):(?<number>[0-9]{1,9}):(?<label>[^:]+)?$"
    table = table.hstack(table["item"].str.extract_groups(parts).struct.unnest())
    table = table.drop_nulls("number").cast({"number": pl.Int64})
    return table.with_columns(
        table[name].replace({text: unquote(text) for text in table[name].drop_nulls().unique()})
        for name in ("group", "label")
    )


def edited(shard: Shard, removed: pl.DataFrame, added: Iterable[Span]) -> tuple[Shard, list[Span]]:
    """The shard without some spans of `read`, and with others, which are given as they came out."""
    tags: dict[int, str | None] = _values(shard, TAG)
    items = defaultdict(list, {w: cell.split(",") for w, cell in _values(shard, SPANS).items()})
    for item, words in removed.select("item", "words").iter_rows():
        for word in words:
            if item is None:
                tags[word] = None
            elif item in items[word]:
                items[word].remove(item)
    documents, old = document_numbers(shard)[shard.graph], _spans(shard)
    highest = defaultdict[tuple[int, str], int](int)
    for word, group, number in old.select("word", "group", "number").sort("number").iter_rows():
        highest[documents[word], group] = number
    positions, written = shard.order.position(np.arange(shard.size)), []
    for label, group, words in added:
        has_gap = positions[words[-1]] - positions[words[0]] >= len(words)
        is_taken = any(tags.get(word) not in (None, "O") for word in words)
        if group is None and label and not (has_gap or is_taken):
            tags |= dict.fromkeys(words, f"I-{label}") | {words[0]: f"B-{label}"}
        else:
            group = OTHERS if group is None else group
            highest[key := (documents[words[0]], group)] += 1
            for word in words:
                items[word].append(item_of(group, highest[key], label))
        written.append(Span(label, group, words))
    builder = Builder(shard)
    cells = {word: ",".join(listed) or None for word, listed in items.items()}
    for name, values in (TAG, tags), (SPANS, cells):
        if values:
            builder.write(name, np.fromiter(values, int), list(values.values()))
    return builder.shard(), written


def _values(shard: Shard, name: str) -> dict[int, Any]:
    words = having(shard, name, shard.words)
    return dict(zip(words.tolist(), shard.strings(name, words), strict=True))
