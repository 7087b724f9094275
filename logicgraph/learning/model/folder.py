"""A model on disk. It holds text, JSON and plain arrays, so loading one runs no code."""

import io
import json
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from logicgraph.errors import LogicGraphError, ModelError
from logicgraph.files import at_home
from logicgraph.language.builtins import WORD_VECTOR
from logicgraph.language.externals import Externals
from logicgraph.language.program import Program, compile_program
from logicgraph.learning.encoding.vocabulary import Vocabulary
from logicgraph.learning.model.confinement import confined_source, lies_in, own_file
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.migration import REWORDED, saw_gold_roles
from logicgraph.learning.model.needs import Needs
from logicgraph.learning.model.records import Provisional, RuleStatistics
from logicgraph.learning.model.stored import RULES, TASK, StoredModel, digest
from logicgraph.learning.scorers.registry import SCORERS, name_of, scorer_named
from logicgraph.learning.task import bundle, checked, copies

FORMAT = 4
"""Since format 3, a task may have `about`, and the manifest has `needs` and rule digests.
Since format 4, a feature may be a quantity, and its vocabulary has `scales`."""
MANIFEST, FEATURES, WEIGHTS = "manifest.json", "features.json", "weights.npz"


def contents(model: StoredModel) -> dict[str, bytes]:
    """The files of a model, by name. All but the rule texts are sealed with a checksum."""
    rules, task = bundle(model.program, RULES), bundle(model.task, TASK)
    sealed = {FEATURES: _features(model), WEIGHTS: _weights(model)} | _encoded(task)
    manifest = {
        "format": FORMAT,
        "texts": sorted(rules | task),
        "sha256": {name: digest(content) for name, content in sealed.items()},
        "learned_sha256": model.learned_digest,
        "share": model.share,
        "style": model.style,
        "scorers": {name: name_of(constraint.scorer) for name, constraint in model.scorers.items()},
        "rules": {name: asdict(record) for name, record in model.records.items()},
    }
    if model.needs is not None:
        manifest["needs"] = model.needs
    if model.sees_gold_roles:
        manifest["sees_gold_roles"] = True
    if externals := model.program.externals.used_in(
        [*model.task.sources(), *model.program.sources()]
    ):
        manifest["given"] = {
            "facts": dict(externals.predicates.keys()),
            "functions": [*externals.functions],
        }
    if encoder := model.task.encoder_called() or model.program.encoder_called():
        manifest["encoder"] = encoder.identity
    manifest_text = json.dumps(manifest, ensure_ascii=False, indent=1)
    return sealed | _encoded({MANIFEST: manifest_text} | rules)


def _encoded(texts: Mapping[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}


def _features(model: StoredModel) -> bytes:
    strings = {
        name: {
            "contexts": constraint.vocabulary.contexts,
            "names": constraint.vocabulary.names,
            "values": constraint.values,
        }
        for name, constraint in model.scorers.items()
    }
    return json.dumps(strings, ensure_ascii=False).encode()


def _weights(model: StoredModel) -> bytes:
    arrays: dict[str, Any] = {}
    for name, constraint in model.scorers.items():
        for key, array in constraint.scorer.arrays().items():
            arrays[f"{name}/scorer/{key}"] = array
        for key, array in constraint.vocabulary.arrays().items():
            arrays[f"{name}/vocabulary/{key}"] = array
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return archive.getvalue()


def files_in(path: str | Path) -> list[Path]:
    """The existing files of the model at `path`, with those there that its rules have come to
    import. There are none if it has no manifest that can be read."""
    folder = at_home(path)
    try:
        names = {MANIFEST, FEATURES, WEIGHTS, *_manifest(folder)["texts"]}
    except (ModelError, KeyError, TypeError):
        return []
    names.update(_rule_texts(folder))
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [file for file in files if file.relative_to(folder).as_posix() in names]


def edits_lost(path: str | Path, contents: Mapping[str, bytes] | None) -> list[str]:
    """The rule texts at `path` that a person has edited, and that `contents` does not hold.

    The learner writes one text, which imports nothing. A model of format 1 or 2 has no digest of
    that text, so nothing shows that it was not edited.
    """
    folder = at_home(path)
    if folder / RULES not in files_in(folder):
        return []
    texts = _rule_texts(folder)
    if RULES in texts and digest(texts[RULES]) == _manifest(folder).get("learned_sha256"):
        return []
    kept = list(contents.values()) if contents else []
    return [name for name, text in texts.items() if text not in kept]


def _rule_texts(folder: Path) -> dict[str, bytes]:
    """`rules.lg` and the files in the folder that it refers to, each as it would be saved."""
    try:
        program = _programs(folder)[1]
    except LogicGraphError:  # An edit may be half done.
        file = folder / RULES
        is_there = file.is_file() and lies_in(file, folder)
        return {RULES: _as_saved(file.read_bytes())} if is_there else {}
    texts = {}
    for source, copy in copies(program, RULES).items():
        file = Path(source.path)
        if source is program.source:
            texts[RULES] = copy.text.encode()
        elif not source.shipped and file.resolve().is_relative_to(folder.resolve()):
            texts[file.resolve().relative_to(folder.resolve()).as_posix()] = copy.text.encode()
    return texts


def load(path: str | Path, externals: Externals | None = None) -> StoredModel:
    folder = at_home(path)
    manifest = _manifest(folder)
    try:
        if manifest["format"] > FORMAT:
            cause = f"{path}: format {manifest['format']} is newer than this program reads"
            raise ModelError(cause, hint="upgrade logicgraph")
        sealed = _sealed_files(path, manifest["sha256"])
        strings, arrays = json.loads(sealed[FEATURES]), _arrays(sealed[WEIGHTS])
        scorers = {}
        for name, kind in manifest["scorers"].items():
            contexts, names = strings[name]["contexts"], strings[name]["names"]
            vocabulary = Vocabulary.named(contexts, names, **arrays[f"{name}/vocabulary"])
            if kind not in SCORERS:
                cause = f"{path}: the model has a classifier named {kind}, which this program lacks"
                raise ModelError(cause, hint="upgrade logicgraph")
            scorer = scorer_named(kind)(**arrays.get(f"{name}/scorer", {}))
            scorers[name] = Constraint(vocabulary, scorer, strings[name].get("values", ()))
        records = {name: _statistics(record) for name, record in manifest["rules"].items()}
        needs = _needs(manifest["needs"]) if "needs" in manifest else None
        share, style = bool(manifest["share"]), dict(manifest.get("style", {}))
        externals = Externals() if externals is None else externals
        _require(path, manifest.get("given", {}), externals)
        if "encoder" in manifest:
            _require_encoder(path, manifest["encoder"], externals)
    except (OSError, KeyError, TypeError, ValueError, AttributeError, BadZipFile) as error:
        raise ModelError(f"{path}: the model is damaged: {type(error).__name__}: {error}") from None
    task, program = _programs(folder, externals)
    learned_digest = manifest.get("learned_sha256")
    sees_roles = saw_gold_roles(task) if manifest["format"] < 3 else "sees_gold_roles" in manifest
    return StoredModel(
        task, program, scorers, share, records, style, learned_digest, sees_roles, needs
    )


def _require(path: str | Path, needed: Mapping[str, Any], externals: Externals) -> None:
    """Raise an error that names the facts and functions which a model calls, and has not got."""
    facts = [key for key in needed.get("facts", {}).items() if key not in externals.predicates]
    functions = [name for name in needed.get("functions", ()) if name not in externals.functions]
    if not (facts or functions):
        return
    lacking = [f"the facts {name}/{arity}" for name, arity in facts]
    lacking += [f"the function {name}" for name in functions]
    arguments = [
        keyword + "={" + ", ".join(f'"{name}": …' for name in needed[keyword]) + "}"
        for keyword in ("facts", "functions")
        if needed.get(keyword)
    ]
    listed = " and ".join(filter(None, [", ".join(lacking[:-1]), lacking[-1]]))
    cause = f"{path}: the model needs {listed}, which it does not hold"
    raise ModelError(cause, hint=f"in Python: load_model(path, {', '.join(arguments)})")


def _require_encoder(path: str | Path, recorded: Mapping[str, str], externals: Externals) -> None:
    if WORD_VECTOR in externals.functions:
        cause = f"{path}: the model was learned with an encoder, and not a function {WORD_VECTOR}"
        raise ModelError(cause, hint="leave it out of functions=")
    externals.encoder.check(recorded, path)


def _sealed_files(path: str | Path, digests: Mapping[str, str]) -> dict[str, bytes]:
    """The files that nobody is to edit. It is an error if one is missing or has changed."""
    folder, names = at_home(path), dict.fromkeys([FEATURES, WEIGHTS, *digests])
    for name in *names, RULES, TASK:
        if not own_file(folder, name).is_file():
            raise ModelError(f"{path}: the model is damaged: {name} is missing")
    files = {name: (folder / name).read_bytes() for name in names}
    for name, content in files.items():
        if digests[name] != digest(content) and digests[name] != digest(_as_saved(content)):
            raise ModelError(f"{path}: the model is damaged: {name} is not as it was saved")
    return files


def _as_saved(text: bytes) -> bytes:
    """A text without the line ends and the byte order mark that Windows may have given it."""
    return text.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def _arrays(archive: bytes) -> dict[str, dict[str, NDArray[Any]]]:
    """The arrays of `WEIGHTS`, by their owner, such as `add_1/scorer`, and by their name."""
    arrays: dict[str, dict[str, NDArray[Any]]] = {}
    for key, array in np.load(io.BytesIO(archive), allow_pickle=False).items():
        owner, _, name = key.rpartition("/")
        arrays.setdefault(owner, {})[name] = array
    return arrays


def _statistics(record: Mapping[str, Any]) -> RuleStatistics:
    count, applied, correct = (int(record[name]) for name in ("count", "applied", "correct"))
    nodes, outline = tuple(map(str, record.get("nodes", ()))), str(record.get("outline", ""))
    statistics = RuleStatistics(count, applied, correct, str(record["example"]), nodes, outline)
    if record.get("occurrences") is None:
        return statistics
    return replace(
        statistics,
        occurrences=int(record["occurrences"]),
        values=_counts(record["values"]),
        provisional=_provisional(record["provisional"]) if record["provisional"] else None,
        is_held_out=bool(record["is_held_out"]),
    )


def _provisional(record: Mapping[str, Any]) -> Provisional:
    values = {name: _counts(counts) for name, counts in record["values"].items()}
    return Provisional(int(record["count"]), int(record["correct"]), values)


def _counts(stored: Mapping[str, Any]) -> dict[str, int]:
    return {value: int(count) for value, count in stored.items()}


def _needs(stored: Mapping[str, Any]) -> Needs:
    return {
        kind: {
            name: {v: max(int(n), 1) for v, n in tags.items()} for name, tags in attributes.items()
        }
        for kind, attributes in stored.items()
    }


def _programs(folder: Path, externals: Externals | None = None) -> tuple[Program, Program]:
    """A model's task, and its rules, which go on from the task."""
    reworded = REWORDED if _manifest(folder).get("format") in (1, 2, 3) else {}
    compiled = partial(compile_program, is_stored=True, reworded=reworded)
    # The task is not left to an import, which an edit could drop along with its input rules.
    task = checked(compiled(confined_source(folder, TASK), externals=externals))
    return task, compiled(confined_source(folder, RULES), task)


def _manifest(folder: Path) -> Any:
    try:
        return json.loads(own_file(folder, MANIFEST).read_bytes())
    except OSError:
        raise _no_model(folder) from None
    except ValueError:
        raise ModelError(f"{folder}: the model is damaged: {MANIFEST} is not JSON") from None


def _no_model(path: Path) -> ModelError:
    what, hint = f"it has no {MANIFEST}" if path.is_dir() else "there is no such folder", ""
    if path.is_file():
        what, hint = "a model is a folder, and this is a file", "the model comes before the corpus"
        has_known_name = path.name in (RULES, TASK, MANIFEST, FEATURES, WEIGHTS)
        if has_known_name and (path.parent / MANIFEST).is_file():
            hint = f"did you mean {path.parent}?"
        elif path.suffix == ".lg":
            hint = "a rule file, such as one of plain rules, is run with `rewrite`"
    return ModelError(f"{path}: not a model: {what}", hint=hint)
