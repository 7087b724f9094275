"""`ptb-restore` on gold trees and on a parser's, beside Jijkoun 6.4. Models are kept."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from harness import LOGICGRAPH, hardware, options, print_table, process

import logicgraph as lg

METRICS = ("function_tags", "empty", "antecedents", "parseval")
CORPORA = {
    "craft": ("craft/{}/*.tree", ""),
    "masc": ("masc/{}/*.mrg", ""),
    "masc-parsed": ("masc/{}/*.mrg", "charniak/masc/{}/*.mrg"),
}
"""The gold and its parses. Without those, the input is the gold made bare."""
JIJKOUN = {
    ("6.5", "parseval", None): (88.5, 88.2, 88.4),
    ("6.5, 6.6", "head_antecedents", None): (86.7, 65.2, 74.4),
    ("6.6", "head_antecedents", "NP-NP"): (87.4, 59.5, 70.8),
    ("6.6", "head_antecedents", "COMP-SBAR"): (89.9, 81.3, 85.4),
    ("6.6", "head_antecedents", "WH-NP"): (94.8, 74.8, 83.6),
    ("6.6", "head_antecedents", "PRO-NP"): (75.4, 47.2, 58.0),
    ("6.6", "head_antecedents", "UNIT"): (93.0, 92.3, 92.6),
    ("6.6", "head_antecedents", "TOP-S"): (87.0, 79.8, 83.2),
    ("6.6", "head_antecedents", "WH-ADVP"): (92.0, 70.1, 79.6),
    ("6.6", "head_antecedents", "COMP-WHNP"): (85.3, 48.6, 61.9),
    ("6.5, 6.7", "function_tags", None): (93.3, 89.6, 91.4),
    ("6.7", "tag_groups", "syntactic"): (95.4, 95.5, 95.5),
    ("6.7", "tag_groups", "semantic"): (89.7, 82.5, 86.0),
}
"""By table, metric and label: precision, recall and F1 on section 23 of the Penn Treebank."""


@dataclass(frozen=True)
class Experiment:
    """The task, learned from one of `CORPORA` unless its folder has the model already."""

    data: Path
    folder: Path
    corpus: str
    preset: str

    def scores(self, split: str) -> pl.DataFrame:
        gold, parses = CORPORA[self.corpus]
        model = self.folder / f"{self.corpus}.{self.preset}"
        if not model.exists():
            given = ("--input", self.data / parses.format("train")) if parses else ()
            how = "--task", "ptb-restore", "--preset", self.preset, "-o", model
            run = process(1, *LOGICGRAPH, "learn", self.data / gold.format("train"), *given, *how)
            print(f"{self.corpus}: learned in {run.seconds:.0f} s and {run.megabytes:.0f} MB")
        trees, output = self.data / (parses or gold).format(split), f"{model}.{split}.mrg"
        process(1, *LOGICGRAPH, "apply", model, trees, "-o", output)
        gold_trees = self.data / gold.format(split)
        return lg.score_table(gold_trees, output, "ptb-score-heads", by_label=True)


def row_of(scores: pl.DataFrame, metric: str, label: str | None = None) -> pl.DataFrame:
    return scores.filter(pl.col("label").eq_missing(label), metric=metric)


def beside_jijkoun(scores: pl.DataFrame) -> list[list[object]]:
    rows = []
    for (table, metric, label), published in JIJKOUN.items():
        for count, *ours in row_of(scores, metric, label)[
            "gold", "precision", "recall", "f1"
        ].rows():
            figures = (f"{figure:.1f}" for figure in (*ours, *published))
            rows.append([label or f"`{metric}`", count, *figures, table])
    return rows


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--split", nargs="+", choices=["dev", "test"], default=["dev", "test"])
    parser.add_argument("--preset", choices=["default", "quick", "thesis"], default="default")
    parser.add_argument(
        "--keep", type=Path, default=Path("build/restoring"), help="a model there is used again"
    )
    chosen = parser.parse_args()
    chosen.keep.mkdir(parents=True, exist_ok=True)
    print(hardware("logicgraph", "scikit-learn"))

    results = {
        (corpus, split): Experiment(chosen.data, chosen.keep, corpus, chosen.preset).scores(split)
        for corpus in chosen.only
        for split in chosen.split
    }
    rows = [
        [*names, *(f"{row_of(scores, metric)['f1'].item():.2f}" for metric in METRICS)]
        for names, scores in results.items()
    ]
    print_table(f"F1, preset {chosen.preset}", ("corpus", "split", *METRICS), rows)
    header = "", "count", "P", "R", "F1", "Jijkoun's P", "R", "F1", "table"
    for (corpus, split), scores in results.items():
        if CORPORA[corpus][1]:
            print_table(f"{corpus}, {split}", header, beside_jijkoun(scores))


if __name__ == "__main__":
    main()
