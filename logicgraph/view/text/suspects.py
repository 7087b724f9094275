"""The suspects of an audit, as a table and as text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from logicgraph.auditing.words import Words
from logicgraph.graph.arrays import Ids, Mask, ranges
from logicgraph.view.names import Names, join_words
from logicgraph.view.text.terminal import CONTROL_CHARACTERS, Palette

SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["sent_id", "id", "form", "field", "has", "suggested"], pl.String()),
        "confidence": pl.Float64(),
        "also": pl.String(),
        "text": pl.String(),
        "context": pl.String(),
        "support": pl.Int64(),
        "cases": pl.Int64(),
        "examples": pl.String(),
        "file": pl.String(),
        "line": pl.Int64(),
    }
)
EMPTY = pl.DataFrame(
    schema={
        **SCHEMA,
        "examples": pl.List(pl.String),
        "old_head": pl.String,
        "new_head": pl.String,
    }
)
"""Until it is `flat`, a table has lists of examples, and the captions of heads."""
REACH = 10
"""The words that are shown on either side of a marked one."""
WORDING = {
    "previous": "previous word",
    "next": "next word",
    "before": "word before the subtree",
    "after": "word after the subtree",
    "first": "first dependent",
    "last": "last dependent",
    "left_sister": "left sister",
    "right_sister": "right sister",
    "lexeme": "lemma",
    "prefix": "first 2 letters",
    "suffix1": "last letter",
    **{f"suffix{length}": f"last {length} letters" for length in (2, 3, 4)},
    "other_feats": "other feats",
    "dependents": "labels of dependents",
    "sisters": "labels of sisters",
    "side": "side of the head",
    "gap": "distance of the subtree",
    "namesakes": "number of sisters with the label",
    "branching": "side of the head's head",
}
"""The columns of contexts, where people would not understand their names."""


def table_of(suspects: pl.DataFrame, words: Words, names: Names) -> pl.DataFrame:
    """The suspects of one part in the columns of `EMPTY`."""
    subjects, fields = suspects["word"].to_numpy(), suspects["field"]
    is_syntactic = fields.is_in(["head", "deprel"]).to_numpy()
    cells = {name: words.strings(name, subjects) for name in ("lemma", "upos", "xpos", "feats")}
    cells["deprel"] = words.strings("label", subjects)
    cells["head"] = words.ids.gather(words.head[subjects])

    examples = suspects.with_row_index().select("index", "examples").explode("examples")
    owners, models = (column.to_numpy() for column in examples)
    quoted = names.sentences(words.sentence[models]) + "  "
    quoted += _excerpts(words, models, is_syntactic[owners])
    lists = examples.with_columns(examples=quoted).group_by("index", maintain_order=True).all()

    contexts = suspects["context"].unique()
    return suspects.with_columns(
        *names.places(words.sentence[subjects]),
        sent_id=names.sentences(words.sentence[subjects]),
        id=words.ids.gather(subjects),
        form=words.strings("form", subjects),
        has=pl.coalesce(pl.when(field=name).then(pl.lit(cell)) for name, cell in cells.items()),
        text=_excerpts(words, subjects, is_syntactic),
        examples=lists["examples"],
        context=pl.col("context").replace_strict({name: _in_words(name) for name in contexts}),
        old_head=_captions(words, words.head[subjects]),
        new_head=_captions(words, suspects["value"].to_numpy() * (fields == "head").to_numpy()),
    ).select(EMPTY.columns)


def flat(table: pl.DataFrame) -> pl.DataFrame:
    """The table with the examples of each suspect in one cell."""
    cells = pl.col("examples").list.join(" ‖ "), pl.col("confidence").round(3)
    return table.with_columns(cells).select(*SCHEMA)


def _in_words(context: str) -> str:
    """The name of a context for people.

    >>> _in_words("word head.lexeme first.label previous.word suffix3")
    "word, head's lemma, first dependent's label, previous word, last 3 letters"
    """
    paths = (column.removesuffix(".word").split(".") for column in context.split())
    return ", ".join("'s ".join(WORDING.get(step, step) for step in path) for path in paths)


def _captions(words: Words, numbers: Ids) -> pl.Series:
    return words.strings("form", numbers) + "/" + words.ids.gather(numbers)


def _excerpts(words: Words, marked: Ids, with_head: Mask) -> pl.Series:
    """The words around each marked one, like `… {sat} on the [mat] .`, where `sat` is its head."""
    heads = words.head[marked] * with_head
    sentences = words.sentence[marked]
    first, stop = (np.searchsorted(words.sentence, sentences, side) for side in ("left", "right"))
    start, end = np.maximum(first, marked - REACH), np.minimum(stop, marked + REACH + 1)
    owners, shown = ranges(start, end - start)
    forms = words.strings("form", shown).fill_null("_")
    for chosen, (opening, closing) in (heads, "{}"), (marked, "[]"):
        places = np.flatnonzero(shown == chosen[owners])
        forms = forms.scatter(places, opening + forms.gather(places) + closing)
    far_head = "{" + pl.lit(words.strings("form", heads)) + "}"
    parts = [
        pl.when(pl.lit((heads > 0) & (heads < start))).then(far_head),
        pl.when(pl.lit(start > first)).then(pl.lit("…")),
        pl.lit(join_words(forms, owners, len(marked))),
        pl.when(pl.lit(end < stop)).then(pl.lit("…")),
        pl.when(pl.lit(heads >= end)).then(far_head),
    ]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()


def listing(table: pl.DataFrame, palette: Palette) -> Iterator[bytes]:
    """A paragraph for each suspect."""
    table = table.with_columns(
        pl.col(pl.String).fill_null("_").str.replace_all(CONTROL_CHARACTERS, "\ufffd"),
        pl.col("examples").list.eval(pl.element().str.replace_all(CONTROL_CHARACTERS, "\ufffd")),
    )
    for number, suspect in enumerate(table.iter_rows(named=True)):
        yield ("\n" * (number > 0) + "\n".join(_lines(suspect, palette)) + "\n").encode()


def _lines(suspect: dict[str, Any], palette: Palette) -> Iterator[str]:
    has, suggested = suspect["has"], suspect["suggested"]
    if suspect["field"] == "feats":
        has, suggested = _items_beyond(has, suggested), _items_beyond(suggested, has)
    if suspect["field"] == "head":
        has, suggested = suspect["old_head"], suspect["new_head"]
    yield "{}  {}/{}  {} {} -> {}  ({:.2f}){}".format(
        palette.paint_one(suspect["sent_id"], "dim"),
        palette.paint_one(suspect["form"], "marked"),
        suspect["id"],
        suspect["field"],
        palette.paint_one(has, "red"),
        palette.paint_one(suggested, "green"),
        suspect["confidence"],
        "" if suspect["also"] == "_" else f"  also: {suspect['also']}",
    )
    yield f"  {suspect['text']}"
    alike = f"with the same {suspect['context']}" if suspect["context"] else "in the corpus"
    yield palette.paint_one(
        f"  as in {suspect['support']:,} of {suspect['cases']:,} {alike}:", "cyan"
    )
    yield from (f"    {example}" for example in suspect["examples"])


def _items_beyond(cell: str, other: str) -> str:
    """The items of FEATS that the other cell lacks.

    >>> _items_beyond("Case=Nom|Number=Sing", "Case=Nom"), _items_beyond("Case=Nom", "Case=Nom")
    ('Number=Sing', '_')
    """
    return "|".join(item for item in cell.split("|") if item not in other.split("|")) or "_"
