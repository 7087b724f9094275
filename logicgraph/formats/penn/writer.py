"""From facts to brackets. Only the trees that changed are made anew."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.errors import FileError
from logicgraph.formats.base import (
    layout_as_read,
)
from logicgraph.formats.faults import matching, refuse
from logicgraph.formats.penn import faults, spacing, styles
from logicgraph.formats.penn.documents import document
from logicgraph.formats.penn.forest import PhraseForest
from logicgraph.formats.penn.historical import ID_TAG, Dialect, dialect_of
from logicgraph.formats.penn.indices import Indices, Links
from logicgraph.formats.penn.layout import LayoutOverTrees, PennLayout
from logicgraph.formats.penn.notation import (
    EMPTY_TAG,
    escape_keeping_backslashes,
    map_strings,
    suffix,
)
from logicgraph.formats.penn.numbering import Habits, number
from logicgraph.formats.penn.reader import read_trees
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Shard


def write(shard: Shard) -> bytes:
    text: str = trees(shard).str.join("").item()
    return text.encode()


def write_apart(shard: Shard, runs: Sequence[range]) -> Iterator[bytes]:
    layout = _as_read(shard)
    texts = trees(shard, layout and replace(layout, is_file_by_file=True))
    return ("".join(texts[run.start : run.stop]).encode() for run in runs)


def confirm(shard: Shard, files: Sequence[Text]) -> None:
    """A file's name and its IDs say which leaves are words, and must not make others of them."""
    layout, dialects = _as_read(shard), list(map(dialect_of, files))
    as_read = layout.has_metadata.astype(int) + layout.is_historical if layout else [Dialect.PLAIN]
    if len({*dialects, *np.unique(as_read).tolist()}) == 1:
        return
    if len(read_trees(list(map(document, files)), dialects).words) != len(shard.words):
        cause = f"{files[0].path}: traces and words would be told apart otherwise than in the input"
        hint = "historical trees need the suffix .psd or their IDs, and others must have neither"
        raise FileError(cause, hint=hint)


def trees(shard: Shard, layout: PennLayout | None = None) -> pl.Series:
    """The text of each graph's tree, with the space around it. Other layers are left out.

    `layout` is the one that `parse` gave to these trees, if the shard has another by now.
    Trees that never had one are written a line each.
    """
    layout = layout or _as_read(shard)
    if layout:
        texts, documents = layout.texts, layout.document
        changed, reshaped = _changed_trees(shard, layout.original)
        is_joined = layout.joined_trees()
        changed, reshaped = changed | is_joined, reshaped | is_joined
    else:
        texts = pl.repeat(spacing.PLAIN, shard.graph_count, eager=True)
        documents = np.zeros(len(texts), int)
        changed = reshaped = np.ones(len(texts), bool)
    if not changed.any():
        return texts
    refuse(shard, faults.of_trees(shard), "brackets")
    forest = PhraseForest(shard, changed, _historical(shard, layout))
    example, has_nodes = spacing.examples(texts, documents), mask_of(forest.trees[1:], len(texts))
    empty = np.flatnonzero(changed & ~has_nodes)
    around = example[empty]
    texts = texts.clone().scatter(empty, around["lead"] + spacing.FAILED_PARSE + around["tail"])
    if not has_nodes.any():
        return texts
    labels, forms = _with_indices(forest, _habits(forest, layout))
    labels = labels.scatter(np.flatnonzero(_bare(forest)), "")
    made = spacing.lay_out(forest, labels, forms, example, reshaped)
    return texts.scatter(np.flatnonzero(has_nodes), made)


def _historical(shard: Shard, layout: PennLayout | None) -> Mask:
    """The graphs to write as in a `.psd` file, whose empty leaves lack `-NONE-`.

    Trees that have left their file are all written so if one has an ID, and all would be read back
    the same. One `-NONE-` among them would make words of the other empty leaves.
    """
    if layout:
        return layout.is_historical
    leaves = shard.nodes[shard.has_type(shard.nodes, "metadata")]
    has_ids = len(matching(shard, "xpos", leaves, f"^{ID_TAG}$")) > 0
    every = np.ones(shard.graph_count, bool)
    fits = has_ids and not any(len(f.graphs) for f in faults.of_notation(shard, every, every))
    return every if fits else ~every


def _bare(forest: PhraseForest) -> Mask:
    """The leaves that get no bracket of their own, since they are read back well without."""
    shard, nodes, parents = forest.shard, forest.nodes, forest.parents
    # A word that is alone in its phrase would take the label for its tag.
    has_sisters = np.bincount(parents, minlength=len(parents))[parents] > 1
    is_bare = forest.is_word & has_sisters & (shard.column("xpos")[nodes] == 0)
    is_bare &= shard.column("upos")[nodes] == 0
    if forest.is_historical.any():
        is_bare |= forest.may_lack_empty_tag & forest.is_historical[forest.trees]
    return np.asarray(is_bare & (shard.column("label")[nodes[parents]] > 0))


def _as_read(shard: Shard) -> PennLayout | None:
    """The layout of the shard's trees, if they were read from brackets."""
    layout = layout_as_read(shard)
    if isinstance(layout, LayoutOverTrees):
        return layout.trees
    return layout if isinstance(layout, PennLayout) else None


def _changed_trees(shard: Shard, original: Shard) -> tuple[Mask, Mask]:
    """The graphs whose trees are not as they were read, and those that have another shape.

    The trees that edits have touched are compared node by node in preorder, since a tree keeps
    its text if it was taken apart and put together as it was.
    """
    changes, names = Changes(original, shard), ("type", *faults.HOLDERS)
    if changes.is_untouched:
        return np.zeros(shard.graph_count, bool), np.zeros(shard.graph_count, bool)
    touched = changes.graphs(names)
    new, old = PhraseForest(shard, touched), PhraseForest(original, touched)
    new_sizes, old_sizes = (np.bincount(t.trees[1:], minlength=len(touched)) for t in (new, old))
    resized: Mask = new_sizes != old_sizes
    now, then = (np.flatnonzero(~resized[forest.trees[1:]]) + 1 for forest in (new, old))
    old_rows = scatter(now, then, len(new.nodes))

    moved = old_rows[new.parents[now]] != old.parents[then]
    differs = moved.copy()
    for new_links, old_links in zip(new.links, old.links, strict=True):
        differs |= old_rows[new_links[now]] != old_links[then]
    for name in names:
        differs |= shard.column(name)[new.nodes[now]] != original.column(name)[old.nodes[then]]
    changed, reshaped = (changes.graphs_of(new.nodes[now[rows]]) for rows in (differs, moved))
    return changed | resized, reshaped | resized


def _habits(forest: PhraseForest, layout: PennLayout | None) -> Habits:
    """How the rows of the forest were indexed when they were read, if they were."""
    if not layout:
        nothing = np.zeros(len(forest.nodes), np.int32)
        return Habits(Indices(*[nothing] * 3), Links(nothing, nothing), nothing > 0, nothing > 0)
    original = layout.as_read.original
    read = forest.nodes * (forest.nodes <= len(original.nodes))
    return Habits(
        Indices(*(column[read] for column in layout.indices)),
        Links(*(forest.rows[column[read]] for column in PhraseForest(original).links)),
        *(ways[forest.trees] for ways in styles.other_ways(layout)),
    )


def _with_indices(forest: PhraseForest, habits: Habits) -> tuple[pl.Series, pl.Series]:
    """The label or tag of each row and the form of each leaf, with their indices."""
    indices, symbols = number(forest, habits), forest.shard.symbols

    def first_of(*names: str, otherwise: str) -> Ids:
        values = np.full(len(forest.nodes), symbols.add(otherwise))
        for name in reversed(names):
            given = forest.shard.column(name)[forest.nodes]
            values = np.where(given, given, values)
        return values

    tags = np.where(
        forest.is_empty, symbols.add(EMPTY_TAG), first_of("xpos", "upos", otherwise="X")
    )
    heads = np.where(forest.is_phrase, forest.shard.column("label")[forest.nodes], tags)
    labels, forms = (
        symbols.decode(map_strings(symbols, values, escape_keeping_backslashes)).fill_null("")
        for values in (heads, first_of("form", otherwise="*"))
    )
    is_indexed = forest.is_phrase | mask_of(np.concatenate(forest.links), len(forest.nodes))
    index, gap = suffix("-", indices.label * is_indexed), suffix("=", indices.gap)
    labels += (index + gap).zip_with(pl.Series(habits.with_equals), gap + index)
    forms += suffix("-", indices.leaf)
    # The space keeps a final backslash from escaping the bracket after it.
    forms = (forms + " ").zip_with(forms.str.ends_with("\\"), forms)
    return labels, forms.scatter(np.flatnonzero(forest.is_phrase), None)
