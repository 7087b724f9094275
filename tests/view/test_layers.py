"""Pictures and diffs of graphs without word order."""

import random
import subprocess
import warnings
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import logicgraph as lg
from logicgraph.view.pictures.layering import Layering
from tests.support.paths import EXAMPLES

SVG = "{http://www.w3.org/2000/svg}"


def test_nothing_overlaps_and_only_cycles_point_up():
    rng = random.Random(0)
    for is_acyclic in [True, False] * 10:
        edges = [(rng.randrange(8), rng.randrange(8)) for _ in range(12)]
        edges = [(a, b) for a, b in edges if a < b or not is_acyclic]
        found = Layering([rng.randint(20, 90) for _ in range(8)], edges, [30] * len(edges))
        for left, right in (pair for row in found.rows for pair in pairwise(row)):
            room = (found.widths[left] + found.widths[right]) / 2
            assert found.x[right] - found.x[left] >= room - 1e-6
        steps = {found.layer[b] - found.layer[a] for c in found.chains for a, b in pairwise(c)}
        assert steps <= ({1} if is_acyclic else {1, -1})


def test_a_node_stands_below_its_heads_with_its_constants():
    picture = lg.draw(lg.parse("(w / want :ARG0 (g / goat :quant 2) :ARG1 (s / sleep :ARG0 g))"))
    texts = ElementTree.fromstring(picture.to_svg()).iter(f"{SVG}text")
    y = {"".join(text.itertext()): float(text.get("y")) for text in texts}
    assert y["want"] < y["ARG1"] < y["sleep"] < y["goat"] < y["quant=2"]


def test_the_text_of_a_cycle_has_every_edge():
    text = str(lg.draw(lg.parse("from,to,label\na,b,x\nb,a,y\nb,b,z\n")))
    assert text == "<text>:1\na\n└─ x b  y → a  z → b\n"


def test_a_graph_without_nodes_has_only_its_title():
    picture = lg.draw(lg.parse('{"id": "s1", "input": "Hush"}', "mrp"))
    assert str(picture) == "s1\n"
    assert len(list(ElementTree.fromstring(picture.to_svg()).iter(f"{SVG}text"))) == 1


def test_a_match_in_a_large_edge_list_is_drawn_with_its_neighbours():
    chain = lg.parse("from,to\n" + "".join(f"n{n},n{n + 1}\n" for n in range(700)))
    text = str(lg.draw(chain.query("X[form=n5]")))
    assert text == "<text>:6\n3 of 701 nodes\nn4\n└─ n5 [X]\n   └─ n6\n"


@pytest.mark.parametrize("name", ["dev.amr", "dev.sdp", "animals.csv"])
def test_the_diff_of_a_rewrite_is_a_patch(name, save):
    path = save(name, (EXAMPLES / "graphs" / name).read_bytes())
    rules = "rule r: A -[ARG1|is_a]-> B[form=rope|animal] => add A -[x]-> N[form=new]."
    with warnings.catch_warnings(action="ignore"):  # each file lacks some of these values
        result = lg.read(path).rewrite(lg.parse_rules(rules), on_diff=(parts := []).append)
    subprocess.run(["patch", "-s", "--fuzz=0", path], input="".join(parts), text=True, check=True)
    assert path.read_text() == result.to_text() != (EXAMPLES / "graphs" / name).read_text()
