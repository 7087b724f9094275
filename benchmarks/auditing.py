"""How many of the first suspects of `audit` are errors: corrected later, or planted."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import harness

import logicgraph as lg

Sentences = dict[str, list[list[str]]]
"""The cells of each word, by `sent_id`."""

SPLITS = ("train", "dev", "test")
COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "head": 6, "deprel": 7}
PLANTED_FIELDS, PLANTED_EACH = ("lemma", "upos", "feats", "head", "deprel"), 40
TREEBANKS = {
    "Swedish": "ud-other/Swedish-Talbanken/*.conllu",
    "Lithuanian": "ud-other/Lithuanian-ALKSNIS/*.conllu",
    "French": "sud-fr-gsd/*.ud.conllu",
    "Chinese": "ud-other/Chinese-GSD/*.conllu",
    "Arabic": "ud-other/Arabic-PUD/*.conllu",
}


def sentences_of(paths: Sequence[Path]) -> Sentences:
    sentences: Sentences = {}
    for path in paths:
        for line in path.read_text(encoding="utf-8").split("\n"):
            if line.startswith("# sent_id = "):
                words = sentences[line.removeprefix("# sent_id = ")] = []
            elif line.partition("\t")[0].isdigit():
                words.append(line.split("\t"))
    return sentences


def as_text(sentences: Sentences) -> str:
    return "".join(
        f"# sent_id = {name}\n" + "".join("\t".join([*w[:8], "_", "_\n"]) for w in words) + "\n"
        for name, words in sentences.items()
    )


def analysis(word: list[str]) -> tuple[str, str, str]:
    return word[3], word[6], word[7].partition(":")[0]


def corrections(data: Path) -> None:
    import conllu

    paths = [data / "ewt-2.10" / f"{split}.conllu" for split in SPLITS]
    old, new = sentences_of(paths), sentences_of([data / "ud-ewt" / path.name for path in paths])
    train = list(sentences_of(paths[:1]))
    tuned_on = {*train[: len(train) // 3], *sentences_of(paths[1:2])}

    start = time.process_time()
    table = lg.audit(paths, limit=None).to_polars()
    seconds = time.process_time() - start
    conllu.parse("".join(path.read_text(encoding="utf-8") for path in paths))
    parsing = time.process_time() - start - seconds

    suspects = [(name, int(id) - 1) for name, id in table.select("sent_id", "id").rows()]
    suspects = [(name, n) for name, n in suspects if old[name][n][3] != "PUNCT"]
    rows = []
    for title, names in ("all", old), ("tuned on", tuned_on), ("the rest", old.keys() - tuned_on):
        changed = [analysis(old[s][n]) != analysis(new[s][n]) for s, n in suspects if s in names]
        among = sum(name in names for name, _ in suspects[:100])
        firsts = [sum(changed[:count]) for count in (100, 500)]
        rows.append([title, *firsts, f"{sum(changed[:among])} of {among}"])
    header = ["sentences", "of their first 100", "500", "among the first 100 of all"]
    harness.print_table("Suspects of EWT 2.10 that have changed in 2.16", header, rows)
    print(f"\nCPU time: {harness.duration(seconds)}, {seconds / parsing:.1f} times conllu.parse")


def ancestors(words: list[list[str]], word: list[str]) -> Iterator[str]:
    while word[6] != "0":
        yield word[6]
        word = words[int(word[6]) - 1]


def plant(sentences: Sentences, seed: int) -> dict[tuple[str, str], tuple[str, str]]:
    """Spoil a word in each of some sentences. Returns its field and right value, by its ids.

    A head becomes any word that keeps the tree. Any other value is that of a random word, which
    for lemmas and features has the same `upos`.
    """
    rng, planted = random.Random(seed), {}
    everyone = [list(word) for words in sentences.values() for word in words if word[6] != "0"]
    names = iter(rng.sample(list(sentences), len(sentences)))
    for field in PLANTED_FIELDS:
        column, wanted = COLUMNS[field], len(planted) + PLANTED_EACH
        for name in names:
            words = sentences[name]
            word = rng.choice(words)
            if field == "head":
                values = [w[0] for w in words if word[0] not in (w[0], *ancestors(words, w))]
            else:
                values = [w[column] for w in everyone if w[3] == word[3] or column in (3, 7)]
            values = [value for value in values if value != word[column]]
            if values and word[3] != "PUNCT" and word[6] != "0":
                planted[name, word[0]] = field, word[column]
                word[column] = rng.choice(values)
            if len(planted) == wanted:
                break
    return planted


def planted_errors(data: Path) -> None:
    rows = []
    for language, pattern in TREEBANKS.items():
        sentences = sentences_of(sorted(data.glob(pattern)))
        planted = plant(sentences, seed=1)
        table = lg.audit(lg.parse(as_text(sentences)), limit=len(planted)).to_polars()
        suspects = table.select("sent_id", "id", "field", "suggested").fill_null("_").rows()
        found = [row for row in suspects if row[:2] in planted]
        by_field = Counter(planted[row[:2]][0] for row in found)
        rows.append(
            [
                language,
                f"{sum(map(len, sentences.values())):,}",
                sum(row[:2] in planted for row in suspects[:100]),
                len(found),
                *(by_field[field] for field in PLANTED_FIELDS),
                sum(planted[row[:2]] == row[2:] for row in found),
            ]
        )
    header = ["treebank", "words", "first 100", "first 200", *PLANTED_FIELDS, "suggestion right"]
    harness.print_table(f"Planted errors, {PLANTED_EACH} of each kind, found", header, rows)


if __name__ == "__main__":
    folder = harness.options(__doc__, repeated=False).parse_args().data
    print(harness.hardware("conllu"))
    corrections(folder)
    planted_errors(folder)
