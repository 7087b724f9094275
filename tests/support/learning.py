"""Small seeded corpora with known regularities, and short ways to learn from them."""

import random
import re
from pathlib import Path

import logicgraph as lg
from tests.support.corpora import conllu

NOUNS = ["owl", "fox", "hen", "eel", "ant", "bee", "elk", "ram"]
VERBS = ["sees", "hears", "finds", "wants", "meets"]
PREPOSITIONS = ["in", "on", "at", "by", "near"]


def corpus(sentence, count, seed=0, **options):
    rng = random.Random(seed)
    return "".join(sentence(rng, **options) for _ in range(count))


def row(id, form, upos, head, label, deps=None, misc="_"):
    return f"{id} {form} {form} {upos} _ _ {head} {label} {deps or f'{head}:{label}'} {misc}"


def enhanced(rng, prepositions=PREPOSITIONS, nouns=NOUNS):
    """A clause with one of four things for which the enhanced graph is not the tree."""
    first, second, third = (rng.choice(nouns) for _ in range(3))
    verb, other, case = *rng.sample(VERBS, 2), rng.choice(prepositions)
    rows = [row(1, first, "NOUN", 2, "nsubj"), row(2, verb, "VERB", 0, "root")]
    match rng.choice(["oblique", "shared", "own", "gapped"]):
        case "oblique":
            rows += [row(3, case, "ADP", 4, "case")]
            rows += [row(4, second, "NOUN", 2, "obl", f"2:obl:{case}")]
        case "shared":
            rows[0] = row(1, first, "NOUN", 2, "nsubj", "2:nsubj|3:nsubj")
            rows += [row(3, other, "VERB", 2, "conj")]
        case "own":
            rows += [row(3, second, "NOUN", 4, "nsubj"), row(4, other, "VERB", 2, "conj")]
        case "gapped":
            rows += [
                row(3, second, "NOUN", 2, "parataxis", "3.1:nsubj"),
                "3.1 _ _ _ _ _ _ _ 2:parataxis _",
                row(4, third, "NOUN", 3, "orphan", "3.1:obj"),
            ]
    return conllu("\n".join(rows))


def formalism(rng, heads, labels=("obl", "case", "mod", "comp"), tag="ADP"):
    """A clause in which either the `content` or the `function` word heads a phrase."""
    rows = [f"1 {rng.choice(NOUNS)} _ NOUN _ _ 2 nsubj", f"2 {rng.choice(VERBS)} _ VERB _ _ 0 root"]
    for case in range(3, 3 + 2 * rng.randrange(3), 2):
        if heads == "content":
            above = f"{case + 1} {labels[1]}", f"2 {labels[0]}"
        else:
            above = f"2 {labels[2]}", f"{case} {labels[3]}"
        rows.append(f"{case} {rng.choice(PREPOSITIONS)} _ {tag} _ _ {above[0]}")
        rows.append(f"{case + 1} {rng.choice(NOUNS)} _ NOUN _ _ {above[1]}")
    return conllu("\n".join(rows))


TRAIN, TEST = corpus(enhanced, 100), corpus(enhanced, 30, seed=1)
CONTENT, FUNCTION = (corpus(formalism, 60, heads=heads) for heads in ("content", "function"))


def stripped(text):
    """Without empty nodes, DEPS and MISC."""
    text = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", text)
    return re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){7}).*$", r"\1_\t_", text)


def applied(model, text, **options):
    return model.apply(lg.parse(text), **options).to_text()


def f1(model, gold, task="ud-enhance"):
    """Of the task's first metric."""
    return next(iter(lg.evaluate(gold, model.apply(gold), task).values())).f1


def files_of(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


RELABEL = 'rule mark trained: E: H -[obl]-> D => E.label = "obl:x".\n'
UNDO = 'input { rule undo: E: _ -[obl:x]-> _ => E.label = "obl". }\n'
METRIC = "metric marked(D) :- _ -[obl:x]-> D.\n"


def marked(rng, depends_on):
    """The label depends on what only a declared feature shows: the letters of the forms."""
    head, word = ("".join(rng.choices("ab") + rng.choices("cdefghij", k=6)) for _ in range(2))
    is_marked = word[0] == (head[0] if depends_on == "both" else "a")
    return conllu(f"1 {head} _ V _ _ 0 root\n2 {word} _ N _ _ 1 {'obl:x' if is_marked else 'obl'}")
