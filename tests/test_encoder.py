"""The function `word_vector`, and the models that are learned with it."""

import json
import os
import pickle
import random
import shutil
import subprocess
import sys

import huggingface_hub
import numpy as np
import polars as pl
import pytest

import logicgraph as lg
from logicgraph.encoder import DEFAULT, NETWORKS, VARIABLE, WINDOW, PretrainedEncoder
from tests.support.encoders import save_encoder
from tests.support.paths import EXAMPLES

ROLES = EXAMPLES / "roles"
PIECES = {"the": [1, 0], "goat": [0, 2], "##s": [0, 4], "sleep": [8, 8]}
VERBS = [
    "build builds built",
    "buy buys bought rented",
    "give gives gave",
    "send sends sent took",
    "walk walks walked",
    "want wants wanted",
]
"""The stand-in takes the words of a line for synonyms. Training has no `rented` and no `took`."""
FRAMES = 'import "tasks/framenet-frames.lg". import "vectors/frames.lg".'


@pytest.fixture(autouse=True)
def downloads(monkeypatch):
    """What was asked of the hub, which cannot be reached."""
    asked = []

    def download(name, file, revision):
        asked.append(f"{name}@{revision}")
        raise OSError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.delenv(VARIABLE, raising=False)
    return asked


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds the encoders `table`, `sums` and `verbs`, and a `model` learned with the last."""
    folder = tmp_path_factory.mktemp("encoders")
    save_encoder(folder / "table", PIECES)
    save_encoder(folder / "sums", PIECES, sums=True)
    axes = np.eye(len(VERBS))
    save_encoder(folder / "verbs", {w: axes[n] for n, ws in enumerate(VERBS) for w in ws.split()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, str(folder / "verbs"))
        model = learned(lg.parse_rules(FRAMES))
    model.save(folder / "model")
    return folder


def learned(task):
    return lg.learn(ROLES / "frames/train.xml", task, input=ROLES / "train.conllu")


def in_context(encoder, text, offsets):
    return encoder(pl.Series([text] * len(offsets)), pl.Series(offsets))


def test_a_word_has_the_mean_of_its_pieces_in_its_sentence(folder):
    encoder = PretrainedEncoder(str(folder / "sums"))
    assert in_context(encoder, "The goats sleep", [0, 1, 2]).tolist() == [[1, 0], [1, 4], [9, 14]]
    assert encoder(pl.Series(["goats", "the goat"])).tolist() == [[0, 4], [1, 1]]


def test_a_word_that_is_not_there_or_has_no_piece_has_no_vector(folder):
    encoder = PretrainedEncoder(str(folder / "table"))
    vectors = in_context(encoder, "the \u200b goat", [-1, 1, 2, 3])
    assert np.isnan(vectors).all(axis=1).tolist() == [True, True, False, True]
    assert np.isnan(encoder(pl.Series([""]))).all()


def test_each_word_of_a_sentence_of_any_length_gets_its_own_vector(folder):
    encoder, rng = PretrainedEncoder(str(folder / "table")), random.Random(0)
    alone = {"the": [1, 0], "goats": [0, 3], "sleeps": [4, 6]}
    for length in 1, WINDOW - 1, WINDOW, 3 * WINDOW:
        words = rng.choices(list(alone), k=length)
        vectors = in_context(encoder, " ".join(words), range(length))
        assert vectors.tolist() == [alone[word] for word in words]


def test_rules_give_the_encoder_their_sentence(folder, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(folder / "sums"))
    rows = enumerate(["the the", "goats", "sleep"], 1)
    corpus = lg.parse("".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in rows) + "\n")
    pattern = "sentence(W, S), V = word_vector(S, start(W))"
    found = corpus.query(pattern, lg.load_rules("vectors/sentence.lg"))
    assert found.to_polars()["V"].to_list() == [[1.5, 0], [2, 4], [10, 14]]


@pytest.mark.parametrize("scope", ["sentence", "document"])
@pytest.mark.parametrize("file", ["dev.conllu", "dev.mrg"])
def test_a_word_stands_at_its_start_in_its_sentence(file, scope):
    corpus, rules = lg.read(EXAMPLES / file, scope=scope), lg.load_rules("vectors/sentence.lg")
    found = corpus.query("sentence(W, S), N = start(W)", rules).to_polars()
    placed = found.select(pl.col("S").str.split(" ").list.get("N")).to_series()
    assert placed.to_list() == corpus.query("W[type=word]").to_polars()["W"].to_list()


def test_an_encoder_that_is_open_can_be_sent_to_another_process(folder):
    encoder, words = PretrainedEncoder(str(folder / "table")), pl.Series(["goat"])
    assert encoder(words).tolist() == pickle.loads(pickle.dumps(encoder))(words).tolist()


def test_an_unseen_lemma_gets_the_frame_of_the_nearest(folder, monkeypatch, save):
    def reworded(name):
        text = (ROLES / name).read_text().replace("bought", "rented").replace("sent\t", "took\t")
        return save(name.replace("/", "-"), text.replace(" sent ", " took "))

    monkeypatch.setenv(VARIABLE, str(folder / "verbs"))
    gold, parses = reworded("frames/dev.xml"), reworded("dev.conllu")
    result = lg.load_model(folder / "model").apply(gold, input=parses)
    found = result.query("P -[type=target]-> W[form=rented|took]").group_by("W.form", "P.frame")
    assert found.rows() == [("rented", "Commerce_buy", 2), ("took", "Sending", 1)]


def test_nearest_needs_vectors():
    task = """import "tasks/framenet-frames.lg".
        classifier evoke: keyed[node=P, key=lemma, unseen=nearest]."""
    with pytest.raises(lg.ModelError, match="compares vectors, and no feature gives one"):
        learned(lg.parse_rules(task))


def test_a_model_takes_its_encoder_from_any_folder_and_no_other(folder, monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, str(shutil.copytree(folder / "verbs", tmp_path / "moved")))
    model = lg.load_model(folder / "model")
    assert "evoke" in model.stored.scorers
    with pytest.raises(lg.ModelError, match="learned with an encoder, and not a function"):
        lg.load_model(folder / "model", functions={"word_vector": len})
    monkeypatch.setenv(VARIABLE, str(folder / "table"))
    with pytest.raises(lg.ModelError, match=r"encoder verbs, and the files of .*table are not"):
        lg.load_model(folder / "model")


def test_a_model_cannot_choose_what_is_downloaded(folder, downloads, tmp_path):
    path = shutil.copytree(folder / "model", tmp_path / "model") / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["encoder"] |= {"name": "some/other", "revision": "1"}
    path.write_text(json.dumps(manifest))
    with pytest.raises(lg.ModelError, match=r"some/other@1, and .* downloaded: no connection"):
        lg.load_model(path.parent)
    assert downloads == [DEFAULT]


def test_an_encoder_from_the_hub_is_recorded_with_its_commit(folder, monkeypatch, tmp_path):
    snapshot = shutil.copytree(folder / "table", tmp_path / "c0ffee")

    class NotOnHub(Exception):
        pass

    def download(name, file, revision):
        assert (name, revision) == ("a/b", "main" if file == "tokenizer.json" else "c0ffee")
        if not (snapshot / file).exists():
            raise NotOnHub
        return snapshot / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.errors, "RemoteEntryNotFoundError", NotOnHub)
    of_folder = PretrainedEncoder(str(folder / "table")).identity
    assert PretrainedEncoder("a/b").identity == of_folder | {"name": "a/b", "revision": "c0ffee"}


def test_an_encoder_in_the_cache_needs_no_connection(folder, monkeypatch, tmp_path):
    commit, cached = "c" * 40, tmp_path / "models--a--b"
    snapshot = shutil.copytree(folder / "table", cached / "snapshots" / commit)
    (cached / ".no_exist" / commit / "onnx").mkdir(parents=True)
    for lacking in NETWORKS[:-1]:
        (cached / ".no_exist" / commit / lacking).touch()

    def download(name, file, revision):
        if not (snapshot / file).exists():
            raise OSError("no connection")
        return snapshot / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    assert PretrainedEncoder(f"a/b@{commit}").files.network == snapshot / "model.onnx"


def test_no_folder_takes_the_place_of_the_default(folder, downloads, monkeypatch, tmp_path):
    shutil.copytree(folder / "verbs", tmp_path / DEFAULT)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(lg.ModelError, match="cannot be downloaded"):
        lg.load_model(folder / "model")
    assert downloads == [DEFAULT]


def test_telemetry_is_off_before_the_runtime_is_imported(folder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(lg.ModelError, match="needs onnxruntime"):
        PretrainedEncoder(str(folder / "table"))(pl.Series(["goat"]))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("library", ["onnxruntime", "tokenizers"])
def test_the_missing_extra_is_named(folder, monkeypatch, library):
    monkeypatch.setenv(VARIABLE, str(folder / "verbs"))
    monkeypatch.setitem(sys.modules, library, None)
    for work in (
        lambda: lg.load_model(folder / "model"),
        lambda: lg.query('V = word_vector("goat")', lg.parse_rules()).to_polars(),
    ):
        with pytest.raises(lg.LogicGraphError, match=rf"needs {library}.*(\n.*)+\[vectors\]'$"):
            work()


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("model.onnx", None, "has no network in ONNX"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.onnx", "version https://git-lfs", "is not a network in ONNX"),
        ("tokenizer.json", "<html>", "is not a tokenizer"),
    ],
)
def test_a_damaged_encoder_is_told(folder, tmp_path, file, content, complaint):
    path = shutil.copytree(folder / "table", tmp_path / "encoder") / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(lg.ModelError, match=complaint):
        PretrainedEncoder(str(path.parent))(pl.Series(["goat"]))


def test_a_folder_that_is_not_there_is_not_sought_on_the_hub(downloads):
    with pytest.raises(lg.ModelError, match="does not exist"):
        PretrainedEncoder("./nowhere")(pl.Series(["goat"]))
    assert not downloads


def test_the_callers_function_takes_the_place_of_the_encoder(downloads, tmp_path):
    functions = {"word_vector": lambda texts, offsets: [[n, 1.0] for n in offsets]}
    learned(lg.parse_rules(FRAMES, functions=functions)).save(tmp_path / "m")
    with pytest.raises(lg.ModelError, match="needs the function word_vector"):
        lg.load_model(tmp_path / "m")
    lg.load_model(tmp_path / "m", functions=functions)
    assert not downloads


def test_a_predicate_may_be_called_word_vector():
    rules = lg.parse_rules("word_vector(goat, 1). sized(N) :- word_vector(goat, N).")
    assert rules.program.encoder_called() is None


def test_nothing_of_the_extra_is_imported_until_it_is_called():
    code = """import sys, logicgraph as lg
lg.parse_rules("v(V) :- W[], V = word_vector(W.form).")
print({"huggingface_hub", "onnxruntime", "tokenizers"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
