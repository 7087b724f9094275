"""The files in examples/ are what examples/README.md says."""

import subprocess

import pytest

import logicgraph as lg

pytestmark = pytest.mark.usefixtures("beside_examples")


def output_of(*command):
    """What a command prints, on both streams. It must succeed."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_demo_learns_a_model_and_scores_it():
    output = output_of("sh", "examples/demo.sh")
    assert "warning" not in output
    assert "elas 100.00 100.00 100.00" in " ".join(output.split())
    assert lg.load_rules("build/demo/enhancer/rules.lg").by_name()


@pytest.mark.parametrize("name", ["train", "dev"])
def test_the_corpus_is_valid_ud(name):
    assert "PASSED" in output_of("udvalidate", "--lang=en", "--level=3", f"examples/{name}.conllu")


def test_the_depth_rules_give_each_word_its_depth():
    corpus = lg.read("examples/dev.conllu").rewrite("examples/depth.lg")
    right = corpus.query("X[], X.misc.Depth = count { A ->> X }")
    assert len(right) == len(corpus.query("X[]"))
