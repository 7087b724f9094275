"""Multiword tokens as nodes, and how they follow their words.

Unfolded, a token is a node of type `token` that stands before its first word, and has a `member`
edge to each. Folded, it is a line in the layout. Its spaces are left to `spacing`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu import faults as conllu_faults
from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.tokens.forms import fitted_forms, spellings
from logicgraph.formats.tokens.layouts import conll_graphs, tokens_of, with_tokens
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    distinct_rows,
    find_rows,
    mask_of,
    run_starts,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.restating import is_stated
from logicgraph.graph.shard import GONE, Fault, Shard


def unfolded(shard: Shard) -> Shard:
    """The shard with a node for each multiword token."""
    if len(_token_nodes(shard)) or not len(tokens := tokens_of(shard)):
        return shard
    builder, (rows, words) = Builder(shard), tokens.members(shard)
    values = {name: tokens.values(name) for name in tokens.attribute_names()}
    nodes = builder.add_nodes(shard.graph[tokens.first], type="token", **values)
    builder.add_edges(nodes[rows], words, type="member")
    return builder.shard(nodes=np.insert(shard.nodes, shard.order.rank(tokens.first), nodes))


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with its multiword tokens folded, and fitted to the words that they have now."""
    if not _may_differ(before, after):
        return after
    folding = _Folding(before, after)
    if not folding.is_changed.any():
        return folding.without_nodes()
    return with_tokens(folding.without_nodes(), folding.tokens())


def faults(before: Shard, after: Shard) -> Iterator[Fault]:
    """What the rules have done to multiword tokens that no line can hold."""
    if _may_differ(before, after) and (folding := _Folding(before, after)).is_changed.any():
        yield from folding.faults()


def _token_nodes(shard: Shard) -> Ids:
    return shard.nodes[shard.has_type(shard.nodes, "token")]


def _may_differ(before: Shard, after: Shard) -> bool:
    """Whether there are tokens to fold, or to fit to words that were edited."""
    if len(_token_nodes(before)) or len(_token_nodes(after)):
        return True
    is_same = after.nodes is before.nodes and after.graph is before.graph
    is_same &= all(after.column(name) is before.column(name) for name in ("type", "form"))
    return not is_same and len(tokens_of(before)) > 0


def _member_edges(shard: Shard) -> tuple[Ids, Ids]:
    edges = shard.adjacency(("member",))
    return edges.sources, edges.targets


def _has_space(tokens: MultiwordTokens) -> Mask:
    return tokens.values("form").str.contains(r"\s").fill_null(False).to_numpy(writable=True)


class _Folding:
    """The tokens of a rewrite, with a row for each: first those of `before`, then the new ones."""

    def __init__(self, before: Shard, after: Shard) -> None:
        self.before, self.after, self.changes = before, after, Changes(before, after)
        self.old = tokens_of(before)
        self.old_rows, self.old_words = self.old.members(before)
        sources, targets = _member_edges(before)
        old_nodes = scatter(targets, sources, before.size)[self.old.first]
        made = np.setdiff1d(_token_nodes(after), _token_nodes(before))
        self.nodes = np.concatenate([old_nodes, made[conll_graphs(after)[after.graph[made]]]])
        """The node of each token, or 0 if it was not unfolded."""
        self.count = len(self.nodes)
        self.is_new = np.arange(self.count) >= len(self.old)
        self.is_node = (after.kind[self.nodes] != GONE) & after.has_type(self.nodes, "token")
        self.rows, self.words = self._members()
        """Each word that a token has now, in order, beside the row of the token."""
        self.sizes = np.bincount(self.rows, minlength=self.count)
        is_first = run_starts(self.rows)
        self.first, self.last = (
            scatter(self.rows[is_end], self.words[is_end], self.count)
            for is_end in (is_first, np.roll(is_first, -1))
        )

    def _members(self) -> tuple[Ids, Ids]:
        """The members of a node are where its edges lead, and those of a line are as they were."""
        after, is_folded = self.after, self.nodes[self.old_rows] == 0
        sources, targets = _member_edges(after)
        rows = self._rows_of(sources)
        words = np.concatenate([self.old_words[is_folded], targets[rows >= 0]])
        rows = np.concatenate([self.old_rows[is_folded], rows[rows >= 0]])
        is_word = mask_of(after.words, after.size)[words]
        rows, words = rows[is_word], words[is_word]
        order = distinct_rows([rows, after.order.rank(words)])
        return rows[order], words[order]

    def _rows_of(self, objects: Ids) -> Ids:
        """For each object, the row of the token that it is, or -1."""
        return find_rows([objects], [np.where(self.is_node, self.nodes, self.after.size)])

    @cached_property
    def _gaps(self) -> Mask:
        """For each member, whether it does not come right after the one before."""
        graphs, positions = self.after.graph[self.words], self.after.order.position(self.words)
        is_apart = (graphs != np.roll(graphs, 1)) | (positions != np.roll(positions, 1) + 1)
        gaps: Mask = is_apart & ~run_starts(self.rows)
        return gaps

    @cached_property
    def _is_reworded(self) -> Mask:
        """The tokens that have other words than they had, in another order or with other forms."""
        differs: Mask = self.sizes != np.bincount(self.old_rows, minlength=self.count)
        is_compared, was_compared = ~differs[self.rows], ~differs[self.old_rows]
        words, old_words = self.words[is_compared], self.old_words[was_compared]
        is_other = (words != old_words) | self.changes.values_differ("form", words)
        return differs | mask_of(self.rows[is_compared][is_other], self.count)

    @cached_property
    def _edits(self) -> dict[str, Ids]:
        """By attribute, the tokens in which a rule has set or unset it."""
        rows = np.flatnonzero(self.is_node)
        names = [name for name in self.changes.attributes if name != "type"] if len(rows) else []
        edits = {name: rows[is_stated(self.changes, name, self.nodes[rows])] for name in names}
        return {name: edited for name, edited in edits.items() if len(edited)}

    @cached_property
    def _stray_edges(self) -> tuple[Ids, Ids]:
        """The edges at tokens that are no plain `member` edges to words, and the tokens' rows."""
        after, is_token = self.after, mask_of(self.nodes[self.is_node], self.after.size)
        edges = after.objects[(is_token[after.source] | is_token[after.target])[after.objects]]
        sources, targets = after.source[edges], after.target[edges]
        is_member = after.has_type(edges, "member") & (after.column("label")[edges] == 0)
        # A member that has become an empty node has left its token.
        is_word = after.has_type(targets, "word") | mask_of(self.old_words, after.size)[targets]
        is_stray = ~(is_member & is_word)
        tokens = np.where(is_token[sources], sources, targets)
        return edges[is_stray], self._rows_of(tokens[is_stray])

    @cached_property
    def is_changed(self) -> Mask:
        rows = [self.rows[self._gaps], self._stray_edges[1], *self._edits.values()]
        return self.is_new | self._is_reworded | mask_of(np.concatenate(rows), self.count)

    def without_nodes(self) -> Shard:
        """`after` without the nodes of the tokens, and their edges."""
        after = self.after
        if not self.is_node.any():
            return after
        gone = mask_of(self.nodes[self.is_node], after.size)
        gone |= gone[after.source] | gone[after.target]
        kind, nodes = np.where(gone, np.int8(GONE), after.kind), after.nodes[~gone[after.nodes]]
        return replace(after, kind=kind, nodes=nodes, adjacencies={})

    def tokens(self) -> MultiwordTokens:
        """The tokens that have two words or more, side by side, in the order of the text."""
        is_broken = mask_of(self.rows[self._gaps | self._is_shared], self.count)
        rows = np.flatnonzero((self.sizes > 1) & ~is_broken)
        return self._edited[rows[np.argsort(self.after.order.rank(self.first[rows]))]]

    @cached_property
    def _is_shared(self) -> Mask:
        """For each member, whether it is in two tokens."""
        counts = np.bincount(self.words[self.sizes[self.rows] > 1], minlength=self.after.size)
        is_shared: Mask = counts[self.words] > 1
        return is_shared

    @cached_property
    def _edited(self) -> MultiwordTokens:
        """The line of every token, with its ID, its form and the attributes that rules have set."""
        columns, after = self.old.columns, self.after
        positions = scatter(self.words, after.order.position(self.words), after.size)
        line = "\t".join(NOTHING * len(columns.names))
        blank = pl.repeat(line, self.count - len(self.old), eager=True)
        cells = columns.split(pl.concat([self.old.lines, blank]))
        first, last = (pl.Series(positions[ends]) for ends in (self.first, self.last))
        cells = cells.with_columns(ID=pl.format("{}-{}", first, last))
        tokens = MultiwordTokens.of(cells, self.first, self.last, columns)
        tokens = tokens.with_values("form", *self._respelt())
        for name, rows in self._edits.items():
            tokens = tokens.with_values(name, rows, self.after.strings(name, self.nodes[rows]))
        return tokens

    def _respelt(self) -> tuple[Ids, pl.Series]:
        """The old tokens whose words have changed, and the form that each has now."""
        is_stale = self._is_reworded & ~self.is_new & (self.sizes > 1)
        old, new = [self.old_rows, self.old_words], [self.rows, self.words]
        rows = np.flatnonzero(is_stale)
        was, now = spellings(self.before, old, new, rows), spellings(self.after, new, old, rows)
        has_new_word = mask_of(self.rows[self.words >= self.before.size], self.count)[rows]
        return rows, fitted_forms(
            self.old.values("form").gather(rows), was, now, pl.Series(has_new_word)
        )

    def faults(self) -> Iterator[Fault]:
        yield from self._faults_of_members()
        yield from self._faults_of_attributes()

    def _at(self, rows: Ids, cause: str, objects: Ids | None = None) -> Fault:
        """A fault of some tokens. It names an object of each, by default its first word."""
        objects = self.first[rows] if objects is None else objects
        graphs = self.after.graph[np.where(objects, objects, self.nodes[rows])]
        return Fault(cause, graphs, (objects, self.nodes[rows]))

    def _faults_of_members(self) -> Iterator[Fault]:
        after, (edges, rows) = self.after, self._stray_edges
        cause = "a multiword token has a head, or another edge than a plain member edge to a word"
        yield self._at(rows, cause, edges)
        is_cut = self._gaps & (after.graph[self.words] != np.roll(after.graph[self.words], 1))
        for is_wrong, cause in (
            (self._is_shared, "a word is in two multiword tokens"),
            (is_cut, "a split would divide a multiword token"),
            (self._gaps & ~is_cut, "the words of a multiword token are not side by side"),
        ):
            yield self._at(self.rows[is_wrong], cause, self.words[is_wrong])
        # Deleted edges count too: a new token whose words are deleted goes like an old one.
        edges = np.flatnonzero(after.has_type(np.arange(after.size), "member"))
        is_small = np.bincount(after.source[edges], minlength=after.size)[self.nodes] < 2
        cause = "a multiword token is made of fewer than two words"
        yield self._at(np.flatnonzero(self.is_new & is_small), cause)
        if "ID" not in self.old.columns.names:
            yield self._at(np.flatnonzero(self.is_new), "the file has no column ID for a token")

    def _faults_of_attributes(self) -> Iterator[Fault]:
        after, columns = self.after, self.old.columns
        is_kept = self.is_changed & (self.sizes > 1)
        rows = np.flatnonzero(is_kept & self.is_node)
        yield self._at(
            rows[after.column("form")[self.nodes[rows]] == 0], "a multiword token has no form"
        )
        is_spaced = _has_space(self._edited)
        is_spaced[: len(self.old)] &= ~_has_space(self.old)
        yield self._at(np.flatnonzero(is_kept & is_spaced), "a multiword token holds a space")
        for name, rows in self._edits.items():
            field, values = columns.field_of(name), after.strings(name, self.nodes[rows])
            is_set = values.is_not_null().to_numpy()
            is_set = is_set & self.changes.values_differ(name, self.nodes[rows])
            if field not in columns.names:
                yield self._at(rows[is_set], f"the file has no column {field} for a token")
            elif field not in ("FORM", "MISC", *columns.others.values()):
                is_typo = values.eq_missing("Yes").to_numpy() & (name == "Typo")
                cause = f"a multiword token has {name}, and may have only a form, Typo=Yes and MISC"
                yield self._at(rows[is_set & ~is_typo], cause)
        for fault in (
            conllu_faults.of_attributes(after, self.before, columns) if self._edits else ()
        ):
            rows = self._rows_of(fault.witnesses[0])
            yield self._at(rows[(rows >= 0) & is_kept[rows]], f"in a token, {fault.cause}")
