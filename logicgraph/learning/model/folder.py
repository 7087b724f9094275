"""A model on disk. It holds text, JSON and plain arrays, so loading one runs no code."""

import hashlib
import io
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from logicgraph.errors import ModelError
from logicgraph.files import replacing
from logicgraph.language.program import compile_program
from logicgraph.language.sources import read_source
from logicgraph.learning.encoding.vocabulary import Vocabulary
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.records import RuleStatistics
from logicgraph.learning.model.stored import RULES, TASK, StoredModel
from logicgraph.learning.scorers.classifiers import kind_named, name_of
from logicgraph.learning.task import bundle, checked

FORMAT = 2
MANIFEST, FEATURES, WEIGHTS = "manifest.json", "features.json", "weights.npz"


def check_destination(path: str | Path) -> None:
    """Saving replaces the folder, so it must hold nothing but an earlier model."""
    folder = Path(path).expanduser()
    if not folder.parent.is_dir():
        raise ModelError(f"{path}: the folder {folder.parent} does not exist")
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{path}: a model is a folder, and this is a file")
    if folder.resolve() == Path.cwd():
        cause = f"{path}: saving replaces the folder, and this is the working directory"
        raise ModelError(cause, hint="name a folder inside it, or save from outside")
    own = {MANIFEST, FEATURES, WEIGHTS}
    try:
        own |= set(_manifest(folder)["texts"])
    except (ModelError, KeyError, TypeError):
        own = set()
    for foreign in sorted({file.name for file in folder.glob("*")} - own):
        cause = f"{path}: saving here would delete {foreign}, which is no part of a model"
        raise ModelError(cause, hint="name a new or empty folder")


def save(model: StoredModel, path: str | Path) -> None:
    strings, scorers = {}, {}
    arrays: dict[str, Any] = {}
    for name, constraint in model.scorers.items():
        vocabulary, scorer = constraint.vocabulary, constraint.scorer
        arrays |= {f"{name}/scorer/{key}": array for key, array in scorer.arrays().items()}
        scorers[name] = name_of(scorer)
        strings[name] = {key: getattr(vocabulary, key) for key in ("contexts", "names")}
        strings[name]["values"] = constraint.values
        arrays |= {
            f"{name}/vocabulary/{key}": getattr(vocabulary, key) for key in ("starts", "features")
        }
    rules, task = bundle(model.program, RULES), bundle(model.task, TASK)
    weights = io.BytesIO()
    np.savez_compressed(weights, **arrays)
    data = {FEATURES: json.dumps(strings, ensure_ascii=False).encode(), WEIGHTS: weights.getvalue()}
    data |= {name: text.encode() for name, text in task.items()}
    manifest = {
        "format": FORMAT,
        "texts": sorted(rules | task),
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in data.items()},
        "share": model.share,
        "style": model.style,
        "scorers": scorers,
        "rules": {name: asdict(record) for name, record in model.records.items()},
    }
    data[MANIFEST] = json.dumps(manifest, ensure_ascii=False, indent=1).encode()
    check_destination(path)
    with replacing(path) as draft:
        draft.mkdir()
        for name, content in (data | {n: text.encode() for n, text in rules.items()}).items():
            (draft / name).write_bytes(content)


def load(path: str | Path) -> StoredModel:
    folder = Path(path).expanduser()
    manifest = _manifest(folder)
    try:
        if manifest["format"] > FORMAT:
            cause = f"{path}: format {manifest['format']} is newer than this program reads"
            raise ModelError(cause, hint="upgrade logicgraph")
        sealed = dict.fromkeys([FEATURES, WEIGHTS, *manifest["sha256"]])
        for name in *sealed, RULES, TASK:
            if not (folder / name).is_file():
                raise ModelError(f"{path}: the model is damaged: {name} is missing")
        data = {name: (folder / name).read_bytes() for name in sealed}
        for name, content in data.items():
            if hashlib.sha256(content).hexdigest() != manifest["sha256"][name]:
                raise ModelError(f"{path}: the model is damaged: {name} is not as it was saved")
        strings = json.loads(data[FEATURES])
        arrays: dict[str, dict[str, Any]] = {}
        for key, array in np.load(io.BytesIO(data[WEIGHTS]), allow_pickle=False).items():
            owner, _, field = key.rpartition("/")
            arrays.setdefault(owner, {})[field] = array
        scorers = {
            name: Constraint(
                Vocabulary.named(
                    strings[name]["contexts"],
                    strings[name]["names"],
                    **arrays[f"{name}/vocabulary"],
                ),
                kind_named(kind)(**arrays[f"{name}/scorer"]),
                strings[name].get("values", ()),
            )
            for name, kind in manifest["scorers"].items()
        }
        records = {
            name: RuleStatistics(
                int(r["count"]), int(r["applied"]), int(r["correct"]), str(r["example"])
            )
            for name, r in manifest["rules"].items()
        }
        share, style = bool(manifest["share"]), dict(manifest.get("style", {}))
    except (OSError, KeyError, TypeError, ValueError, AttributeError, BadZipFile) as error:
        raise ModelError(f"{path}: the model is damaged: {type(error).__name__}: {error}") from None
    # The task is not left to an import, which an edit could drop along with its input rules.
    task = checked(compile_program(read_source(folder / TASK)))
    program = compile_program(read_source(folder / RULES), task)
    return StoredModel(task, program, scorers, share, records, style)


def _manifest(folder: Path) -> Any:
    try:
        return json.loads((folder / MANIFEST).read_bytes())
    except OSError:
        raise _no_model(folder) from None
    except ValueError:
        raise ModelError(f"{folder}: the model is damaged: {MANIFEST} is not JSON") from None


def _no_model(path: Path) -> ModelError:
    what, hint = f"it has no {MANIFEST}" if path.is_dir() else "there is no such folder", ""
    if path.is_file():
        what, hint = "a model is a folder, and this is a file", "the model comes before the corpus"
        if (
            path.name in (RULES, TASK, MANIFEST, FEATURES, WEIGHTS)
            and (path.parent / MANIFEST).is_file()
        ):
            hint = f"did you mean {path.parent}?"
    return ModelError(f"{path}: not a model: {what}", hint=hint)
