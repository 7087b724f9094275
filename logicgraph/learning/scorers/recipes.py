"""How each scorer of a task is trained, as its `classifier` statements say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from logicgraph.errors import did_you_mean
from logicgraph.language.rules import AddNode, Classifier, Rule
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer, whole
from logicgraph.learning.scorers.misses import Misses
from logicgraph.learning.scorers.registry import scorer_named, scorer_names

DEFAULT = "default"
"""In a `classifier` statement, it stands for every scorer that no other statement names."""
NEW_NODES = "new_nodes"
"""The same, for only the rules that add nodes. It comes before `DEFAULT`."""


@dataclass(frozen=True)
class Recipe:
    """How one scorer is trained. What is None is left to the learner's settings."""

    kind: type[Scorer] | None = None
    options: Options = field(default_factory=dict)
    """Those of the kind. The fields below are the options that all kinds have."""
    sees: str = "all"
    """The features that the scorer gets: `all`, or only the `declared` ones."""
    threshold: float = 0
    folds: int | None = None
    least: int | None = None
    """How often a feature must occur to get a weight."""
    examples: int | None = None
    """The most examples that a fit gets."""


def _sees(text: str) -> str:
    if text not in ("all", "declared"):
        raise ValueError
    return text


def _threshold(text: str) -> float:
    if not -1 <= float(text) <= 1:
        raise ValueError
    return float(text)


def _folds(text: str) -> int:
    if text != "0" and int(text) < 2:
        raise ValueError
    return int(text)


COMMON_OPTIONS: OptionReaders = {
    "sees": _sees,
    "threshold": _threshold,
    "folds": _folds,
    "least": whole,
    "examples": whole,
}
HINTS: dict[object, str] = {
    whole: "it is a whole number above 0",
    Misses.read: 'write numbers above 0, as in miss=4, miss="1 2 4" or miss="4 ARG0=1"',
}
FOR_SCORING = ("sees", "threshold")
"""The options that a trained model still needs."""


def recipes(statements: Sequence[Classifier], only_scoring: bool = False) -> dict[str, Recipe]:
    """The recipes by the name of the scorer, with `DEFAULT`. The last statement for one counts.

    With `only_scoring`, the options of training are not read, so no stored model fails on them.
    """
    declared = {statement.scorer: _recipe(statement, only_scoring) for statement in statements}
    return {DEFAULT: Recipe()} | declared


def recipe_for(rule: Rule, declared: Mapping[str, Recipe]) -> Recipe:
    """The recipe of the rule's scorer, among those that `recipes` gives."""
    adds_nodes = any(isinstance(action, AddNode) for action in rule.actions)
    names = [str(rule.scorer), *[NEW_NODES] * adds_nodes, DEFAULT]
    return next(declared[name] for name in names if name in declared)


def _recipe(statement: Classifier, only_scoring: bool) -> Recipe:
    _, name, items = statement.syntax.parts
    known = scorer_names()
    if statement.kind not in known:
        cause = f"there is no classifier named {statement.kind}; choose {', '.join(known)}"
        raise name.error(cause, did_you_mean(statement.kind, known))
    kind = scorer_named(statement.kind)
    readers = {**COMMON_OPTIONS, **kind.OPTIONS}
    if kind.WEIGHS_MISSES:
        readers["miss"] = Misses.read
    options: dict[str, Any] = {}
    for item in items.parts:
        option = item.parts[0].text
        if only_scoring and option not in FOR_SCORING:
            continue
        if option not in readers:
            cause = f"{statement.kind} has no option {option}; it has {', '.join(readers)}"
            raise item.error(cause, did_you_mean(option, readers))
        try:
            options[option] = readers[option](statement.options[option])
        except ValueError:
            hint = HINTS.get(readers[option], "")
            raise item.error(f"{option} cannot be {statement.options[option]}", hint) from None
    common = {option: options.pop(option) for option in COMMON_OPTIONS if option in options}
    return Recipe(kind, options, **common)
