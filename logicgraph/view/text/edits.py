"""The edits of a model as a table, with a row for each occurrence that was applied."""

import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.graph.arrays import Floats
from logicgraph.graph.shard import EDGE
from logicgraph.language import rules
from logicgraph.language.core import Expression
from logicgraph.language.quoting import attribute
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
        phrases = _Phrases(matches, self._names)
        table = pl.select(
            words=phrases.words(),
            rule=pl.lit(applied.rule.name),
            score=pl.Series(scores.round(DECIMALS), nan_to_null=True),
            confidence=pl.Series(confidence_of(scores).round(DECIMALS), nan_to_null=True),
            edit=_joined([phrases.action(action) for action in applied.rule.actions], ", "),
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


class _Phrases:
    """Columns of text, which are null where they speak of a variable that is unbound."""

    def __init__(self, matches: Answers, names: Names) -> None:
        self._matches, self._shard, self._names = matches, matches.shard, names

    def words(self) -> pl.Expr:
        matches = self._matches
        nodes = [n for n in matches.query.objects if EDGE not in self._shard.kind[matches[n]]]
        return _joined([f"{name}=" + self._object(name) for name in nodes], " ")

    def action(self, action: rules.Action) -> pl.Expr:
        match action:
            case rules.Set(owner, name, None):
                return "unset " + self._object(owner) + attribute("", name)
            case rules.Set(owner, name, value) if value is not None:
                return self._object(owner) + f"{attribute('', name)} = " + self._value(value)
            case rules.AddEdge(source, target, attributes):
                arrow = " -[" + self._items(attributes) + "]-> "
                return "add " + self._object(source) + arrow + self._object(target)
            case rules.AddNode(node, attributes, anchor, last=last):
                added = f"{node}[" + self._items(attributes) + "]"
                if anchor and last:
                    sisters = self._object(anchor) + " to " + self._object(last)
                    return "wrap " + sisters + " in " + added
                return "add " + added + self._place(action)
            case rules.MoveNode(node):
                return "move " + self._object(node) + self._place(action)
            case rules.CopyNode(original):
                return "copy " + self._object(original) + self._place(action)
            case rules.Move(old, new):
                return "move edges of " + self._object(old) + " to " + self._object(new)
        assert isinstance(action, rules.Delete)
        return f"{action.how} " + self._object(action.object)

    def _place(self, action: rules.AddNode | rules.MoveNode | rules.CopyNode) -> pl.Expr:
        if not action.anchor:
            return pl.lit("")
        return f" {rules.place_words(action)} " + self._object(action.anchor)

    def _object(self, name: str) -> pl.Expr:
        """`sang/2`, `(sang/2 -[obj]-> hymns/3)`, or the name of a node that the rule adds."""
        if name not in self._matches.columns:
            return pl.lit(name)
        shard, objects = self._shard, self._matches[name]
        source, target, node = (
            pl.coalesce(self._names.captions(nodes, brief=True), shard.strings("type", nodes))
            + "/"
            + pl.lit(self._names.node_ids.gather(nodes))
            for nodes in (shard.source[objects], shard.target[objects], objects)
        )
        label = pl.lit(shard.strings("label", objects).fill_null(""))
        return pl.coalesce(node, pl.format("({} -[{}]-> {})", source, label, target))

    def _value(self, value: Expression) -> pl.Expr:
        return pl.lit(self._shard.symbols.decode(self._matches.values.of(value)))

    def _items(self, attributes: rules.Attributes) -> pl.Expr:
        prefixes = ("" if name == "label" else f"{name}=" for name in attributes)
        values = map(self._value, attributes.values())
        return _joined([p + value for p, value in zip(prefixes, values, strict=True)], ", ")


def _joined(parts: list[pl.Expr], separator: str) -> pl.Expr:
    return pl.concat_str(parts or [pl.lit("")], separator=separator, ignore_nulls=True)
