"""Liu's (2009) chapter 4, beside the published figures. Models and outputs are kept."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from harness import options, positive, print_table
from latent_classifiers import ID, Classifiers, random_picks
from liu import LABELS, scores, significance, with_lius_labels
from roles import MEASURES, Bench, System
from scipy.special import entr

from logicgraph.graph.arrays import Floats

# Table 4.3: the F1 of Baseline1 and Baseline2, the latent SVM's three scores, its stopping point.
LIU_BINARY = {
    ID: (86.26, 87.01, "98.96 / 86.38 / 92.74", 12),
    "A0": (85.87, 87.68, "99.26 / 90.31 / 94.57", 18),
    "A1": (81.13, 83.34, "99.69 / 82.00 / 89.99", 22),
    "A2": (79.09, 78.72, "99.26 / 73.35 / 84.36", 26),
    "A3": (71.00, 74.39, "98.48 / 76.47 / 86.09", 18),
    "A4": (78.26, 79.01, "98.77 / 79.21 / 87.91", 20),
    "AM": (81.11, 81.99, "97.73 / 85.31 / 91.10", 22),
}
LIU_SYSTEM = {
    "A0": "98.77 / 92.45 / 95.51",
    "A1": "92.00 / 79.09 / 85.06",
    "A2": "98.91 / 73.24 / 84.16",
    "A3": "64.65 / 73.99 / 69.00",
    "A4": "25.81 / 78.43 / 38.83",
    "AM": "",
    "all": "94.86 / 82.39 / 88.2",
}
RANDOM_RUNS, SHOWN_FEATURES = 5, 9


@dataclass
class Experiment:
    bench: Bench
    rounds: int

    @cached_property
    def latent(self) -> Classifiers:
        return Classifiers(self.bench.data, "srl-latent", self.rounds)


def slashed(figures: Floats | list[float]) -> str:
    return " / ".join(f"{figure:.2f}" for figure in figures)


def binary(experiment: Experiment) -> None:
    """Each label's classifier gets the candidates that its system's identification accepts."""
    split, latent = experiment.bench.split, experiment.latent
    standard = Classifiers(experiment.bench.data, "srl-standard", rounds=0)
    rows, curves, identifying = [], [], latent.stopping_point(ID)
    for label in ID, *LABELS:
        stop = latent.stopping_point(label)
        ours = (
            standard.after(label, split, 0, 0),
            latent.after(label, split, 0, 0),
            latent.after(label, split, stop, identifying),
        )
        first, second, *others = LIU_BINARY[label]
        total = latent.candidates(split).total(label)
        rows.append(
            [label, total, *map(slashed, ours), stop, f"{first:.2f}", f"{second:.2f}", *others]
        )
        numbers = range(len(latent.weights(label)))
        curves.append([label, *(f"{latent.after(label, split, n, 0)[2]:.2f}" for n in numbers)])
    systems = "Baseline1", "Baseline2", "latent", "rounds"
    header = "", "number", *systems, f"Liu: {systems[0]}", *systems[1:]
    print_table(f"Table 4.3: precision / recall / F1 on {split}", header, rows)
    by_round(f"Figure 4.5: F1 on {split}; labels on what round 0 identifies", experiment, curves)


def by_round(title: str, experiment: Experiment, rows: list[list]) -> None:
    print_table(title, ("round", *map(str, range(experiment.rounds + 1))), rows)


def system(experiment: Experiment) -> None:
    """The shipped tasks, which give each argument one label and choose their own rounds."""
    bench = experiment.bench
    outputs = [
        System(bench, task, corpus="{}.gold_conll", parses="{}.mrg").output
        for task in ("srl-standard", "srl-latent-control", "srl-latent")
    ]
    tables = [scores(bench, output, against=outputs[1]) for output in outputs]
    rows = [
        [
            label,
            *(slashed([table[label][measure] for measure in MEASURES]) for table in tables),
            significance(tables[2][label]["p"]),
            published,
        ]
        for label, published in LIU_SYSTEM.items()
    ]
    header = "", "`srl-standard`", "`srl-latent-control`", "`srl-latent`", "p, last two", "Liu"
    print_table(f"Table 4.4: precision / recall / F1 on {bench.split}", header, rows)


def analysis(experiment: Experiment) -> None:
    """Section 4.5.5, on the training set. A round's derivations are the best by the one before."""
    latent = experiment.latent
    changed, unseen = changes(latent, ID)
    rows = [
        ["ID: % with another derivation than before", "", *(f"{n:.1f}" for n in changed)],
        ["ID: % with one that no round had", "", *(f"{n:.1f}" for n in unseen)],
    ]
    for label in ID, "A0":
        name = f"{label}: active features, of {len(latent.weights(label)[0]):,}"
        rows.append([name, *(f"{np.count_nonzero(w):,}" for w in latent.weights(label))])
    rows.append(["A1: mean entropy, bits", *(f"{n:.3f}" for n in entropies(latent, "A1"))])
    by_round("Figures 4.6 to 4.8", experiment, rows)


def choosing_weights(latent: Classifiers, label: str) -> list[Floats]:
    """For each round, those by which it chose its derivations. Zeros choose the head rules'."""
    weights = latent.weights(label)
    return [np.zeros_like(weights[0]), *weights[:-1]]


def changes(latent: Classifiers, label: str) -> tuple[Floats, Floats]:
    """Derivations are told apart by their features."""
    bags = latent.step(label).bags
    codes = np.random.default_rng(0).integers(2**40, size=bags.rows.shape[1]).astype(float)
    chosen = np.array([bags.best(weights) @ codes for weights in choosing_weights(latent, label)])
    unseen = [(chosen[:n] != chosen[n]).all(axis=0).mean() for n in range(1, len(chosen))]
    return 100 * (chosen[1:] != chosen[:-1]).mean(axis=1), 100 * np.array(unseen)


def entropies(latent: Classifiers, label: str) -> list[float]:
    """Of the label given an active feature, weighted by how often the feature occurs."""
    step, means = latent.step(label), []
    for choosing, weights in zip(
        choosing_weights(latent, label), latent.weights(label), strict=True
    ):
        rows = step.bags.best(choosing)
        counts, right = rows.sum(axis=0), step.right(label) @ rows
        active = (weights != 0) & (counts > 0)
        shares = right[active] / counts[active]
        bits = (entr(shares) + entr(1 - shares)) / np.log(2)
        means.append(float(np.average(bits, weights=counts[active])))
    return means


def starts(experiment: Experiment) -> None:
    """Section 4.5.5: whether it matters that training starts from the head rules."""
    latent, split, label = experiment.latent, experiment.bench.split, "A0"
    step, stop = latent.step(label), latent.stopping_point(label)
    identifying, random = latent.stopping_point(ID), np.random.default_rng(0)
    width = step.bags.rows.shape[1]
    kinds = {
        "random derivations": (lambda: random_picks(step.bags, random), "85.33 ± 4.49"),
        "random weights": (lambda: step.bags.search(random.normal(size=width))[1], "77.92 ± 0.36"),
    }
    rows = [["the head rules", f"{latent.after(label, split, stop, identifying)[2]:.2f}", "94.57"]]
    for name, (start, published) in kinds.items():
        figures = []
        for _ in range(RANDOM_RUNS):
            accepted = latent.accepted(label, split, step.weights(label, stop, start())[-1], True)
            accepted &= latent.identified(split, identifying)
            figures.append(latent.scores(label, split, accepted)[2])
        rows.append([name, f"{np.mean(figures):.2f} ± {np.std(figures):.2f}", published])
    title = f"{label} on {split} after {stop} rounds, over {RANDOM_RUNS} random starts"
    print_table(title, ("start", "F1", "Liu"), rows)


def updates(experiment: Experiment) -> None:
    """Section 4.5.6: the weights of the first training example that round 0 alone gets wrong."""
    step, weights = experiment.latent.step("A1"), np.array(experiment.latent.weights("A1"))
    before, after = step.bags.scores(weights[[0, -1]].T, np.array([False, True])).T
    mended = np.flatnonzero(step.right("A1") & (before < 0) & (after > 0))
    spoilt = np.flatnonzero(step.right("A1") & (before > 0) & (after < 0))
    features = np.union1d(
        *(step.bags.best(w)[mended[:1]].indices for w in (0 * weights[0], weights[-1]))
    )
    moves = weights[-1, features] - weights[0, features]
    rows = [
        [f"`{step.names[feature]}`", *(f"{weight:+.2f}" for weight in weights[:, feature])]
        for feature in features[np.argsort(-abs(moves))[:SHOWN_FEATURES]]
    ]
    by_round("Figure 4.10: the weights that move most, in one example of A1", experiment, rows)
    print(
        f"\nOf its {len(features)} features, {(moves > 0).sum()} rise and {(moves < 0).sum()} fall."
    )
    print(f"The rounds mend {len(mended):,} training examples of A1, and spoil {len(spoilt):,}.")


PARTS = {part.__name__: part for part in (binary, analysis, starts, updates, system)}


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--rounds", type=positive, default=8, help="of the binary classifiers (8)")
    parser.add_argument(
        "--every", type=positive, default=1, help="train on one in so many sentences (1)"
    )
    parser.add_argument(
        "--keep", type=Path, default=Path("build/latent"), help="what is there is not trained again"
    )
    chosen = parser.parse_args()
    bench = with_lius_labels(Bench(chosen.data, chosen.keep, chosen.split), chosen.every)
    experiment = Experiment(bench, chosen.rounds)
    for name in chosen.only:
        PARTS[name](experiment)


if __name__ == "__main__":
    main()
