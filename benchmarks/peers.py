"""logicgraph beside treesearch, Udapi and conllu, on UD English EWT."""

import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from harness import (
    LOGICGRAPH,
    QUERIES,
    Run,
    agreed,
    best_of,
    hardware,
    options,
    positive,
    print_table,
    process,
)

import logicgraph as lg

HERE = Path(__file__).resolve().parent
UDAPI = (sys.executable, HERE / "rivals" / "udapi_jobs.py")
TREESEARCH = (sys.executable, HERE / "rivals" / "treesearch_jobs.py")
AGENT = HERE.parent / "examples" / "agent.lg"

LOAD_AND_QUERY = """
import sys, logicgraph
corpus = logicgraph.read(sys.argv[1])
print([len(corpus.query(pattern)) for pattern in sys.argv[2:]])
"""
PARSE = """
import sys, time, conllu
text = open(sys.argv[1], encoding="utf-8").read()
start = time.perf_counter()
sentences = conllu.parse(text)
print(time.perf_counter() - start)
"""


@dataclass
class Inputs:
    """Files made from the training file, each when it is first needed."""

    train: Path
    folder: Path
    copies: int

    @cached_property
    def text(self) -> str:
        return self.train.read_text(encoding="utf-8")

    @cached_property
    def title(self) -> str:
        words = len(re.findall(r"(?m)^\d+\t", self.text))
        return f"{words * self.copies:,} words"

    @cached_property
    def large(self) -> Path:
        return self.save("large.conllu", self.text * self.copies)

    @cached_property
    def basic_parts(self) -> list[Path]:
        """Without empty nodes and DEPS, which treesearch refuses. It reads files in parallel."""
        text = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", self.text)
        text = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){7})[^\t]*", r"\1_", text)
        return [self.save(f"basic-{number}.conllu", text) for number in range(self.copies)]

    @cached_property
    def without_agents(self) -> Path:
        text = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){6})obl:agent\t", r"\1obl\t", self.text)
        return self.save("without-agents.conllu", text)

    def save(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name


def queries(inputs: Inputs, runs: int) -> None:
    import treesearch
    from rivals import treesearch_jobs

    corpus, trees = lg.read(inputs.large), list(treesearch.trees(inputs.basic_parts))

    def count_theirs(name: str, pattern: treesearch.Pattern) -> int:
        return treesearch_jobs.count(name, treesearch.search_trees(trees, pattern))

    rows = [
        compared(
            name, text, corpus, partial(count_theirs, name, treesearch_jobs.pattern(name)), runs
        )
        for name, text in QUERIES.items()
    ]
    print_queries(inputs.title, "treesearch", rows)


def compared(
    name: str, text: str, corpus: lg.Corpus, rival: Callable[[], int], runs: int
) -> list[str]:
    """A row for `print_queries`."""
    pattern = lg.parse_pattern(text)
    ours, theirs = best_of(runs, lambda: len(corpus.query(pattern))), best_of(runs, rival)
    times = [f"{1000 * seconds:.1f}" for seconds in (ours.first, ours.best, theirs.best)]
    count = agreed(name, ours.result, theirs.result)
    return [f"{name} `{text}`", f"{count:,}", *times, f"{theirs.best / ours.best:.1f}"]


def print_queries(corpus: str, rival: str, rows: list[list[str]]) -> None:
    header = ["query", "matches", "logicgraph, first run", "logicgraph", rival, "ratio"]
    print_table(f"Milliseconds per query on {corpus}, once loaded:", header, rows)


def whole(inputs: Inputs, runs: int) -> None:
    results = {
        "logicgraph": process(runs, *LOGICGRAPH, "query", QUERIES["Q2"], inputs.large, "--count"),
        "treesearch": process(runs, *TREESEARCH, *inputs.basic_parts),
        "Udapi, as a plain script": process(runs, *UDAPI, "plain", inputs.large),
        "Udapi, without garbage collection": process(runs, *UDAPI, "count", inputs.large),
    }
    count = int(agreed("Q2", *(run.output for run in results.values())))
    print_processes(f"Q2 from file to answer on {inputs.title} ({count:,} matches):", results)


def memory(inputs: Inputs, runs: int) -> None:
    commands = [
        process(1, *LOGICGRAPH, "query", text, inputs.large, "--count") for text in QUERIES.values()
    ]
    loaded = process(runs, sys.executable, "-c", LOAD_AND_QUERY, inputs.large, *QUERIES.values())
    agreed("Q1 to Q7", str([int(run.output) for run in commands]), loaded.output)
    rows = [
        ["`query --count`, the most of Q1 to Q7", f"{max(run.megabytes for run in commands):.0f}"],
        ["`lg.read`, and then all of Q1 to Q7", f"{loaded.megabytes:.0f}"],
    ]
    print_table(f"Peak memory on {inputs.title}:", ["logicgraph", "MB"], rows)


def rewrite(inputs: Inputs, runs: int) -> None:
    source = inputs.without_agents
    ours, theirs = inputs.folder / "ours.conllu", inputs.folder / "theirs.conllu"
    results = {
        "logicgraph": process(runs, *LOGICGRAPH, "rewrite", AGENT, source, "-o", ours),
        "Udapi": process(runs, *UDAPI, "rewrite", source, theirs),
    }
    before, *after = (deprels(path) for path in (source, ours, theirs))
    changed = sum(old != new for old, new in zip(before, agreed("R1", *after), strict=True))
    print_processes(f"R1 from file to file on the training file ({changed} changes):", results)


def deprels(path: Path) -> list[bytes]:
    return re.findall(rb"(?m)^\d+\t(?:[^\t]*\t){6}([^\t]*)", path.read_bytes())


def learn(inputs: Inputs, runs: int) -> None:
    # Its own process, because Python's garbage collector is slower among other objects.
    parse = min(
        float(process(1, sys.executable, "-c", PARSE, inputs.train).output) for _ in range(runs)
    )
    model = inputs.folder / "model"
    ours = process(1, *LOGICGRAPH, "learn", inputs.train, "--task", "ud-enhance", "-o", model)
    rows = [
        ["`conllu.parse`, the call alone", f"{parse:.2f}", "1.0", ""],
        ["`learn --task ud-enhance`, one whole process", *cells(ours, parse)],
    ]
    print_table("Learning from the training file:", ["", "seconds", "ratio", "peak MB"], rows)


def print_processes(title: str, results: dict[str, Run]) -> None:
    rows = [[name, *cells(run, results["logicgraph"].seconds)] for name, run in results.items()]
    print_table(title, ["whole process", "seconds", "ratio", "peak MB"], rows)


def cells(run: Run, baseline: float) -> list[str]:
    return [f"{run.seconds:.2f}", f"{run.seconds / baseline:.1f}", f"{run.megabytes:.0f}"]


PARTS = {part.__name__: part for part in (queries, whole, memory, rewrite, learn)}
PEERS = {
    "treesearch-ud": {"queries", "whole"},
    "udapi": {"whole", "rewrite"},
    "conllu": {"learn"},
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="these parts")
    parser.add_argument("--copies", type=positive, default=5, help="of the training file (5)")
    arguments = parser.parse_args()
    train = arguments.data / "ud-ewt" / "train.conllu"
    if not train.is_file():
        parser.error(f"{train} is not there")
    peers = [peer for peer, parts in PEERS.items() if parts.intersection(arguments.only)]
    print(f"{hardware('logicgraph', 'numpy', 'polars', *peers)}. Best of {arguments.runs}.")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(train, Path(folder), arguments.copies)
        for name in arguments.only:
            PARTS[name](inputs, arguments.runs)


if __name__ == "__main__":
    main()
