"""Variables for the values that cannot stand in a template, as they hold a string or a template."""

import re
from collections.abc import Iterable

from logicgraph.grew.scopes import Variables
from logicgraph.grew.writing import Expression, Value, computed


class Bindings:
    """The variables that one rule binds for its actions."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._values: dict[str, str] = {}

    def simple(self, value: Value) -> Value:
        """The value, or a variable bound to it if it could not stand in a template."""
        if value.constant is not None or not any(sign in str(value) for sign in '"{'):
            return value
        variable = self._variables.fresh("Value")
        # A variable cannot be bound to an absent value, so the empty one stands in for that.
        self._values[variable] = f'default({value}, "")' if value.is_optional else str(value)
        return computed(f"capture({variable}, /.+/)" if value.is_optional else variable)

    def joined(self, *values: Value) -> Value:
        """The values, end to end."""
        if len(Value.of(*values).pieces) < 2:
            return Value.of(*values)
        return Value.of(*(self.simple(value) if _has_string(value) else value for value in values))

    def conditions(self, actions: Iterable[str]) -> list[str]:
        """The conditions that bind the variables which some actions need."""
        texts, conditions = list(actions), list[str]()
        for variable, value in reversed(self._values.items()):
            if any(re.search(rf"\b{variable}\b", text) for text in texts):
                texts.append(value)
                conditions.insert(0, f"{variable} = {value}")
        return conditions


def _has_string(value: Value) -> bool:
    """Whether a function in it takes a string, which a template would have to escape."""
    return any(isinstance(p, Expression) and re.search('[( ]"', p.text) for p in value.pieces)
