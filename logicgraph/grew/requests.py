"""From a request of Grew's to conditions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, permutations

from logicgraph.grew import sentences
from logicgraph.grew.edges import ENHANCED, Filter, MatchedEdge, mark
from logicgraph.grew.features import ANCHOR, EMPTY, FORMS, Test
from logicgraph.grew.regexes import Regex
from logicgraph.grew.scopes import Scope, measure, pointed
from logicgraph.grew.writing import Value, braces, brackets, computed, either
from logicgraph.language.quoting import attribute
from logicgraph.language.syntax import Syntax

SENTENCE = "_[type=root]"
"""A condition that holds once in each sentence."""
OPERATORS = {"<>": "!=", "≤": "<=", "≥": ">="}
MIRRORED = {">": "<", ">>": "<<"}


class Block:
    """The clauses of a `pattern`, a `with` or a `without`. It adds its names to the scope."""

    def __init__(self, clauses: Sequence[Syntax], scope: Scope, is_global: bool = False) -> None:
        self.clauses, self.scope, self.context = clauses, scope, scope.context
        self._is_global = is_global
        self._outer_nodes, self._outer_edges = set(scope.nodes), set(scope.edges)
        self._known_entries = len(scope.entries)
        self._brackets: dict[str, list[str]] = defaultdict(list)
        """The tests of each node that are still to be written, at its next mention."""
        self._at_arrow: set[str] = set()
        self._edges: dict[Syntax, str] = {}
        self.has_variables = False
        """Whether it binds more than its nodes and edges."""

    @property
    def has_own_names(self) -> bool:
        edges = (self.scope.edges[name] for name in self._edges.values())
        has_nodes = len(self.scope.nodes) > len(self._outer_nodes)
        return has_nodes or self.has_variables or any(edge.name for edge in edges)

    def declare(self, edited: Collection[tuple[str, str]] = ()) -> None:
        """Find the nodes and edges, and which nodes may be the root.

        An edge between two nodes that are `edited` gets a name.
        """
        for clause in self.clauses:
            if clause.kind in ("node", "path", "edge"):
                for name in clause.parts[clause.kind == "edge" :]:
                    self._declare_node(name)
            if clause.kind == "edge":
                self._declare_edge(clause, edited)
        for clause in self.clauses:
            if ends := _order(clause):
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
        gathered = {clause: self._gather(clause) for clause in self.clauses}
        for variable in own:
            if variable not in self._at_arrow and not self._is_typed(variable):
                self._brackets[variable] += self._types(variable)
        conditions = []
        for clause, found in gathered.items():
            if (
                clause.kind == "node"
                and (node := scope.node(clause.parts[0])) not in self._at_arrow
            ):
                conditions += self._alone(node, is_needed=node in own and not found)
            conditions += self._clause(clause) if found is None else found
        conditions += [text for node in list(self._brackets) for text in self._alone(node)]
        conditions += self._lookups(fields or {})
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
            return texts[0] == name and not any(map(_passes_on_root, clause.parts[1:]))
        if clause.kind == "edge":
            filters = self.scope.edges[self._edges[clause]].filters
            return texts[3] == name or (
                texts[1] == name and not any(passed.admits_root() for passed in filters)
            )
        if clause.kind == "path":
            return texts[1] == name
        if ends := _order(clause):
            return ends[1].text == name
        owner, feature = pointed(clause.parts[0])
        if owner != name or clause.kind == "absent" or feature == "__id__":
            return False
        return feature != "form" or (
            _is_test(clause) and not Test.read(clause, feature).passes(ANCHOR)
        )

    def _types(self, variable: str) -> list[str]:
        """The test that lets a node that is at no arrow be all that it may be in Grew."""
        others = ["empty"] * self.context.stage.has_empty
        others += ["root"] * (variable in self.scope.anchors)
        return ["type=" + "|".join(["word", *others])] if others else []

    def _is_typed(self, variable: str) -> bool:
        return any(item.startswith("type=") for item in self._brackets[variable])

    def _mention(self, variable: str) -> str:
        items = list(dict.fromkeys(self._brackets.pop(variable, [])))
        return variable + brackets(items) if items else variable

    def _alone(self, variable: str, is_needed: bool = False) -> list[str]:
        if (mention := self._mention(variable)) != variable:
            return [mention]
        return [f"{variable}[]"] if is_needed else []

    # Tests on nodes

    def _gather(self, clause: Syntax) -> list[str] | None:
        """If the clause tests one node, fill its brackets, and give what these cannot hold."""
        if clause.kind == "path":
            self._at_arrow.update(map(self.scope.node, clause.parts))
        if clause.kind == "node":
            node = self.scope.node(clause.parts[0])
            options = [self._features(node, option) for option in clause.parts[1:]]
            if len(options) > 1 and len(self.scope.entries) > self._known_entries:
                self._refuse_lexicons(clause)
            return self._keep(node, options, any(map(_passes_on_root, clause.parts[1:])))
        owner, feature = pointed(clause.parts[0])
        if owner not in self.scope.nodes or self._is_global or feature in ("", "__id__"):
            return None
        node = self.scope.nodes[owner]
        if clause.kind == "fallback":
            values = tuple(value.text for value in clause.parts[-1].parts)
            tests = Test(feature, "=", values), Test(clause.parts[1].text, "=", values)
            return self._first_present(node, *tests, clause)
        if not _is_test(clause):
            return None
        test = Test.read(clause, feature)
        on_root = test.passes(ANCHOR if feature == "form" else None)
        return self._keep(node, [self._tests(node, [test], clause)], on_root)

    def _refuse_lexicons(self, clause: Syntax) -> None:
        for name in clause.walk():
            if pointed(name)[1] and pointed(name)[0] in self.context.lexicons:
                raise name.error("a lexicon in one of several feature structures has no equivalent")

    def _keep(
        self, node: str, options: list[tuple[list[str], list[str]]], passes_on_root: bool
    ) -> list[str]:
        """Put a lone option's items in the node's brackets. Our root has no form, as Grew's has."""
        tests_form = any(item.startswith("form") for items, _ in options for item in items)
        if passes_on_root and tests_form and node in self.scope.anchors:
            options = [*options, (["type=root"], [])]
        if len(options) == 1:
            self._brackets[node] += options[0][0]
            return options[0][1]
        return either([[node + brackets(items), *others] for items, others in options])

    def _features(self, node: str, features: Syntax) -> tuple[list[str], list[str]]:
        """The items in brackets, and the other conditions, for a feature structure."""
        tests, conditions = [], []
        for part in features.parts:
            if part.kind == "either":
                first, second = map(Test.read, part.parts)
                conditions += self._first_present(node, first, second, part)
            elif part.kind == "test" and (field := self._field(part.parts[2])):
                value = self._node_value(node, part.parts[0].text, part, conditions)
                self.scope.entries.append((*field, part.parts[1].text, value))
            else:
                tests.append(Test.read(part))
        items, others = self._tests(node, tests, features)
        return items, conditions + others

    def _first_present(self, node: str, first: Test, second: Test, syntax: Syntax) -> list[str]:
        """`ExtPos=ADV/upos=ADV`: the second test counts where the first feature is absent."""
        options = [[first], [Test(first.name, "absent"), second]]
        return either([[node + brackets(self._tests(node, o, syntax)[0])] for o in options])

    def _tests(self, node: str, tests: list[Test], syntax: Syntax) -> tuple[list[str], list[str]]:
        items, conditions = list[str](), list[str]()
        is_empty = Test("wordform", "=", (EMPTY,)) in tests
        for test in tests:
            if test.name == "wordform" and test.values == (EMPTY,):
                items.append("type=empty" if is_empty else "type=word")
            elif is_empty and test == Test("textform", "=", ("_",)):
                continue
            elif test.name in FORMS and self.context.is_query:
                value = self._node_value(node, test.name, syntax, conditions)
                conditions += _on_value(value, test)
            else:
                items.append(test.item(self.context.features.attribute(test.name, syntax)))
        return items, conditions

    def _node_value(self, node: str, name: str, syntax: Syntax, conditions: list[str]) -> Value:
        """A feature of a node. A query works out the two forms, which a rule file stores first."""
        if name == "__id__":
            return computed(f"position({node})")
        if name == "wordform" and self.context.is_query:
            return computed(f"default({node}.misc.wordform, {node}.form)")
        if name == "textform" and self.context.is_query:
            self.has_variables = True
            text, token, word = map(self.scope.variables.fresh, ("Textform", "Token", "Word"))
            member = f"{token}[type=token] -[type=member]-> {node}"
            earlier = f"{{ edge(_, {token}, {word}), position({word}) < position({node}) }}"
            conditions += either(
                [
                    [f"not _ -[type=member]-> {node}", f"{text} = {node}.form"],
                    [member, f"not {earlier}", f"{text} = {token}.form"],
                    [member, f"count {earlier} > 0", f'{text} = "_"'],
                ]
            )
            return computed(text)
        return computed(attribute(node, self.context.features.attribute(name, syntax)))

    # Lexicons

    def _field(self, values: Syntax) -> tuple[str, str] | None:
        """The lexicon and the field that some values name."""
        for value in values.parts if values.kind == "values" else ():
            owner, field = pointed(value)
            if field and owner not in self.context.lexicons:
                raise self.scope.unknown(value, owner, "lexicon")
            if field and len(values.parts) > 1:
                raise value.error("the field of a lexicon cannot be one of several values")
            if field:
                self.context.lexicons[owner].require(field, value)
                return owner, field
        return None

    def _lookups(self, fields: dict[tuple[str, str], str]) -> list[str]:
        """A call for each lexicon that is used. One entry must meet all that is asked of it."""
        entries, conditions = self.scope.entries, []
        used = [entry[0] for entry in entries[self._known_entries :]] + [name for name, _ in fields]
        for name in dict.fromkeys(used):
            lexicon, arguments, comparisons = self.context.lexicons[name], [], []
            for field in lexicon.fields:
                asked = [(sign, value) for *of, sign, value in entries if of == [name, field]]
                argument = fields.get((name, field), "" if asked else "_")
                if not argument and asked[0][0] == "=":
                    argument = str(asked.pop(0)[1])
                elif not argument:
                    argument, self.has_variables = self.scope.variables.fresh(field), True
                arguments.append(argument)
                comparisons += [f"{value} {OPERATORS.get(s, s)} {argument}" for s, value in asked]
            conditions += [f"{lexicon.predicate}({', '.join(arguments)})", *comparisons]
        return conditions

    # Other clauses

    def _clause(self, clause: Syntax) -> list[str]:
        scope = self.scope
        if clause.kind == "edge":
            return self._edge(scope.edges[self._edges[clause]])
        if clause.kind == "path":
            source, target = map(scope.node, clause.parts)
            arrow = Filter(self.context.config, self.context.stage.types).arrow(
                source in scope.anchors
            )
            return [f"{self._mention(source)} {arrow}> {self._mention(target)}"]
        owner, feature = pointed(clause.parts[0])
        if self._is_global or (owner in ("global", "meta") and owner not in scope.nodes):
            name = clause.parts[0].text if self._is_global else feature
            if owner == "global" or (clause.kind == "present" and owner.startswith("is_")):
                return sentences.on_structure(clause, name, scope)
            return sentences.on_comment(clause, name)
        if owner in scope.edges and feature not in ("", "length", "delta") and _is_test(clause):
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
            conditions = [text for end in ends for text in self._alone(end)]
        source, target = map(self._mention, ends)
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
            if pointed(right)[0] in self.context.lexicons and (field := self._field(values)):
                return self._entry(field, sign, left)
        if left.kind == "ID" and not pointed(left)[1]:
            return self._positions(clause, right)
        if operator in ("<<", ">>", "><"):
            raise clause.error(f"{operator} stands between the names of nodes or edges")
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
        value = self._node_value(scope.nodes[owner], feature, syntax, conditions)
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

    def _positions(self, clause: Syntax, right: Syntax) -> list[str]:
        """Where nodes and edges stand to each other."""
        scope, (left, sign, _) = self.scope, clause.parts
        operator = MIRRORED.get(sign.text, sign.text)
        left, right = (right, left) if sign.text in MIRRORED else (left, right)
        first, second = (scope.edges.get(side.text) for side in (left, right))
        if first and second and operator in ("<<", "><", "<>"):
            ends = first.source, first.target, second.source, second.target
            return _orders(
                o for o in permutations(dict.fromkeys(ends)) if _lie(o, ends) == operator
            )
        if second and not first and operator == "<<":
            order = second.source, scope.node(left), second.target
            return _orders([order, order[::-1]] if len(set(order)) == 3 else [])
        if first or second or operator not in ("<", "<<") or right.kind != "ID":
            raise clause.error(f"{sign.text} cannot stand between {left.text} and {right.text}")
        return [f" {operator} ".join(self._mention(scope.node(side)) for side in (left, right))]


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


def _order(clause: Syntax) -> tuple[Syntax, Syntax] | None:
    """The earlier and the later name of a clause such as `X < Y`."""
    match clause:
        case Syntax("relation", [Syntax("ID") as left, sign, Syntax("values", [right])]):
            if "." not in left.text + right.text and sign.text in ("<", "<<", *MIRRORED):
                return (right, left) if sign.text in MIRRORED else (left, right)
    return None


def _is_test(clause: Syntax) -> bool:
    """Whether a clause tests a feature as brackets would, against constants."""
    if clause.kind != "relation":
        return clause.kind in ("present", "absent")
    _, sign, right = clause.parts
    are_constants = right.kind == "values" and not any(pointed(v)[1] for v in right.parts)
    return sign.kind != "ORDER" and are_constants


def _passes_on_root(features: Syntax) -> bool:
    return all(
        part.kind != "either"
        and Test.read(part).passes(ANCHOR if part.parts[0].text == "form" else None)
        for part in features.parts
    )


def _on_value(value: Value, test: Test) -> list[str]:
    """A test on a computed value, which all words have."""
    if not test.values:
        return either([[]] if test.operator == "present" else [])
    sides = [Value.of(v) if isinstance(v, str) else v for v in test.values]
    if test.operator == "<>":
        return [f"{value} != {side}" for side in sides]
    return either([[f"{value} = {side}"] for side in sides])


def _lie(order: Sequence[str], ends: Sequence[str]) -> str:
    """How an edge lies to another if their ends are in this order: apart, under it, or across."""
    (start, end), (other_start, other_end) = (
        sorted(map(order.index, pair)) for pair in (ends[:2], ends[2:])
    )
    if end <= other_start or other_end <= start:
        return "<>"
    if other_start <= start and end <= other_end:
        return "<<"
    return ">>" if start <= other_start and other_end <= end else "><"


def _orders(orders: Iterable[Sequence[str]]) -> list[str]:
    return either([[" << ".join(order)] for order in orders])
