"""The kinds of classifier, and what a task's `classifier` statements make of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from logicgraph.errors import did_you_mean
from logicgraph.language.rules import Classifier
from logicgraph.learning.scorers.linear import Scorer, positive

DEFAULT = "default"
KINDS = {
    "linear": "linear.Linear",
    "keyed": "keyed.Keyed",
    "memory": "memory.Memory",
    "polynomial": "polynomial.Polynomial",
    "latent": "latent.Latent",
    "tree": "kernels.Tree",
}
STORED_KINDS = KINDS | {"unanimous": "linear.Unanimous", "affine": "estimators.Affine"}
"""By the name that a model gives them."""


def kind_named(name: str) -> type[Scorer]:
    module, kind = STORED_KINDS[name].split(".")
    found: type[Scorer] = getattr(import_module(f"{__package__}.{module}"), kind)
    return found


def name_of(scorer: Scorer) -> str:
    return next(n for n, kind in STORED_KINDS.items() if kind.endswith(f".{type(scorer).__name__}"))


def _fraction(text: str) -> float:
    if not np.abs(float(text)) <= 1:
        raise ValueError
    return float(text)


def _sight(text: str) -> str:
    if text not in ("all", "declared"):
        raise ValueError
    return text


def _folds(text: str) -> int:
    if text != "0" and int(text) < 2:
        raise ValueError
    return int(text)


COMMON_OPTIONS: Mapping[str, Callable[[str], Any]] = {
    "sees": _sight,
    "threshold": _fraction,
    "folds": _folds,
    "least": lambda text: int(positive(text)),
    "examples": lambda text: int(positive(text)),
}


@dataclass(frozen=True)
class Recipe:
    """How one scorer is trained. What the task does not say is left to the learner's settings."""

    kind: type[Scorer] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def threshold(self) -> float:
        return float(self.options.get("threshold", 0))

    @property
    def sees_all(self) -> bool:
        return bool(self.options.get("sees", "all") == "all")


def recipes(statements: Sequence[Classifier]) -> dict[str, Recipe]:
    """By scorer, and under `DEFAULT` for all others. The last statement for one counts."""
    return {DEFAULT: Recipe()} | {statement.scorer: _recipe(statement) for statement in statements}


def _recipe(statement: Classifier) -> Recipe:
    _, name, items = statement.syntax.parts
    if statement.kind not in KINDS:
        cause = f"there is no classifier named {statement.kind}; choose {', '.join(KINDS)}"
        raise name.error(cause, did_you_mean(statement.kind, KINDS))
    kind, options = kind_named(statement.kind), {}
    readers = {**COMMON_OPTIONS, **kind.OPTIONS}
    for item in items.parts:
        option = item.parts[0].text
        if option not in readers:
            cause = f"{statement.kind} has no option {option}; it has {', '.join(readers)}"
            raise item.error(cause, did_you_mean(option, readers))
        try:
            options[option] = readers[option](statement.options[option])
        except ValueError:
            raise item.error(f"{option} cannot be {statement.options[option]}") from None
    return Recipe(kind, options)
