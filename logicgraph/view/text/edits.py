"""The edits of a model as a table, with a row for each occurrence that was applied."""

import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.graph.arrays import Floats
from logicgraph.graph.shard import EDGE
from logicgraph.language import rules
from logicgraph.language.core import Expression, Variable
from logicgraph.language.printing import action_pieces
from logicgraph.learning.model.scoreboard import confidence_of
from logicgraph.rewriting.choose import Occurrences
from logicgraph.view.names import Names

COLUMNS = {
    "sentence": pl.String,
    "words": pl.String,
    "rule": pl.String,
    "score": pl.Float64,
    "confidence": pl.Float64,
    "edit": pl.String,
}
DECIMALS = 3


class EditLog:
    """Collects the edits of one shard at a time."""

    def __init__(self) -> None:
        self._tables: list[pl.DataFrame] = []
        self._names: Names | None = None

    def add(self, applied: Occurrences, scores: Floats) -> None:
        matches, scores = applied.matches, scores.astype(float)
        if self._names is None or self._names.shard is not matches.shard:
            self._names = Names(matches.shard)
        printer = _ColumnPrinter(matches, self._names)
        table = pl.select(
            words=printer.words(),
            rule=pl.lit(applied.rule.name),
            score=pl.Series(scores.round(DECIMALS), nan_to_null=True),
            confidence=pl.Series(confidence_of(scores).round(DECIMALS), nan_to_null=True),
            edit=_joined([printer.action(action) for action in applied.rule.actions], ", "),
            graph=matches[GRAPH],
        )
        self._tables.append(table)

    def take(self) -> pl.DataFrame:
        """What has been added since the last call: by sentence, and then in the order of steps."""
        tables, self._tables = self._tables, []
        if not tables or not self._names:
            return pl.DataFrame(schema=COLUMNS)
        table = pl.concat(tables).sort("graph", maintain_order=True)
        sentences = self._names.sentences(table["graph"].to_numpy())
        return table.with_columns(sentence=sentences).select(*COLUMNS)


class _ColumnPrinter:
    """Prints all matches at once. A text is null where it speaks of a variable that is unbound."""

    def __init__(self, matches: Answers, names: Names) -> None:
        self._matches, self._shard, self._names = matches, matches.shard, names

    def words(self) -> pl.Expr:
        """The nodes of each match: `H=sang/2 D=hymns/3`."""
        matches = self._matches
        nodes = [n for n in matches.query.objects if EDGE not in self._shard.kind[matches[n]]]
        return _joined([f"{name}=" + self.object(name) for name in nodes], " ")

    def action(self, action: rules.Action) -> pl.Expr:
        pieces = action_pieces(action, self)
        return pl.concat_str(pl.lit(piece) if isinstance(piece, str) else piece for piece in pieces)

    def object(self, variable: Variable) -> pl.Expr:
        """`sang/2`, `(sang/2 -[obj]-> hymns/3)`, or the name of a node that the rule adds."""
        if variable not in self._matches.columns:
            return pl.lit(variable)
        shard, objects = self._shard, self._matches[variable]
        source, target, node = (
            pl.coalesce(self._names.captions(nodes, brief=True), shard.strings("type", nodes))
            + "/"
            + pl.lit(self._names.node_ids.gather(nodes))
            for nodes in (shard.source[objects], shard.target[objects], objects)
        )
        label = pl.lit(shard.strings("label", objects).fill_null(""))
        return pl.coalesce(node, pl.format("({} -[{}]-> {})", source, label, target))

    def expression(self, expression: Expression) -> pl.Expr:
        return pl.lit(self._shard.symbols.decode(self._matches.values.of(expression)))

    def brackets(self, attributes: rules.Attributes) -> pl.Expr:
        items = [
            ("" if name == "label" else f"{name}=") + self.expression(value)
            for name, value in attributes.items()
        ]
        return "[" + _joined(items, ", ") + "]"

    def arrow(self, attributes: rules.Attributes) -> pl.Expr:
        return "-" + self.brackets(attributes) + "->"


def _joined(parts: list[pl.Expr], separator: str) -> pl.Expr:
    return pl.concat_str(parts or [pl.lit("")], separator=separator, ignore_nulls=True)
