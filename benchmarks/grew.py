"""Translated grammars beside Grew's own output, and their time beside `conllu.parse`.

DATA/grew holds the grammars in grs/, and what Grew made of the corpora. Run it in the environment
that run.py makes, which has the package conllu.
"""

import sys
import tempfile
from pathlib import Path

from harness import LOGICGRAPH, duration, hardware, options, print_table, process

import logicgraph as lg

CONLLU = (sys.executable, Path(__file__).parent / "rivals" / "conllu_jobs.py")
CONVERSIONS = (
    ("UD_to_SUD", "main", "ud-ewt/dev.conllu", "UD_to_SUD.ewt-dev.conllu"),
    ("SUD_to_UD", "main", "grew/UD_to_SUD.ewt-dev.conllu", "SUD_to_UD.ewt-dev.conllu"),
    ("fr_SUD_to_UD", "fr_main", "sud-fr-gsd/test.sud.conllu", "fr_SUD_to_UD.test.conllu"),
)
"""A grammar, its strategy, its input, and Grew's output."""
TARGET = 2


def words(path: Path) -> list[list[str]]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").split("\n"))
    return [row for row in rows if row[0].isdigit()]


def agreement(ours: Path, theirs: Path) -> list[str]:
    """The number of words, and of those that are the same in eight columns, and in all."""
    pairs = list(zip(words(ours), words(theirs), strict=True))
    same = (sum(a[:columns] == b[:columns] for a, b in pairs) for columns in (8, 10))
    return [f"{len(pairs):,}", *(f"{count:,} ({count / len(pairs):.2%})" for count in same)]


def main() -> None:
    arguments = options(__doc__).parse_args()
    data, rows = arguments.data, []
    print(hardware("logicgraph", "conllu"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = folder / "result.conllu"

        def rewriting(grammar: str, corpus: Path) -> list[str | Path]:
            rules = folder / f"{grammar}.lg"
            return [*LOGICGRAPH, "rewrite", rules, corpus, "-o", result, "--force"]

        for grammar, strategy, corpus, expected in CONVERSIONS:
            path = data / "grew" / "grs" / f"{grammar}.grs"
            lg.translate(path, strategy=strategy, config="sud").write(folder / f"{grammar}.lg")
            run = process(1, *rewriting(grammar, data / corpus))
            counts = agreement(result, data / "grew" / expected)
            rows.append([grammar, *counts, duration(run.seconds)])
        header = "grammar", "words", "as in Grew: 8 columns", "all 10", "time"
        print_table("The translated grammars:", header, rows)

        train = data / "ud-ewt" / "train.conllu"
        ours = process(arguments.runs, *rewriting("UD_to_SUD", train)).seconds
    parses = (process(1, *CONLLU, train).output for _ in range(arguments.runs))
    theirs = min(float(output.split()[1]) for output in parses)
    print_table(
        "`UD_to_SUD` on EWT train, as one whole process, beside the call alone:",
        ["rewrite", "`conllu.parse`", "ratio", "target"],
        [[duration(ours), duration(theirs), f"{ours / theirs:.2f}", TARGET]],
    )


if __name__ == "__main__":
    main()
