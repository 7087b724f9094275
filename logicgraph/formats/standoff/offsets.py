"""Finds the words of a parse in the text, which the parser may have changed a little."""

import re
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids

ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
PIECE = r"[^\W_]+|\S"
LONGEST_REPLACEMENT = 60
"""The most characters that a parser may have changed in one place."""
LEAST_SHARED = 0.5
"""The share of the shorter's letters that text and parse have in common at least."""


def word_at(text: str, forms: pl.Series) -> Ids:
    """For each character of the text, the number of its word among `forms`, or -1.

    >>> word_at("IL-2 (a)", pl.Series(["IL-2", "-LRB-", "a", "-RRB-"])).tolist()
    [0, 0, 0, 0, -1, 1, 2, 3]
    """
    forms = forms.fill_null("").str.replace_many(ESCAPES).str.replace_all(r"[\s\x1c-\x1f]", "")
    owners = np.repeat(np.arange(len(forms)), forms.str.len_chars().to_numpy())
    characters = np.array([text]).view("U1")[: len(text)]
    letters = np.flatnonzero(~np.char.isspace(characters))
    words = np.full(len(text), -1)
    if "".join(text.split()) == "".join(forms):
        words[letters] = owners
    else:
        partners = _partners(re.findall(PIECE, text), re.findall(PIECE, " ".join(forms)))
        words[letters[partners >= 0]] = owners[partners[partners >= 0]]
    return words


def _partners(in_text: list[str], in_parse: list[str]) -> Ids:
    """For each letter of the text, one of the parse or -1.

    Where the parser has replaced a stretch, the letters are shared out evenly.
    """
    here, there = (np.cumsum([0, *map(len, pieces)]) for pieces in (in_text, in_parse))
    partners, replaced = np.full(here[-1], -1), np.zeros(here[-1], bool)
    for change, *ends in SequenceMatcher(None, in_text, in_parse).get_opcodes():
        (start, stop), (first, last) = here[ends[:2]], there[ends[2:]]
        short = max(stop - start, last - first) <= LONGEST_REPLACEMENT
        same = "".join(in_text[ends[0] : ends[1]]) == "".join(in_parse[ends[2] : ends[3]])
        if same or (change == "replace" and short):
            size = stop - start
            partners[start:stop] = first + np.arange(size) * (last - first) // size
            replaced[start:stop] = not same
    if np.sum((partners >= 0) & ~replaced) < LEAST_SHARED * min(here[-1], there[-1]):
        partners[:] = -1
    return partners
