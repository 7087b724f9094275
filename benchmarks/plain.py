"""Plain rules: what `rewrite` scores with the written file, and how long the file is."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import LOGICGRAPH, hardware, options, print_table, process

import logicgraph as lg


@dataclass(frozen=True)
class Experiment:
    task: str
    gold: str
    source: str
    """File names, with {} for the split."""
    train: str
    dev: str | None = None
    """The split that gives the held-out precision. Without it, a tenth of `train` does."""


EWT, FRENCH = "ud-ewt/{}.conllu", "sud-fr-gsd/{}"
EXPERIMENTS = {
    "enhance": Experiment("ud-enhance", EWT, EWT, "train", "dev"),
    "ud-sud": Experiment("convert", f"{FRENCH}.sud.conllu", f"{FRENCH}.ud.conllu", "train"),
    "revision": Experiment("convert", EWT, "ewt-2.10/{}.conllu", "dev"),
    "spacy": Experiment("convert", EWT, "spacy-ewt/{}.conllu", "train", "dev"),
}


def run(data: Path, name: str, folder: Path) -> list[object]:
    experiment, rules, output = EXPERIMENTS[name], folder / f"{name}.lg", folder / f"{name}.conllu"

    def gold(split: str) -> Path:
        return data / experiment.gold.format(split)

    def source(split: str) -> Path:
        return data / experiment.source.format(split)

    task = "--task", experiment.task
    given: list[str | Path] = ["--input", source(experiment.train)]
    if experiment.dev:
        given += ["--dev", gold(experiment.dev), "--dev-input", source(experiment.dev)]
    learn = "learn", gold(experiment.train), *task, *given, "--preset", "plain", "-o", rules
    learning = process(1, *LOGICGRAPH, *learn)
    process(1, *LOGICGRAPH, "rewrite", rules, source("test"), "-o", output, "--force")
    scores = json.loads(
        process(1, *LOGICGRAPH, "eval", gold("test"), output, *task, "--json").output
    )
    learned = len(re.findall(r"(?m)^ *% count ", rules.read_text(encoding="utf-8")))
    f1 = next(iter(scores.values()))["f1"]
    total = len(lg.load_rules(rules).by_name())
    return [
        name,
        f"{f1:.2f}",
        learned,
        total,
        f"{learning.seconds:.0f}",
        f"{learning.megabytes:.0f}",
    ]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--keep", type=Path, help="a folder for the rule files")
    chosen = parser.parse_args()
    print(hardware("logicgraph"))
    with tempfile.TemporaryDirectory() as scratch:
        rows = [run(chosen.data, name, chosen.keep or Path(scratch)) for name in chosen.experiments]
    header = "experiment", "F1", "learned rules", "all rules", "seconds to learn", "MB"
    print_table("F1 of the task's first metric on test", header, rows)


if __name__ == "__main__":
    main()
