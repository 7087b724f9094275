"""The part of peers.py that times each feature, on one sentence, 1,000 and a million words.

A command is timed as a whole process. A call gets a corpus that has just been loaded.
"""

import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import LOGICGRAPH, duration, print_table, process
from inputs import Inputs

import logicgraph as lg

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


@dataclass(frozen=True)
class Kit:
    """What the features are tried with, for one kind of corpus."""

    name: str
    pattern: str
    recursive: str
    predicates: str
    key: str
    rules: str
    checks: str
    task: str
    format: str
    other_format: str


@dataclass(frozen=True)
class Case:
    kit: Kit
    file: Path
    changed: Path
    """The file after the kit's rules."""
    model: Path
    out: Path


DEPENDENCIES = Kit(
    "dependencies",
    "V[Tense=Past] -[advcl:*|ccomp]-> C -[mark]-> M[form=/^[a-z]+$/], distance(V, C) > 3,"
    " optional { C -[nsubj]-> S }",
    "subject(V, S), N = count { S ->> _ }, N > 2",
    "ud/basics.lg",
    "lower(M.form)",
    "ud/enhance.lg",
    "ud/checks.lg",
    "ud-enhance",
    "conllu",
    "conllx",
)
TREES = Kit(
    "trees",
    "P[S-*|SBAR] -> V[VP] ->> M[xpos=/^VB/], P -> N[NP-*], N << V, not V -> _[PP-*]",
    "P[PP-*], lexical_head(P, W)",
    "penn/heads.lg",
    "lower(M.form)",
    "penn/bare.lg",
    "{folder}/checks.lg",
    "ptb-restore",
    "penn",
    "conllu",
)
TREE_CHECKS = "forbid idle: A -> B, A.label = B.label, N = count { A -> _ }, N = 1.\n"

Call = Callable[[lg.Corpus, Case], object]
FEATURES: dict[str, tuple[str, Call]] = {
    "read and write": (
        "convert {file} --to {format} -o {out}",
        lambda _, case: lg.read(case.file).write(case.out),
    ),
    "convert": (
        "convert {file} --to {other_format} -o {out}",
        lambda corpus, case: corpus.to_text(case.kit.other_format),
    ),
    "count": (
        "query {pattern} {file} --count",
        lambda corpus, case: len(corpus.query(case.kit.pattern)),
    ),
    "list": (
        "query {pattern} {file} -o {out}",
        lambda corpus, case: [match["M"].form for match in corpus.query(case.kit.pattern)],
    ),
    "table": (
        "query {pattern} {file} --format tsv -o {out}",
        lambda corpus, case: corpus.query(case.kit.pattern).to_polars(),
    ),
    "group": (
        "query {pattern} {file} --group-by {key}",
        lambda corpus, case: corpus.query(case.kit.pattern).group_by(case.kit.key),
    ),
    "recursion": (
        "query {recursive} {file} --rules {predicates} --count",
        lambda corpus, case: len(corpus.query(case.kit.recursive, case.kit.predicates)),
    ),
    "clingo": (
        "query {pattern} {file} --engine clingo --count",
        lambda corpus, case: len(corpus.query(case.kit.pattern, engine="clingo")),
    ),
    "explain": (
        "query {pattern} {file} --explain",
        lambda corpus, case: lg.explain(corpus, case.kit.pattern),
    ),
    "why": (
        "why {recursive} {file} --rules {predicates}",
        lambda corpus, case: lg.why(corpus, case.kit.recursive, case.kit.predicates),
    ),
    "draw": (
        "draw {file} --pattern {pattern}",
        lambda corpus, case: lg.draw(corpus.query(case.kit.pattern)).to_text(),
    ),
    "rewrite": (
        "rewrite {rules} {file} -o {out}",
        lambda corpus, case: corpus.rewrite(case.kit.rules),
    ),
    "check": (
        "check {checks} {file} -o {out}",
        lambda corpus, case: lg.check(corpus, _checks(case)).counts(),
    ),
    "diff": (
        "diff {file} {changed} -o {out}",
        lambda corpus, case: lg.diff(corpus, case.changed).counts,
    ),
    "eval": (
        "eval {file} {changed} --task {task}",
        lambda corpus, case: lg.evaluate(corpus, case.changed, case.kit.task),
    ),
    "apply": (
        "apply {model} {file} -o {out}",
        lambda corpus, case: lg.load_model(case.model).apply(corpus),
    ),
}


def features(inputs: Inputs, _runs: int) -> None:
    inputs.save("checks.lg", TREE_CHECKS)
    trees = lg.read(inputs.trees).to_text()
    words = len(re.findall(r"\((?!-NONE-)[^\s()]+ [^\s()]+\)", trees))
    trees = re.split(r"(?m)^(?=\()", trees)[1:]
    many = (trees * (1 + inputs.words // words))[: len(trees) * inputs.words // words]
    for kit, suffix, sentences in (
        (DEPENDENCIES, ".conllu", inputs.sentences * inputs.copies),
        (TREES, ".mrg", many),
    ):
        model = inputs.folder / kit.task
        lg.learn(EXAMPLES / f"train{suffix}", kit.task).save(model)
        columns = []
        for part in sentences[20:21], sentences[:1000], sentences:
            file = inputs.save(f"features{suffix}", "".join(part))
            case = Case(kit, file, file.with_stem("changed"), model, file.with_stem("out"))
            with warnings.catch_warnings(action="ignore"):
                lg.read(file).rewrite(kit.rules).write(case.changed)
                columns.append([_times(case, *feature) for feature in FEATURES.values()])
        header = ["feature", "one sentence", "1,000 sentences", f"about {inputs.title}"]
        rows = list(zip(FEATURES, *columns, strict=True))
        print_table(f"The command / the call, on {kit.name}:", header, rows)


def _checks(case: Case) -> str:
    return case.kit.checks.format(folder=case.file.parent)


def _times(case: Case, command: str, call: Call) -> str:
    names = vars(case.kit) | vars(case) | {"checks": _checks(case)}
    arguments = [word.format(**names) for word in command.split()]
    run = process(1, *LOGICGRAPH, *arguments, statuses=(0, 1) if arguments[0] == "check" else (0,))
    corpus, start = lg.read(case.file), time.perf_counter()
    call(corpus, case)
    return f"{duration(run.seconds)} / {duration(time.perf_counter() - start)}"
