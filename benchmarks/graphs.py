"""Learns back a systematic change of the samples of AMR and SDP, and times a large edge list."""

import random
import tempfile
from pathlib import Path

from harness import best_of, duration, options, print_table

import logicgraph as lg

AMR = """
rule relabel: E: _ -[poss]-> _ => E.label = possessor.
rule speaker: E: _[form=say-01] -[ARG0]-> _ => E.label = speaker.
rule concept: X[form=i] => X.form = "speaker-person".
rule reify: E: X -[location]-> P
 => delete E, add N[form=be-located-at-91], add N -[ARG1]-> X, add N -[ARG2]-> P.
rule negate: X[polarity="-"] => unset X.polarity, X.negated = yes.
rule turn: E: A -[domain]-> B => delete E, add B -[mod]-> A.
"""
SDP = """
rule relabel: E: _ -[BV]-> _ => E.label = det.
rule turn: E: A -[compound]-> B => delete E, add B -[nn]-> A.
rule skip: P[xpos=IN] -[ARG1]-> A, P -[ARG2]-> B, not A -> B => add A -[prep]-> B.
rule drop: E: _ -[poss]-> _ => delete E.
"""
SAMPLES = {
    "amr": ("amr/amr-bank-struct-v3.0.txt", AMR, "smatch", slice(600), slice(600, 1200)),
    "sdp": ("sdp/wsj.sdp", SDP, "labelled", slice(65), slice(65, None)),
}
NODES = 300_000


def learned_back(data: Path, task: str) -> list[str]:
    name, text, metric, *parts = SAMPLES[task]
    corpus, rules = lg.read(data / "formats" / name), lg.parse_rules(text)
    training, test = (corpus[part] for part in parts)
    # The gold is read from its text, so that no order of its nodes tells what was added.
    goal, gold = (lg.parse(part.rewrite(rules).to_text(), task) for part in (training, test))
    model = lg.learn(goal, task, input=training)
    plain = lg.learn(goal, task, input=training, preset="plain")
    results = test, model.apply(test), test.rewrite(plain)
    scores = (lg.evaluate(gold, result, task)[metric].f1 for result in results)
    return [f"{task}, {metric}", f"{len(training)}, {len(test)}", *(f"{f1:.2f}" for f1 in scores)]


def reading_time(runs: int) -> str:
    rng = random.Random(0)
    rows = (f"n{node},n{rng.randrange(node)},is_a\n" for node in range(1, NODES))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "taxonomy.csv"
        path.write_text("".join(["source,target,label\n", *rows]))
        return duration(best_of(runs, lambda: lg.read(path)).best)


if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    header = ["corpus", "sentences", "unchanged", "default", "plain"]
    print_table("F1:", header, [learned_back(arguments.data, task) for task in SAMPLES])
    print(f"\nAn edge list of {NODES:,} nodes is read in {reading_time(arguments.runs)}.")
