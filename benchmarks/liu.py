"""Liu's (2009) chapters 2 and 3, beside the published figures. Models and outputs are kept."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl
from harness import LOGICGRAPH, options, positive, print_table, process
from liu_support import CATEGORIES, support_shares
from roles import CHARNIAK, PROPBANK, Bench, System

import logicgraph as lg

LABELS = ("A0", "A1", "A2", "A3", "A4", "AM")
ALL = "".join(CATEGORIES)

# Liu's F1, by table and row: without and with LTAG features.
LIU = {
    "3.2": {"gold trees": (95.00, 95.68), "parses": (86.26, 87.27)},
    "3.3": {
        "A0": (96.70, 96.74), "A1": (93.56, 96.07), "A2": (83.37, 86.58), "A3": (79.60, 83.33),
        "A4": (88.89, 85.56), "AM": (97.50, 98.27), "all": (94.48, 95.91),
    },
    "3.4": {
        "A0": (94.46, 94.47), "A1": (88.11, 90.48), "A2": (79.85, 81.64), "A3": (72.59, 76.60),
        "A4": (84.21, 81.21), "AM": (90.09, 91.27), "all": (89.72, 90.77),
    },
    "3.5": {
        "A0": (86.34, 87.93), "A1": (81.19, 86.97), "A2": (79.25, 79.08), "A3": (71.11, 76.06),
        "A4": (81.15, 81.43), "AM": (81.29, 82.69), "all": (82.34, 85.25),
    },
}  # fmt: skip
ABLATIONS = (ALL, *(ALL.replace(letter, "") for letter in "PRSAI"), "")
LIU_ABLATIONS = {
    "identification": (90.5, 90.6, 90.0, 90.5, 90.5, 90.1, 89.6),
    "A0": (84.5, 84.3, 84.6, 84.5, 84.3, 83.5, 84.2),
    "A1": (89.8, 90.1, 89.4, 89.3, 89.6, 89.3, 88.9),
    "A2": (84.2, 84.2, 84.0, 83.7, 83.6, 83.6, 84.9),
    "A3": (76.7, 80.7, 75.1, 76.0, 75.6, 76.7, 78.6),
    "A4": (80.0, 83.3, 80.0, 79.6, 80.0, 80.0, 79.2),
    "AM": (82.8, 83.3, 82.9, 82.8, 82.6, 83.1, 82.4),
}
# Table 3.7: with all categories, and without P.
LIU_CALIBRATED = {
    "identification": (87.27, 87.24), "A0": (87.93, 88.05), "A1": (86.97, 86.88),
    "A2": (79.08, 80.32), "A3": (76.06, 75.79), "A4": (81.43, 80.92), "AM": (82.69, 80.75),
}  # fmt: skip
# Tables 2.3 and 2.4, by boundaries: on gold trees, and on parses.
LIU_SPINAL = {"standard": (86.5, 74.7), "spinal": (84.1, 68.5)}

LIUS_LABELS = """
    rule verbs_only: P[type=predicate] -[type=target]-> W[xpos!=/^V/] => delete P.
    rule rename: E: _ -[/^ARG[0-4]$/, type=role]-> _ => E.label = replace(E.label, /RG/, "").
    rule adjunct: E: _ -[/^ARGM/, type=role]-> _ => E.label = "AM".
    rule other: E: _ -[type=role, label!=/^A[0-4M]$/]-> _ => E.label = other.
"""
METRICS = """
    import "roles/basics.lg".
    stretch(E, W, First, Last) :-
        E: P -[type=role]-> _, P -[type=target]-> W,
        span(E, Start, End), word_at(Start, First), word_at(End - 1, Last).
    metric identification(W, First, Last) :- stretch(_, W, First, Last).
    metric classification(W, E.label, First, Last) :- stretch(E, W, First, Last), E.label != other.
"""
# A role with a `start` is no constituent, so it cannot be found.
IDENTIFY = """
    {features}
    gold {{
        rule inexact: E: _ -[type=role, start=*]-> _ => delete E.
        rule unlabel: E: _ -[type=role]-> _ => E.label = other.
    }}
    rule identify trained: P -[type=candidate]-> A => add P -[other, type=role]-> A.
    classifier identify: linear[sees=declared, folds=0, {solver}].
"""
# It labels the boundaries that it is given: the gold's, or those that identification found.
CLASSIFY = """
    input {{ rule bound: P -[type=role, !start]-> A => add P -[type=argument]-> A. }}
    {features}
    rule classify trained:
        P -[type=argument]-> A, P -[type=candidate]-> A => add P -[?, type=role]-> A.
    rule unbound: E: _ -[type=argument]-> _ => delete E.
    classifier classify: polynomial[sees=declared, degree=3, passes=3, miss="1 4"].
"""


@dataclass(frozen=True)
class Labeller:
    """Liu's two classifiers, with the standard features and some categories of LTAG features."""

    bench: Bench
    categories: str
    is_parsed: bool = True

    @cached_property
    def identifier(self) -> System:
        return self._system("identify", IDENTIFY)

    @cached_property
    def classifier(self) -> System:
        """Its output has the gold's boundaries."""
        return self._system("classify", CLASSIFY)

    @cached_property
    def output(self) -> Path:
        """The classifier's labels on the identifier's boundaries."""
        found, classifier = self.identifier.output, self.classifier
        output = classifier.output.with_name(f"identified-{found.name}")
        if not output.exists():
            parses = self.bench.data / f"{self.bench.split}.mrg"
            process(
                1, *LOGICGRAPH, "apply", classifier.model, found, "--input", parses, "-o", output
            )
        return output

    def _system(self, step: str, rules: str) -> System:
        files = ["roles/pruning.lg", "roles/standard.lg", *map(CATEGORIES.get, self.categories)]
        features = " ".join(f'import "{file}".' for file in files)
        name = f"{step}-{'parses' if self.is_parsed else 'gold'}-{self.categories or 'standard'}"
        # Parses are noisy, and on dev a lower cost suits them.
        solver = "cost=0.02, passes=40" if self.is_parsed else "cost=0.1, passes=15"
        task, text = (
            self.bench.folder / f"{name}.lg",
            rules.format(features=features, solver=solver),
        )
        task.write_text(f"about role. {text} {METRICS}", "utf-8")
        return System(self.bench, name, str(task), "{}.gold_conll", "{}.mrg" * self.is_parsed)


def with_lius_labels(bench: Bench, every: int) -> Bench:
    """The corpora of chapter 3, with one in so many of the training sentences."""
    folder = bench.folder / f"one-in-{every}"
    folder.mkdir(parents=True, exist_ok=True)
    for split, step in {"train": every, "dev": 1, "test": 1}.items():
        if not (gold := folder / f"{split}.gold_conll").exists():
            lg.read(bench.data / CHARNIAK.format(split))[::step].write(folder / f"{split}.mrg")
            corpus = lg.read(bench.data / PROPBANK.format(split))[::step]
            corpus.rewrite(lg.parse_rules(LIUS_LABELS)).write(gold)
    return Bench(folder, folder, bench.split)


def scores(bench: Bench, output: Path, against: Path | None = None) -> dict[str, dict]:
    """The rows of a score table, under "identification", each label, and "all"."""
    gold, task = bench.data / f"{bench.split}.gold_conll", lg.parse_rules(METRICS)
    table = lg.score_table(gold, output, task, by_label=True, against=against)
    name = pl.coalesce("label", pl.col("metric").replace("classification", "all"))
    return {row["name"]: row for row in table.with_columns(name=name).to_dicts()}


def significance(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "< 0.001"


def print_comparison(bench: Bench, number: str, title: str, rows: dict[str, dict]) -> None:
    header = "", "number", "standard", "with LTAG", "p", "Liu: standard", "with LTAG"
    cells = [
        [name, row["gold"], f"{row['other_f1']:.2f}", f"{row['f1']:.2f}", significance(row["p"])]
        + [f"{f1:.2f}" for f1 in published]
        for name, published in LIU[number].items()
        for row in [rows[name]]
    ]
    print_table(f"Table {number}: {title}, F1 on {bench.split}", header, cells)


def identification(bench: Bench) -> None:
    rows = {}
    for name, is_parsed in ("gold trees", False), ("parses", True):
        outputs = (Labeller(bench, letters, is_parsed).identifier.output for letters in (ALL, ""))
        rows[name] = scores(bench, *outputs)["identification"]
    print_comparison(bench, "3.2", "identification", rows)


def classification(bench: Bench) -> None:
    for number, trees, is_parsed in ("3.3", "gold trees", False), ("3.4", "parses", True):
        outputs = (Labeller(bench, letters, is_parsed).classifier.output for letters in (ALL, ""))
        print_comparison(bench, number, f"{trees}, gold boundaries", scores(bench, *outputs))
    rows = scores(bench, Labeller(bench, ALL).output, Labeller(bench, "").output)
    print_comparison(bench, "3.5", "parses, automatic boundaries", rows)


def heading(categories: str) -> str:
    missing = set(ALL) - set(categories)
    return "standard" if not categories else f"without {missing.pop()}" if missing else "all five"


def ablation(bench: Bench) -> None:
    """Table 3.6 is on dev. Table 3.7 takes for each row what did best there."""
    dev = replace(bench, split="dev")
    full = Labeller(dev, ALL).output
    on_dev = {letters: scores(dev, Labeller(dev, letters).output, full) for letters in ABLATIONS}
    rows = [
        [
            name,
            *(
                f"{on_dev[letters][name]['f1']:.1f} ({f1})"
                for letters, f1 in zip(ABLATIONS, published, strict=True)
            ),
        ]
        for name, published in LIU_ABLATIONS.items()
    ]
    rows.append(["all", *(f"{on_dev[letters]['all']['f1']:.1f}" for letters in ABLATIONS)])
    rows.append(
        [
            "p against all five",
            "",
            *(significance(on_dev[letters]["all"]["p"]) for letters in ABLATIONS[1:]),
        ]
    )
    title = "Table 3.6: parses, automatic boundaries, F1 on dev (Liu's)"
    print_table(title, ("", *map(heading, ABLATIONS)), rows)

    best = {
        name: max(ABLATIONS[:-1], key=lambda letters: on_dev[letters][name]["f1"])
        for name in LIU_CALIBRATED
    }
    calibrated(bench, best)


def calibrated(bench: Bench, best: dict[str, str]) -> None:
    shown = ABLATIONS[:2]
    tables = {
        letters: scores(bench, Labeller(bench, letters).output)
        for letters in {*shown, *best.values()}
    }
    rows = [
        [
            name,
            *(f"{tables[letters][name]['f1']:.2f}" for letters in (*shown, best[name])),
            heading(best[name]),
        ]
        + [f"{f1:.2f}" for f1 in published]
        + [""]
        for name, published in LIU_CALIBRATED.items()
    ]
    # As with Liu's binary classifiers, each label is counted as its own system gives it.
    chosen = pl.DataFrame([tables[best[label]][label] for label in LABELS])
    f1 = 200 * chosen["correct"].sum() / (chosen["gold"].sum() + chosen["system"].sum())
    overall = (f"{tables[letters]['all']['f1']:.2f}" for letters in shown)
    rows.append(["all", *overall, f"{f1:.2f}", "", "85.25", "", "85.39"])
    header = (
        "",
        *map(heading, shown),
        "calibrated",
        "which is",
        "Liu: all five",
        "without P",
        "calibrated",
    )
    print_table(f"Table 3.7: parses, automatic boundaries, F1 on {bench.split}", header, rows)


def support(bench: Bench) -> None:
    labeller, train = (
        Labeller(bench, ALL),
        (bench.data / f"train.{end}" for end in ("gold_conll", "mrg")),
    )
    gold, parses = map(lg.read, train)
    shares = {
        **support_shares(labeller.identifier.model, gold, parses),
        **support_shares(labeller.classifier.model, gold, parses),
    }
    rows = [
        [name, *(f"{100 * share:.0f}" for share in shares[name].values())]
        for name in ("identification", *LABELS)
    ]
    title = "Figure 3.5: of each category's features in the training set, % in support vectors"
    print_table(title, ("", *shares["identification"]), rows)


def spinal(bench: Bench) -> None:
    """The shipped tasks, with all predicates, labels and training sentences."""
    bench.folder.mkdir(parents=True, exist_ok=True)
    bare = bench.folder / "spinal-bare.lg"
    files = "ltag/features/spinal.lg", "roles/steps.lg", "roles/metrics.lg"
    bare.write_text("about role. " + " ".join(f'import "{file}".' for file in files), "utf-8")
    tasks = {
        "`srl-standard`": ("srl-standard", LIU_SPINAL["standard"]),
        "`srl-spinal`": ("srl-spinal", LIU_SPINAL["spinal"]),
        "without `conjoined.lg`": (str(bare), ("", "")),
        "`srl-ltag`": ("srl-ltag", ("", "")),
    }
    rows = {name: [name] for name in tasks}
    for column, (suffix, parses) in enumerate([("", ""), ("-charniak", CHARNIAK)]):
        baseline = System(bench, f"srl-standard{suffix}", "srl-standard", parses=parses)
        for name, (task, published) in tasks.items():
            system = System(bench, Path(task).stem + suffix, task, parses=parses)
            rows[name] += [*system.scores(), system.p_value(baseline), published[column]]
    measures = "recall", "F1", "p", "Liu"
    header = "task", "gold trees: precision", *measures, "parses: precision", *measures
    print_table(f"Tables 2.3 and 2.4: `arguments` on {bench.split}", header, list(rows.values()))


PARTS = {
    part.__name__: part for part in (spinal, identification, classification, ablation, support)
}


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument(
        "--every", type=positive, default=4, help="chapter 3 trains on one in so many sentences (4)"
    )
    parser.add_argument(
        "--keep", type=Path, default=Path("build/liu"), help="what is there is not trained again"
    )
    chosen = parser.parse_args()
    bench = Bench(chosen.data, chosen.keep, chosen.split)
    for name in chosen.only:
        PARTS[name](bench if name == "spinal" else with_lius_labels(bench, chosen.every))


if __name__ == "__main__":
    main()
