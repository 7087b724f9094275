"""The choices that make one learner out of the one loop."""

from dataclasses import dataclass, field, replace

from logicgraph.errors import ModelError, did_you_mean
from logicgraph.language.rules import Declarations
from logicgraph.learning.scorers.base import Options, Scorer
from logicgraph.learning.scorers.estimators import Estimator, seeded
from logicgraph.learning.scorers.recipes import Recipe, recipes
from logicgraph.learning.scorers.registry import scorer_named, scorer_names


@dataclass(frozen=True)
class Settings:
    """How the learner works, whatever the task. The defaults are the preset `default`."""

    generalise: bool = True
    """Propose value templates and patterns with cut or open labels, and settle structure before
    attributes. Otherwise a rule is a mismatch as it stands."""
    share: bool = True
    """Rules with the same effect share a scorer, and see their nodes in pairs too."""
    shipped_features: bool = True
    """Mined rules see the `feature`s of the library, which know a language and a treebank."""
    most_patterns: int = 300
    """The most left-hand sides that are proposed in a step."""
    most_right_sides: int = 40
    least_feature_count: int = 2
    least_gain: float = 0.02
    """The loop stops after a round that gains fewer points on each of the task's metrics."""
    least_share: float = 0.02
    """The loop also stops after a round that mends a smaller share of the errors."""
    most_rounds: int = 12
    folds: int = 6
    """Each round is judged, and the next one trained, on cross-validated output. With 0, rounds
    train on their own output, and a tenth of the sentences is held out to judge them."""
    scorer: type[Scorer] | None = None
    """The kind of scorer that takes the place of all that the task names."""
    scorer_options: Options = field(default_factory=dict)
    seed: int = 0
    plain: bool = False
    """The constraint of a rule is a few conditions, and the rules run one after the other."""
    most_rules: int = 240
    """The most plain rules."""

    def for_mined_rules(self, task: Declarations) -> Declarations:
        """The task, with the features that its mined rules may see."""
        if self.shipped_features:
            return task
        of_user = [feature for feature in task.features if not feature.query.syntax.source.shipped]
        return replace(task, features=of_user)

    def recipes(self, task: Declarations) -> dict[str, Recipe]:
        """The task's recipes. Where `scorer` replaces another kind, it is fitted in its own way."""

        def adapted(recipe: Recipe) -> Recipe:
            if self.scorer in (None, recipe.kind):
                return recipe
            return Recipe(self.scorer, self.scorer_options, recipe.sees, recipe.threshold)

        return {name: adapted(recipe) for name, recipe in recipes(task.classifiers).items()}


PRESETS = {
    "default": Settings(),
    "quick": Settings(most_rounds=1),
    "plain": Settings(plain=True, folds=0, most_rounds=20),
    # Jijkoun 2006, chapter 5, with the constants of its section 5.8.1.
    "thesis": Settings(
        generalise=False,
        share=False,
        shipped_features=False,
        most_patterns=20,
        most_right_sides=20,
        least_feature_count=20,
        least_gain=0.1,
        least_share=0,
        most_rounds=50,
        folds=0,
    ),
}


def settings_of(preset: str, classifier: object, seed: int) -> Settings:
    """`classifier` is the name of a scorer, a scikit-learn classifier, or None for the task's."""
    _check_name("preset", preset, list(PRESETS))
    if isinstance(classifier, str):
        _check_name("classifier", classifier, scorer_names())
    if seed < 0:
        raise ModelError(f"a seed is 0 or more, and {seed} is not")
    settings = replace(PRESETS[preset], seed=seed)
    if classifier is None:
        return settings
    if settings.plain:
        raise ModelError(
            "plain rules have no classifier", hint="name a classifier or the preset plain"
        )
    if isinstance(classifier, str):
        return replace(settings, scorer=scorer_named(classifier))
    options = {"classifier": seeded(classifier, seed)}
    return replace(settings, scorer=Estimator, scorer_options=options)


def _check_name(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        cause = f"there is no {kind} named {name}; choose {' or '.join(known)}"
        raise ModelError(cause, hint=did_you_mean(name, known))
