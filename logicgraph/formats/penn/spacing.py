"""The white space of a tree that is written anew, after the example of its file."""

import numpy as np
import polars as pl

from logicgraph.formats.penn.documents import SPACES
from logicgraph.formats.penn.forest import Forest
from logicgraph.graph.arrays import Ids, factorize, mask_of, run_starts

BEGINNING = r"^(?<lead>(?:\s|\*x\*[^\r\n]*)*)(?:(?<open>\(\s*)\()?"
PLAIN = "( (X x) )\n"
"""The example for a tree that comes from no file of trees."""
TAB, STEP = 8, 2


def examples(texts: pl.Series, documents: Ids) -> pl.DataFrame:
    """What stands around each tree, and how its document breaks lines.

    Where a label may end a line, each level is a step deeper. Elsewhere sisters are aligned.
    The Penn Treebank itself pads: a space follows every label and every leaf.
    """
    text, spaces = pl.col("text"), SPACES.decode()
    tree = text.str.strip_chars_end(spaces)
    inner = tree.str.strip_suffix(")")

    def anywhere(pattern: str) -> pl.Expr:
        return text.str.contains(pattern).any().over("document")

    def counted(pattern: str) -> pl.Expr:
        return text.str.count_matches(pattern).sum().over("document")

    frame = pl.DataFrame({"text": texts, "document": documents}).select(
        text.str.extract_groups(BEGINNING).struct.unnest(),
        close=inner.str.slice(inner.str.strip_chars_end(spaces).str.len_chars()) + ")",
        tail=text.str.slice(tree.str.len_chars()),
        indented=anywhere(r"(?:^|[\r\n])\s*\([^\r\n]*[\r\n]\s*\("),
        stepped=20 * counted(r"\([^\s()]+[ \t]*[\r\n]") > counted(r"\)[ \t]*[\r\n]+[ \t]"),
        padded=anywhere(r"\) \)\)"),
        tabs=anywhere(r"[\r\n]\t"),
        returns=anywhere(r"\r\n"),
    )
    return frame.with_columns(close=pl.when(pl.col("open").is_not_null()).then("close"))


def before(forest: Forest, widths: Ids, example: pl.DataFrame) -> pl.Series:
    """The space before the bracket of each row. `example` has a row for each graph."""
    indented, stepped, padded, tabs, returns = (
        example[name].to_numpy()[forest.trees]
        for name in ("indented", "stepped", "padded", "tabs", "returns")
    )
    margins = example["open"].str.extract(r"([^\r\n]*)$").str.len_chars().fill_null(0).to_numpy()
    parents, is_phrase = forest.parents, forest.is_phrase
    is_eldest = (parents == np.arange(len(parents)) - 1) & (parents > 0)
    follows_phrase = np.roll(forest.depths, 1) > forest.depths
    has_phrase = mask_of(parents[~forest.is_word], len(parents))[parents] & (parents > 0)
    breaks = indented & ~stepped & has_phrase & ~is_eldest
    breaks |= indented & (stepped | (parents == 0)) & (is_phrase | follows_phrase)
    columns = margins[forest.trees] + forest.over_ancestors(np.where(stepped, STEP, widths + 2))

    tab_count = columns // TAB * tabs * breaks
    spaces = np.where(breaks, columns - TAB * tab_count, 1)
    ends = pl.Series(["", "\n", "\r\n"]).gather(breaks * (1 + returns))
    space = ends + repeated("\t", tab_count) + repeated(" ", spaces)
    space = repeated(" ", padded & breaks & (is_eldest | ~follows_phrase)) + space
    return space.scatter(np.flatnonzero(run_starts(forest.trees[1:])) + 1, "")


def after(forest: Forest, example: pl.DataFrame) -> pl.Series:
    """The brackets that close after each leaf."""
    enclosing = np.maximum(forest.depths - np.roll(forest.depths, -1), 0)
    padded = example["padded"].to_numpy()[forest.trees]
    return ")" + repeated(" ", padded & (enclosing > 0)) + repeated(")", enclosing)


def repeated(character: str, counts: Ids) -> pl.Series:
    distinct, places = factorize(counts.astype(int))
    return pl.Series([character * count for count in distinct.tolist()]).gather(places)
