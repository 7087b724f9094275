"""How labels, words and index numbers are written between brackets."""

from collections.abc import Callable

import polars as pl

from logicgraph.graph.arrays import Ids, factorize
from logicgraph.graph.symbols import Symbols

NODE_TYPES = ("phrase", "word", "empty", "metadata")
LINK_TYPES = ("antecedent", "gapping")
EMPTY_TAG = "-NONE-"
STRAY = "stray_index"
"""The attribute that holds an index which links nothing, as in `-3` or `=1`."""
ESCAPES = {"(": "-LRB-", ")": "-RRB-"}

NUMBER = "[1-9][0-9]{0,8}"
INDEX, GAP = (rf"^.+?{sign}({NUMBER})(?:[-=]|$)" for sign in "-=")
"""The numbers in a label, as in NP-SBJ-1=2."""
FINAL_INDEX = rf"^.+-({NUMBER})$"
"""The number at the end of an empty leaf or of the tag of a word."""
STRAY_VALUE = rf"-{NUMBER}|(?:-{NUMBER})?={NUMBER}"


def escape(strings: pl.Series) -> pl.Series:
    """Words or labels, made fit to stand between brackets."""
    return strings.str.replace_many(ESCAPES)


def escape_keeping_backslashes(strings: pl.Series) -> pl.Series:
    r"""As `escape`, but a bracket that has a backslash before it stays: `:\)`."""
    kept = {f"\\{bracket}": f"\\{bracket}" for bracket in ESCAPES}
    return strings.str.replace_many(kept | ESCAPES)


def unescape(words: pl.Series) -> pl.Series:
    return words.str.replace_many(list(ESCAPES.values()), list(ESCAPES))


def unescape_tags(tags: pl.Series) -> pl.Series:
    """`-LRB-` is a tag in its own right, but `$-LRB-` stands for `$(`."""
    return tags.zip_with(tags.str.starts_with("-").fill_null(True), unescape(tags))


def without_final_index(strings: pl.Series) -> pl.Series:
    return strings.str.replace(rf"^(.+)-{NUMBER}$", "${1}")


def without_indices(labels: pl.Series) -> pl.Series:
    """The labels without their numbers.

    >>> without_indices(pl.Series(["NP-SBJ-1=2", "PP=3-LOC"])).to_list()
    ['NP-SBJ', 'PP-LOC']
    """
    for sign in "-=":
        labels = labels.str.replace(rf"^(.+?){sign}{NUMBER}([-=]|$)", "${1}${2}")
    return labels


def map_strings(symbols: Symbols, values: Ids, change: Callable[[pl.Series], pl.Series]) -> Ids:
    """The symbols of the changed strings. Each distinct string is changed once."""
    distinct, places = factorize(values)
    old = symbols.decode(distinct)
    new = change(old)
    changed = old.ne_missing(new).arg_true()
    distinct[changed.to_numpy()] = symbols.add_all(new.gather(changed))
    return distinct.astype("int32").take(places)


def numbers(symbols: Symbols, values: Ids, pattern: str) -> Ids:
    """The number that the pattern finds in each string, or 0."""
    distinct, places = factorize(values)
    found = symbols.decode(distinct).str.extract(pattern).cast(pl.Int32).fill_null(0)
    return found.to_numpy().take(places)


def suffix(sign: str, numbers: Ids) -> pl.Series:
    """`-1` or `=1`, and nothing for 0."""
    return (sign + pl.Series(numbers).replace(0, None).cast(pl.String)).fill_null("")
