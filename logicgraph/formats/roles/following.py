"""Predicates, roles and names after a rewrite: each stands for the words that it stood for.

A role without `start` and `end` stands for its node, and needs nothing while that is there.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.formats.faults import at
from logicgraph.formats.renumbering import Line, keeps_nodes, renumbered_graphs
from logicgraph.formats.roles import layer, names
from logicgraph.formats.succession import with_successors
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
    depths,
    distinct_rows,
    find_rows,
    join_rows,
    mask_of,
    nearest,
    run_starts,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import EDGE, GONE, Fault, Shard
from logicgraph.graph.symbols import UNKNOWN

ENDS = ("start", "end")
OF_ALL_PIECES = ("chain", "rank", "preposition")


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with the layer of roles fitted to its words and phrases."""
    after = names.followed(before, after)
    if before.symbols.find("predicate") == UNKNOWN or keeps_nodes(before, after):
        return after
    targets = before.adjacency(("target",))
    bereft = targets.sources[after.kind[targets.targets] == GONE]
    bereft = bereft[after.adjacency(("target",)).outgoing.degree(bereft) == 0]
    after = layer.without(after, bereft) if len(bereft) else after

    changed = renumbered_graphs(before, after)
    changed[before.graph[before.nodes[after.kind[before.nodes] == GONE]]] = True
    table = layer.edge_table(before, ("role", "link", "part"))
    edges, predicates, nodes = (table[name].to_numpy() for name in ("edge", "predicate", "node"))
    table = table.with_columns(
        is_orphan=(after.kind[edges] == GONE) & (after.kind[after.target[edges]] == GONE),
        has_ends=np.any([before.column(name)[edges] > 0 for name in ENDS], axis=0),
        is_on_head=~before.has_type(nodes, "phrase") & (before.parents[nodes] == 0),
    ).filter(changed[before.graph[edges]] & (after.kind[predicates] != GONE))
    parts, table = table.filter(type="part"), table.filter(pl.col("type") != "part")
    is_on_head = pl.col("is_on_head") & ~pl.col("has_ends")
    after = _on_other_heads(before, after, table.filter("is_orphan", is_on_head))
    is_there = pl.Series(after.kind[table["edge"].to_numpy()] != GONE)
    stretches = table.filter(~is_on_head, pl.col("is_orphan") | (pl.col("has_ends") & is_there))
    after = _Stretches(before, after, stretches, parts).shard() if len(stretches) else after
    return _with_first_pieces(after, table.filter(type="role"))


def losses(before: Shard, after: Shard, result: Shard) -> Iterator[Fault]:
    """The predicates, names and roles that the rules have not deleted, and the result lacks."""
    if keeps_nodes(before, after):
        return
    nodes = after.nodes[result.kind[after.nodes] == GONE]
    for kind, noun in ("predicate", "predicates"), ("entity", "named entities"):
        yield at(after, nodes[after.has_type(nodes, kind)], f"{noun} whose words are all gone")
    roles = before.adjacency(("role",)).edges
    roles = roles[(result.kind[roles] == GONE) & (after.kind[after.source[roles]] != GONE)]
    roles = roles[~_are_replaced(before, after, roles)] if len(roles) else roles
    has_predicate = result.kind[after.source[roles]] != GONE
    yield at(after, roles[has_predicate], "roles whose words are all gone")
    yield at(after, roles[~has_predicate], "roles that went with their predicate")


def _with_first_pieces(after: Shard, roles: pl.DataFrame) -> Shard:
    """Where a `C-ARG1` has come to be the first piece, it is the `ARG1`, and that is a `C-ARG1`."""
    is_later = pl.col("label").str.starts_with("C-")
    base = pl.col("label").str.strip_prefix("C-")
    roles = roles.with_columns(base=base).sort("start")
    key = "predicate", "base"
    roles = roles.filter(is_later.any().over(key), ~is_later.first().over(key))
    roles = roles.with_columns(was_first=pl.struct(key).is_first_distinct())
    if roles.is_empty():
        return after
    now = layer.edge_table(after, ("role",)).join(roles, ["edge", "label"], suffix=" before")
    now = now.sort("start").filter(is_later.first().over(key))
    is_first = pl.struct(key).is_first_distinct()
    now = now.with_columns(label=pl.when(is_first).then(base).otherwise("C-" + base))
    now = now.filter(is_first | pl.col("was_first"))
    if now.is_empty():
        return after
    builder = Builder(after)
    builder.write("label", now["edge"].to_numpy(), now["label"])
    return builder.shard()


def _on_other_heads(before: Shard, after: Shard, roles: pl.DataFrame) -> Shard:
    """A role whose head word is gone moves to the highest and largest of its dependents."""
    if roles.is_empty():
        return after
    edges, predicates, nodes = (roles[name].to_numpy() for name in ("edge", "predicate", "node"))
    is_gone = after.kind[: before.size] == GONE
    # From each word that is left, up through deleted words to each that bore a role.
    above = np.where(is_gone[before.heads], before.heads, 0)
    bearer = nearest(above, mask_of(nodes, before.size))[above]
    words = before.words[~is_gone[before.words]]
    words = words[~before.strings("form", words).str.contains(r"^\W+$").fill_null(False).to_numpy()]
    all_words, all_bearers, bearers = list[Ids](), list[Ids](), bearer[words]
    while len(words := words[bearers > 0]):
        all_words.append(words)
        all_bearers.append(bearers[bearers > 0])
        bearers = bearer[all_bearers[-1]]
    rows, found = join_rows([nodes], [concatenate(all_bearers)])
    heirs = concatenate(all_words)[found]

    taken = after.adjacency(("target", "cotarget", "role"))
    is_free = find_rows([predicates[rows], heirs], [taken.sources, taken.targets]) < 0
    is_free &= after.graph[heirs] == after.graph[predicates[rows]]
    is_free &= ~_are_replaced(before, after, edges)[rows]
    rows, heirs = rows[is_free], heirs[is_free]
    dependents = np.bincount(before.heads, minlength=before.size)[heirs]
    best = np.lexsort([-after.order.rank(heirs), -dependents, depths(after.heads)[heirs]])
    best = best[distinct_rows([rows[best]])]
    return _leading_to(after, edges[rows[best]], heirs[best])


def _are_replaced(before: Shard, after: Shard, edges: Ids) -> Mask:
    """For each edge that is gone, whether rules deleted it, or gave its predicate one like it."""
    new = after.adjacency(("role", "link")).edges
    new = new[new >= before.size]
    keys = ([after.source[roles], after.column("label")[roles]] for roles in (edges, new))
    return np.isin(edges, concatenate(after.struck)) | (find_rows(*keys) >= 0)


def _leading_to(shard: Shard, edges: Ids, targets: Ids) -> Shard:
    """The shard in which these edges are there, and end at these nodes."""
    kind, graph, target = shard.kind.copy(), shard.graph.copy(), shard.target.copy()
    kind[edges], graph[edges], target[edges] = EDGE, shard.graph[targets], targets
    return replace(shard, kind=kind, graph=graph, target=target, adjacencies={})


class _Stretches:
    """Roles that stand for stretches of words. One whose words have moved apart comes in pieces."""

    def __init__(
        self, before: Shard, after: Shard, roles: pl.DataFrame, parts: pl.DataFrame
    ) -> None:
        changes, edges = Changes(before, after), roles["edge"].to_numpy()
        is_orphan = roles["is_orphan"].to_numpy()
        is_set = np.all([changes.values_differ(name, edges) for name in ENDS], axis=0)
        roles = roles.filter(~np.where(is_orphan, _are_replaced(before, after, edges), is_set))
        self.before, self.after, self.changes, self.roles = before, after, changes, roles
        self.edges, self.line = roles["edge"].to_numpy(), Line(after, ("word",))
        pairs = roles.with_row_index("row").join(parts, ["predicate", "label"], suffix=" part")
        self.parts = pairs.filter(
            pl.col("start") <= pl.col("start part"), pl.col("end part") <= pl.col("end")
        ).select("row", edge="edge part", is_orphan="is_orphan part")
        """Each `edge` of type `part`, with the `row` of its role."""

    def shard(self) -> Shard:
        rows, firsts, lasts = self.line.runs(*self._words())
        offsets = self.line.bounds[self.line.graphs[firsts]]
        starts, ends = firsts - offsets, lasts + 1 - offsets
        counts = np.bincount(rows, minlength=len(self.edges))
        is_loose = self.roles["is_orphan"].to_numpy() | (counts != 1)
        is_loose[self.parts.filter("is_orphan")["row"].to_numpy()] = True
        old_parts = self.parts.filter(is_loose[self.parts["row"].to_numpy()])["edge"].to_numpy()
        shard = layer.without(self.after, np.append(self.edges[counts == 0], old_parts))
        loose = is_loose[rows]
        shard, pieces = self._anchored(shard, rows[loose], starts[loose], ends[loose])
        edges = self.edges[rows]
        edges[loose] = pieces
        return self._with_ends(shard, edges, starts, ends)

    def _words(self) -> tuple[Ids, Ids]:
        """The row and the word of each member: those that are left, and the new ones among them."""
        before, after, line = self.before, self.after, self.line
        stretches = (self.roles[name].to_numpy() for name in ("graph", *ENDS))
        rows, words = with_successors(before, after, *Line(before, ("word",)).between(*stretches))
        # A word that is added to one of the role's phrases belongs to it, also at its edge.
        owners = np.append(np.arange(len(self.edges)), self.parts["row"].to_numpy())
        nodes = after.target[np.append(self.edges, self.parts["edge"].to_numpy())]
        is_phrase = after.has_type(nodes, "phrase") & (after.kind[nodes] != GONE)
        owners, nodes = owners[is_phrase], nodes[is_phrase]
        found, inner = line.between(
            after.graph[nodes], after.order.start(nodes), after.order.end(nodes)
        )
        is_added = inner >= before.size
        rows, words = np.append(rows, owners[found[is_added]]), np.append(words, inner[is_added])
        is_here = after.graph[words] == after.graph[after.source[self.edges]][rows]
        return line.closed(*line.in_order(rows[is_here], words[is_here]), line.nodes >= before.size)

    def _anchored(self, shard: Shard, rows: Ids, starts: Ids, ends: Ids) -> tuple[Shard, Ids]:
        """The shard with edges to the constituents of these pieces, and the role edge of each.

        The first piece keeps the role's edge, and its node if that is still one of them.
        """
        if not len(rows):
            return shard, rows
        edges = self.edges[rows]
        predicates = shard.source[edges]
        pieces, nodes = layer.constituents(shard, shard.graph[predicates], starts, ends)
        order = np.lexsort([nodes != shard.target[edges][pieces], pieces])
        pieces, nodes = pieces[order], nodes[order]
        is_main, is_first = run_starts(pieces), run_starts(rows)
        labels = shard.strings("label", edges)
        # FrameNet repeats the label on a later piece, and PropBank puts C- before it.
        is_later = ~is_first & (shard.column("frame")[predicates] == 0)
        is_later &= shard.has_type(edges, "role") & ~labels.str.starts_with("C-").to_numpy()
        labels = ("C-" + labels).zip_with(pl.Series(is_later), labels)

        builder = Builder(_leading_to(shard, edges[is_first], nodes[is_main][is_first]))
        is_new = ~(is_main & is_first[pieces])
        new, types = pieces[is_new], shard.strings("type", edges)
        is_part = pl.Series(~is_main[is_new]) & (types.gather(new) == "role")
        values = {name: shard.strings(name, edges[new]) for name in OF_ALL_PIECES}
        added = builder.add_edges(
            predicates[new],
            nodes[is_new],
            type=types.gather(new).scatter(is_part.arg_true(), "part"),
            label=labels.gather(new),
            **values,
        )
        bearers = scatter(new[is_main[is_new]], added[is_main[is_new]], len(rows))
        return builder.shard(), np.where(is_first, edges, bearers)

    def _with_ends(self, shard: Shard, edges: Ids, starts: Ids, ends: Ids) -> Shard:
        """The roles get a `start` and an `end`, unless their nodes have these or a rule set one."""
        is_role = shard.has_type(edges, "role")
        edges, starts, ends = edges[is_role], starts[is_role], ends[is_role]
        nodes, columns = shard.target[edges], {}
        is_exact = (shard.order.start(nodes) == starts) & (shard.order.end(nodes) == ends)
        is_old = edges < self.before.size
        is_set = [self.changes.values_differ(name, edges) & is_old for name in ENDS]
        is_exact &= ~np.any(is_set, axis=0)
        for name, numbers, stays in zip(ENDS, (starts, ends), is_set, strict=True):
            values = np.where(is_exact, 0, shard.symbols.from_numbers(numbers.astype(float)))
            if (differs := ~stays & (values != shard.column(name)[edges])).any():
                columns[name] = shard.column(name).written(edges[differs], values[differs])
        return replace(shard, attributes={**shard.attributes, **columns}) if columns else shard
