"""The actions on the edges of a rule, in the words that a person would choose."""

from dataclasses import replace

from logicgraph.grew.edge_edits import Edge, addition, successors, updates
from logicgraph.grew.edges import DEP, ENHANCED, Filter, MatchedEdge
from logicgraph.grew.scopes import Scope
from logicgraph.grew.shifts import Route
from logicgraph.grew.writing import brackets


class Rewiring:
    """Says a deletion and an addition as `reverse`, `attach` or a new label, where it can."""

    def __init__(self, edges: list[Edge], routes: list[Route], scope: Scope) -> None:
        self._edges, self._routes = edges, routes
        self._scope, self._config = scope, scope.context.config

    def actions(self) -> list[str]:
        config, edges, routes = self._config, self._edges, self._routes
        actions = list[str]()
        for old in list(edges):
            actions += self._reversal(old)
        becomes = successors(edges, config)
        for edge in edges:
            if edge.matched and (edge in becomes or not edge.is_deleted):
                new = becomes.get(edge, edge)
                if new.source != edge.source:
                    actions.append(f"attach {edge.matched.name} to {new.source}")
                actions += updates(edge.matched, new, config) if edge.matched.name else []
            elif edge.matched:
                actions.append(f"delete {edge.matched.name}")
            elif not edge.is_deleted and edge not in becomes.values():
                actions += addition(edge, self._scope.variables.edge(edge.name), config)
        types = self._scope.context.stage.types
        return actions + [route.action(self._scope.nodes.values(), types) for route in routes]

    def _reversal(self, old: Edge) -> list[str]:
        """`reverse`, if that is what becomes of an edge. What it does is taken off the lists."""
        matched, config, edges, routes = old.matched, self._config, self._edges, self._routes
        if not (matched and old.is_deleted and matched.types == (DEP,)):
            return []
        head, dependent, stage = old.source, old.target, self._scope.context.stage
        rising = Route("incoming", head, Filter(config, stage.types), dependent)
        both = replace(rising, direction="edges")
        turned = [e for e in edges if not e.matched and (e.source, e.target) == (dependent, head)]
        # Grew would not shift an edge from another node of the pattern.
        is_alone = len(self._scope.nodes) == 2 or self._is_below(matched)
        entering = [r for r in routes if r.old == head and r.direction != "outgoing"]
        if not (turned and is_alone and entering in ([rising], [both])) or turned[0].is_deleted:
            return []
        if both in routes:
            routes.append(replace(routes.pop(routes.index(both)), direction="outgoing"))
        else:
            routes.remove(rising)
        if stage.has_enhanced:
            routes.append(replace(rising, passed=Filter(config, (ENHANCED,))))
        action = f"reverse {matched.name}"
        taken = [r for r in routes if (r.direction, r.old) == ("outgoing", head)]
        if len(taken) == 1 and _can_be_taken(taken[0], dependent):
            routes.remove(taken[0])
            action += f" taking {brackets(taken[0].passed.items())}"
            action += taken[0].exceptions(self._scope.nodes.values())
        edges.remove(old)
        edges.remove(turned[0])
        return [action, *updates(matched, turned[0], config)]

    def _is_below(self, edge: MatchedEdge) -> bool:
        """Whether the pattern has all its other nodes below the head of an edge."""
        below = {edge.source}
        for _ in self._scope.edges:
            below |= {e.target for e in self._scope.edges.values() if e.source in below - {"_"}}
        return below.issuperset(self._scope.nodes.values())


def _can_be_taken(route: Route, dependent: str) -> bool:
    """Whether `taking` can say it, which tests only the labels of edges of the tree."""
    known = ("label", *route.passed.config.signs)
    is_on_labels = all(test.name in known for test in route.passed.tests)
    return route.new == dependent and route.passed.types == (DEP,) and is_on_labels
