"""A Doc's text is that of its tokens, so the words of "du" must share its letters: "d" and "u"."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.conllu.remainder import TOKENS, remainder_of
from logicgraph.graph.arrays import scatter
from logicgraph.graph.shard import Shard


class Multiword(NamedTuple):
    """A multiword token."""

    rows: range
    """The places of its words among those of the shard."""
    forms: tuple[str, ...]
    shares: tuple[str, ...] | None
    """The part of its text that each word gets."""
    has_space_after: bool


def multiwords(shard: Shard) -> Iterator[Multiword]:
    cells = remainder_of(shard).tokens
    if cells.is_empty():
        return
    row_of = scatter(shard.words, np.arange(len(shard.words)), shard.size)
    firsts, lasts = (row_of[cells[end].to_numpy()].tolist() for end in TOKENS)
    cells = cells.with_columns(**{c: pl.lit(NOTHING) for c in ("FORM", "MISC") if c not in cells})
    all_forms = shard.strings("form", shard.words).fill_null(NOTHING).to_list()
    texts, miscs = (cells[column].fill_null(NOTHING) for column in ("FORM", "MISC"))
    for first, last, text, misc in zip(firsts, lasts, texts, miscs, strict=True):
        forms, has_space = (
            tuple(all_forms[first : last + 1]),
            "SpaceAfter=No" not in misc.split("|"),
        )
        yield Multiword(range(first, last + 1), forms, shares(text, forms), has_space)


@lru_cache(10_000)
def shares(text: str, forms: tuple[str, ...]) -> tuple[str, ...] | None:
    """The text cut into a part for each word, as like it as can be. None if it is too short.

    >>> shares("du", ("de", "le")), shares("Zum", ("zu", "dem")), shares("à", ("a", "a"))
    (('d', 'u'), ('Zu', 'm'), None)
    >>> shares("dámelo", ("da", "me", "lo"))
    ('dá', 'me', 'lo')
    """
    if len(text) < len(forms):
        return None
    if len(forms) == 1:
        return (text,)
    if text.endswith(forms[-1]) and (earlier := shares(text.removesuffix(forms[-1]), forms[:-1])):
        return (*earlier, forms[-1])
    common = sum(takewhile(bool, map(eq, text.lower(), forms[0].lower())))
    cut = min(max(common, 1), len(text) - len(forms[1:]))
    return (text[:cut], *(shares(text[cut:], forms[1:]) or ()))
