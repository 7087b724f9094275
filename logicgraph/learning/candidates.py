"""The three kinds of candidate rule (Jijkoun 5.4): change attributes, add, and remove."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logicgraph.language import quoting
from logicgraph.learning.mismatches import Mismatches, Subgraph, support
from logicgraph.learning.patterns import (
    ANY_LABEL,
    Pattern,
    Sketch,
    edge_tests,
    fresh_name,
    subtype_tests,
    word,
)
from logicgraph.learning.templates import FARTHEST, templates

MOST_OPEN_EDGES = 4
BLANK = "\0"


@dataclass(frozen=True)
class Candidates:
    """The rules that would each mend one mismatch."""

    sketches: Sequence[Sketch]
    weight: float
    fillings: Sequence[Sequence[str]] = field(default=())
    """For each `BLANK` in the actions, the values that would be right here."""


class Extractor:
    def __init__(self, mismatches: Mismatches, generalise: bool) -> None:
        self.mismatches, self.merge, self.generalise = mismatches, mismatches.merge, generalise
        self.left, self.right = mismatches.left, mismatches.right
        self._subtypes = subtype_tests(self.merge.left) if generalise else {}

    def changes(self) -> Iterator[Candidates]:
        for item, name, weight in self.mismatches.changed_attributes():
            yield Candidates(list(self._changes(item, name)), weight)

    def additions(self) -> Iterator[Candidates]:
        for subgraph, weight in self.mismatches.right_subgraphs():
            if candidates := self._addition(subgraph):
                yield replace(candidates, weight=weight)

    def removals(self) -> Iterator[Candidates]:
        for subgraph, weight in self.mismatches.left_subgraphs():
            pattern = Pattern(self.left, _names(subgraph, subgraph.border), subgraph.edges)
            actions = tuple(
                f"delete {pattern.names[item]}" for item in subgraph.nodes or subgraph.edges
            )
            texts = pattern.texts(self._label_options(pattern))
            yield Candidates([Sketch(text, actions, "remove") for text in texts], weight)

    def _label_options(self, pattern: Pattern) -> dict[int, list[str | None]]:
        options: dict[int, list[str | None]] = {}
        for edge in pattern.edges if self.generalise else []:
            label = self.left.value(edge, "label")
            if label is not None:
                options[edge] = [self._subtypes.get(label) or word(label)]
                options[edge] += [ANY_LABEL] if len(pattern.edges) <= MOST_OPEN_EDGES else []
        return options

    def _changes(self, item: int, name: str) -> Iterator[Sketch]:
        left = self.left
        if left.is_edge(item):
            pattern = Pattern(left, {left.source[item]: "H", left.target[item]: "D"}, [item])
        else:
            pattern = Pattern(left, {item: "X"})
        old = left.value(item, name)
        new = self.right.value(int(self.merge.right_of[item]), name)
        if name != "label":
            pattern.tests[item] = [f"!{word(name)}" if old is None else f"{word(name)}={word(old)}"]
        target = quoting.attribute(pattern.names[item], name)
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

    def _addition(self, subgraph: Subgraph) -> Candidates | None:
        right, left_of = self.right, self.merge.left_of
        places = [self._place(node, subgraph) for node in subgraph.nodes]
        anchors = [anchor for _, anchor in places if anchor not in subgraph.nodes]
        border = list(dict.fromkeys([*subgraph.border, *anchors]))
        edge_type = right.value(subgraph.edges[0], "type") if subgraph.edges else None
        edges = support(self.left, left_of[border].tolist(), edge_type)
        if edges is None:
            return None
        names = _names(subgraph, border)
        pattern = Pattern(self.left, {int(left_of[node]): names[node] for node in border}, edges)

        actions, fillings = self._additions(subgraph, names, places, pattern)
        if not self.generalise:
            actions += [
                f"delete {pattern.names[edge]}" for edge in self.mismatches.removable(edges)
            ]
        effect, is_new, keep = "add nodes", [], None
        if not subgraph.nodes:
            effect = f"add {edge_type} edges"
        if self.generalise and not subgraph.nodes and len(border) == 2:
            is_new = [f"not H -[type={word(edge_type or '')}]-> D"]
            if self.mismatches.replaces(pattern.nodes[:2], edge_type):
                keep = _keep_edge(edge_type, effect)
        texts = pattern.texts(self._label_options(pattern))
        sketches = [Sketch((*text, *is_new), tuple(actions), effect, keep) for text in texts]
        return Candidates(sketches, 1, fillings)

    def _additions(
        self,
        subgraph: Subgraph,
        names: Mapping[int, str],
        places: Sequence[tuple[str, int]],
        pattern: Pattern,
    ) -> tuple[list[str], list[list[str]]]:
        """The actions that add a subgraph, and the fillings of their blanks."""
        right, actions, fillings = self.right, [], []

        def value(name: str, text: str) -> str:
            if not self.generalise:
                return word(text)
            copies = [template.text for template in templates(pattern, name, text, 0)]
            fillings.append([word(text), *(copy for copy in copies if copy.count("{") == 1)])
            return BLANK

        for node, (side, anchor) in zip(subgraph.nodes, places, strict=True):
            items = [f"type={word(right.value(node, 'type') or '')}"]
            for name, text in right.attributes(node).items():
                if name == "label":
                    items.append(f"label={word(text)}")
                elif name == "form" or not self.generalise:  # the rest is for the next step
                    items.append(f"{word(name)}={value(name, text)}")
            actions.append(f"add {names[node]}[{', '.join(items)}] {side} {names[anchor]}")
        for edge in subgraph.edges:
            label = right.value(edge, "label")
            tests = edge_tests(label and value("label", label), right.value(edge, "type"))
            actions.append(
                f"add {names[right.source[edge]]} -[{tests}]-> {names[right.target[edge]]}"
            )
        return actions, fillings

    def _place(self, node: int, subgraph: Subgraph) -> tuple[str, int]:
        """Where a new node goes: after or before its neighbour, if possible one of the border."""
        shard, left_of = self.merge.right, self.merge.left_of
        graph, rank = shard.graph[node], int(shard.order.rank(np.array(node)))
        earlier = shard.nodes[shard.order.bounds[graph] : rank][::-1].tolist()
        later = shard.nodes[rank + 1 : shard.order.bounds[graph + 1]].tolist()
        before = next((other for other in earlier if left_of[other] or other in subgraph.nodes), 0)
        after = next((other for other in later if left_of[other]), 0)
        known = (*subgraph.border, *subgraph.nodes)
        if after and (not before or (after in known and before not in known)):
            return "before", after
        return "after", before


def _names(subgraph: Subgraph, border: Sequence[int]) -> Mapping[int, str]:
    """The ends of a lone edge are H and D in every rule, so that their weights can be shared."""
    names: dict[int, str] = {}
    for node in border:
        names[node] = fresh_name("PQRSTU" if subgraph.nodes else "HD", names.values())
    for node in subgraph.nodes:
        names[node] = fresh_name("NM", names.values())
    return names


def _keep_value(pattern: Pattern, item: int, name: str) -> Sketch:
    variable, item_type = pattern.names[item], pattern.left.value(item, "type")
    condition = f"{variable}[type={word(item_type or '')}]"
    if pattern.edges:
        condition = f"{variable}: H -[{edge_tests(None, item_type)}]-> D"
    attribute = quoting.attribute(variable, name)
    return Sketch((condition,), (f"{attribute} = {attribute}",), f"keep {name}", is_idle=True)


def _keep_edge(edge_type: str | None, effect: str) -> Sketch:
    """It shares the scorer of the rules that add such edges, and teaches it what good ones are."""
    condition = f"E1: H -[{edge_tests(None, edge_type)}]-> D"
    action = f"add H -[{edge_tests(quoting.template('{E1.label}'), edge_type)}]-> D"
    return Sketch((condition,), (action,), effect, is_idle=True)


def _string(text: str) -> str:
    return quoting.template(quoting.literal(text))
