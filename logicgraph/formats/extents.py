"""Where the words of some graphs stand in their text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import polars as pl

from logicgraph.formats.base import layout_as_read
from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.standoff.layout import StandoffLayout
from logicgraph.formats.tokens.alignment import aligned, letters_of
from logicgraph.formats.tokens.layouts import tokens_of
from logicgraph.formats.tokens.marks import MARKS, SPACES_BEFORE, TEXT, marked_gaps
from logicgraph.formats.tokens.surface import joined
from logicgraph.graph.arrays import (
    Floats,
    Ids,
    Mask,
    concatenate,
    find_rows,
    mask_of,
    run_starts,
    scatter,
)
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt, Part

LEAST_LIKENESS = 0.5
"""A `# text` that shares fewer of its letters with the tokens says nothing of where they stand."""
OF_CONCEPTS = ("amr", "mrp")
"""The formats whose nodes are not the words of their text, however like them they look."""


@runtime_checkable
class HasText(Protocol):
    """The layout of an index, whose facts have neither multiword tokens nor stand-off texts."""

    def from_text(self) -> Shard | None:
        """The same graphs as their files give them."""


@dataclass(frozen=True)
class Extents:
    """Each array has an entry for each word of the graphs, in order."""

    text: str
    """The tokens of all the graphs with their spaces, and one more character at the end."""
    begins: Ids
    stops: Ids
    """The word's stretch of `text`."""
    starts: Floats
    ends: Floats
    """Its stretch of its graph's stated text, whose letters may differ. NaN if too many do."""
    units: Ids
    """Words share a number, and their stretches, in a token that is not their sum, like `du`."""


def extents_of(shard: Shard, graphs: Mask) -> Extents:
    """The extents of the words in some graphs, each of which has words."""
    words = shard.words[graphs.take(shard.graph.take(shard.words))]
    if isinstance(shard.layout, HasText) and not _make_up_their_text(shard, words):
        shard = shard.layout.from_text() or shard
        words = shard.words[graphs.take(shard.graph.take(shard.words))]
    if standoff := standoff_texts(shard):
        return _in_standoff_texts(shard, words, *standoff)
    return _of_tokens(shard, words)


class StandoffTexts(NamedTuple):
    texts: list[str]
    """That of each graph."""
    starts: Ids
    ends: Ids
    """Where each node is in its text, or 0 twice. A number past their end stands for the last."""


def standoff_texts(shard: Shard) -> StandoffTexts | None:
    """The texts of a shard's graphs, if they are all stand-off documents."""
    match layout := layout_as_read(shard):
        case StandoffLayout():
            texts = [document.text for document in layout.documents]
            return StandoffTexts(texts, layout.word_starts, layout.word_ends)
        case HasText() if shard.layout.format == StandoffLayout.format:
            if (parsed := layout.from_text()) and (found := standoff_texts(parsed)):
                starts, ends = (
                    scatter(shard.words, side[parsed.words], shard.size + 1)
                    for side in (found.starts, found.ends)
                )
                return StandoffTexts(found.texts, starts, ends)
        case Excerpt(parts):
            return _of_parts(parts)
    return None


def _of_parts(parts: Iterable[Part]) -> StandoffTexts | None:
    nowhere = np.zeros(1, int)
    texts, starts, ends = list[str](), [nowhere], [nowhere]
    for part in parts:
        if not (found := standoff_texts(part.shard)):
            return None
        texts += (found.texts[graph] for graph in part.graphs)
        starts.append(found.starts.take(part.objects(), mode="clip"))
        ends.append(found.ends.take(part.objects(), mode="clip"))
    return StandoffTexts(texts, concatenate([*starts, nowhere]), concatenate([*ends, nowhere]))


def _in_standoff_texts(
    shard: Shard, words: Ids, texts: list[str], starts: Ids, ends: Ids
) -> Extents:
    """A word that the parser has made up begins with the next, and stops with the one before."""
    is_first = run_starts(shard.graph.take(words))
    texts = [texts[graph] for graph in shard.graph.take(words[is_first])]
    sizes = np.array([len(text) + 1 for text in texts])
    bases, sizes = (a.take(np.cumsum(is_first) - 1) for a in (np.cumsum(sizes) - sizes, sizes))
    starts, ends = starts.take(words, mode="clip"), ends.take(words, mode="clip")
    begins = np.minimum.accumulate((bases + np.where(ends, starts, sizes - 1))[::-1])[::-1]
    stops = np.maximum.accumulate(bases + ends)
    whole = "".join(f"{text} " for text in texts)
    return Extents(whole, begins, stops, begins - bases, stops - bases, np.arange(len(words)))


def _make_up_their_text(shard: Shard, words: Ids) -> bool:
    graphs = shard.graph.take(words)
    texts = letters_of(shard.comment(TEXT).gather(graphs[run_starts(graphs)]))
    return joined(letters_of(_forms(shard, words)), graphs).eq_missing(texts).all()


def _of_tokens(shard: Shard, words: Ids) -> Extents:
    """The tokens are spaced as in `# text` where that has them, and else as their marks say."""
    tokens, table = _tokens(shard, words)
    graphs = shard.graph.take(words[run_starts(tokens)])
    is_first, forms = run_starts(graphs), table["form"]
    gaps = marked_gaps(table.with_columns(table[SPACES_BEFORE].shift(-1)))
    gaps = gaps.scatter(np.flatnonzero(np.roll(is_first, -1)), " ")
    texts = shard.comment(TEXT).gather(graphs)
    lengths, leads = _lengths(forms), np.zeros(len(forms), int)
    is_placed = np.ones(len(forms), bool)
    written, steps = lengths.copy(), lengths + _lengths(gaps)
    # `written` is the length of a token in its graph's text, and `steps` the way to the next one.
    if len(rows := texts.is_not_null().arg_true().to_numpy()):
        firsts = rows[is_first[rows]]
        found = aligned(texts.gather(firsts), forms.gather(rows), np.cumsum(is_first[rows]) - 1)
        is_like = (found.likeness >= LEAST_LIKENESS) & (shard.layout.format not in OF_CONCEPTS)
        is_placed[rows] = is_like.take(np.cumsum(is_first[rows]) - 1)
        leads[firsts], written[rows] = _lengths(found.leads), _lengths(found.spellings)
        steps[rows] = written[rows] + _lengths(found.surplus) + _lengths(found.gaps)
        is_there = is_placed[rows] & (written[rows] > 0) & (found.surplus == "").to_numpy()
        has_gap = is_there & np.roll((written[rows] > 0) & ~is_first[rows], -1)
        gaps = gaps.scatter(rows[has_gap], found.gaps.filter(has_gap))
    begins = _offsets(lengths + _lengths(gaps), np.zeros(len(forms), bool))
    starts = np.where(is_placed, _offsets(leads + steps, is_first) + leads, np.nan)

    # Words that make up their token, as `do` and `n't` do, each have a stretch of it.
    word_forms, opens = _forms(shard, words), run_starts(tokens)
    is_exact = (joined(word_forms, tokens) == forms).to_numpy().take(tokens)
    skipped = _offsets(_lengths(word_forms), opens) * is_exact
    taken = np.where(is_exact, skipped + _lengths(word_forms), lengths.take(tokens))
    begins, starts, written = begins.take(tokens), starts.take(tokens), written.take(tokens)
    closes = np.roll(opens, -1) | ~is_exact
    return Extents(
        (forms + gaps).str.join("").item(),
        begins + skipped,
        begins + taken,
        starts + np.minimum(skipped, written),
        starts + np.where(closes, written, np.minimum(taken, written)),
        np.cumsum(opens | is_exact),
    )


def _tokens(shard: Shard, words: Ids) -> tuple[Ids, pl.DataFrame]:
    """The token of each word, and the form and the marks of each token."""
    names, (owners, members) = ("form", *MARKS), shard.members
    if len(owners):  # while they are nodes, rules may edit them
        multiword = pl.DataFrame({name: shard.strings(name, owners) for name in names})
        rows = find_rows([owners], [owners])
    else:
        folded = tokens_of(shard)
        folded = folded[np.flatnonzero(mask_of(words, shard.size).take(folded.first))]
        rows, members = folded.members(shard)
        multiword = pl.DataFrame({n: folded.values(n) for n in names} if len(folded) else None)
    of_words = scatter(members, rows + 1, shard.size).take(words) - 1
    opens = (of_words < 0) | run_starts(of_words)
    table = pl.DataFrame({name: shard.strings(name, words[opens]) for name in names})
    if len(places := np.flatnonzero(of_words[opens] >= 0)):
        multiword = multiword[of_words[opens][places]]
        table = pl.DataFrame([table[name].scatter(places, multiword[name]) for name in names])
    return np.cumsum(opens) - 1, table.with_columns(pl.col("form").fill_null(NOTHING))


def _forms(shard: Shard, words: Ids) -> pl.Series:
    return shard.strings("form", words).fill_null(NOTHING)


def _lengths(strings: pl.Series) -> Ids:
    return strings.str.len_chars().to_numpy().astype(int)


def _offsets(sizes: Ids, restarts: Mask) -> Ids:
    """The sum of the sizes before each, counted from the last restart.

    >>> _offsets(np.array([2, 3, 4, 5]), np.array([True, False, True, False])).tolist()
    [0, 2, 0, 4]
    """
    before: Ids = np.cumsum(sizes) - sizes
    return before - np.maximum.accumulate(before * restarts)
