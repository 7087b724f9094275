"""From a request of Grew's to conditions."""

from collections.abc import Collection, Sequence
from itertools import combinations

from logicgraph.grew import sentences
from logicgraph.grew.edges import ENHANCED, Filter, MatchedEdge, mark
from logicgraph.grew.features import ANCHOR, Test
from logicgraph.grew.nodes import OPERATORS, NodeTests, is_test, passes_on_root
from logicgraph.grew.positions import positions, precedence
from logicgraph.grew.regexes import Regex
from logicgraph.grew.scopes import Scope, measure, pointed
from logicgraph.grew.writing import Value, braces, brackets, computed, either
from logicgraph.language.quoting import attribute
from logicgraph.language.syntax import Syntax

SENTENCE = "_[type=root]"
"""A condition that holds once in each sentence."""


class Block:
    """The clauses of a `pattern`, a `with` or a `without`. It adds its names to the scope."""

    def __init__(self, clauses: Sequence[Syntax], scope: Scope, is_global: bool = False) -> None:
        self.clauses, self.scope, self.context = clauses, scope, scope.context
        self._is_global = is_global
        self._outer_nodes = set(scope.nodes)
        self._tests = NodeTests(scope)
        self._at_arrow: set[str] = set()
        self._edges: dict[Syntax, str] = {}

    @property
    def has_own_names(self) -> bool:
        edges = (self.scope.edges[name] for name in self._edges.values())
        has_nodes = len(self.scope.nodes) > len(self._outer_nodes)
        return has_nodes or self._tests.has_variables or any(edge.name for edge in edges)

    def declare(self, edited: Collection[tuple[str, str]] = ()) -> None:
        """Find the nodes and edges, and which nodes may be the root.

        An edge between two nodes that are `edited` gets a name.
        """
        for clause in self.clauses:
            if clause.kind in ("node", "path", "edge"):
                for name in clause.parts[clause.kind == "edge" :]:
                    self._declare_node(name)
            if clause.kind == "path":
                self._at_arrow.update(map(self.scope.node, clause.parts))
            if clause.kind == "edge":
                self._declare_edge(clause, edited)
        for clause in self.clauses:
            if ends := precedence(clause):
                for name in (end for end in ends if end.text not in self.scope.edges):
                    self._declare_node(name)
        for node, variable in self.scope.nodes.items():
            if any(self._excludes_root(clause, node) for clause in self.clauses):
                self.scope.anchors.discard(variable)

    def conditions(self, fields: dict[tuple[str, str], str] | None = None) -> list[str]:
        """The clauses as conditions. `fields` has variables for fields of lexicons to bind."""
        scope = self.scope
        own = [variable for name, variable in scope.nodes.items() if name not in self._outer_nodes]
        # All tests of a node go into one pair of brackets, so they are gathered first.
        gathered = {c: None if self._is_global else self._tests.gather(c) for c in self.clauses}
        for variable in own:
            if variable not in self._at_arrow:
                self._tests.widen(variable)
        conditions = []
        for clause, found in gathered.items():
            if (
                clause.kind == "node"
                and (node := scope.node(clause.parts[0])) not in self._at_arrow
            ):
                conditions += self._tests.alone(node, is_needed=node in own)
            conditions += self._clause(clause) if found is None else found
        conditions += self._tests.unwritten()
        conditions += self._tests.lookups(fields or {})
        for (first, one), (second, other) in combinations(scope.nodes.items(), 2):
            if "$" in (first[-1], second[-1]) and second not in self._outer_nodes:
                conditions.append(f"{other} ?= {one}")
        return list(dict.fromkeys(conditions))

    def _declare_node(self, name: Syntax) -> None:
        scope = self.scope
        if name.kind == "ID" and name.text not in scope.nodes:
            if name.text in scope.edges or "." in name.text:
                raise name.error(f"expected the name of a node, and {name.text} is none")
            scope.nodes[name.text] = scope.variables.node(name.text)
            scope.anchors.add(scope.nodes[name.text])

    def _declare_edge(self, clause: Syntax, edited: Collection[tuple[str, str]]) -> None:
        scope, (name, source, arrow, target) = self.scope, clause.parts
        if name.text in (*scope.nodes, *scope.edges):
            raise name.error(f"the name {name.text} is used twice")
        if source.kind == target.kind == "STAR":
            raise clause.error("one end of an edge must be a node")
        filters = tuple(self.context.filters.read(arrow))
        ends = [scope.nodes.get(end.text, "_") for end in (source, target)]
        # Grew counts a match for each of several edges between two nodes.
        is_counted = self.context.is_query and not self._outer_nodes and "_" not in ends
        is_counted &= any(ENHANCED in f.types and not f.only_label for f in filters) or (
            len(filters) > 1
        )
        needs_name = name or is_counted or any(passed.conditions("") for passed in filters)
        needs_name = needs_name or (source.text, target.text) in edited
        variable = scope.variables.edge(name.text) if needs_name else ""
        self._edges[clause] = name.text or str(len(scope.edges))
        edge = MatchedEdge(variable, ends[0], ends[1], filters, self.context.stage)
        scope.edges[self._edges[clause]] = edge
        if filters and not (variable and "_" in ends):
            self._at_arrow.update(ends)

    def _excludes_root(self, clause: Syntax, name: str) -> bool:
        texts = [part.text for part in clause.parts]
        if clause.kind == "node":
            options, is_unknown = clause.parts[1:], self.context.may_be_on_root
            return texts[0] == name and not any(passes_on_root(o, is_unknown) for o in options)
        if clause.kind == "edge":
            filters = self.scope.edges[self._edges[clause]].filters
            return texts[3] == name or (
                texts[1] == name and not any(passed.admits_root() for passed in filters)
            )
        if clause.kind == "path":
            return texts[1] == name
        if ends := precedence(clause):
            return ends[1].text == name
        owner, feature = pointed(clause.parts[0])
        if owner != name or clause.kind == "absent" or feature == "__id__":
            return False
        if self.context.may_be_on_root(feature):
            return False
        return feature != "form" or (
            is_test(clause) and not Test.read(clause, feature).passes(ANCHOR)
        )

    def _clause(self, clause: Syntax) -> list[str]:
        scope = self.scope
        if clause.kind == "edge":
            return self._edge(scope.edges[self._edges[clause]])
        if clause.kind == "path":
            source, target = map(scope.node, clause.parts)
            arrow = Filter(self.context.config, self.context.stage.types).arrow(
                source in scope.anchors
            )
            return [f"{self._tests.mention(source)} {arrow}> {self._tests.mention(target)}"]
        owner, feature = pointed(clause.parts[0])
        if self._is_global or (owner in ("global", "meta") and owner not in scope.nodes):
            name = clause.parts[0].text if self._is_global else feature
            if owner == "global" or (clause.kind == "present" and owner.startswith("is_")):
                return sentences.on_structure(clause, name, scope)
            return sentences.on_comment(clause, name)
        if owner in scope.edges and feature not in ("", "length", "delta") and is_test(clause):
            return self._on_edge(scope.edges[owner], Test.read(clause, feature))
        if clause.kind != "relation":
            raise (
                scope.unknown(clause, owner, "node or edge")
                if feature
                else clause.error(
                    "expected a node, an edge or a comparison", f"any node is written {owner} []"
                )
            )
        return self._relation(clause)

    def _edge(self, edge: MatchedEdge) -> list[str]:
        ends = edge.source, edge.target
        is_hidden = bool(edge.name) and "_" in ends  # its name must not multiply the matches
        conditions = []
        if len(edge.filters) != 1 or is_hidden:
            conditions = [text for end in ends for text in self._tests.alone(end)]
        source, target = map(self._tests.mention, ends)
        name = f"{edge.name}: " if edge.name else ""
        may_leave_root = edge.source == "_" or edge.source in self.scope.anchors
        arrows = either(
            [
                [f"{name}{source} {f.arrow(may_leave_root)} {target}", *f.conditions(edge.name)]
                for f in edge.filters
            ]
        )
        return conditions + ([f"count {braces(arrows)} > 0"] if is_hidden else arrows)

    def _on_edge(self, edge: MatchedEdge, test: Test) -> list[str]:
        filters, labels = self.context.filters, [str(value) for value in test.values]
        if test.name != "label" or not test.values:
            found = filters.passing([test])
        elif isinstance(regex := test.values[0], Regex):
            found = filters.matching(regex)
        else:
            found = filters.among(labels)
        options = [
            ([edge.name + brackets(items)] if (items := passed.items(edge.types)) else [])
            + passed.conditions(edge.name)
            for passed in found
        ]
        if test.name == "label" and test.operator == "<>":
            return [negated(either(options))]
        return either(options)

    def _relation(self, clause: Syntax) -> list[str]:
        scope, (left, sign, right) = self.scope, clause.parts
        operator = OPERATORS.get(sign.text, sign.text)
        if right.kind == "values":
            if len(right.parts) > 1:
                raise right.error("only a feature can be compared with several values")
            values, right = right, right.parts[0]
            if pointed(right)[0] in self.context.lexicons and (field := self._tests.field(values)):
                return self._entry(field, sign, left)
        if left.kind == "ID" and not pointed(left)[1]:
            return positions(clause, right, scope, self._tests.mention)
        if operator in ("<<", ">>", "><"):
            raise clause.error(f"{operator} stands between the names of nodes or edges")
        if sign.kind == "ORDER" and right.kind in ("ID", "STRING") and not pointed(right)[1]:
            raise right.error(f"{sign.text} compares numbers, and {right.written} is none")
        (first, feature), (second, other) = pointed(left), pointed(right)
        if feature == other == "label" and first in scope.edges and second in scope.edges:
            same = self._same_label(scope.edges[first], scope.edges[second])
            return same if operator == "=" else [negated(same)]
        conditions = list[str]()
        sides = [self._operand(side, conditions, operator == "!=") for side in (left, right)]
        return [*conditions, f"{sides[0]} {operator} {sides[1]}"]

    def _entry(self, field: tuple[str, str], sign: Syntax, value: Syntax) -> list[str]:
        if sign.kind == "ORDER":
            raise sign.error("the field of a lexicon is compared with = or <>")
        conditions = list[str]()
        self.scope.entries.append((*field, sign.text, computed(self._operand(value, conditions))))
        return conditions

    def _operand(self, syntax: Syntax, conditions: list[str], sees_root: bool = False) -> str:
        scope, (owner, feature) = self.scope, pointed(syntax)
        if syntax.kind == "measure":
            name, *ends = syntax.parts
            if name.text not in ("length", "delta"):
                raise name.error(f"unknown function {name.text}", "there are length and delta")
            return str(measure(name.text, *map(scope.node, ends)))
        if syntax.kind in ("STR", "PCRE"):
            raise syntax.error("only a feature can be tested by a regular expression")
        if not feature:
            return syntax.text if syntax.kind == "NUMBER" else str(Value.of(syntax.text))
        if owner in scope.edges:
            return str(scope.edge_value(scope.edges[owner], feature))
        if owner not in scope.nodes:
            raise scope.unknown(syntax, owner, "node or edge")
        value = self._tests.node_value(scope.nodes[owner], feature, syntax, conditions)
        if sees_root and feature == "form" and scope.nodes[owner] in scope.anchors:
            return f'default({value}, "{ANCHOR}")'
        return str(value)

    def _same_label(self, first: MatchedEdge, second: MatchedEdge) -> list[str]:
        """Grew's label is all the features of an edge."""
        names = ["label"] if len({*first.types, *second.types}) == 1 else ["label", "type"]
        same = [f"{first.name}.{name} = {second.name}.{name}" for name in names]
        for name in (name for name in first.marks if name in second.marks):
            sides = (f'default({attribute(e.name, mark(name))}, "")' for e in (first, second))
            same.append(" = ".join(sides))
        for one, other in (first, second), (second, first):
            absent = [Test(m, "absent").item(mark(m)) for m in one.marks if m not in other.marks]
            same += [one.name + brackets(absent)] if absent else []
        return same


def negated(conditions: Sequence[str]) -> str:
    is_simple = len(conditions) == 1 and not conditions[0].startswith(("{", "not ", "count "))
    return f"not {conditions[0]}" if is_simple else f"not {braces(conditions or [SENTENCE])}"


def filter_conditions(syntax: Syntax, scope: Scope) -> list[str]:
    """The conditions of a `with`, a `without` or a `global`."""
    block = Block(syntax.parts, scope.inner(), syntax.kind == "global")
    block.declare()
    conditions = block.conditions()
    if syntax.kind == "without":
        return [negated(conditions)]
    return [f"count {braces(conditions)} > 0"] if block.has_own_names else conditions


def pattern_of(request: Syntax, scope: Scope, edited: Collection[tuple[str, str]] = ()) -> Block:
    """The clauses of all the `pattern`s of a request, with their names declared."""
    patterns = (part for part in request.parts if part.kind == "pattern")
    block = Block([clause for pattern in patterns for clause in pattern.parts], scope)
    block.declare(edited)
    return block
