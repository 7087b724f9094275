"""The part of peers.py on phrase trees: logicgraph beside pytregex, on CRAFT."""

import sys
from functools import partial

from harness import LOGICGRAPH, process
from inputs import Inputs
from ratios import of_counts, of_query, print_ratios

import logicgraph as lg

QUERIES = {"T1": "A[NP] -> B[PP]", "T2": "V[VP] ->> N[NP], not N -> _[xpos=DT]"}


def trees(inputs: Inputs, runs: int) -> None:
    from rivals import pytregex_jobs

    files = inputs.trees
    run = process(runs, *LOGICGRAPH, "query", QUERIES["T1"], *files, "--count")
    rival_run = process(runs, sys.executable, pytregex_jobs.__file__, *files)
    ratios = [of_counts("T1, file to answer", run, "pytregex", rival_run, 5)]
    corpus, loaded = lg.read(*files), pytregex_jobs.read(files)
    for name, text in QUERIES.items():
        count = partial(pytregex_jobs.count, name, loaded)
        ratios.append(of_query(f"{name}, loaded:", text, corpus, "pytregex", count, runs))
    print_ratios(f"On {len(loaded):,} phrase trees:", ratios)
