"""The columnar engine beside clingo, the cost of clause order, and clingo's memory."""

from functools import partial
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import (
    LOGICGRAPH,
    QUERIES,
    agreed,
    best_of,
    hardware,
    options,
    print_table,
    process,
)

import logicgraph as lg

RULES = """
    subject(V, S) :- V -[nsubj:*|csubj:*]-> S.
    subject(V, S) :- H -[conj]-> V, subject(H, S), not V -[nsubj:*|csubj:*]-> _.
    ancestor(A, D) :- A -> D.
    ancestor(A, D) :- ancestor(A, H), H -> D.
"""
PATTERNS = {
    "subject": "subject(V, S)",
    "ancestor": "ancestor(A, D)",
    "aggregate": "V[upos=VERB], N = count { V -> _ }, N > 5",
}
Q4 = ["V[upos=VERB]", "V -[xcomp]-> W", "W -[obj]-> O", "V -[nsubj]-> S", "S << V"]
NEIGHBOURS = "_ -> A, _ -> B, _ -> C, _ -> D, A < B, B < C, C < D"


def count(corpus: lg.Corpus, pattern: lg.Pattern, engine: str = "columnar") -> int:
    return len(corpus.query(pattern, engine=engine))


def speed(corpus: lg.Corpus, runs: int) -> None:
    rows = []
    for name, text in PATTERNS.items():
        work = partial(count, corpus, lg.parse_pattern(text, lg.parse_rules(RULES)))
        columnar, clingo = best_of(runs, work), best_of(1, partial(work, "clingo"))
        matches = agreed(name, columnar.result, clingo.result)
        times = (f"{timing.best * 1000:,.1f}" for timing in (columnar, clingo))
        rows.append([name, f"{matches:,}", *times, f"{clingo.best / columnar.best:,.0f}"])
    header = ["query", "matches", "columnar, ms", "clingo, ms (one run)", "ratio"]
    print_table("Queries on a loaded corpus", header, rows)


def clause_order(corpus: lg.Corpus, runs: int) -> None:
    works = [partial(count, corpus, lg.parse_pattern(", ".join(o))) for o in permutations(Q4)]
    # The orders take turns, so that a busy moment does not fall on all the runs of one.
    rounds = [[best_of(1, work) for work in works] for _ in range(runs)]
    agreed("Q4", *(timing.result for timing in rounds[0]))
    times = [min(timing.best for timing in same) for same in zip(*rounds, strict=True)]
    words = (f"{n}\tw\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 121))
    chain = best_of(runs, partial(count, lg.parse("".join(words)), lg.parse_pattern(NEIGHBOURS)))
    rows = [
        [f"Q4, fastest of {len(works)} orders, ms", f"{min(times) * 1000:.2f}"],
        ["Q4, slowest order, ms", f"{max(times) * 1000:.2f}"],
        ["ratio", f"{max(times) / min(times):.2f}"],
        ["four edges and their order in a chain of 120 words, ms", f"{chain.best * 1000:.2f}"],
    ]
    print_table("Clause order", ["what", "figure"], rows)


def memory(train: Path) -> None:
    rows = []
    with TemporaryDirectory() as folder:
        for copies in 1, 5:
            path = Path(folder) / f"{copies}.conllu"
            path.write_bytes(train.read_bytes() * copies)
            command = *LOGICGRAPH, "query", QUERIES["Q4"], path, "--count", "--engine"
            columnar, clingo = (process(1, *command, engine) for engine in ("columnar", "clingo"))
            matches = agreed("Q4", columnar.output, clingo.output)
            peaks = (f"{run.megabytes:.0f}" for run in (columnar, clingo))
            rows.append([copies, matches, *peaks, f"{clingo.seconds:.1f}"])
    header = ["copies", "matches", "columnar, MB", "clingo, MB", "clingo, s"]
    print_table("Peak memory of Q4, from file to answer", header, rows)


def main() -> None:
    arguments = options(__doc__).parse_args()
    train = arguments.data / "ud-ewt" / "train.conllu"
    print(hardware("logicgraph", "clingo"))
    corpus = lg.read(train)
    speed(corpus, arguments.runs)
    clause_order(corpus, arguments.runs)
    memory(train)


if __name__ == "__main__":
    main()
