"""`# text` and the marks of spacing follow the tokens of a sentence, and each other.

The old text is cut into what stands for each token, and the *gaps* between. A gap has its white
space and its marks. The new text is put together from those pieces: two tokens that were
neighbours keep their gap, and `typography` chooses one for any others.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import PLAIN_ATTRIBUTES
from logicgraph.formats.faults import at, having
from logicgraph.formats.tokens.alignment import Aligned, aligned
from logicgraph.formats.tokens.layouts import conll_graphs, retokenized, tokens_of, with_tokens
from logicgraph.formats.tokens.marks import (
    MARKS,
    SPACE_AFTER,
    SPACES_AFTER,
    SPACES_BEFORE,
    TEXT,
    marked_gaps,
)
from logicgraph.formats.tokens.pairing import GLUE, SPACE, UNKNOWN, Pairing
from logicgraph.formats.tokens.spelling import Spelling, misfits
from logicgraph.formats.tokens.strays import without_stray_marks
from logicgraph.formats.tokens.surface import Surface, joined
from logicgraph.formats.tokens.typography import Typesetter
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    find_rows,
    mask_of,
    run_starts,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.restating import is_stated
from logicgraph.graph.sentences import origins, with_meta
from logicgraph.graph.shard import Fault, Shard

LEAST_LIKENESS = 1 / 3
"""A text with less in common with its tokens is something else, and is left as it is."""
NEW_GAPS = pl.DataFrame(
    {TEXT: ["", " "], SPACE_AFTER: ["No", None], SPACES_AFTER: None, SPACES_BEFORE: None}
).cast(pl.String)
"""The gaps `GLUE` and `SPACE`, which are the last rows of a table of gaps."""


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with its texts and marks in line with its tokens, which must have been folded."""
    changes = Changes(before, after)
    if changes.is_untouched and after.layout is before.layout:
        return after
    is_stale = _stale_sentences(changes)
    if is_stale.any() and "FORM" in tokens_of(before).columns.names:
        after = _Respacing(before, after, is_stale).shard()
    return without_stray_marks(before, after)


def faults(before: Shard, after: Shard) -> Iterator[Fault]:
    """The marks that rules have set and that mean nothing, and their texts that do not fit."""
    changes = Changes(before, after)
    if SPACE_AFTER in changes.attributes:
        nodes = having(after, SPACE_AFTER, after.nodes)
        nodes = nodes[changes.values_differ(SPACE_AFTER, nodes)]
        nodes = nodes[after.column(SPACE_AFTER)[nodes] != after.symbols.find("No")]
        nodes = nodes[conll_graphs(after)[after.graph[nodes]]] if len(nodes) else nodes
        yield at(after, nodes, "SpaceAfter has another value than No: unset it for a space")
    if TEXT in after.comments and "FORM" in tokens_of(before).columns.names:
        has_text = before.comment(TEXT).is_not_null().to_numpy() & conll_graphs(before)
        is_edited = _has_edited_text(before, after) & has_text[origins(after)]
        if is_edited.any() and len(words := misfits(followed(before, after), is_edited)):
            did_fit = ~mask_of(before.graph[misfits(before, has_text)], before.graph_count)
            words = words[did_fit[origins(after)[after.graph[words]]]]
            yield at(after, words, "the comment text does not fit the tokens and their SpaceAfter")


def _stale_sentences(changes: Changes) -> Mask:
    """The graphs of `before` that are still there, with other tokens, marks or text."""
    before, after = changes.before, changes.after
    differs = mask_of(before.words, after.size) != mask_of(after.words, after.size)
    for name in {"form", *MARKS} & set(changes.attributes):
        differs[after.words] |= changes.values_differ(name, after.words)
    differs[changes.displaced_words()] = True
    differs[retokenized(before, after)] = True
    is_stale = changes.graphs_of(differs) | changes.split()
    if TEXT in after.comments:
        is_stale |= changes.comments_differ(TEXT)
    if not is_stale.any():
        return is_stale[: before.graph_count]
    sources, count = origins(after), before.graph_count
    has_words = mask_of(sources[after.graph[after.words]], count)
    has_words &= mask_of(before.graph[before.words], count)
    return mask_of(sources[is_stale], count) & has_words & conll_graphs(before)


def _has_edited_text(before: Shard, after: Shard) -> Mask:
    """For each graph of `after`, whether a rule has set or unset its text."""
    old = before.comment(TEXT).gather(origins(after))
    return old.ne_missing(after.comment(TEXT)).to_numpy()


class _Respacing:
    """The tokens of some sentences in two versions. A split sentence still counts as one."""

    def __init__(self, before: Shard, after: Shard, is_stale: Mask) -> None:
        self.before, self.after, self.changes = before, after, Changes(before, after)
        self.graphs, self.old = np.flatnonzero(is_stale), Surface.of(before, is_stale)
        self._has_edited_text = _has_edited_text(before, after)
        sources, words = origins(after), after.words
        words = words[is_stale[sources[after.graph[words]]]]
        if after.grouping:
            places = np.argsort(after.grouping.sequence)
            words = words[np.argsort(places[after.graph[words]], kind="stable")]
        self.new = Surface(after, words, self.old.sentence_of_graph[sources])
        self.pairing = Pairing(self.old, self.new)

    def shard(self) -> Shard:
        gaps = self._with_edited_marks(self._gaps[self._chosen_gaps()])
        return self._with_texts(self._with_marks(gaps), gaps[TEXT])

    @cached_property
    def _old_texts(self) -> pl.Series:
        return self.before.comment(TEXT).gather(self.graphs)

    @cached_property
    def _old_marks(self) -> pl.DataFrame:
        """The marks of the gap after each old token."""
        marks = {name: self.old.values(name) for name in MARKS}
        following = marks[SPACES_BEFORE].shift(-1).scatter(np.flatnonzero(self.old.is_last), None)
        return pl.DataFrame(marks | {SPACES_BEFORE: following})

    @cached_property
    def _pieces(self) -> Aligned:
        """The old texts, with the `likeness` that they had.

        A sentence that has none, or one that is not about its words, has what its marks give.
        """
        old, texts = self.old, self._old_texts
        if not texts.has_nulls():
            pieces = aligned(texts, old.forms, old.sentences)
            if (pieces.likeness >= LEAST_LIKENESS).all():
                return pieces
        marked = joined(old.forms + marked_gaps(self._old_marks), old.sentences)
        likeness = aligned(texts := texts.fill_null(marked), old.forms, old.sentences).likeness
        texts = texts.zip_with(pl.Series(likeness >= LEAST_LIKENESS), marked)
        return aligned(texts, old.forms, old.sentences)._replace(likeness=likeness)

    @cached_property
    def _gaps(self) -> pl.DataFrame:
        """The `TEXT` and the `MARKS` of the gap after each old token, and the `NEW_GAPS`."""
        old = self._old_marks.select(self._pieces.gaps.alias(TEXT), *MARKS)
        return pl.concat([old, NEW_GAPS])

    def _chosen_gaps(self) -> Ids:
        """The row in `_gaps` for the gap after each new token."""
        gaps = self.pairing.kept_gaps()
        if (gaps == UNKNOWN).any():
            gaps = np.where(
                gaps == UNKNOWN, Typesetter(self.pairing, self._pieces.gaps).chosen(), gaps
            )
        return self._as_in_edited_texts(gaps)

    def _as_in_edited_texts(self, gaps: Ids) -> Ids:
        """Where a rule has set a text that the tokens spell, that decides."""
        graphs, texts = self.after.graph[self.new.first], self.after.comment(TEXT)
        tokens = np.flatnonzero((self._has_edited_text & texts.is_not_null().to_numpy())[graphs])
        if not len(tokens):
            return gaps
        is_first = run_starts(graphs[tokens])
        parts, texts = np.cumsum(is_first) - 1, texts.gather(graphs[tokens[is_first]])
        spelling = Spelling(texts, self.new.forms.gather(tokens), parts)
        differs = (spelling.gaps != self._gaps[TEXT].gather(gaps[tokens])).fill_null(False)
        rows = np.flatnonzero(differs.to_numpy() & spelling.is_spelt)
        gaps[tokens[rows]] = np.where((spelling.gaps.gather(rows) == "").to_numpy(), GLUE, SPACE)
        return gaps

    def _edits(self, name: str) -> tuple[Mask, pl.Series]:
        """The new tokens for which a rule has set or unset a mark, and the values.

        That of a multiword token may also have been set on the word at that end.
        """
        after, new = self.after, self.new
        holders = new.first if name == SPACES_BEFORE else new.last
        if name not in self.changes.attributes:
            return np.zeros(len(holders), bool), after.strings(name, 0 * holders)
        edges = np.flatnonzero(after.has_type(np.arange(after.size), "member"))
        nodes = scatter(after.target[edges], after.source[edges], after.size)[new.first]
        is_on_node = (new.rows >= 0) & is_stated(self.changes, name, nodes)
        holders = np.where(is_on_node, nodes, holders)
        is_edited = is_stated(self.changes, name, holders) & ~self._is_copy[holders]
        # It says nothing that a new node has no mark, or a word within a token.
        can_unset = (holders < self.before.size) & ((new.rows < 0) | is_on_node)
        is_edited &= can_unset | (after.column(name)[holders] > 0)
        return is_edited, after.strings(name, holders)

    @cached_property
    def _is_copy(self) -> Mask:
        """The added words that are just like an old one, whose marks are those of another place."""
        before, after, old = self.before, self.after, self.old.words
        added = self.new.words[self.new.words >= before.size]
        names = (*PLAIN_ATTRIBUTES, *MARKS) if len(added) else ()
        found = find_rows(
            [origins(after)[after.graph[added]], *(after.column(name)[added] for name in names)],
            [before.graph[old], *(before.column(name)[old] for name in names)],
        )
        return mask_of(added[found >= 0], after.size)

    def _with_edited_marks(self, gaps: pl.DataFrame) -> pl.DataFrame:
        """The gaps as rules have marked them. Another mark that says otherwise gives way."""
        is_marked = pl.Series(self._is_marked[self.new.sentences])
        gaps = gaps.with_columns(pl.when(is_marked).then(SPACE_AFTER))
        if set(MARKS).isdisjoint(self.changes.attributes):
            return gaps
        is_set = {}
        for name in MARKS:
            is_edited, values = self._edits(name)
            if name == SPACES_BEFORE:
                is_edited, values = np.roll(is_edited & ~self.new.is_first, -1), values.shift(-1)
            is_set[name] = pl.Series(is_edited)
            gaps = gaps.with_columns(values.zip_with(is_set[name], gaps[name]).alias(name))
        is_glued = is_set[SPACE_AFTER] & gaps[SPACE_AFTER].is_not_null()
        widened = (is_set[name] & gaps[name].ne("").fill_null(False) for name in MARKS[1:])
        is_widened = pl.any_horizontal(widened) & ~is_glued
        is_emptied = is_set[SPACES_AFTER] & gaps[SPACES_AFTER].eq_missing("") & ~is_widened
        gaps = gaps.with_columns(
            pl.when(is_emptied)
            .then(pl.lit("No"))
            .when(~is_widened)
            .then(SPACE_AFTER)
            .alias(SPACE_AFTER),
            *(pl.when(~is_glued).then(name) for name in MARKS[1:]),
        )
        # Where `SpaceAfter` is only brought in line with the text, that keeps its own spaces.
        is_stale = is_set[SPACE_AFTER] & (is_glued | (gaps[TEXT] == ""))
        is_stale = is_stale | is_set[SPACES_AFTER] | is_set[SPACES_BEFORE]
        return gaps.with_columns(marked_gaps(gaps).zip_with(is_stale, gaps[TEXT]).alias(TEXT))

    @cached_property
    def _is_marked(self) -> Mask:
        """The sentences that use `SpaceAfter`: they have it, or a text that has not needed it."""
        old, new, texts = self.old, self.new, self.after.comment(TEXT)
        is_glued = (self._pieces.gaps == "").to_numpy() & ~old.is_last
        has_text = new.in_sentence(texts.is_not_null().to_numpy()[self.after.graph[new.first]])
        has_marks = old.in_sentence(self._old_marks[SPACE_AFTER].is_not_null().to_numpy())
        return has_marks | (has_text & ~old.in_sentence(is_glued))

    def _with_marks(self, gaps: pl.DataFrame) -> Shard:
        """`after` with the marks of the gaps on its tokens, and none on the words within them."""
        after, new, builder = self.after, self.new, Builder(self.after)
        tokens, is_word = new.multiword, new.rows < 0
        if "MISC" not in tokens.columns.names:
            return after
        members = new.words[new.multiword_rows >= 0]
        was_member = mask_of(self.old.words[self.old.multiword_rows >= 0], after.size)[members]
        for name in MARKS:
            values = self._spaces_before(gaps) if name == SPACES_BEFORE else gaps[name]
            differs = values.ne_missing(new.values(name)).to_numpy()
            if len(rows := np.flatnonzero(differs & is_word)):
                builder.write(name, new.first[rows], after.symbols.encode(values.gather(rows)))
            rows = np.flatnonzero(differs & ~is_word)
            tokens = tokens.with_values(name, new.rows[rows], values.gather(rows))
            inner = members[~was_member | self.changes.values_differ(name, members)]
            if len(marked := having(after, name, inner)):
                builder.write(name, marked, np.zeros_like(marked))
        result = builder.shard()
        return result if tokens is new.multiword else with_tokens(result, tokens)

    def _spaces_before(self, gaps: pl.DataFrame) -> pl.Series:
        """The `SpacesBefore` of each new token. That of a sentence stays at its beginning."""
        firsts, (is_edited, values) = np.flatnonzero(self.new.is_first), self._edits(SPACES_BEFORE)
        leading = self.old.values(SPACES_BEFORE).filter(self.old.is_first)
        leading = values.gather(firsts).zip_with(pl.Series(is_edited[firsts]), leading)
        return gaps[SPACES_BEFORE].shift(1).scatter(firsts, leading)

    def _with_texts(self, shard: Shard, gaps: pl.Series) -> Shard:
        """The shard with a new text for each graph that had one, unless a rule has set that."""
        new, pieces, pairing = self.new, self._pieces, self.pairing
        spellings = pieces.spellings.gather(pairing.heads).zip_with(
            pl.Series(pairing.is_same), new.forms
        )
        is_heir = (pairing.tails >= 0) & np.roll(run_starts(pairing.tails), -1)
        surplus = pieces.surplus.gather(pairing.tails).scatter(np.flatnonzero(~is_heir), "")
        leads = pieces.leads.gather(new.sentences).scatter(np.flatnonzero(~new.is_first), "")
        parts = leads + spellings + surplus + gaps
        graphs = shard.graph[new.first]
        texts, graphs = joined(parts, graphs).str.strip_chars(), graphs[run_starts(graphs)]
        is_wanted = shard.comment(TEXT).is_not_null().to_numpy() & ~self._has_edited_text
        is_wanted[graphs] &= pieces.likeness[new.sentence_of_graph[graphs]] >= LEAST_LIKENESS
        return with_meta(shard, TEXT, graphs[is_wanted[graphs]], texts.filter(is_wanted[graphs]))
