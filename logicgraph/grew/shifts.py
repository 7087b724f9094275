"""Grew's `shift`, which moves the edges between a rule's nodes and the other nodes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from logicgraph.grew.edges import Filter
from logicgraph.grew.writing import brackets, listed


@dataclass(frozen=True)
class Route:
    """Where some edges of a matched node end up."""

    direction: str
    """`incoming`, `outgoing`, or `edges` for both."""
    old: str
    passed: Filter
    new: str

    def without(self, rival: "Route", passed: Filter) -> list["Route"]:
        """This route, for all edges but those that pass a filter and start out as a rival's do."""
        if (self.direction, self.old) != (rival.direction, rival.old):
            return [self]
        return [replace(self, passed=rest) for rest in self.passed.without(passed)]

    def action(self, matched: Iterable[str], types: tuple[str, ...]) -> str:
        """The `move`. Without a test, it would take the edges of all the `types`."""
        items = self.passed.items(types)
        tests = f" {brackets(items)}" if items else ""
        return f"move {self.direction}{tests} of {self.old} to {self.new}{self.exceptions(matched)}"

    def exceptions(self, matched: Iterable[str]) -> str:
        others = [node for node in matched if node not in (self.old, self.new)]
        return f" except {listed(others)}" if others else ""


class Shifts:
    """The routes of a rule. Of two that an edge could take, it takes the later.

    A shift also carries on what earlier ones have brought. `move` reads the graph as it was
    matched, so those edges get a route straight to their last node.
    """

    def __init__(self) -> None:
        self.routes: list[Route] = []

    def add(self, route: Route, is_matched: bool) -> None:
        """Add the route of a command. A node that is not matched has no such edges of its own."""
        routes = []
        for earlier in self.routes:
            routes.append(earlier)
            passed = earlier.passed & route.passed
            if (earlier.direction, earlier.new) != (route.direction, route.old) or not passed.types:
                continue
            if earlier.old == route.new:  # these edges are back, and must take no route so far
                routes = [rest for other in routes for rest in other.without(earlier, passed)]
            else:
                routes[-1:] = [] if passed == earlier.passed else [earlier]
                routes.append(replace(earlier, passed=passed, new=route.new))
        rivals = [(r.direction, r.old) == (route.direction, route.old) for r in routes]
        if is_matched:
            routes.insert(rivals.index(True) if any(rivals) else len(routes), route)
        self.routes = routes

    def merged(self) -> list[Route]:
        """The routes, with one for both directions where a node has just these two."""
        routes = list(self.routes)
        for node in dict.fromkeys(route.old for route in routes):
            match [route for route in routes if route.old == node]:
                case [first, second] if (
                    first != second == replace(first, direction=second.direction)
                ):
                    routes[routes.index(first)] = replace(first, direction="edges")
                    routes.remove(second)
        return routes
