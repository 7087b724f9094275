"""The models that the tests of learning share."""

import pytest

import logicgraph as lg
from tests.support import learning, models


@pytest.fixture(scope="module")
def model():
    """A model of the generated corpus, whose regularities are known."""
    return lg.learn(lg.parse(learning.TRAIN), "ud-enhance")


@pytest.fixture(scope="module")
def example_model():
    """A model of the treebank in examples/."""
    return lg.learn(lg.read(models.TRAIN), "ud-enhance")


@pytest.fixture
def beside_the_model(example_model, tmp_path, monkeypatch):
    """Work in a new folder, in which that model is saved as `m`."""
    monkeypatch.chdir(tmp_path)
    example_model.save("m")
