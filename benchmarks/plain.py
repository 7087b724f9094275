"""Plain rules: what the learned file scores, how long it is, and how fast `rewrite` runs it."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from harness import LOGICGRAPH, duration, hardware, options, print_table, process

import logicgraph as lg
from logicgraph.language.syntax import Syntax


@dataclass(frozen=True)
class Experiment:
    task: str
    gold: str
    source: str
    """File names, with {} for the split."""
    train: str
    dev: str | None = None
    """The split that gives the held-out precision. Without it, a tenth of `train` does."""

    def learning(self, data: Path) -> list[str | Path]:
        """The command that learns from the training split, without its preset and output."""
        gold, source = (data / name.format(self.train) for name in (self.gold, self.source))
        return [*LOGICGRAPH, "learn", gold, "--task", self.task, "--input", source]


EWT, FRENCH = "ud-ewt/{}.conllu", "sud-fr-gsd/{}"
EXPERIMENTS = {
    "enhance": Experiment("ud-enhance", EWT, EWT, "train", "dev"),
    "ud-sud": Experiment("convert", f"{FRENCH}.sud.conllu", f"{FRENCH}.ud.conllu", "train"),
    "revision": Experiment("convert", EWT, "ewt-2.10/{}.conllu", "dev"),
    "spacy": Experiment("convert", EWT, "spacy-ewt/{}.conllu", "train", "dev"),
}


def plain_file(data: Path, name: str, folder: Path) -> Path:
    """The learned file of an experiment. One that the folder has already is taken as it is."""
    experiment, rules = EXPERIMENTS[name], folder / f"{name}.lg"
    if not rules.exists():
        dev: list[str | Path] = []
        if split := experiment.dev:
            dev = ["--dev", data / experiment.gold.format(split)]
            dev += ["--dev-input", data / experiment.source.format(split)]
        run = process(1, *experiment.learning(data), *dev, "--preset", "plain", "-o", rules)
        print(f"learned {rules.name} in {run.seconds:.0f} s and {run.megabytes:.0f} MB")
    return rules


def learned_rules(path: Path) -> list[Syntax]:
    """The rules that stand under a count, and so were not copied from the task."""
    names = re.findall(r"(?m)^ *% counterexample: .*\n *rule (\w+):", path.read_text("utf-8"))
    by_name = lg.load_rules(path).by_name()
    return [by_name[name].syntax for name in names]


def tests_in(condition: Syntax) -> int:
    """The tests in a condition. An arrow between named nodes has only those in its brackets."""
    if condition.kind == "named":
        return tests_in(condition.parts[1])
    parts = list(condition.walk())
    if condition.kind != "chain" or any(p.kind in ("ANY", "OPERATOR", "EQUALS") for p in parts):
        return 1
    items = [item for part in parts if part.kind == "tests" for item in part.parts]
    tests = [item for item in items if item.kind != "values" and item.parts[0].text != "type"]
    return len(tests) if any(part.kind in ("node", "arrow") for part in parts) else 1


def quality(data: Path, name: str, folder: Path) -> list[object]:
    experiment, rules, output = (
        EXPERIMENTS[name],
        plain_file(data, name, folder),
        folder / "out.conllu",
    )
    gold, source = (data / file.format("test") for file in (experiment.gold, experiment.source))
    process(1, *LOGICGRAPH, "rewrite", rules, source, "-o", output, "--force")
    scoring = process(1, *LOGICGRAPH, "eval", gold, output, "--task", experiment.task, "--json")
    output.unlink()
    f1 = next(iter(json.loads(scoring.output).values()))["f1"]
    learned = learned_rules(rules)
    tests = mean(sum(map(tests_in, rule.parts[2].parts)) for rule in learned)
    return [name, f"{f1:.2f}", len(learned), len(lg.load_rules(rules).by_name()), f"{tests:.2f}"]


def speed(data: Path, name: str, folder: Path, runs: int) -> list[object]:
    """Both commands on the training input, which is long enough for the start to matter little."""
    experiment, model, output = EXPERIMENTS[name], folder / f"{name}.model", folder / "out.conllu"
    if not model.exists():
        process(1, *experiment.learning(data), "-o", model)
    files = data / experiment.source.format("train"), "-o", output, "--force"
    plain = process(runs, *LOGICGRAPH, "rewrite", plain_file(data, name, folder), *files).seconds
    trained = process(runs, *LOGICGRAPH, "apply", model, *files).seconds
    output.unlink()
    return [name, duration(plain), duration(trained), f"{trained / plain:.1f}"]


def main() -> None:
    parser, tables = options(__doc__), ["quality", "speed"]
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument(
        "--keep", type=Path, help="a folder of models; only the missing are learned"
    )
    chosen = parser.parse_args()
    print(hardware("logicgraph"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = chosen.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if "quality" in chosen.only:
            rows = [quality(chosen.data, name, folder) for name in chosen.experiments]
            header = ["experiment", "F1", "learned rules", "all rules", "tests in a rule"]
            print_table("F1 of the task's first metric on test", header, rows)
        if "speed" in chosen.only:
            rows = [speed(chosen.data, name, folder, chosen.runs) for name in chosen.experiments]
            header = ["experiment", "rewrite, plain", "apply, default preset", "times as fast"]
            print_table("From the start of the command to its exit", header, rows)


if __name__ == "__main__":
    main()
