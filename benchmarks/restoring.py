"""How well, and at what cost, `ptb-restore` learns. Every run goes through the command line."""

import json
import sys
import tempfile
from pathlib import Path

from harness import LOGICGRAPH, Run, hardware, options, print_table, process

METRICS = ("function_tags", "empty", "antecedents", "parseval")
FILES = {"craft": "*.tree", "masc": "*.mrg"}
NLTK = """
import sys
import nltk
from nltk.corpus.reader import BracketParseCorpusReader
nltk.data.path.append(sys.argv[1])  # NLTK reads corpora only from its data folders
print(sum(1 for _ in BracketParseCorpusReader(sys.argv[1], r".*\\.tree").parsed_sents()))
"""


def learn(gold: Path, model: Path, *more: str | Path) -> Run:
    return process(1, *LOGICGRAPH, "learn", gold, "--task", "ptb-restore", "-o", model, *more)


def score(model: Path, gold: Path, given: Path) -> list[str]:
    output = model.with_suffix(".mrg")
    process(1, *LOGICGRAPH, "apply", model, given, "-o", output)
    run = process(1, *LOGICGRAPH, "eval", gold, output, "--task", "ptb-restore", "--json")
    return [f"{json.loads(run.output)[metric]['f1']:.2f}" for metric in METRICS]


def damaged(gold: Path, output: Path) -> Path:
    process(1, *LOGICGRAPH, "rewrite", Path(__file__).with_name("damage.lg"), gold, "-o", output)
    return output


def main() -> None:
    parser = options(__doc__, repeated=False)
    parts = [*FILES, "damaged"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    chosen = parser.parse_args()
    print(hardware("logicgraph", "scikit-learn", "nltk"))

    def split(corpus: str, name: str) -> Path:
        return Path(chosen.data, corpus, name, FILES[corpus])

    rows, costs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in (name for name in FILES if name in chosen.only):
            run = learn(split(corpus, "train"), model := Path(scratch, corpus))
            costs.append([corpus, f"{run.seconds:.0f}", f"{run.megabytes:.0f}", ""])
            for name in "dev", "test":
                gold = split(corpus, name)
                rows.append([corpus, f"{name}, stripped", *score(model, gold, gold)])
            if corpus == "craft":
                reading = process(3, sys.executable, "-c", NLTK, split(corpus, "train").parent)
                costs[-1][-1] = f"{run.seconds / reading.seconds:.0f} ({reading.seconds:.1f} s)"
        if "damaged" in chosen.only:
            golds = {name: split("craft", name) for name in ("train", "dev")}
            given = {
                name: damaged(gold, Path(scratch, f"{name}.mrg")) for name, gold in golds.items()
            }
            learn(golds["train"], Path(scratch, "damaged"), "--input", given["train"])
            for name in (name for name in ("craft", "damaged") if name in chosen.only):
                rows.append(
                    [name, "dev, damaged", *score(Path(scratch, name), golds["dev"], given["dev"])]
                )
    print_table("F1", ("trained on", "applied to", *METRICS), rows)
    print_table("Training", ("corpus", "seconds", "MB", "times NLTK's reading"), costs)


if __name__ == "__main__":
    main()
