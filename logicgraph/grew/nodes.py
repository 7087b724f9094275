"""Grew's tests on the features of nodes, also those that look them up in lexicons."""

from collections import defaultdict
from collections.abc import Callable

from logicgraph.grew.features import ANCHOR, EMPTY, FORMS, Test
from logicgraph.grew.scopes import Scope, pointed
from logicgraph.grew.writing import Value, brackets, computed, either
from logicgraph.language.quoting import attribute
from logicgraph.language.syntax import Syntax

OPERATORS = {"<>": "!=", "≤": "<=", "≥": ">="}


class NodeTests:
    """Gathers the tests of a block, so that those on one node can share its brackets."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.context = scope, scope.context
        self._known_entries = len(scope.entries)
        self._brackets: dict[str, list[str]] = defaultdict(list)
        """The tests of each node that are still to be written, at its next mention."""
        self._bound: set[str] = set()
        """The nodes that a condition binds."""
        self.has_variables = False
        """Whether the conditions bind variables of their own."""

    def widen(self, variable: str) -> None:
        """Let a node that is at no arrow be all that it may be in Grew, and not just a word."""
        others = ["empty"] * self.context.stage.has_empty
        others += ["root"] * (variable in self.scope.anchors)
        if others and not any(item.startswith("type=") for item in self._brackets[variable]):
            self._brackets[variable].append("type=" + "|".join(["word", *others]))

    def unwritten(self) -> list[str]:
        """The nodes with tests that nothing has mentioned."""
        return [text for node in list(self._brackets) for text in self.alone(node)]

    def mention(self, variable: str) -> str:
        self._bound.add(variable)
        items = list(dict.fromkeys(self._brackets.pop(variable, [])))
        return variable + brackets(items) if items else variable

    def alone(self, variable: str, is_needed: bool = False) -> list[str]:
        """The tests of a node as a condition. One that `is_needed` is bound even without any."""
        is_needed &= variable not in self._bound
        if (mention := self.mention(variable)) != variable:
            return [mention]
        return [f"{variable}[]"] if is_needed else []

    def gather(self, clause: Syntax) -> list[str] | None:
        """If the clause tests one node, fill its brackets, and give what these cannot hold."""
        if clause.kind == "node":
            node = self.scope.node(clause.parts[0])
            options = [self._features(node, option) for option in clause.parts[1:]]
            if len(options) > 1 and len(self.scope.entries) > self._known_entries:
                self._refuse_lexicons(clause)
            return self._keep(node, options, any(map(passes_on_root, clause.parts[1:])))
        owner, feature = pointed(clause.parts[0])
        if owner not in self.scope.nodes or feature in ("", "__id__"):
            return None
        node = self.scope.nodes[owner]
        if clause.kind == "fallback":
            values = tuple(value.text for value in clause.parts[-1].parts)
            tests = Test(feature, "=", values), Test(clause.parts[1].text, "=", values)
            return self._first_present(node, *tests, clause)
        if not is_test(clause):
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
        return self._either(node, options)

    def _either(self, node: str, options: list[tuple[list[str], list[str]]]) -> list[str]:
        """The conditions that a node has the items, and meets the conditions, of some option."""
        self._bound.add(node)
        return either([[node + brackets(items), *others] for items, others in options])

    def _features(self, node: str, features: Syntax) -> tuple[list[str], list[str]]:
        """The items in brackets, and the other conditions, for a feature structure."""
        tests, conditions = [], []
        for part in features.parts:
            if part.kind == "either":
                first, second = map(Test.read, part.parts)
                conditions += self._first_present(node, first, second, part)
            elif part.kind == "test" and (field := self.field(part.parts[2])):
                value = self.node_value(node, part.parts[0].text, part, conditions)
                self.scope.entries.append((*field, part.parts[1].text, value))
            else:
                tests.append(Test.read(part))
        items, others = self._tests(node, tests, features)
        return items, conditions + others

    def _first_present(self, node: str, first: Test, second: Test, syntax: Syntax) -> list[str]:
        """`ExtPos=ADV/upos=ADV`: the second test counts where the first feature is absent."""
        options = [[first], [Test(first.name, "absent"), second]]
        return self._either(node, [self._tests(node, tests, syntax) for tests in options])

    def _tests(self, node: str, tests: list[Test], syntax: Syntax) -> tuple[list[str], list[str]]:
        items, conditions = list[str](), list[str]()
        is_empty = Test("wordform", "=", (EMPTY,)) in tests
        for test in tests:
            if test.name == "wordform" and test.values == (EMPTY,):
                items.append("type=empty" if is_empty else "type=word")
            elif is_empty and test == Test("textform", "=", ("_",)):
                continue
            elif test.name in FORMS and self.context.is_query and not test.values:
                items += ["type=root"] if test.operator == "absent" else []
            elif test.name in FORMS and self.context.is_query:
                value = self.node_value(node, test.name, syntax, conditions)
                conditions += _on_value(value, test)
            else:
                found = [test.item(name) for name in self._attributes(test.name, syntax)]
                if len(found) == 1 or test.operator == "absent":
                    items += found
                else:
                    conditions += self._either(node, [([item], []) for item in found])
        return items, conditions

    def _attributes(self, feature: str, syntax: Syntax) -> list[str]:
        """Where to look for a feature. A rule file has first moved it to one column."""
        features = self.context.features
        other = features.elsewhere(feature) if self.context.is_query else None
        return [features.attribute(feature, syntax), *([other] if other else [])]

    def node_value(self, node: str, name: str, syntax: Syntax, conditions: list[str]) -> Value:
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
        first, *others = (attribute(node, found) for found in self._attributes(name, syntax))
        return computed(f"default({first}, {others[0]})" if others else first)

    # Lexicons

    def field(self, values: Syntax) -> tuple[str, str] | None:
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

    def lookups(self, fields: dict[tuple[str, str], str]) -> list[str]:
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


def is_test(clause: Syntax) -> bool:
    """Whether a clause tests a feature as brackets would, against constants."""
    if clause.kind != "relation":
        return clause.kind in ("present", "absent")
    _, sign, right = clause.parts
    are_constants = right.kind == "values" and not any(pointed(v)[1] for v in right.parts)
    return sign.kind != "ORDER" and are_constants


def passes_on_root(features: Syntax, is_unknown: Callable[[str], bool] = lambda _: False) -> bool:
    """Whether the root passes some tests. It has only a form, but for the unknown features."""
    return all(
        part.kind != "either"
        and (
            is_unknown(name := part.parts[0].text)
            or Test.read(part).passes(ANCHOR if name == "form" else None)
        )
        for part in features.parts
    )


def _on_value(value: Value, test: Test) -> list[str]:
    """A test on a computed value, which all words have."""
    sides = [Value.of(v) if isinstance(v, str) else v for v in test.values]
    if test.operator == "<>":
        return [f"{value} != {side}" for side in sides]
    return either([[f"{value} = {side}"] for side in sides])
