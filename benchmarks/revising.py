"""How much of the revision of a treebank the task `revise` learns."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from harness import hardware, options, print_table

import logicgraph as lg

COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "head": 6, "deprel": 7}
SWEDISH = "ud-other/Swedish-Talbanken"
DAMAGE = """
rule plurals: X[upos=NOUN, Number=Plur] => X.lemma = lower(X.form).
rule senses: X[upos=VERB, lemma=/a$/] => X.lemma = "{X.lemma}_1".
rule names: X[upos=PROPN] => X.lemma = lower(X.lemma).
rule genders: X[upos=ADJ, Gender=*] => unset X.Gender.
rule prepositions: X[upos=ADP] => X.AdpType = "Prep".
rule supines: X[VerbForm=Sup] => X.VerbForm = "Part".
rule copulas: _ -[cop]-> X => X.upos = "VERB".
rule conjunctions: A -[conj]-> _ -[cc]-> C => attach C to A.
rule obliques: E: _ -[obl]-> _ => E.label = "nmod".
"""

Sentences = dict[str, str]
"""By `sent_id`."""


def sentences(corpus: lg.Corpus) -> Sentences:
    blocks = (f"{block}\n\n" for block in corpus.to_text().strip().split("\n\n"))
    return {re.findall(r"# sent_id = (.*)", block)[0]: block for block in blocks}


def words(sentence: str) -> list[list[str]]:
    rows = (line.split("\t") for line in sentence.splitlines())
    return [row for row in rows if row[0].isdigit()]


def wrong_columns(word: Sequence[str], gold: Sequence[str]) -> list[str]:
    return [name for name, place in COLUMNS.items() if word[place] != gold[place]]


def mending(old: Sentences, new: Sentences, revised: Sentences) -> list[object]:
    """The words that differ, are mended and are spoilt; the net share, also for each column."""
    before, after, spoilt = Counter[str](), Counter[str](), 0
    for name in old:
        versions = (words(side[name]) for side in (old, new, revised))
        for given, gold, result in zip(*versions, strict=True):
            was, remains = wrong_columns(given, gold), wrong_columns(result, gold)
            before.update(was + ["word"] * bool(was))
            after.update(remains + ["word"] * bool(remains))
            spoilt += bool(remains) and not was
    shares = [
        f"{1 - after[name] / before[name]:.1%}" if before[name] else ""
        for name in ("word", *COLUMNS)
    ]
    return [before["word"], before["word"] - after["word"] + spoilt, spoilt, *shares]


def experiment(old: Sequence[lg.Corpus], new: Sequence[lg.Corpus], size: int) -> list[object]:
    """Learn from `size` sentences, spread evenly over the first corpora, and revise the second."""
    corrected = sentences(new[0])
    names = list(sentences(old[0]))
    sample = [names[n * len(names) // size] for n in range(size)] or names
    model = lg.learn(lg.parse("".join(map(corrected.__getitem__, sample))), "revise", input=old[0])
    counts = mending(*map(sentences, (old[1], new[1], model.apply(old[1]))))
    return [len(sample), len(model.stored.trained_rules), *counts]


def splits(folder: Path) -> list[lg.Corpus]:
    return [lg.read(folder / f"{split}.conllu") for split in ("dev", "test")]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--sizes", nargs="+", type=int, default=[50, 200, 0], help="0 is all")
    chosen = parser.parse_args()
    warnings.simplefilter("ignore")
    print(hardware("logicgraph", "scikit-learn"))
    swedish = splits(chosen.data / SWEDISH)
    revisions = {
        "EWT 2.10 to 2.16": (splits(chosen.data / "ewt-2.10"), splits(chosen.data / "ud-ewt")),
        "Swedish, damaged": ([part.rewrite(lg.parse_rules(DAMAGE)) for part in swedish], swedish),
    }
    rows = [
        [name, *experiment(old, new, size)]
        for name, (old, new) in revisions.items()
        for size in chosen.sizes
    ]
    header = "revision", "sentences", "rules", "differing", "mended", "spoilt", "net", *COLUMNS
    print_table("Words of test that are mended, learning from dev", header, rows)


if __name__ == "__main__":
    main()
