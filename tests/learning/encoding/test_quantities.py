"""Features that are numbers or vectors."""

import json
import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import logicgraph as lg
from logicgraph.learning.encoding.quantities import Measured, Quantities
from tests.support.corpora import conllu

TASK = """
about word.
input { rule clear: X[Animacy=*] => unset X.Animacy. }
rule animacy trained: X[upos=NOUN] => X.Animacy = ?.
metric animacy(X, X.Animacy) :- X[].
"""
MEANING = "feature meaning(X, V) :- X[], embedding(X.form, V)."
WORDS = [f"w{number}" for number in range(100)]
SEEN, UNSEEN = WORDS[:80], WORDS[80:]
STORED = Path(__file__).parents[2] / "models" / "format-4"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def is_animate(word):
    return int(word[1:]) % 2 == 0


def text_of(words, is_animate=is_animate):
    values = ("Anim" if is_animate(word) else "Inan" for word in words)
    rows = (f"1 {w} _ NOUN _ Animacy={v} 0 root" for w, v in zip(words, values, strict=True))
    return "".join(map(conllu, rows))


def embedding(width=6):
    """Dimension 2 tells the animate words, and the others are noise."""
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), width)) / 10
    vectors[:, 2] += [is_animate(word) for word in WORDS]
    return {"embedding": pl.DataFrame({"form": WORDS, "vector": vectors.tolist()})}


def learned(features, text=None, **options):
    Path("t.lg").write_text(TASK + features)
    return lg.learn(lg.parse(text or text_of(SEEN)), "t.lg", **options)


def generalises(model, text=None):
    text = text or text_of(UNSEEN)
    return model.apply(lg.parse(text)).to_text() == text


def names_in(model):
    (constraint,) = model.stored.scorers.values()
    return {name for name in constraint.vocabulary.names["X"] if "size" in name}


def test_a_model_generalises_through_an_embedding_to_unseen_words():
    assert generalises(learned(MEANING, facts=embedding()))
    assert not generalises(learned(""))


@pytest.mark.parametrize(
    "classifier", ["linear", "memory", "polynomial", "latent", "keyed[node=X, key=upos]"]
)
def test_each_classifier_takes_a_vector_and_is_saved(classifier):
    learned(f"{MEANING} classifier default: {classifier}.", facts=embedding()).save("m")
    assert generalises(lg.load_model("m", facts=embedding()))


@pytest.mark.parametrize("classifier", [LogisticRegression(), GaussianNB()])
def test_a_classifier_of_scikit_learn_takes_a_vector(classifier):
    assert generalises(learned(MEANING, facts=embedding(), classifier=classifier))


def test_a_function_may_give_the_vectors():
    def embed(forms):
        return np.array([[is_animate(form), len(form)] for form in forms], float)

    model = learned("feature meaning(X, embed(X.form)) :- X[].", functions={"embed": embed})
    assert generalises(model)


@pytest.mark.parametrize(
    ("low", "high"),
    [(0, 0.001), (-3.5, 0), (1_700_000_000, 1_700_001_000), (1e-30, 1e-29), (1e200, 2e200)],
)
def test_the_scale_of_a_number_does_not_matter(low, high):
    rng, noise = random.Random(0), (high - low) / 10
    sizes = [(high if is_animate(w) else low) + rng.randrange(3) * noise for w in WORDS]
    facts = {"size": pl.DataFrame({"form": WORDS, "size": sizes})}
    assert generalises(learned("feature size(X, S) :- X[], size(X.form, S).", facts=facts))


def test_a_count_orders_values_that_training_never_had():
    def text(lengths):
        return text_of(["a" * length for length in lengths], lambda word: len(word) > 20)

    training, test = text([*range(2, 15), *range(26, 40)]), text([1, 45, 60])
    assert generalises(learned("feature size(X, length(X.form)) :- X[].", training), test)
    assert not generalises(learned('feature size(X, "{length(X.form)}") :- X[].', training), test)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ("N", {"number size", "size=2", "size=3"}),
        ('"{N}"', {"size=2", "size=3"}),
        ("N / 4", {"number size"}),
        ('"{N / 4}"', {"size=0.5", "size=0.75"}),
        ("N, X.upos", {"size=2=NOUN", "size=3=NOUN"}),
        ("X.upos, N / 4", {"number size=NOUN"}),
    ],
)
def test_the_last_value_is_a_quantity_and_a_whole_one_also_a_category(values, names):
    feature = f"feature size(X, {values}) :- X[], N = length(X.form)."
    assert names_in(learned(feature, classifier="memory")) == names


def test_a_model_from_before_quantities_keeps_its_fractions_as_categories():
    feature = 'feature size(X, "{H}") :- X[], H = mod(capture(X.form, /\\d$/), 2) + 0.5.'
    learned(feature).save("m")
    task, manifest = Path("m/task.lg"), json.loads(Path("m/manifest.json").read_text())
    task.write_text(task.read_text().replace('"{H}"', "H"))
    del manifest["sha256"]["task.lg"]
    Path("m/manifest.json").write_text(json.dumps(manifest | {"format": 3}))
    assert generalises(lg.load_model("m"))


def test_a_stored_model_with_quantities_still_opens():
    assert generalises(lg.load_model(STORED, facts=embedding()))


def test_inspect_names_the_dimension_and_why_sums_the_vector():
    model = learned(MEANING, text_of(SEEN).replace("Animacy=Inan", "_"), facts=embedding())
    assert model.inspect()[0].features_for[0][0] == "dimension 2 of the vector meaning(X)"
    (decision,) = lg.why_edited(lg.parse(text_of(["w90"])), model, features=20)
    assert decision.features_for[0][0] == "the vector meaning(w90/1)"
    weights = [weight for _, weight in decision.features_for + decision.features_against]
    assert sum(weights) == pytest.approx(decision.score, abs=0.02)


def test_text_in_the_place_of_vectors_is_refused():
    texts = {"embedding": pl.DataFrame({"form": WORDS, "vector": "[0.5, 1]"})}
    with pytest.raises(lg.ModelError, match="meaning has text, and the model was learned with"):
        generalises(lg.load_model(STORED, facts=texts))


def test_plain_rules_cannot_call_python():
    with pytest.raises(lg.ModelError, match="calls facts or functions from Python"):
        learned(MEANING, facts=embedding(), preset="plain")


def test_vectors_of_another_length_are_refused():
    learned(MEANING, facts=embedding()).save("m")
    with pytest.raises(lg.ModelError, match=r"meaning has vectors of length 8, .* length 6"):
        generalises(lg.load_model("m", facts=embedding(8)))


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ("feature f(X, V, X.upos) :- X[], embedding(X.form, V).", "is not its last value"),
        (
            "feature f(X, Y, Z, V) :- X[], node(Y), node(Z), embedding(X.form, V)."
            " classifier default: latent.",
            "has a vector, and a feature of three or more nodes takes only categories",
        ),
    ],
)
def test_a_vector_that_cannot_be_used_is_refused(feature, message):
    with pytest.raises(lg.RuleError, match=message):
        learned(feature, facts=embedding())


def test_standardised_quantities_have_mean_0_and_deviation_1_where_they_are_present():
    rng = np.random.default_rng(0)
    vectors = rng.integers(0, 4, (9, 3)) * [1, 1e6, 1e-6]
    rows, vector_of = rng.permutation(50)[:40], rng.integers(0, 9, 40)
    features = np.tile(np.arange(3), (9, 1))
    quantities = Quantities([Measured(rows, vector_of, vectors, features)], 50, 3)
    scales = quantities.scales(np.arange(50))
    encoded = (quantities.shares @ quantities.standardised(np.arange(3), scales)).toarray()
    given = vectors[vector_of]
    assert encoded[rows] == pytest.approx((given - given.mean(axis=0)) / given.std(axis=0))
    assert not np.delete(encoded, rows, axis=0).any()
