"""Translated grammars give what Grew gives."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.grew.writing import WIDTH
from tests.support.corpora import cases, conllu
from tests.support.grew import translated

CASES = cases("grew_grammars.txt")


def result(grammar, text):
    return lg.parse(text).rewrite(lg.parse_rules(translated(grammar))).to_text()


@pytest.mark.parametrize("title", CASES)
def test_grammar(title):
    grammar, corpus, expected = CASES[title]
    assert result(grammar, conllu(corpus)) == conllu(corpus if expected == "=" else expected)


@pytest.mark.parametrize(
    ("commands", "actions"),
    [
        ("del_edge e; add_edge X -[b]-> Y", 'E.label = "b"'),
        ("add_edge f: Z -> Y; f.label = e.label; del_edge e", "attach E to Z"),
        ("e.1 = b; del_feat e.2", 'E.label.base = "b", unset E.label.subtype'),
        ("e.type = m", r'E.label = replace(E.label, /^([^\/]*)(?:\/.+)?/, "$1/m")'),
        (
            "shift_out X ==> Y; shift_out Y =[b]=> X",
            "move outgoing [label!=b] of X to Y except Z, move outgoing [b] of Y to X except Z",
        ),
        ("shift X ==> Y", "move edges of X to Y except Z"),
        (
            "del_edge e; add_edge Y -[b]-> X; shift_in X ==> Y; shift_out X =[c]=> Y",
            'reverse E taking [c] except Z, E.label = "b"',
        ),
    ],
)
def test_notation(commands, actions):
    rule = f"rule r {{ pattern {{ e: X -[a]-> Y; X -[z]-> Z }} commands {{ {commands} }} }}"
    assert f"=> {actions}.\n" in re.sub(r",\n +", ", ", translated(f"% config sud\n{rule}"))


def test_names_and_comments_are_kept():
    grammar = f"""
        %%%%%%%%
        /* Of the package. */
        package p-1 {{
          % Of the rule. {"And so on. " * 20}
          rule it's {{
            pattern {{ X [form="%"] }} % of the pattern
            % of the exception
            without {{ X [upos] }}
            commands {{ X.upos = SYM }} % of the commands
          }}
        }} % package p-1
        rule unused {{ pattern {{ X [] }} commands {{ unorder X }} }}
        strat main {{ Seq (
          Onf (p-1), % of the step
        ) }}"""
    text = translated(grammar)
    assert "% Of the package.\nrules p-1 {\n    % Of the rule. And so on." in text
    assert (
        "    rule it_s:\n"
        '        X[form="%", type=word|empty],  % of the pattern\n'
        "        not X[upos=*]  % of the exception\n"
        '     => X.upos = "SYM".  % of the commands\n}\n'
    ) in text
    assert "    one by one { run p-1. }  % of the step\n" in text
    assert "unused" not in text
    assert max(map(len, text.split("\n"))) <= WIDTH


@pytest.mark.parametrize("seed", range(10))
def test_commands_run_in_sequence(seed):
    """Random commands on features, against the same ones on dictionaries."""
    rng, names = random.Random(seed), ("Case", "Mood", "Tense")
    words = {node: {name: node + name for name in names[:2]} for node in "XY"}
    corpus = conllu(
        "\n".join(f"{n} {w} _ _ _ Case={w}Case|Mood={w}Mood" for n, w in enumerate("XY", 1))
    )
    commands = ["X.upos = Done"]
    for _ in range(6):
        (node, other), name = rng.sample("XY", 2), rng.choice(names)
        read = [(n, feature) for n in words for feature in words[n]]
        if (kind := rng.random()) < 0.2 and len(read) > 1:
            commands.append(f"del_feat {node}.{name}")
            words[node].pop(name, None)
        elif kind < 0.4:
            commands.append(f'append_feats "-" {other} =[re"{name}"]=> {node}')
            if name in words[other]:
                values = (words[n][name] for n in (node, other) if name in words[n])
                words[node][name] = "-".join(values)
        else:
            (a, first), (b, second) = rng.choices(read, k=2)
            start, stop = rng.choice([(1, ""), ("", -1), (1, 3), (-3, -1), (-2, ""), (2, -2)])
            commands.append(f"{node}.{name} = {a}.{first}[{start}:{stop}] + v + {b}.{second}")
            piece = words[a][first][start or None : stop or None]
            words[node][name] = f"{piece}v{words[b][second]}"
    pattern = "pattern { X [form=X, !upos]; X < Y }"
    lines = result(f"rule r {{ {pattern} commands {{ {'; '.join(commands)} }} }}", corpus)
    found = [dict(re.findall(r"(\w+)=([^|\t]+)", line)) for line in lines.strip().split("\n")]
    assert found == list(words.values())


@pytest.mark.parametrize(
    ("grammar", "strategy", "source", "expected"),
    [
        ("UD_to_SUD", "main", "ud-ewt/dev", "UD_to_SUD.ewt-dev"),
        ("SUD_to_UD", "main", "grew/UD_to_SUD.ewt-dev", "SUD_to_UD.ewt-dev"),
        ("fr_SUD_to_UD", "fr_main", "sud-fr-gsd/test.sud", "fr_SUD_to_UD.test"),
    ],
)
def test_real_grammar(shared_data, grammar, strategy, source, expected):
    def sentences(name):
        text = (shared_data / f"{name}.conllu").read_text(encoding="utf-8")
        return "\n\n".join(text.split("\n\n")[:100]) + "\n\n"

    def words(text):
        rows = (line.split("\t") for line in text.split("\n") if line[:1].isdigit())
        return [(*row[:9], sorted(row[9].split("|"))) for row in rows]

    path = shared_data / "grew" / "grs" / f"{grammar}.grs"
    text = lg.translate(path, strategy=strategy, config="sud").text
    rewritten = lg.parse(sentences(source)).rewrite(lg.parse_rules(text))
    assert words(rewritten.to_text()) == words(sentences(f"grew/{expected}"))
    assert max(map(len, text.split("\n"))) <= WIDTH + 10
