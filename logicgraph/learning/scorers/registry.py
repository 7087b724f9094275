"""The one table of scorers. A scorer's module is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from logicgraph.learning.scorers.base import FittedScorer, Scorer


class ScorerEntry(NamedTuple):
    """Where the class of a scorer is, and whether users can ask for it."""

    path: str
    is_offered: bool = True
    """False for a `FittedScorer` that only the learner makes."""


SCORERS = {
    "linear": ScorerEntry("logicgraph.learning.scorers.linear:Linear"),
    "keyed": ScorerEntry("logicgraph.learning.scorers.keyed:KeyedLinear"),
    "memory": ScorerEntry("logicgraph.learning.scorers.memory:Memory"),
    "polynomial": ScorerEntry("logicgraph.learning.scorers.polynomial:Polynomial"),
    "latent": ScorerEntry("logicgraph.learning.scorers.latent:Latent"),
    "tree": ScorerEntry("logicgraph.learning.scorers.tree:TreeKernel"),
    "unanimous": ScorerEntry("logicgraph.learning.scorers.base:Unanimous", is_offered=False),
    "affine": ScorerEntry("logicgraph.learning.scorers.estimators:Affine", is_offered=False),
}
"""By the name that `--classifier`, a `classifier` statement and a saved model use."""


def scorer_names() -> list[str]:
    """The names that `--classifier` and a `classifier` statement take."""
    return [name for name, entry in SCORERS.items() if entry.is_offered]


def scorer_named(name: str) -> "type[Scorer]":
    module, _, class_name = SCORERS[name].path.partition(":")
    kind: type[Scorer] = getattr(import_module(module), class_name)
    return kind


def name_of(scorer: "FittedScorer") -> str:
    """The name under which a model stores a scorer."""
    names = {entry.path: name for name, entry in SCORERS.items()}
    return names[f"{type(scorer).__module__}:{type(scorer).__name__}"]
