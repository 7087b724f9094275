"""Regular expressions, as Polars understands them."""

import re

import polars as pl

from logicgraph.language.syntax import Syntax


def regex(syntax: Syntax) -> str:
    pattern, _, flags = syntax.text[1:].rpartition("/")
    pattern = f"(?{flags}){pattern}" if flags else pattern
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.ComputeError as error:
        reason = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        cause = reason[1] if reason else str(error).splitlines()[0]
        raise syntax.error(f"bad regular expression: {cause}") from None
    return pattern


def group_count(pattern: str) -> int:
    # The empty alternative adds one group, without which Polars would return none.
    return len(pl.Series([""]).str.extract_groups(f"(?:{pattern})|()").struct.fields) - 1
