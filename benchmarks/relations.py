"""Liu's Table 5.3 on the BioNLP corpora, the default system's scores, and the kernel's speed."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from harness import best_of, hardware, options, print_table

import logicgraph as lg
from logicgraph.learning.scorers.kernel_matrix import kernel_matrix

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.support.kernels import as_forest, plain_matrix, read_trees

BACTERIA, GENIA = "bionlp-bb-2013", "bionlp-ge-2011"
LIU = 'import "relations/features.lg".'
SYSTEMS = {
    "Baseline 1": ('import "relations/words.lg".', "linear", "cost=0.005"),
    "PAK": ("", "tree", "part=path"),
    "SRL": (LIU, "linear", "cost=0.005"),
    "TRK": ("", "tree", "part=whole"),
    "TRK+SRL": (LIU, "tree", "linear=1"),
}
"""For each, its features, its kind of classifier, and the options."""

LOCALIZATION = """
import "relations/binary.lg".
input {
    rule narrow:
        E: _ -[type=candidate, label!="Bacteria Habitat"|"Bacteria Geographical"]-> _ => delete E.
}
"""
ALL_LOCALIZATIONS = """
import "relations/frame.lg".
rule forget: R: _ -[type=relation]-> _ => delete R.
rule forget_equivalence: X[type=entity, equiv=*] => unset X.equiv.
rule all:
    together(A, B), A.label = "Bacteria", B.label = /Habitat|Geographical/
 => add A -[Localization, type=relation]-> B.
"""
EVENTS = """
import "relations/genia.lg".
metric triples(T, P, S) :- event(T, X, S, _), referent(X, P).
"""
ALL_EVENTS = """
import "relations/frame.lg".
rule forget: V[type=event] => delete V.
rule all:
    T[type=entity, label=Binding|Phosphorylation|Localization|/egulation$/],
    together(T, P), P.label = "Protein", together(T, S), S.label = "Entity"
 => add V[type=event, label="{T.label}"] -[type=trigger]-> T,
    add V -[Theme, type=argument]-> P, add V -[Site, type=argument]-> S.
"""
MEASURES = ("P", "R", "F1")


def outputs(gold: lg.Corpus, frame: str, all_pairs: str, thresholds: dict[str, float]):
    """Each system's name and held-out output. The baseline that takes all pairs comes first."""
    yield "Baseline 2", gold.rewrite(lg.parse_rules(all_pairs))
    for name, (features, kind, setting) in SYSTEMS.items():
        classifiers = "".join(
            f'classifier {scorer}: {kind}[sees=declared, {setting}, threshold="{threshold}"].\n'
            for scorer, threshold in thresholds.items()
        )
        yield name, lg.cross_validate(gold, lg.parse_rules(f"{frame}{features}\n{classifiers}"))


def scores(gold, system, task, label=None, against=None) -> dict[str, dict]:
    table = lg.score_table(gold, system, task, by_label=bool(label), against=against)
    return {row["metric"]: row for row in table.iter_rows(named=True) if row["label"] == label}


def cells(row: dict, all_pairs: dict | None = None) -> list[str]:
    """Accuracy is over the candidates, which are what the baseline of all pairs gives."""
    values = [row["precision"], row["recall"], row["f1"]]
    if all_pairs:
        errors = row["system"] - row["correct"] + all_pairs["correct"] - row["correct"]
        values.append(100 - 100 * errors / all_pairs["system"])
    return [f"{value:.1f}" for value in values]


def bacteria_table(data: Path) -> None:
    gold, rows, base = lg.read(data / BACTERIA), [], None
    for name, output in outputs(gold, LOCALIZATION, ALL_LOCALIZATIONS, {"relate": -0.3}):
        found = scores(gold, output, "relations", "Localization")
        base = base or found
        within = cells(found["within_sentences"], base["within_sentences"])
        rows.append([name, *within, *cells(found["relations"])])
    header = ["system", *MEASURES, "accuracy", *(f"all gold {measure}" for measure in MEASURES)]
    print_table("Localization, within sentences and over all the gold", header, rows)
    print(f"\n{reach(base['relations'], base['out_of_reach'])}; {counts(base['within_sentences'])}")


def genia_table(data: Path) -> None:
    # The other documents have neither a candidate nor an event of the task.
    files = [
        f for f in sorted((data / GENIA).glob("*/*.a2")) if "\tEntity " in f.read_text("utf-8")
    ]
    gold, task, rows, base = lg.read(files), lg.parse_rules(EVENTS), [], None
    metrics = "themes", "sites", "triples"
    for name, output in outputs(gold, EVENTS, ALL_EVENTS, {"theme": -1, "site": -1}):
        found = scores(gold, output, task)
        base = base or found
        rows.append([name, *(" / ".join(cells(found[m], base[m])) for m in metrics)])
    title = f"GENIA, {len(files)} documents: {' / '.join(MEASURES)} / accuracy"
    print_table(title, ["system", *metrics], rows)
    print(f"\n{reach(base['events'], base['out_of_reach'])}; {counts(base['triples'])}")


def reach(every: dict, beyond: dict) -> str:
    return f"{beyond['gold']:,} of {every['gold']:,} in the gold are out of reach"


def counts(all_pairs: dict) -> str:
    return f"{all_pairs['correct']:,} of {all_pairs['system']:,} candidates are right"


def gain(data: Path) -> None:
    gold, rows = lg.read(data / BACTERIA), []
    output = lg.cross_validate(gold, "relations")
    for baseline in "relations-words", "relations-pairs":
        baseline_output = lg.cross_validate(gold, baseline)
        row = scores(gold, output, "relations", "Localization", baseline_output)["within_sentences"]
        f1, other = row["f1"], row["other_f1"]
        rows.append([baseline, f"{other:.1f}", f"{f1:.1f}", f"{f1 - other:.1f}", f"{row['p']:.4f}"])
    header = "baseline", "its F1", "F1 of relations", "gain", "p"
    print_table("Localization within sentences, 5 folds by document", header, rows)


def train_to_dev(data: Path) -> None:
    rows = []
    for corpus, task in (BACTERIA, "relations"), (GENIA, "genia"):
        dev = lg.read(data / corpus / "dev")
        output = lg.learn(data / corpus / "train", task).apply(dev)
        table = lg.score_table(dev, output, task, by_label=task == "relations")
        rows += [
            [task, row["metric"], row["label"] or "all", *cells(row), row["gold"]]
            for row in table.iter_rows(named=True)
        ]
    print_table("From train to dev", ["task", "metric", "label", *MEASURES, "gold"], rows)


def from_text(corpus: str, data: Path) -> None:
    """With nothing given: the model gets only the parses of dev."""
    dev = data / corpus / "dev"
    output = lg.learn(data / corpus / "train", "relations-text").apply(dev / "*.ptb")
    table = lg.score_table(dev, output, "relations-text", by_label=True)
    rows = [
        [row["metric"], row["label"] or "all", *cells(row), row["gold"]]
        for row in table.iter_rows(named=True)
    ]
    print_table(f"relations-text on {corpus}", ["metric", "label", *MEASURES, "gold"], rows)


def kernel_speed(data: Path) -> None:
    files = sorted((data / BACTERIA).glob("*/*.ptb"))
    trees = [tree for file in files for tree in read_trees(file.read_text("utf-8"))][:1000]

    def vectorised() -> np.ndarray:
        forest = as_forest(trees)
        return kernel_matrix(forest, forest, 0.4)

    plain, fast = best_of(1, lambda: plain_matrix(trees, trees, 0.4)), best_of(3, vectorised)
    if not np.allclose(plain.result, fast.result):
        sys.exit("the two kernel matrices differ")
    row = [len(trees), f"{plain.best:.1f}", f"{fast.best:.2f}", f"{plain.best / fast.best:.0f}"]
    print_table("The kernel matrix", ["trees", "recursive, s", "vectorised, s", "ratio"], [row])


PARTS = {
    "bacteria": bacteria_table,
    "genia": genia_table,
    "gain": gain,
    "dev": train_to_dev,
    "text": partial(from_text, BACTERIA),
    "genia-text": partial(from_text, GENIA),
    "kernel": kernel_speed,
}


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    chosen = parser.parse_args()
    print(hardware("logicgraph", "scikit-learn"))
    for name in chosen.only:
        PARTS[name](chosen.data)


if __name__ == "__main__":
    main()
