"""The choices that make one learner out of the one loop."""

from collections.abc import Callable
from dataclasses import dataclass

from logicgraph.learning.scorers.linear import Scorer


@dataclass(frozen=True)
class Settings:
    generalise: bool = True
    """Propose value templates and patterns with cut or open labels, and settle structure before
    attributes. Otherwise a rule is a mismatch as it stands."""
    share: bool = True
    """Rules with the same effect share a scorer, and see their nodes in pairs too."""
    most_patterns: int = 300
    """Left-hand sides in a step."""
    most_right_sides: int = 40
    least_feature_count: int = 2
    least_gain: float = 0.02
    """The loop stops after a round that gains fewer points on each of the task's metrics."""
    least_share: float = 0.02
    """It also stops after one that mends a smaller share of the errors."""
    most_rounds: int = 12
    folds: int = 6
    """Each round is judged, and the next one trained, on cross-validated output. With 0, rounds
    train on their own output, and a tenth of the sentences is held out to judge them."""
    scorer: Callable[[], Scorer] | None = None
    """It takes the place of the task's classifiers."""
    seed: int = 0


PRESETS = {
    "default": Settings(),
    "quick": Settings(most_rounds=1),
    # Jijkoun 2006, chapter 5, with the constants of its section 5.8.1.
    "thesis": Settings(
        generalise=False,
        share=False,
        most_patterns=20,
        most_right_sides=20,
        least_feature_count=20,
        least_gain=0.1,
        least_share=0,
        most_rounds=50,
        folds=0,
    ),
}
