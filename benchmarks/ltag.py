"""The figures of docs/ltag.md: the coverage of the seven patterns, and what each feature is worth.

python benchmarks/ltag.py coverage GOLD
python benchmarks/ltag.py ablation TRAIN DEV [--every N]
"""

import argparse

import numpy as np

import logicgraph as lg
from logicgraph.graph.slicing import select
from logicgraph.rewriting.rewriter import Rewriter

PATTERNS = {
    "1": "P → A",
    "2": "P ← A",
    "3": "P ← Px → A",
    "4": "P ← Coord → Px → A",
    "5": "P ← Ax ← Py → A",
    "6": "P ← Coord ← Px → A",
    "7": "P ← Px ← Py → A",
}
CATEGORIES = {
    "P": "predicate",
    "R": "relation",
    "S": "subcategorization",
    "A": "argument",
    "I": "intermediate",
}
LABELS = "ARG0", "ARG1", "ARG2", "ARG3", "ARG4"


def coverage(path: str) -> None:
    # The task's input rules delete the roles, so those that match a constituent are copied first.
    rules = lg.parse_rules("""
        input { rule keep: P -[type=role, !start]-> A => add P -[type=gold]-> A. }
        import "ltag/patterns.lg".""")
    gold = lg.read(path)
    total = len(gold.query("E: _ -[type=role]-> _"))
    marked = gold.map(lambda shard: Rewriter(rules.program).run(rules.program.inputs, shard))
    print("| pattern | path | candidates | arguments | % of all |\n|---|---|---|---|---|")
    for number, way in {**PATTERNS, "*": "any"}.items():
        candidate = f"P -[type=candidate, pattern={number}]-> A"
        offered, found = (len(marked.query(candidate + q)) for q in ("", ", P -[type=gold]-> A"))
        print(f"| {number} | {way} | {offered:,} | {found:,} | {100 * found / total:.1f} |")
    print(f"{total:,} labelled stretches")


def task(categories: str, more: str = "") -> lg.Rules:
    imports = (f'import "ltag/features/{CATEGORIES[name]}.lg".' for name in categories)
    return lg.parse_rules(" ".join(['import "tasks/srl-standard.lg".', *imports, more]))


def ablation(train_path: str, dev_path: str, every: int) -> None:
    train = lg.read(train_path).map(lambda s: select(s, np.arange(0, s.graph_count, every)))
    dev, everything = lg.read(dev_path), "".join(CATEGORIES)
    systems = {
        "full": task(everything),
        **{f"full - {name}": task(everything.replace(name, "")) for name in CATEGORIES},
        "standard": task(""),
        "full, kernel": task(
            everything, "classifier classify: polynomial[sees=declared, folds=0]."
        ),
    }
    print("| features | identification |", " | ".join(LABELS), "| all roles | p |")
    print("|---" * (len(LABELS) + 4) + "|")
    full = None
    for name, system in systems.items():
        output = lg.learn(train, system).apply(dev)
        full = full or output
        table = lg.score_table(dev, output, system, by_label=True, against=full, trials=2000)
        rows = {(row["metric"], row["label"]): row for row in table.iter_rows(named=True)}
        keys = [("identification", None), *(("arguments", label) for label in (*LABELS, None))]
        cells = (f"{rows[key]['f1']:.1f}" for key in keys)
        print(f"| {name} |", " | ".join(cells), f"| {rows[keys[-1]]['p']:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("coverage").add_argument("gold")
    command = commands.add_parser("ablation")
    command.add_argument("train")
    command.add_argument("dev")
    command.add_argument("--every", type=int, default=1, help="train on every Nth sentence")
    arguments = parser.parse_args()
    if arguments.command == "coverage":
        coverage(arguments.gold)
    else:
        ablation(arguments.train, arguments.dev, arguments.every)
