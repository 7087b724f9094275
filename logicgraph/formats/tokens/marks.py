"""The items of MISC that mark the space between two tokens."""

import re

import polars as pl

TEXT = "text"
SPACE_AFTER, SPACES_AFTER, SPACES_BEFORE = MARKS = (
    "misc.SpaceAfter",
    "misc.SpacesAfter",
    "misc.SpacesBefore",
)
ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|([strnp\\]))")


def white_space(value: str) -> str:
    r"""What a value of `SpacesAfter` or `SpacesBefore` puts into the one line of a text.

    >>> [white_space(value) for value in (r"\s\s", r"\u00A0", r"\r\n", "<br>", "")]
    ['  ', '\xa0', ' ', ' ', '']
    """
    text = ESCAPE.sub(lambda found: ESCAPES.get(found[2]) or chr(int(found[1], 16)), value)
    return re.sub(r"[\S\n\r\v\f\x1c-\x1f\x85\u2028\u2029]+", " ", text)


def marked_gaps(marks: pl.DataFrame) -> pl.Series:
    """The white space of each gap by its `MARKS`, of which `SpacesBefore` is the next token's."""
    after, before = (_white_spaces(marks[name]) for name in (SPACES_AFTER, SPACES_BEFORE))
    own = pl.when(marks[SPACE_AFTER] == "No").then(pl.lit("")).otherwise(after.fill_null(" "))
    return pl.select(own + before.fill_null("")).to_series()


def _white_spaces(values: pl.Series) -> pl.Series:
    return values.replace({value: white_space(value) for value in values.drop_nulls().unique()})
