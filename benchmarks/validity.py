"""Random rules of every action on real treebanks, judged by UD's validator at level 2."""

import random
import sys
import warnings
from collections import Counter
from pathlib import Path

from harness import hardware, options, positive, print_table

import logicgraph as lg

sys.path.append(str(Path(__file__).parent.parent))
from tests.support.editing import RULES, random_rules, validator_errors

TREEBANKS = {
    "English EWT": "ud-ewt/dev.conllu",
    "French GSD": "sud-fr-gsd/test.ud.conllu",
    "English GUM": "formats/corefud/en_gum-ud-dev.conllu",
}


def sentences(text: str) -> list[str]:
    return text.split("\n\n")[:-1]


def trial(text: str, rounds: int, rng: random.Random) -> list[object]:
    """Each of the test suite's rules leads `rounds` random rule files, on the whole treebank."""
    corpus, known, old = lg.parse(text), validator_errors(text), set(sentences(text))
    files = [random_rules(rng, first) for first in RULES for _ in range(rounds)]
    changed, refused, added = 0, 0, Counter[str]()
    for rules in files:
        result = corpus.rewrite(lg.parse_rules(rules), keep_going=True)
        written = result.to_text()
        # The validator skips GUM's own kind of brackets. This fails if they do not match.
        lg.parse(written).query("M[type=entity]").count()
        changed += sum(sentence not in old for sentence in sentences(written))
        refused += len(result.refusals)
        if written != text and (errors := validator_errors(written) - known):
            print(f"{dict(errors)} after\n{rules}\n", file=sys.stderr)
            added += errors
    return [len(files), f"{changed:,}", f"{refused:,}", known.total(), added.total()]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--rounds", type=positive, default=1, help="rule files for each action (1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=TREEBANKS, default=TREEBANKS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(hardware("logicgraph", "udtools"))
    rows = []
    for name in arguments.only:
        text = (arguments.data / TREEBANKS[name]).read_text(encoding="utf-8")
        rows.append([name, *trial(text, arguments.rounds, random.Random(arguments.seed))])
    header = ["", "rule files", "sentences changed", "refused", "errors before", "errors added"]
    print_table("Random rewrites", header, rows)
    if any(row[-1] for row in rows):
        sys.exit("a rewrite has made a treebank invalid")


if __name__ == "__main__":
    main()
