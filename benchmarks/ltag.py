"""How many arguments the seven patterns of srl-spinal offer as candidates."""

import argparse

import logicgraph as lg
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", help="a corpus with phrase trees and roles")
    coverage(parser.parse_args().gold)
