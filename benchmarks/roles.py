"""The labellers of semantic roles: their accuracy, and their cost. Models and outputs are kept."""

import json
from argparse import ArgumentParser
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import conllu
from harness import LOGICGRAPH, best_of, hardware, options, print_table, process

import logicgraph as lg

BASELINE = "srl-standard"
SYSTEMS = (BASELINE, "propbank")
MEASURES = ("precision", "recall", "f1")
PROPBANK, SPACY = "propbank-ewt/{}.gold_conll", "spacy-ewt/{}.conllu"
CHARNIAK = "charniak/ewt/{}.mrg"
MASC, MASC_TREES, MASC_PARSES = "masc/{}.gold_conll", "masc/{}/*.mrg", "charniak/masc/{}/*.mrg"
FRAMENET, FRAMENET_PARSES = "framenet-1.5/{}", "framenet-1.5/{}.spacy.conllu"


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    split: str


def add_bench_options(parser: ArgumentParser) -> None:
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument(
        "--keep", type=Path, default=Path("build/roles"), help="what is there is not trained again"
    )


class System:
    """A task, trained on a corpus and applied to it, unless its folder has the result already."""

    def __init__(
        self, bench: Bench, name: str, task: str = "", corpus: str = PROPBANK, parses: str = ""
    ) -> None:
        self.task, folder = task or name, bench.folder / name
        self.model, self.gold = folder / "model", bench.data / corpus.format(bench.split)
        self.output, record = folder / self.gold.name, folder / "learning.json"
        self.input = bench.data / parses.format(bench.split) if parses else None

        def given(split: str) -> tuple[str | Path, ...]:
            return ("--input", bench.data / parses.format(split)) if parses else ()

        if not record.exists():
            folder.mkdir(parents=True, exist_ok=True)
            arguments = bench.data / corpus.format("train"), *given("train"), "--task", self.task
            run = process(1, *LOGICGRAPH, "learn", *arguments, "-o", self.model)
            record.write_text(json.dumps(asdict(run)))
        self.learning = json.loads(record.read_text())
        if not self.output.exists() or self.output.stat().st_mtime < record.stat().st_mtime:
            arguments = self.model, self.gold, *given(bench.split)
            process(1, *LOGICGRAPH, "apply", *arguments, "-o", self.output)

    def scores(self, metric: str = "arguments", measures: tuple[str, ...] = MEASURES) -> list[str]:
        score = lg.evaluate(self.gold, self.output, self.task)[metric]
        return [f"{getattr(score, measure):.2f}" for measure in measures]

    def p_value(self, other: "System") -> str:
        """The p-value of the difference in `arguments`."""
        p = lg.score_table(self.gold, self.output, self.task, against=other.output)["p"][0]
        return "" if other.output == self.output else f"{p:.3f}" if p >= 0.001 else "< 0.001"


def on_charniak(bench: Bench) -> System:
    return System(bench, "propbank-charniak", "propbank", parses=CHARNIAK)


def accuracy(bench: Bench, names: list[str]) -> None:
    baseline, rows = System(bench, BASELINE), []
    for name in names:
        system = System(bench, name)
        others = [*system.scores("identification", ("f1",)), *system.scores("heads", ("f1",))]
        rows.append([f"`{name}`", *system.scores(), system.p_value(baseline), *others])
    header = "task", *MEASURES, f"p against `{BASELINE}`", "identification", "heads"
    print_table(f"PropBank on gold trees, {bench.split}", header, rows)


def cost(bench: Bench, names: list[str]) -> None:
    baseline, rows = System(bench, BASELINE), []
    text = (bench.data / f"ud-ewt/{bench.split}.conllu").read_text(encoding="utf-8")
    parsing = best_of(3, lambda: conllu.parse(text)).best
    systems = {f"`{name}`": System(bench, name) for name in names}
    if "propbank" in names:
        systems["`propbank`, Charniak's parses"] = on_charniak(bench)
        systems["`propbank-text`, the same"] = System(bench, "propbank-text", parses=CHARNIAK)
    for name, system in systems.items():
        model, corpus = lg.load_model(system.model), lg.read(system.gold)
        given = lg.read(system.input) if system.input else None
        labelling = best_of(3, partial(model.apply, corpus, input=given)).best
        seconds, megabytes = system.learning["seconds"], system.learning["megabytes"]
        learning = f"{seconds:.0f}", f"{seconds / baseline.learning['seconds']:.1f}"
        times = f"{labelling:.1f}", f"{labelling / parsing:.1f}"
        rows.append([name, *learning, f"{megabytes:.0f}", *times])
    header = "task", "learn, s", f"times `{BASELINE}`", "MB", "label, s", "times `conllu.parse`"
    print_table("Cost", header, rows)


def parses(bench: Bench, _names: list[str]) -> None:
    system = System(bench, "propbank-parsed", "propbank", parses=SPACY)
    rows = [[f"`{name}`", *system.scores(name)] for name in ("heads", "arguments")]
    print_table(f"`propbank` on spaCy's parses, {bench.split}", ("metric", *MEASURES), rows)


def charniak(bench: Bench, _names: list[str]) -> None:
    system = on_charniak(bench)
    rows = [[f"`{name}`", *system.scores(name)] for name in ("heads", "arguments")]
    print_table(f"`propbank` on Charniak's parses, {bench.split}", ("metric", *MEASURES), rows)


def traces(bench: Bench, _names: list[str]) -> None:
    """Jijkoun's table 8.1, on MASC."""
    inputs = {"gold": MASC_TREES, "parsed": MASC_PARSES, "restored": restored_parses(bench)}
    systems = {
        name: System(bench, f"masc-{name}", "propbank", MASC, trees)
        for name, trees in inputs.items()
    }
    rows = [[name, *s.scores(), s.p_value(systems["parsed"])] for name, s in systems.items()]
    header = "trees", *MEASURES, "p against parsed"
    print_table(f"`propbank` on MASC, {bench.split}", header, rows)


def restored_parses(bench: Bench) -> str:
    """The files of MASC's parses with function tags and traces, with `{}` for the split."""
    model, pattern = bench.folder / "restorer", str(bench.folder.resolve() / "restored-{}.mrg")
    if not model.exists():
        bench.folder.mkdir(parents=True, exist_ok=True)
        gold, given = (bench.data / trees.format("train") for trees in (MASC_TREES, MASC_PARSES))
        process(1, *LOGICGRAPH, "learn", gold, "--input", given, "--task=ptb-restore", "-o", model)
    for split in "train", bench.split:
        if not (output := Path(pattern.format(split))).exists():
            given = bench.data / MASC_PARSES.format(split)
            process(1, *LOGICGRAPH, "apply", model, given, "-o", output)
    return pattern


def framenet(bench: Bench, _names: list[str]) -> None:
    system = System(bench, "framenet", corpus=FRAMENET, parses=FRAMENET_PARSES)
    rows = [[f"`{name}`", *system.scores(name)] for name in ("arguments", "overlap", "words")]
    print_table(f"`framenet` on spaCy's parses, {bench.split}", ("metric", *MEASURES), rows)


PARTS = {part.__name__: part for part in (accuracy, cost, parses, charniak, traces, framenet)}


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--systems", nargs="+", default=list(SYSTEMS), help="shipped tasks")
    add_bench_options(parser)
    chosen = parser.parse_args()
    print(hardware("logicgraph", "scikit-learn"))
    for name in chosen.only:
        PARTS[name](Bench(chosen.data, chosen.keep, chosen.split), chosen.systems)


if __name__ == "__main__":
    main()
