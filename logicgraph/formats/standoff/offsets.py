"""Finds the words of a parse in the text, which the parser may have changed a little."""

import re
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids

ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
PIECE = r"[^\W_]+|\S"
LONGEST_RESPELLING = 60
"""Characters. A longer difference is another text."""
LEAST_SHARED = 0.5
"""Of the letters of the shorter. A parse that has fewer is that of another document."""


def word_at(text: str, forms: pl.Series) -> Ids:
    """For each character of the text, the number of its word among `forms`, or -1."""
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


def _partners(ours: list[str], theirs: list[str]) -> Ids:
    """For each of our letters one of theirs, or -1. A respelled stretch is shared out evenly."""
    here, there = (np.cumsum([0, *map(len, pieces)]) for pieces in (ours, theirs))
    partners, respelled = np.full(here[-1], -1), np.zeros(here[-1], bool)
    for change, *ends in SequenceMatcher(None, ours, theirs).get_opcodes():
        (start, stop), (first, last) = here[ends[:2]], there[ends[2:]]
        short = max(stop - start, last - first) <= LONGEST_RESPELLING
        same = "".join(ours[ends[0] : ends[1]]) == "".join(theirs[ends[2] : ends[3]])
        if same or (change == "replace" and short):
            size = stop - start
            partners[start:stop] = first + np.arange(size) * (last - first) // size
            respelled[start:stop] = not same
    if np.sum((partners >= 0) & ~respelled) < LEAST_SHARED * min(here[-1], there[-1]):
        partners[:] = -1
    return partners
