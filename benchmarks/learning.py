"""How well, and at what cost, the learner learns. Every run goes through the command line."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import LOGICGRAPH, Run, hardware, options, print_table, process

SIZES = (50, 100, 200, 500, 1000, 2000, 5000)


@dataclass(frozen=True)
class Experiment:
    task: str
    gold: str
    source: str
    """File names, with {} for the split."""
    train: str
    test: str


SWEDISH, FRENCH = "ud-other/Swedish-Talbanken/{}.conllu", "sud-fr-gsd/{}"
EXPERIMENTS = {
    "english": Experiment("ud-enhance", "ud-ewt/{}.conllu", "ud-ewt/{}.conllu", "train", "dev"),
    "swedish": Experiment("ud-enhance", SWEDISH, SWEDISH, "dev", "test"),
    "ud-sud": Experiment("convert", f"{FRENCH}.sud.conllu", f"{FRENCH}.ud.conllu", "train", "test"),
    "sud-ud": Experiment("convert", f"{FRENCH}.ud.conllu", f"{FRENCH}.sud.conllu", "train", "test"),
    "spacy": Experiment("convert", "ud-ewt/{}.conllu", "spacy-ewt/{}.conllu", "train", "dev"),
}


@dataclass(frozen=True)
class Outcome:
    f1: float
    rules: int
    learning: Run


def sentences(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").strip().split("\n\n")


def run(data: Path, experiment: Experiment, preset: str = "default", size: int = 0) -> Outcome:
    """Learn from `size` sentences, spread evenly over the training file, or from all."""
    with tempfile.TemporaryDirectory() as scratch:
        gold, source, model, output = (Path(scratch, n) for n in ("gold", "source", "model", "out"))
        for copy, name in (gold, experiment.gold), (source, experiment.source):
            every = sentences(data / name.format(experiment.train))
            sample = [every[n * len(every) // size] for n in range(size)] or every
            copy.write_text("\n\n".join(sample) + "\n\n", encoding="utf-8")
        task = "--task", experiment.task
        given = ("--input", source) if experiment.source != experiment.gold else ()
        learning = process(
            1, *LOGICGRAPH, "learn", gold, *task, *given, "--preset", preset, "-o", model
        )
        test_gold, test_source = (
            data / name.format(experiment.test) for name in (experiment.gold, experiment.source)
        )
        process(1, *LOGICGRAPH, "apply", model, test_source, "-o", output)
        scores = json.loads(
            process(1, *LOGICGRAPH, "eval", test_gold, output, *task, "--json").output
        )
        rules = json.loads((model / "manifest.json").read_bytes())["rules"]
        return Outcome(next(iter(scores.values()))["f1"], len(rules), learning)


def presets(data: Path, names: list[str]) -> None:
    rows = []
    for name in names:
        default, thesis = (run(data, EXPERIMENTS[name], preset) for preset in ("default", "thesis"))
        quick = run(data, EXPERIMENTS[name], "quick")
        errors = (100 - default.f1) / (100 - thesis.f1)
        rows.append(
            [name, *(f"{x:.2f}" for x in (default.f1, quick.f1, thesis.f1, errors)), *cost(default)]
        )
    header = "experiment", "default", "quick", "thesis", "ratio of errors", "rules", "seconds", "MB"
    print_table("F1 of the task's first metric, and the cost of the default", header, rows)


def curves(data: Path, names: list[str], sizes: list[int]) -> None:
    rows = []
    for name in names:
        experiment = EXPERIMENTS[name]
        available = len(sentences(data / experiment.gold.format(experiment.train)))
        for size in (size for size in sizes if size <= available):
            outcome = run(data, experiment, size=size)
            rows.append([name, size, f"{outcome.f1:.2f}", *cost(outcome)])
    print_table(
        "Learning curves", ("experiment", "sentences", "F1", "rules", "seconds", "MB"), rows
    )


def cost(outcome: Outcome) -> list[object]:
    return [outcome.rules, f"{outcome.learning.seconds:.0f}", f"{outcome.learning.megabytes:.0f}"]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument(
        "--only", nargs="+", choices=["presets", "curves"], default=["presets", "curves"]
    )
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="of the curves")
    chosen = parser.parse_args()
    print(hardware("logicgraph", "scikit-learn"))
    if "presets" in chosen.only:
        presets(chosen.data, chosen.experiments)
    if "curves" in chosen.only:
        curves(chosen.data, chosen.experiments, chosen.sizes)


if __name__ == "__main__":
    main()
