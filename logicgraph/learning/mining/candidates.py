"""The three kinds of candidate rule (Jijkoun 5.4): change attributes, add, and remove."""

from collections.abc import Iterator

from logicgraph.language import quoting
from logicgraph.learning.mining.additions import Additions
from logicgraph.learning.mining.mismatches import Mismatches, Objects
from logicgraph.learning.mining.patterns import (
    ANY_LABEL,
    Candidates,
    Pattern,
    Sketch,
    edge_tests,
    variables_for,
    word,
)
from logicgraph.learning.mining.templates import FARTHEST, templates


class Extractor:
    def __init__(self, mismatches: Mismatches, generalise: bool) -> None:
        self.mismatches, self.merge, self.generalise = mismatches, mismatches.merge, generalise
        self.left, self.right = mismatches.left, mismatches.right

    def changes(self) -> Iterator[Candidates]:
        for item, name, weight in self.mismatches.changed_attributes():
            yield Candidates(list(self._changes(item, name)), weight)

    def structure(self, of: Objects | None = None) -> Iterator[Candidates]:
        """Additions and removals: of subgraphs with nodes, of lone edges, or of both."""
        additions = Additions(self.mismatches, self.generalise)
        yield from additions.candidates(self.mismatches.right_subgraphs(of))
        for subgraph, weight in self.mismatches.left_subgraphs(of):
            names = variables_for(subgraph.nodes, subgraph.border)
            pattern = Pattern(self.left, names, subgraph.edges)
            for item in subgraph.nodes or subgraph.edges:
                pattern.tests[item] = self.mismatches.required_tests(item, None)
            actions = tuple(
                f"delete {pattern.names[item]}" for item in subgraph.nodes or subgraph.edges
            )
            texts = pattern.texts(self.mismatches.label_options(pattern) if self.generalise else {})
            yield Candidates([Sketch(text, actions, "remove") for text in texts], weight)

    def _changes(self, item: int, name: str) -> Iterator[Sketch]:
        left, partner = self.left, int(self.merge.right_of[item])
        if left.is_edge(item):
            pattern = Pattern(left, {left.source[item]: "H", left.target[item]: "D"}, [item])
        else:
            pattern = Pattern(left, {item: "X"})
        old, new = left.value(item, name), self.right.value(partner, name)
        pattern.tests[item] = self.mismatches.required_tests(item, name)
        if name != "label":
            test = f"!{word(name)}" if old is None else f"{word(name)}={word(old)}"
            pattern.tests[item] = list(dict.fromkeys([*pattern.tests[item], test]))
        target = quoting.attribute(pattern.names[item], name)
        if self.generalise and self.mismatches.is_tag(partner, name):
            action = f"{target} = ?" if new else f"unset {target}"
            for text in pattern.texts({}):
                yield Sketch(text, (action,), f"{action} at {text}" if new else action)
            return
        keep = _keep_value(pattern, item, name) if self.generalise and old is not None else None
        action = f"unset {target}" if new is None else f"{target} = {_string(new)}"
        yield from (Sketch(text, (action,), action, keep) for text in pattern.texts({}))
        for template in templates(pattern, name, new, FARTHEST) if self.generalise and new else []:
            action = f"{target} = {template.text}"
            labels: dict[int, list[str | None]] = {e: [ANY_LABEL] for e in template.labels_read}
            labels[item] = [pattern.label_test(item), ANY_LABEL]
            yield from (
                Sketch(text, (action,), action, keep) for text in template.pattern.texts(labels)
            )


def _keep_value(pattern: Pattern, item: int, name: str) -> Sketch:
    variable, item_type = pattern.names[item], pattern.left.value(item, "type")
    condition = f"{variable}[type={word(item_type or '')}]"
    if pattern.edges:
        condition = f"{variable}: H -[{edge_tests(None, item_type)}]-> D"
    attribute = quoting.attribute(variable, name)
    return Sketch((condition,), (f"{attribute} = {attribute}",), f"keep {name}", is_idle=True)


def _string(text: str) -> str:
    return quoting.template(quoting.literal(text))
