"""The numbers of a column, with decimal commas and thousands separators as spreadsheets write."""

from typing import NamedTuple

import polars as pl

PLAIN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
LEAD, GAP = r"^[-+]?[1-9][0-9]{0,2}", "[ '\u2019\u00a0\u2009\u202f]"
SPACED = rf"{LEAD}(?:{GAP}[0-9]{{3}})+"
WITH_POINT = rf"(?:{LEAD}(?:,[0-9]{{3}})+|{SPACED})(?:\.[0-9]+)?$|{PLAIN}"
WITH_COMMA = (
    rf"(?:{LEAD}(?:\.[0-9]{{3}})+|{SPACED})(?:,[0-9]+)?$"
    r"|^[-+]?(?:[0-9]*,)?[0-9]+(?:[eE][-+]?[0-9]+)?$"
)
"""The numbers as they are written with each decimal mark. Some fit both."""
NUMBER = f"{WITH_POINT}|{WITH_COMMA}"
MISSING = r"(?i)^(?:#?n/?a|n\.a\.|nan|null|none|unknown|[-\u2013\u2014?.]+|#.*[!?])$"
ADDRESS = r"^[0-9]+(?:\.[0-9]+){3}$"
PAIR, LIST = r"^[0-9]+,[0-9]+$", r"^[0-9]+(?:,[0-9]+){2,}$"
USUAL_MARKS = {";": ",", ",": "."}
"""The decimal mark that goes with a separator of cells. Either goes with tabs."""


class Numbers(NamedTuple):
    """A column as it is read."""

    values: pl.Series
    """The numbers as rules write them, and the other cells as they are."""
    has_decimal_commas: bool
    """Whether new numbers are to be written like 0,5. Between commas, they never are."""
    is_doubtful: pl.Series
    """The cells that could be read in two ways, and are left as they are."""


def numbers_in(cells: pl.Series, separator: str) -> Numbers:
    """Read each cell by itself. For one like 1,200, the others show what the decimal mark is.

    >>> numbers_in(pl.Series(["28,5", "n/a", "1.200", "3"]), ";").values.to_list()
    ['28.5', 'n/a', '1200', '3']
    """

    def fit(pattern: str) -> pl.Series:
        return cells.str.contains(pattern).fill_null(False)

    signs = rf"[0-9]{GAP}[0-9]|,[0-9]|\.[0-9]{{3}}" + ("" if separator == ";" else r"\.")
    if not (is_marked := fit(signs)).any():
        return Numbers(cells, False, is_marked)
    fits_point, fits_comma = fit(WITH_POINT), fit(WITH_COMMA) & ~fit(ADDRESS)
    is_open = fits_point & fits_comma & fit("[.,]")
    has_point, has_comma = fits_point & ~fits_comma, fits_comma & ~fits_point

    # 1,2 may be a list: beside 1,2,3, or between commas if nothing else has a decimal comma.
    is_doubtful, is_pair = fit(rf"{LEAD}(?: [0-9]{{3}})+$"), fit(PAIR) & fits_comma
    may_list = separator == "," and (has_comma & is_pair).any() and not (has_comma & ~is_pair).any()
    if may_list or (fit(LIST) & ~fits_point).any():
        is_doubtful |= is_pair
    shown = {mark for mark, has in ((".", has_point), (",", has_comma & ~is_doubtful)) if has.any()}
    mark = "" if len(shown) > 1 else min(shown, default=USUAL_MARKS.get(separator, ""))
    if not mark:
        is_doubtful |= is_open & (fit(",") | bool(shown))
    elif not shown and mark == ",":  # programs write 1.125 between semicolons, too
        is_doubtful |= is_open & ~fit(",")

    by_comma = (has_comma | (is_open & (mark == ","))) & ~is_doubtful
    by_point = fits_point & ~by_comma & ~is_doubtful
    values = cells.str.replace_all(f",|{GAP}", "").zip_with(by_point, cells)
    with_points = cells.str.replace_all(rf"\.|{GAP}", "").str.replace(",", ".", literal=True)
    has_decimal_commas = mark == "," and separator != "," and by_comma.any()
    return Numbers(with_points.zip_with(by_comma, values), has_decimal_commas, is_doubtful)


def strays(values: pl.Series) -> pl.Series:
    """The cells that are no numbers, if at least half of a column's are."""
    is_stray = values.is_not_null() & values.cast(pl.Float64, strict=False).is_null()
    return is_stray & (2 * is_stray.sum() <= values.count())


def is_numeric(cells: pl.Series) -> bool:
    """Whether there are numbers, and beside them only marks such as n/a."""
    is_number = cells.str.contains(NUMBER)
    return bool(is_number.any() and (is_number | cells.str.contains(MISSING)).all())


def with_decimal_commas(cells: pl.Series) -> pl.Series:
    """Written cells, with a comma for each decimal point."""
    return cells.str.replace(r'^("?[-+]?[0-9]*)\.([0-9]+(?:[eE][-+]?[0-9]+)?"?)$', "${1},${2}")
