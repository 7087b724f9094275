"""Which words stand for which, after a rewrite has replaced, merged or cut some."""

import numpy as np
import polars as pl

from logicgraph.formats.renumbering import Line
from logicgraph.formats.tokens.layouts import tokens_of
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, join_rows, ranges
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import GONE, Shard


def with_successors(before: Shard, after: Shard, owners: Ids, words: Ids) -> tuple[Ids, Ids]:
    """The pairs of an owner and an old word, and for each of that word's successors another."""
    olds, news = successors(before, after)
    rows, found = join_rows([words], [olds])
    return np.append(owners, owners[rows]), np.append(words, news[found])


def successors(before: Shard, after: Shard) -> tuple[Ids, Ids]:
    """Pairs of an old word and another that stands for it, or for a part of it.

    Either the first is deleted or the second is new.
    """
    if after.nodes is before.nodes:
        return NO_IDS, NO_IDS
    is_altered = (after.kind == GONE) | (np.arange(after.size) >= before.size)
    is_altered[before.words] |= Changes(before, after).values_differ("form", before.words)
    found = (
        _by_edge(before, after),
        _by_letters(before, after, is_altered),
        _by_token(before, after, is_altered),
    )
    olds, news = map(np.concatenate, zip(*found, strict=True))
    is_pair = (after.kind[olds] == GONE) | (news >= before.size)
    return olds[is_pair], news[is_pair]


def _by_edge(before: Shard, after: Shard) -> tuple[Ids, Ids]:
    """A new word has taken over the edge into a deleted one."""
    tree = before.adjacency(("dep",))
    olds, news = tree.targets, after.target[tree.edges]
    is_taken = (after.kind[olds] == GONE) & (after.kind[tree.edges] != GONE) & (news >= before.size)
    return olds[is_taken], news[is_taken]


def _by_letters(before: Shard, after: Shard, is_altered: Mask) -> tuple[Ids, Ids]:
    """A run of words is cut anew, and two words share letters of it."""
    if not is_altered[after.words].any():
        return NO_IDS, NO_IDS
    old, new = (_letters(shard, origins(after), is_altered) for shard in (before, after))
    pairs = old.join(new, ["graph", "anchor", "letters", "place"], maintain_order="left")
    pairs = pairs.unique(["word", "word_right"], maintain_order=True)
    return pairs["word"].to_numpy(), pairs["word_right"].to_numpy()


def _letters(shard: Shard, origin: Ids, is_altered: Mask) -> pl.DataFrame:
    """A row for each letter of an altered `word`, with its `place` in the `letters` of the run.

    A run is known by its `graph` and its `anchor`, the last word before it that is as it was.
    """
    words = shard.words
    table = pl.DataFrame({"word": words, "graph": origin[shard.graph[words]]}).cast(pl.Int64)
    anchor = pl.when(pl.Series(~is_altered[words])).then("word")
    table = table.with_columns(anchor=anchor).with_columns(
        pl.col("anchor").forward_fill().over("graph").fill_null(0)
    )
    forms = shard.strings("form", words[is_altered[words]]).fill_null("")
    table = table.filter(pl.Series(is_altered[words]))
    table = table.with_columns(form=forms.str.replace_all(r"\s", ""))
    length, run = pl.col("form").str.len_chars(), ["graph", "anchor"]
    end = length.cum_sum().over(run)
    letters = pl.col("form").str.join("").hash().over(run)
    table = table.select("word", *run, letters=letters, place=pl.int_ranges(end - length, end))
    return table.filter(pl.col("place").list.len() > 0).explode("place")


def _by_token(before: Shard, after: Shard, is_altered: Mask) -> tuple[Ids, Ids]:
    """A new word is in one multiword token with a word that has got another form."""
    if not (after.words >= before.size).any() or not len(tokens := tokens_of(after)):
        return NO_IDS, NO_IDS
    line = Line(after, ("word",))
    firsts, lasts = line.places(tokens.first), line.places(tokens.last)
    rows, places = ranges(firsts, lasts + 1 - firsts)
    words = line.nodes[places]
    is_new = words >= before.size
    is_cut = is_altered[words] & ~is_new
    olds, news = join_rows([rows[is_cut]], [rows[is_new]])
    return words[is_cut][olds], words[is_new][news]
