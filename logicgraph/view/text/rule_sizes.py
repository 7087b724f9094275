"""How large the patterns of some rules are, and what the rules do (Jijkoun 6.3.1)."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from logicgraph.language.core import Edge
from logicgraph.language.rules import Action, AddEdge, AddNode, Rule, Set
from logicgraph.learning.model.records import nodes_of

KINDS = "add_node", "add_edge", "delete", "set_node", "set_edge", "keep"
"""What a rule does. One that does several things is of the first kind that fits."""


def statistics(rules: Sequence[Rule]) -> pl.DataFrame:
    """For each size of pattern, the distinct patterns and the rules of each kind."""
    rows = [(len(_nodes(rule)), _pattern(rule), _kind(rule)) for rule in rules]
    schema = {"nodes": pl.Int64, "pattern": pl.String, "kind": pl.String}
    by_kind = {kind: (pl.col("kind") == kind).sum() for kind in KINDS}
    by_size = pl.DataFrame(rows, schema, orient="row").group_by("nodes")
    counts = by_size.agg(patterns=pl.col("pattern").n_unique(), rules=pl.len(), **by_kind)
    return counts.cast(pl.Int64).sort("nodes")


def statistics_lines(table: pl.DataFrame) -> Iterator[str]:
    """The statistics with their totals, and without the kinds that no rule is of."""
    totals = {name: table[name].sum() for name in table.columns} | {"nodes": "all"}
    names = [name for name, total in totals.items() if total]
    for row in {name: name for name in names}, *table.iter_rows(named=True), totals:
        yield "  ".join(f"{row[name]:>{max(len(name), 5)}}" for name in names)


def _edges(rule: Rule) -> list[Edge]:
    return [atom for atom in rule.pattern.body if isinstance(atom, Edge)]


def _nodes(rule: Rule) -> set[str]:
    """Those of the pattern, with or without a name, but not those inside a `not`."""
    return {*nodes_of(rule), *(end for edge in _edges(rule) for end in (edge.source, edge.target))}


def _pattern(rule: Rule) -> str:
    """The left-hand side, without white space and the names of edges."""
    text = next(part for part in rule.syntax.parts if part.kind == "body").written
    for edge in _edges(rule):
        text = re.sub(rf"\b{re.escape(edge.edge)}\s*:", "", text)
    return "".join(text.split())


def _kind(rule: Rule) -> str:
    if re.fullmatch(r"keep_\d+", rule.name):
        return "keep"
    edges = {edge.edge for edge in _edges(rule)}

    def of_action(action: Action) -> str:
        if isinstance(action, Set):
            return "set_edge" if action.object in edges else "set_node"
        return {AddNode: "add_node", AddEdge: "add_edge"}.get(type(action), "delete")

    return min(map(of_action, rule.actions), key=KINDS.index)
