"""Random valid treebanks, random rules of every action, and UD's validator as their judge."""

import io
from collections import Counter
from functools import cache

from udtools import Validator
from udtools.incident import Error

TAGS = ["NOUN", "VERB", "DET", "PRON", "ADP", "PUNCT"]
LABELS = ["nsubj", "obj", "obl", "nmod", "det", "conj", "advmod", "acl:relcl"]
FORMS = ["ab", "cd", "ef", "Gh", "ij"]
MARKS = [",", ".", "(", ")", '"', "-"]
NEW = "N[form=zz, lemma=zz, upos=X]"
NEW_MARK = 'N[form=",", lemma=",", upos=PUNCT]'

# Each is a pattern, in which W is narrowed at random, and actions that write only what UD knows.
RULES = [
    ("W[]", 'W.form = "{W.form}x"'),
    ("W[]", "W.form = upper(W.form)"),
    ("W[]", 'W.Number = "Plur", unset W.Case'),
    ("W[]", 'W.misc.SpaceAfter = "No"'),
    ("W[]", "unset W.misc.SpaceAfter"),
    ("W[]", r'W.misc.SpacesAfter = "\\s\\s"'),
    ("W[]", "unset W.feats"),
    ("W[]", "unset W.misc"),
    ("H -> W", "W.feats = H.feats"),
    ("H -> W", "copy feats of H to W"),
    ("W[]", 'add "Rel" to W.PronType, add "Int" to W.PronType'),
    ("W[]", 'remove "Prs" from W.PronType'),
    ("H -> W", "try W.Number = H.Number, try W.Case = H.Case"),
    ("E: H -> W", "E.label = nmod"),
    ("E: H -> W", "E.label.base = obl, E.label.subtype = arg"),
    ("E: H -> W", "unset E.label.subtype"),
    ("W[]", "delete W"),
    ("W[], not W -> _", "delete W"),
    ("W[]", "prune W"),
    ("W[]", "excise W"),
    ("E: _ -[type=dep]-> W", "delete E"),
    ("G -> H, E: H -> W", "delete E, add G -[obl]-> W"),
    ("E: H -> W, R[type=root]", "delete E, add R -[root]-> W"),
    ("H -> W, X < W", "attach W to X"),
    ("G -> H -> W", "attach W to G"),
    ("E: H -> W", "reverse E"),
    ("E: H -> W", "reverse E taking [nsubj|det|punct]"),
    ("H -> W", "move outgoing of W to H"),
    ("H -> W, H < W", 'H.form = "{H.form}{W.form}", move outgoing of W to H, delete W'),
    ("H -> W", "move edges of H to W, delete H"),
    ("H -> W", "move incoming of H to W, delete H"),
    ("E: H -> W", "delete E, move incoming of H to W, add W -[dep]-> H"),
    ("W[]", f"add W -[advmod]-> {NEW} before W"),
    ("W[]", f"add W -[advmod]-> {NEW} after W"),
    ("W[]", f"add W -[punct]-> {NEW_MARK} last in W"),
    ("W[]", f"add W -[dep]-> {NEW}"),
    ("W[]", f"add {NEW} after W"),
    ("W[]", "copy W as N after W, add W -[conj]-> N"),
    ("H -> W", "copy W as N first in H, add H -[dep]-> N"),
    ("H -> W", "move W before H"),
    ("H -> W", "move W after H"),
    ("H -> W", "move W last in H"),
    ("W < X", "wrap W to X in T[type=token, form=tok]"),
    (
        "H -> W",
        f'add H -[det]-> {NEW} after W, wrap W to N in T[type=token, form="{{W.form}}"]',
    ),
    ("T[type=token] -[type=member]-> W", "delete T"),
    ("T[type=token] -[type=member]-> W", 'T.form = "tok"'),
    ("T[type=token] -[type=member]-> W", 'T.misc.SpaceAfter = "No"'),
    ("E: T[type=token] -[type=member]-> W", "delete E"),
    ("T[type=token] -[type=member]-> X, X < W", "add T -[type=member]-> W"),
    (
        "T[type=token] -[type=member]-> W",
        f"add W -[dep]-> {NEW} after W, add T -[type=member]-> N",
    ),
    ("M[type=entity] -[type=mention]-> W", "delete M"),
    ("E: M[type=entity] -[type=mention]-> W", "delete E"),
    ("M[type=entity] -[type=mention]-> X, X < W", "add M -[type=mention]-> W"),
    ("X[type=empty], W[]", "delete X"),
    ("W[]", "add N[type=empty, form=zz] after W, add W -[conj, type=enhanced]-> N"),
    ("W[], _ -[type=enhanced]-> W", "add N[type=empty, form=zz] after W"),
    ("E: _ -[type=enhanced]-> W", "delete E"),
    ("E: _ -[type=enhanced]-> W", "E.label = dep"),
    ("G -[type=enhanced]-> H -[type=enhanced]-> W", "add G -[dep, type=enhanced]-> W"),
    ("_ -[type=enhanced]-> W", "add W -[dep, type=enhanced]-> W"),
    ("W[]", "split before W"),
    ("W[]", "discard W"),
    ("W[]", 'W.meta.checked = "yes"'),
    ("W[]", "unset W.meta.genre"),
]


def random_rules(rng, first=None):
    """A file of one to three rules, each for a few words. `first` is one of `RULES`."""
    chosen = [first or rng.choice(RULES), *rng.sample(RULES, rng.choice([0, 0, 1, 2]))]
    lines = []
    for number, (pattern, actions) in enumerate(chosen):
        step = rng.choice([2, 3, 5, 11])
        narrowing = rng.choice(
            [
                f"W[upos={rng.choice(TAGS)}]",
                f"mod(position(W), {step}) = {rng.randrange(step)}",
                f"position(W) = {rng.randint(1, 4)}",
            ]
        )
        rule = f"rule r{number}: {pattern}, {narrowing} => {actions}."
        lines.append(f"once {{ {rule} }}" if rng.random() < 0.2 else rule)
    return "\n".join(lines)


def validator_errors(text, level=2):
    """How often UD's validator finds each kind of error, with its tests of coreference."""
    state = _validator(level).validate_file_handle(io.StringIO(text))
    return Counter(found.testid for found in state.error_tracker if isinstance(found, Error))


@cache
def _validator(level):
    """It takes longer to load its data than to judge a small treebank."""
    return Validator(lang="ud", level=level, output=None, check_coref=True)


def valid_treebank(rng, sentences):
    """CoNLL-U with multiword tokens, empty nodes, DEPS and mentions, in two documents."""
    blocks, entities = [], iter(range(1, 10**6))
    for number in range(sentences):
        comments = [f"# sent_id = s{number}", "# genre = test"]
        if number % (sentences // 2 + 1) == 0:
            comments[:0] = [f"# newdoc id = d{number}", "# global.Entity = eid-etype-head"]
        words = _words(rng)
        _add_mentions(rng, words, entities)
        rows, text = _with_tokens(rng, _with_empty_node(rng, words))
        lines = ["\t".join([*row[:9], "|".join(row[9]) or "_"]) for row in rows]
        blocks.append("\n".join([*comments, f"# text = {text}", *lines]) + "\n\n")
    return "".join(blocks)


def _words(rng):
    """The rows of a tree. The last cell of each is the list of its MISC items."""
    count = rng.randint(1, 9)
    order, rows = rng.sample(range(1, count + 1), count), []
    for word in range(1, count + 1):
        above, tag = order[: order.index(word)], rng.choice(TAGS)
        form = rng.choice(MARKS if tag == "PUNCT" else FORMS)
        head, label = (rng.choice(above), rng.choice(LABELS)) if above else (0, "root")
        deps = {head: label + (":in" if label in ("obl", "nmod") else "")}
        if above and rng.random() < 0.2:
            deps.setdefault(rng.choice([other for other in order if other != word]), "nsubj")
        feats = rng.choice(["_", "Number=Sing", "Case=Nom|PronType=Int,Prs"])
        cell = "|".join(f"{source}:{name}" for source, name in sorted(deps.items()))
        rows.append([str(word), form, form, tag, "_", feats, str(head), label, cell, []])
    return rows


def _add_mentions(rng, words, entities):
    """A mention, and sometimes another of a word inside it."""
    if rng.random() < 0.3:
        return
    first, last = sorted(rng.choices(range(len(words)), k=2))
    outer, brackets = f"e{next(entities)}", [""] * len(words)
    brackets[first] = f"({outer}-object-{rng.randint(1, last - first + 1)}"
    if first < last and rng.random() < 0.5:
        brackets[rng.randint(first, last)] += f"(e{next(entities)}-person-1)"
    brackets[last] += f"{outer})" if first < last else ")"
    for row, cell in zip(words, brackets, strict=True):
        row[9] += [f"Entity={cell}"] if cell else []


def _with_empty_node(rng, words):
    """Sometimes a copy of one word, which is the only enhanced head of another."""
    if len(words) < 2 or rng.random() < 0.7:
        return words
    top = next(row for row in words if row[6] == "0")
    orphan = rng.choice([row for row in words if row is not top])
    name = f"{orphan[0]}.1"
    orphan[8] = f"{name}:obj"
    empty = [name, *top[1:6], "_", "_", f"{top[0]}:conj", [f"CopyOf={top[0]}"]]
    place = words.index(orphan) + 1
    return [*words[:place], empty, *words[place:]]


def _with_tokens(rng, nodes):
    """The rows with range lines and `SpaceAfter`, and the text that they make."""
    rows, text, place = [], "", 0
    while place < len(nodes):
        run = nodes[place : place + rng.choice([1, 1, 1, 1, 2, 3])]
        run = run[:1] if any("." in row[0] for row in run) else run
        place += len(run)
        token = run[0]
        if len(run) > 1:
            form = rng.choice(["".join(row[1] for row in run), "du"])
            rows.append(token := [f"{run[0][0]}-{run[-1][0]}", form, *"_" * 7, []])
        rows += run
        if "." not in token[0]:
            is_last = all("." in row[0] for row in nodes[place:])
            is_glued = not is_last and rng.random() < 0.25
            token[9] += ["SpaceAfter=No"] if is_glued else []
            text += token[1] + ("" if is_glued or is_last else " ")
    return rows, text
