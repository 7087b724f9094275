"""The brackets and links after a rewrite.

The mentions are read as they were, mended, and written. They are also written as they were, and
only the cells in which the two results differ are changed. So any other stays as it was spelled.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.formats.coreference import cells, chains, declarations, mistakes, nodes, spans
from logicgraph.formats.coreference.brackets import ENTITY
from logicgraph.formats.coreference.mentions import LINK_CELLS, Mentions
from logicgraph.formats.faults import at, having
from logicgraph.formats.renumbering import Line, keeps_nodes, renumbered_graphs
from logicgraph.formats.succession import successors, with_successors
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, find_rows, mask_of, repeat_numbers
from logicgraph.graph.changes import Changes
from logicgraph.graph.column import Column
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import GONE, Fault, Shard

CELLS = (ENTITY, *LINK_CELLS.values())


class _Outcome(NamedTuple):
    before: Shard
    columns: dict[str, Column]
    """Those of the `CELLS` that have to change."""
    faults: list[Fault]
    losses: list[Fault]


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with the brackets and links that its mentions now need, and without their nodes."""
    columns = _outcome(before, after).columns
    shard = replace(after, attributes={**after.attributes, **columns}) if columns else after
    if not len(found := nodes.mention_nodes(after)):
        return shard
    if not cells.has_brackets(before) and after.layout.format != "columns":
        shard = declarations.with_default(shard, after.graph[found])
    return nodes.folded(shard, found)


def faults(before: Shard, after: Shard) -> Iterator[Fault]:
    """What the rules did to mentions that cannot be mended."""
    yield from mistakes.of_declarations(before, after)
    yield from _outcome(before, after).faults


def losses(before: Shard, after: Shard, result: Shard) -> Iterator[Fault]:
    """The mentions and links that the rules have left, and that cannot stay."""
    yield from _outcome(before, after).losses


def _outcome(before: Shard, after: Shard) -> _Outcome:
    """It is worked out once for all three questions."""
    known: _Outcome | None = after.indexes.get(_Outcome)
    if known is None or known.before is not before:
        if after is before or not _is_concerned(before, after):
            return _Outcome(before, {}, [], [])
        known = after.indexes[_Outcome] = _Following(before, after).outcome()
    return known


def _is_concerned(before: Shard, after: Shard) -> bool:
    if len(nodes.mention_nodes(before)) or len(nodes.mention_nodes(after)):
        return True
    if keeps_nodes(before, after) and not set(CELLS) & set(Changes(before, after).attributes):
        return False
    return cells.has_brackets(before) or cells.has_brackets(after)


class _Following:
    """One rewrite of a shard with mentions. Masks of graphs are over those of `before`."""

    def __init__(self, before: Shard, after: Shard) -> None:
        self.before, self.after, self.changes = before, after, Changes(before, after)
        self.origins, self.line = origins(after), Line(after)
        # Rules that make the first mentions may declare their fields too.
        declaring = before if cells.has_brackets(before) else after
        self.declared = declarations.declared(declaring).head(before.graph_count)
        self.documents = declarations.documents(before)[self.origins]
        self.old_nodes, self.new_nodes = nodes.mention_nodes(before), nodes.mention_nodes(after)
        self.faults: list[Fault] = []
        self.losses: list[Fault] = []

        self.heirs, self.copies = self._copies()
        self.added = self.line.nodes[self.line.nodes >= before.size]
        is_copy = mask_of(self.copies, after.size)
        self.set_by_rules = {
            name: self.line.nodes[
                self.changes.values_differ(name, self.line.nodes) & ~is_copy[self.line.nodes]
            ]
            for name in CELLS
        }
        """For each of the `CELLS`, the words at which rules have written it themselves."""
        self.dictated = self._graphs_of(np.concatenate(list(self.set_by_rules.values())))

    def outcome(self) -> _Outcome:
        before, after = self.before, self.after
        if len(self.old_nodes) or len(self.new_nodes):
            declared = self.declared.gather(self.origins)
            self.faults += mistakes.of_nodes(self.changes, self.new_nodes, declared)
        scope, columns = self._scope(), {}
        if scope.any():
            old, new, literal, illegible = self._read(scope)
            new = self._mended(new, old)
            self.faults += mistakes.of_mentions(new, old, before, after, self.documents)
            columns = self._columns(new, old, literal, scope & ~illegible)
        faults = [fault for fault in self.faults if len(fault.graphs)]
        return _Outcome(before, columns, faults, self.losses)

    def _graphs_of(self, objects: Ids) -> Mask:
        return mask_of(self.origins[self.after.graph[objects]], self.before.graph_count)

    def _copies(self) -> tuple[Ids, Ids]:
        """For each object its heir, and the new words that have the brackets of an old one.

        The heir of a deleted word is its copy or a successor. Any other object is its own.
        """
        before, after = self.before, self.after
        old = having(before, ENTITY, Line(before).nodes)
        new = having(after, ENTITY, self.line.nodes[self.line.nodes >= before.size])
        old_keys = [before.graph[old], before.column(ENTITY)[old]]
        new_keys = [self.origins[after.graph[new]], after.column(ENTITY)[new]]
        is_gone = after.kind[old] == GONE
        gone_keys, heirs = [key[is_gone] for key in old_keys], np.arange(after.size)
        olds, news = successors(before, after)
        is_replaced = after.kind[olds] == GONE
        heirs[olds[is_replaced]] = news[is_replaced]
        # Of several deleted words with the same brackets, the nth has the nth copy.
        copy = find_rows(*([*keys, repeat_numbers(keys)] for keys in (gone_keys, new_keys)))
        heirs[old[is_gone][copy >= 0]] = new[copy[copy >= 0]]
        return heirs, new[find_rows(new_keys, old_keys) >= 0]

    def _edited_objects(self) -> Ids:
        """The mentions and their edges that rules changed, other than by deleting a word."""
        if not len(self.old_nodes) and not len(self.new_nodes):
            return NO_IDS
        after, objects = self.after, np.flatnonzero(self.changes.objects())
        is_mention = mask_of(np.append(self.old_nodes, self.new_nodes), after.size)
        sources, targets = after.source[objects], after.target[objects]
        is_link = after.has_type(objects, *LINK_CELLS)  # its antecedent may be anywhere
        has_ends = (after.graph[sources] == after.graph[targets]) | is_link
        has_ends &= after.kind[targets] != GONE
        return objects.compress(is_mention[objects] | (is_mention[sources] & has_ends))

    def _scope(self) -> Mask:
        """The graphs that changed, and their whole documents if chains or links may have."""
        edited = self._graphs_of(self._edited_objects())
        changed = renumbered_graphs(self.before, self.after) | self.dictated | edited
        cause = "rules change both the brackets of a sentence and its mentions"
        set_cells = np.concatenate(list(self.set_by_rules.values()))
        is_both = edited[self.origins[self.after.graph[set_cells]]]
        self.faults.append(at(self.after, set_cells[is_both], cause))
        has_links = any(len(self.before.column(name).distinct) for name in LINK_CELLS.values())
        documents = self.documents[: self.before.graph_count]
        return changed | np.isin(documents, documents[changed if has_links else edited])

    def _read(self, scope: Mask) -> tuple[Mentions, Mentions, Mask, Mask]:
        """The mentions before and after, not yet mended; the literal and the illegible graphs.

        Cells that rules have set are read in the old order of the words, so that they follow like
        any other. If they fit only the new order, they are taken literally.
        """
        before, after = self.before, self.after
        as_nodes = scope & ~self.dictated & bool(len(self.old_nodes))
        has_new_cells = self._graphs_of(np.intersect1d(self.set_by_rules[ENTITY], self.added))
        as_cells = scope & ~as_nodes & ~has_new_cells
        replayed, wrong = cells.read(self._with_set_cells(), as_cells, self.declared, after.size)
        misfit = mask_of(before.graph[wrong], before.graph_count)
        literal, illegible = has_new_cells | (misfit & self.dictated), misfit & ~self.dictated
        olds, news = [replayed], [replayed]
        if len(self.old_nodes) or len(self.new_nodes):
            old_nodes = self.old_nodes[as_nodes[before.graph[self.old_nodes]]]
            olds.append(nodes.read(before, old_nodes, self.declared))
            news.append(self._of_nodes(scope & ~self.dictated, olds[-1]))
        if literal.any():
            mentions, broken = self._literal(literal, after.size + len(replayed.fields))
            news.append(mentions)
            illegible |= broken
        return Mentions.together(olds), Mentions.together(news), literal, illegible

    def _with_set_cells(self) -> Shard:
        """`before`, with the cells that rules have written."""
        columns = {
            name: self.before.column(name).written(words, self.after.column(name)[words])
            for name, words in self.set_by_rules.items()
            if len(words)
        }
        attributes = self.before.attributes
        return replace(self.before, attributes={**attributes, **columns} if columns else attributes)

    def _of_nodes(self, graphs: Mask, old: Mentions) -> Mentions:
        """The mentions that rules have left, still with the words that went or were split off."""
        after = self.after
        found = self.new_nodes[graphs[self.origins[after.graph[self.new_nodes]]]]
        new = nodes.read(after, found, self.declared.gather(self.origins))
        owners, words = old.pairs()
        is_cut_off = (after.kind[words] == GONE) | (after.graph[words] != after.graph[owners])
        cut_off = old.members.filter(is_cut_off & mask_of(found, after.size)[owners])
        return replace(new, members=new.members.vstack(cut_off))

    def _literal(self, graphs: Mask, start: int) -> tuple[Mentions, Mask]:
        """The mentions in the cells as rules left them, and the graphs where they do not match."""
        before, after = self.before, self.after
        column = after.column(ENTITY).written(self.copies, np.zeros_like(self.copies))
        shard = replace(after, attributes={**after.attributes, ENTITY: column})
        declared = self.declared.gather(self.origins)
        mentions, wrong = cells.read(shard, graphs[self.origins], declared, start)
        wrong_before = cells.read(before, graphs, self.declared, 0)[1]
        was_wrong = mask_of(before.graph[wrong_before], before.graph_count)
        is_new = ~was_wrong[self.origins[after.graph[wrong]]]
        self.faults.append(at(after, wrong[is_new], f"the brackets in {ENTITY} do not match"))
        return mentions, self._graphs_of(wrong)

    def _mended(self, left: Mentions, old: Mentions) -> Mentions:
        """The mentions that the rules have `left`, fitted to the words that there are now."""
        before, after, edited = self.before, self.after, self._edited_objects()
        reshaped = np.unique(after.source[edited[after.has_type(edited, "mention")]])
        owners, words = with_successors(before, after, *left.pairs())
        new = left.with_members(*self.line.in_order(owners, self.heirs[words]))
        wordless = left.members.join(new.fields, "mention", "anti")["mention"].unique()
        new = spans.in_one_sentence(new, old, after)
        new = spans.with_gaps_closed(new, old, before, after)
        if after.layout.format == "columns":
            new, reshaped = self._without_gaps(new, reshaped)
        twins = spans.twins(new, old, reshaped)
        wanted = twins.filter("is_wanted")["mention"]
        self.faults.append(mistakes.at_mentions(new, wanted, after, "two mentions have one span"))
        new = new.only(new.fields.join(twins, "mention", "anti")["mention"])
        new = spans.recounted(new, old, after, self.heirs)
        new = chains.with_shared_fields(new, old, self.documents)
        new = chains.with_links_followed(new, old, self.documents)
        for cause, numbers in (
            ("mentions whose words are all gone", wordless),
            ("mentions that came to have the words of another", twins["mention"]),
            ("links that lost a mention or an antecedent", chains.lost_links(left, new)),
        ):
            self.losses.append(at(after, left.first_nodes(numbers), cause))
        return new

    def _without_gaps(self, new: Mentions, reshaped: Ids) -> tuple[Mentions, Ids]:
        """In CoNLL-2012, a mention whose words have moved apart takes in those between.

        It then counts among the `reshaped`, which may not displace another.
        """
        parted = new.stretches(self.line).filter(part=2)["mention"]
        wrong = parted.filter(parted.is_in(reshaped.tolist()))
        cause = "a mention has a gap, which a column file cannot hold"
        self.faults.append(mistakes.at_mentions(new, wrong, self.after, cause))
        everywhere = np.ones(len(self.line.nodes), bool)
        closed = new.with_members(*self.line.closed(*new.pairs(), everywhere))
        return closed, np.append(reshaped, parted.to_numpy())

    def _columns(
        self, new: Mentions, old: Mentions, literal: Mask, scope: Mask
    ) -> dict[str, Column]:
        after, words = self.after, self.line.within(scope[self.origins])
        was, now = cells.written(old, self.before), cells.written(new, after)
        graphs, columns = self.origins[after.graph[words]], {}
        is_copy = mask_of(self.copies, after.size)[words]
        for name in CELLS:
            values = now[name][words]
            is_stale = (values != was[name][words]) | is_copy
            if name == ENTITY:
                is_stale &= ~literal[graphs] | is_copy
            else:  # a link goes with a mention whose bracket a rule has taken away
                is_set = mask_of(self.set_by_rules[name], after.size)[words]
                is_stale |= self.dictated[graphs] & ~is_set
            is_stale &= values != after.column(name)[words]
            if is_stale.any():
                columns[name] = after.column(name).written(words[is_stale], values[is_stale])
        return columns
