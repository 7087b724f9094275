"""logicgraph beside treesearch, Udapi, pytregex, spaCy and conllu. run.py installs them."""

import re
import sys
import tempfile
import warnings
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from features import features
from harness import LOGICGRAPH, QUERIES, agreed, best_of, hardware, options, positive, process
from inputs import Inputs
from large import AGENT, hundred, ten
from ratios import Ratio, of_counts, of_processes, of_query, print_ratios
from trees import trees

import logicgraph as lg

HERE = Path(__file__).resolve().parent
UDAPI = (sys.executable, HERE / "rivals" / "udapi_jobs.py")
TREESEARCH = (sys.executable, HERE / "rivals" / "treesearch_jobs.py")
CONLLU = (sys.executable, HERE / "rivals" / "conllu_jobs.py")
Q2 = (*LOGICGRAPH, "query", "--count", QUERIES["Q2"])


def queries(inputs: Inputs, runs: int) -> None:
    import treesearch
    from rivals import treesearch_jobs

    corpus, loaded = lg.read(inputs.large), list(treesearch.trees(inputs.basic_parts()))

    def count(name: str, pattern: treesearch.Pattern) -> int:
        return treesearch_jobs.count(name, treesearch.search_trees(loaded, pattern))

    ratios = []
    for name, text in QUERIES.items():
        rival = partial(count, name, treesearch_jobs.pattern(name))
        ratios.append(of_query(name, text, corpus, "treesearch", rival, runs, 10))
    mean = geometric_mean(ratio.seconds for ratio in ratios)
    rival_mean = geometric_mean(ratio.rival_seconds for ratio in ratios)
    ratios.append(Ratio("geometric mean", "", mean, "treesearch", rival_mean, 30))
    print_ratios(f"Queries on {inputs.title}, once loaded:", ratios)


def whole(inputs: Inputs, runs: int) -> None:
    work, run = f"text, {inputs.title}", process(runs, *Q2, inputs.large)
    ratios = [
        of_counts(work, run, "treesearch", process(runs, *TREESEARCH, *inputs.basic_parts()), 1),
        of_counts(work, run, "Udapi", process(1, *UDAPI, "count", inputs.large), None),
    ]
    text, index = inputs.repeated(inputs.large, 10), inputs.folder / "index"
    rival_run, words = process(runs, *TREESEARCH, *inputs.basic_parts(10)), 10 * inputs.words
    run = process(runs, *Q2, text)
    ratios.append(of_counts(f"text, {words:,} words", run, "treesearch", rival_run, 3))
    making = process(1, *LOGICGRAPH, "index", text, "-o", index)
    work = f"index, {words:,} words, made in {making.seconds:.1f} s"
    ratios.append(of_counts(work, process(runs, *Q2, index), "treesearch, on text", rival_run, 10))
    print_ratios("Q2 from file to answer, as a whole process:", ratios)


def rewrite(inputs: Inputs, runs: int) -> None:
    source, results = inputs.without_agents, [inputs.folder / f"{n}.conllu" for n in range(2)]
    run = process(runs, *LOGICGRAPH, "rewrite", AGENT, source, "-o", results[0])
    rival_run = process(runs, *UDAPI, "rewrite", source, results[1])
    before, *after = (deprels(path) for path in (source, *results))
    changed = sum(old != new for old, new in zip(before, agreed("R1", *after), strict=True))
    ratio = of_processes(f"R1, {inputs.title}", f"{changed:,}", run, "Udapi", rival_run, 5)
    print_ratios("Rewriting from file to file, as a whole process:", [ratio])


def deprels(path: Path) -> list[bytes]:
    return re.findall(rb"(?m)^\d+\t(?:[^\t]*\t){6}([^\t]*)", path.read_bytes())


def small(inputs: Inputs, runs: int) -> None:
    from rivals import spacy_jobs

    sentences, pattern, ratios = inputs.sentences[:100], lg.parse_pattern(QUERIES["Q2"]), []
    rival_timing = best_of(20 * runs, partial(spacy_jobs.count, spacy_jobs.read(sentences)))

    def count(corpora: list[lg.Corpus]) -> int:
        return sum(len(corpus.query(pattern)) for corpus in corpora)

    for work, texts, target in (
        ("100 sentences", ["".join(sentences)], 2),
        ("one sentence, the mean of those", sentences, Fraction(1, 30)),
    ):
        # One sentence often lacks a tag. The warning is not shown, but its cost is counted.
        with warnings.catch_warnings(action="ignore", category=lg.SpellingWarning):
            timing = best_of(20 * runs, partial(count, list(map(lg.parse, texts))))
        answer = agreed(work, timing.result, rival_timing.result)
        seconds = timing.best / len(texts), "DependencyMatcher", rival_timing.best / len(texts)
        ratios.append(Ratio(work, f"{answer / len(texts):g}", *seconds, target))
    print_ratios("Q2 on a few loaded sentences:", ratios)


def learn(inputs: Inputs, _runs: int) -> None:
    model, result, ratios = inputs.folder / "model", inputs.folder / "applied.conllu", []
    learning = "learn", "--task", "ud-enhance", "-o", model
    quick, applying = (*learning, "--preset", "quick"), ("apply", "-o", result, model)
    for work, command, corpus, target in (
        ("learning from the training file", learning, inputs.train, Fraction(1, 8)),
        (f"applying to {inputs.title}", applying, inputs.large, 1),
        ("learning with `--preset quick`", quick, inputs.train, Fraction(1, 8)),
        ("applying that model", applying, inputs.large, 1),
    ):
        run, rival_run = process(1, *LOGICGRAPH, *command, corpus), process(1, *CONLLU, corpus)
        sentences, seconds = rival_run.output.split()
        if command == applying:
            agreed(work, len(lg.read(result, stream=True)), int(sentences))
        notes = f"{run.megabytes:.0f} MB", f"{rival_run.megabytes:.0f} MB"
        times = run.seconds, "`conllu.parse`", float(seconds)
        ratios.append(Ratio(work, "", *times, target, notes))
    print_ratios("`ud-enhance`, as one whole process, beside the call alone:", ratios)


USUAL = queries, whole, rewrite, trees, small, learn, ten
PARTS = {part.__name__: part for part in (*USUAL, hundred, features)}
PACKAGES = "logicgraph numpy polars treesearch-ud udapi pytregex spacy conllu"


def main() -> None:
    parser = options(__doc__)
    usual = [part.__name__ for part in USUAL]
    parser.add_argument("--only", nargs="+", choices=PARTS, default=usual, help="these parts")
    parser.add_argument("--copies", type=positive, default=5, help="of the training file (5)")
    arguments = parser.parse_args()
    train = arguments.data.resolve() / "ud-ewt" / "train.conllu"
    if not train.is_file():
        parser.error(f"{train} is not there")
    print(f"{hardware(*PACKAGES.split())}. Best of {arguments.runs}.")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(train, Path(folder), arguments.copies)
        for name in arguments.only:
            PARTS[name](inputs, arguments.runs)


if __name__ == "__main__":
    main()
