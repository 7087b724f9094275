#!/bin/sh
# Query, rewrite, learn, apply and eval on the example corpus. `make demo` runs this.
set -eu
out=build/demo
mkdir -p "$out"

step() {
    printf '\n== %s\n' "$1"
    shift
    logicgraph "$@"
}

step "query: verbs with two objects" \
    query 'V -[obj]-> O, V -[iobj]-> I' examples/train.conllu
step "query: the most frequent prepositions" \
    query 'N -[case]-> P' examples/train.conllu --group-by P.lemma --limit 5
step "rewrite: mark the agents of passives" \
    rewrite examples/agent.lg examples/dev.conllu --diff -o "$out/agents.conllu"
step "learn: from basic trees to enhanced graphs" \
    learn examples/train.conllu --task ud-enhance -o "$out/enhancer"
step "apply: enhance sentences that the learner has not seen" \
    apply "$out/enhancer" examples/dev.conllu -o "$out/enhanced.conllu"
step "eval: compare them with the original" \
    eval examples/dev.conllu "$out/enhanced.conllu" --task ud-enhance

printf '\nThe learned rules are in %s/enhancer/rules.lg\n' "$out"
