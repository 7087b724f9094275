"""A pretrained text encoder in ONNX. It gives rules the function `word_vector`.

Its libraries are those of the extra `vectors`, and are imported when it is first used.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import logicgraph.lazy_polars as pl
from logicgraph.errors import ModelError
from logicgraph.files import at_home

VARIABLE = "LOGICGRAPH_ENCODER"
DEFAULT = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""The first that an encoder has is taken."""
WINDOW = 254
"""The most pieces of words that the network gets at a time, beside its two marks."""
A_FOLDER = f"{VARIABLE} may name a folder with {TOKENIZER} and {NETWORKS[0]} or {NETWORKS[-1]}"


@dataclass(frozen=True)
class EncoderFiles:
    name: str
    revision: str
    """The commit on the hub. A folder has none."""
    tokenizer: Path
    network: Path


class PretrainedEncoder:
    """The encoder in a folder, or on the Hugging Face hub as `NAME` or `NAME@REVISION`."""

    def __init__(self, source: str = "") -> None:
        source = source or os.environ.get(VARIABLE) or DEFAULT
        self.source = str(at_home(source).resolve()) if _is_folder(source) else source

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_worker, (self.source,)

    def __call__(self, texts: pl.Series, offsets: pl.Series | None = None) -> NDArray[np.float32]:
        """The vector of each text or, given offsets, of the word in it that has so many before it.

        Each text is encoded alone, since in a quantised network a batch bears on its members.
        """
        places = [None] * len(texts) if offsets is None else offsets.cast(pl.Int64).to_list()
        rows = zip(texts.cast(pl.String), places, strict=True)
        vectors = []
        for text, of_text in groupby(rows, key=lambda row: row[0]):
            words = self._word_vectors([text] if offsets is None else text.split(" "))
            absent = np.full_like(words[0], np.nan)
            wanted = (place or 0 for _, place in of_text)
            vectors += [words[place] if 0 <= place < len(words) else absent for place in wanted]
        return np.array(vectors, np.float32)

    @cached_property
    def identity(self) -> dict[str, str]:
        """What a model records of the encoder that it was learned with."""
        _ = self._tokenizer, self._session  # an encoder that cannot run fails here, and early
        files = self.files
        digest = hashlib.sha256(files.tokenizer.read_bytes() + files.network.read_bytes())
        return {"name": files.name, "revision": files.revision, "sha256": digest.hexdigest()}

    def check(self, recorded: Mapping[str, str], model: str | Path) -> None:
        """Raise an error unless this is the encoder that a model recorded, wherever it is now.

        The record never chooses what is downloaded, since anyone may have written it.
        """
        learned_with = f"{model}: the model was learned with the encoder {_named(recorded)}"
        try:
            identity = self.identity
        except ModelError as error:
            raise ModelError(f"{learned_with}, and {error.cause}", hint=error.hint) from None
        if identity["sha256"] != recorded["sha256"]:
            cause = f"{learned_with}, and the files of {self.source} are not the same"
            raise ModelError(cause, hint=f"set {VARIABLE} to the name or the folder of that one")

    @cached_property
    def files(self) -> EncoderFiles:
        if _is_folder(self.source):
            return _in_folder(Path(self.source))
        if self.source.startswith(("/", ".", "~")):
            raise ModelError(f"the encoder's folder {self.source} does not exist", hint=A_FOLDER)
        name, _, revision = self.source.partition("@")
        return _downloaded(name, revision or "main")

    def _word_vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """For each word, the mean over its pieces. It is NaN if the tokenizer leaves none."""
        # The space tells a tokenizer of bytes that a word begins, and `[SEP]` in a text is no mark.
        options = {"add_special_tokens": False, "encode_special_tokens": True}
        pieces = [self._tokenizer.encode(f" {word}", **options).ids for word in words]
        in_a_row = list(chain.from_iterable(pieces))
        starts = range(0, max(len(in_a_row), 1), WINDOW)
        states = np.vstack([self._states(in_a_row[start : start + WINDOW]) for start in starts])
        counts = np.array([len(of_word) for of_word in pieces])
        sums = np.zeros((len(words), states.shape[1]), np.float32)
        np.add.at(sums, np.repeat(np.arange(len(words)), counts), states)
        return (sums / np.where(counts, counts, np.nan)[:, None]).astype(np.float32)

    def _states(self, pieces: Sequence[int]) -> NDArray[np.float32]:
        """The network's output for each piece."""
        marks = list(self._tokenizer.encode("").ids)
        opening, closing = marks[:-1], marks[-1:]
        ids = np.array([[*opening, *pieces, *closing]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        session = self._session
        states = session.run(None, {i.name: inputs.get(i.name) for i in session.get_inputs()})[0]
        if states.shape[:-1] != ids.shape:
            raise ModelError(f"{self.files.network} does not give a vector for each token")
        return np.asarray(states[0, len(opening) :][: len(pieces)], np.float32)

    @cached_property
    def _tokenizer(self) -> Any:
        library, file = _library("tokenizers"), self.files.tokenizer
        try:
            tokenizer = library.Tokenizer.from_file(str(file))
            tokenizer.padding = tokenizer.truncation = None
            return tokenizer.compile()
        except (OSError, ValueError) as error:
            raise ModelError(f"{file} is not a tokenizer: {error}") from None

    @cached_property
    def _session(self) -> Any:
        # Unless this is set before its import, the library reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        library, file = _library("onnxruntime"), self.files.network
        options = library.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too short to share, and shards are shared
        try:
            return library.InferenceSession(str(file), options, ["CPUExecutionProvider"])
        except Exception as error:  # the library's errors have no common base
            raise ModelError(f"{file} is not a network in ONNX: {error}") from None


@lru_cache(maxsize=2)
def _in_worker(source: str) -> PretrainedEncoder:
    """A process opens an encoder once, however many shards it gets."""
    return PretrainedEncoder(source)


def _named(identity: Mapping[str, str]) -> str:
    return "@".join(filter(None, [identity["name"], identity["revision"]]))


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        cause = f"word_vector needs {name}, which cannot be imported: {error}"
        raise ModelError(cause, hint="install it with: pip install 'logicgraph[vectors]'") from None


def _is_folder(source: str) -> bool:
    """The default is always the hub's, whatever has been unpacked in the working folder."""
    return source != DEFAULT and at_home(source).is_dir()


def _in_folder(folder: Path) -> EncoderFiles:
    networks = [folder / name for name in NETWORKS if (folder / name).is_file()]
    if not (networks and (folder / TOKENIZER).is_file()):
        missing = TOKENIZER if networks else "network in ONNX"
        raise ModelError(f"the encoder's folder {folder} has no {missing}", hint=A_FOLDER)
    return EncoderFiles(folder.name, "", folder / TOKENIZER, networks[0])


def _downloaded(name: str, revision: str) -> EncoderFiles:
    """The files in the hub's cache. Those of a commit that are there need no connection."""
    hub = _library("huggingface_hub")

    def first_of(files: Sequence[str], revision: str) -> Path:
        try:
            return Path(hub.hf_hub_download(name, files[0], revision=revision))
        except Exception as error:  # of the hub, of its HTTP client, or of the disk
            # Only a file that the hub lacks is passed over, and not one that failed to come.
            if files[1:] and isinstance(error, hub.errors.RemoteEntryNotFoundError):
                return first_of(files[1:], revision)
            reason = str(error).strip().partition("\n")[0]
            cause = f"the encoder {name} cannot be downloaded: {reason}"
            raise ModelError(cause, hint=A_FOLDER) from error

    def may_exist(file: str) -> bool:
        """The cache also notes which files the hub lacks, so nobody need ask for those again."""
        return isinstance(hub.try_to_load_from_cache(name, file, revision=commit), str | None)

    tokenizer = first_of([TOKENIZER], revision)
    commit = tokenizer.parent.name
    networks = list(filter(may_exist, NETWORKS)) or NETWORKS
    return EncoderFiles(name, commit, tokenizer, first_of(networks, commit))
