"""The lexicons of a grammar. Each becomes a predicate, whose facts stand in the rule file."""

from dataclasses import dataclass
from pathlib import Path

from logicgraph.errors import Place, RuleError, did_you_mean
from logicgraph.grew.grammar import Declaration, Grammar
from logicgraph.grew.writing import identifier, unused
from logicgraph.language.builtins import AGGREGATES, FUNCTIONS, PREDICATES
from logicgraph.language.syntax import Source, Syntax

Row = tuple[str, ...]


@dataclass(frozen=True)
class Lexicon:
    predicate: str
    fields: Row
    rows: tuple[Row, ...]

    def require(self, field: str, syntax: Syntax) -> None:
        if field not in self.fields:
            raise syntax.error(
                f"the lexicon has no field {field}", did_you_mean(field, self.fields)
            )


class Lexicons:
    """Reads the lexicons of rules. Those with the same content are one predicate."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._by_rule: dict[Declaration, dict[str, Lexicon]] = {}
        self._by_content: dict[tuple[Row, ...], Lexicon] = {}

    def all(self) -> list[Lexicon]:
        return list(self._by_content.values())

    def of(self, rule: Declaration) -> dict[str, Lexicon]:
        """The lexicons of a rule, by the names that it gives them."""
        if rule not in self._by_rule:
            self._by_rule[rule] = self._read(rule)
        return self._by_rule[rule]

    def _read(self, rule: Declaration) -> dict[str, Lexicon]:
        _, files, _, _, *inline = rule.syntax.parts
        tables: dict[str, list[Row]] = {}
        titles: dict[str, str] = {}
        for syntax in (*files.parts, *inline):
            if syntax.kind == "file":
                name, title = syntax.parts[0].text, Path(syntax.parts[1].text).stem
                table = _table(self._grammar.read(syntax.parts[1]), 1, syntax)
            else:
                first, *lines, _ = syntax.text.split("\n")
                name = first.removeprefix("#BEGIN").strip()
                title, source = f"{rule.name}_{name}", Source(syntax.source.path, "\n".join(lines))
                table = _table(source, syntax.place.line + 1, syntax)
            if tables.setdefault(name, table[:1])[0] != table[0]:
                raise syntax.error(f"the two parts of the lexicon {name} have different fields")
            tables[name] += table[1:]
            titles.setdefault(name, title)
        return {name: self._lexicon(titles[name], tuple(table)) for name, table in tables.items()}

    def _lexicon(self, title: str, table: tuple[Row, ...]) -> Lexicon:
        if table not in self._by_content:
            name = identifier(title).replace("-", "_").lower()
            name = name if name[0].isalpha() and name != "not" else f"lexicon_{name}"
            taken = {*PREDICATES, *FUNCTIONS, *AGGREGATES, *(x.predicate for x in self.all())}
            rows = tuple(dict.fromkeys(table[1:]))
            self._by_content[table] = Lexicon(unused(name, taken), table[0], rows)
        return self._by_content[table]


def _table(source: Source, first_line: int, syntax: Syntax) -> list[Row]:
    """The rows of a lexicon, of which the first names the fields."""
    rows: list[Row] = []
    for number, line in enumerate(source.text.split("\n"), first_line):
        if line.strip() and not line.startswith("%"):
            rows.append(tuple(line.strip(" ").rstrip("\t").split("\t")))
            if len(rows[-1]) != len(rows[0]):
                cause = f"expected {len(rows[0])} fields, separated by tabs"
                raise RuleError(cause, Place(source.path, number, line))
    if len(rows) < 2:
        raise syntax.error("the lexicon is empty", "its first line names the fields")
    return rows
