"""logicgraph beside pytregex, on the phrase trees of CRAFT."""

import sys
from functools import partial
from pathlib import Path

from harness import LOGICGRAPH, agreed, hardware, options, process
from peers import compared, print_processes, print_queries
from rivals import pytregex_jobs

import logicgraph as lg

QUERIES = {"T1": "A[NP] -> B[PP]", "T2": "V[VP] ->> N[NP], not N -> _[xpos=DT]"}


def queries(files: list[Path], runs: int) -> None:
    corpus, trees = lg.read(*files), pytregex_jobs.read(files)
    rows = [
        compared(name, text, corpus, partial(pytregex_jobs.count, name, trees), runs)
        for name, text in QUERIES.items()
    ]
    print_queries(f"{len(trees):,} trees", "pytregex", rows)


def whole(files: list[Path], runs: int) -> None:
    results = {
        "logicgraph": process(runs, *LOGICGRAPH, "query", QUERIES["T1"], *files, "--count"),
        "pytregex": process(runs, sys.executable, pytregex_jobs.__file__, *files),
    }
    count = int(agreed("T1", *(run.output for run in results.values())))
    print_processes(f"T1 from file to answer ({count:,} matches):", results)


PARTS = {part.__name__: part for part in (queries, whole)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="these parts")
    arguments = parser.parse_args()
    train = arguments.data / "craft" / "train"
    if not (files := sorted(train.glob("*.tree"))):
        parser.error(f"{train} holds no .tree file")
    print(f"{hardware('logicgraph', 'numpy', 'polars', 'pytregex')}. Best of {arguments.runs}.")
    for name in arguments.only:
        PARTS[name](files, arguments.runs)


if __name__ == "__main__":
    main()
