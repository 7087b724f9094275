"""Notices attributes and values that a program asks for and the corpus never has."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from logicgraph.engine.derived import column_of, derives, spellings
from logicgraph.engine.selections import selection
from logicgraph.errors import SpellingWarning, nearest
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.documents import CROSSING_TYPE, SENTENCE
from logicgraph.graph.parts import LABEL_PARTS, SEPARATOR
from logicgraph.graph.sentences import DERIVED
from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language import core
from logicgraph.language.core import FIELDS, Apply, Constant, Get, Query, ValueTest
from logicgraph.language.lowering import NOT_ROOT
from logicgraph.language.rules import Action, AddEdge, AddNode, Rule, Set, edge_filter, expressions
from logicgraph.language.scopes import WORD_OR_PHRASE
from logicgraph.language.seal import is_sealed
from logicgraph.language.slips import shown_attributes
from logicgraph.language.strata import dependencies
from logicgraph.language.syntax import Syntax

Mention = tuple[str, ValueTest]
"""An attribute, and one value that is asked of it or `PRESENT`."""
Untyped = tuple[str, str, tuple[str, ...]]
"""An attribute and its value, asked without a `type` test, and the types that are then meant."""
META = "# "
"""What stands before the name of a comment, to tell it from an attribute."""
MAX_KNOWN = 200_000
TAGS = ("upos", "xpos", "lemma", "form")
"""What a bare item in brackets may be meant to test, the likeliest first."""
NEAR_A_COLUMN = 0.75
"""How like one of these a name must be to count as a slip: three letters in four."""
ARROWS = {"deprel": "_ -[{}]-> X", "head": "H -> X", "deps": "_ -[{}, type=enhanced]-> X"}
"""How to write what other tools have as attributes of a word."""
FREE_TEXT = ("form", "lemma", "misc", "meta")
"""The attributes, and their prefixes, of which any word may be a value."""


def _is_written_by_hand(rule: Rule) -> bool:
    """The library and learned rules name many values that a corpus may well lack."""
    source = rule.syntax.source
    return not (source.shipped or is_sealed(source.text))


class TypoCheck:
    """Finds the attributes and values that queries and rules mention, and no shard has.

    `see` is shown each shard in turn, and then `warnings` says what was in none. What a rule of the
    program could write does not count as missing.
    """

    def __init__(
        self,
        queries: Iterable[Query] = (),
        rules: Iterable[Rule] = (),
        read: Iterable[core.Expression] = (),
    ) -> None:
        rules = [rule for rule in rules if _is_written_by_hand(rule)]
        queries = [*queries, *(rule.pattern for rule in rules)]
        mentions = [mention for query in queries for mention in _mentions_in(query)]
        actions = [action for rule in rules for action in rule.actions]
        read = [*read, *(value for action in actions for value in expressions(action))]
        written: list[tuple[str, core.Expression | None]] = []
        for action in actions:
            if isinstance(action, AddNode | AddEdge):
                written += action.attributes.items()
            elif isinstance(action, Set):
                written.append((action.name, action.value))
                mentions += [(action.name, core.PRESENT)] if action.value is None else []
            elif edges := edge_filter(action):
                mentions += [mention for test in edges.tests for mention in _each_value(*test)]
        written, expected = list(dict.fromkeys(written)), {*FIELDS, *_moved_if_there(actions)}
        self._mentioned = dict.fromkeys([*mentions, *_reads(read)])
        self._missing = [
            _of_comment(mention)
            for mention in self._mentioned
            if mention[0] not in expected and not any(_could_write(mention, *w) for w in written)
        ]
        self._shown = [found for query in queries for found in shown_attributes(query.syntax)]
        self._unquoted_warnings: dict[str, None] = {}
        """What to say of the variables that may be constants without their quotes."""
        self._missing += [m for m in _misspelt_columns(written) if m not in self._missing]
        self._only_set = set(_set_alone(written, self._mentioned)) - set(self._missing)
        """Attributes that may well be new, unless the corpus has them in MISC or as comments."""
        self._missing += sorted(self._only_set, key=lambda mention: mention[0])
        changed = {name for name, _ in written}
        changed |= {"label", *LABEL_PARTS} if changed & {"label", *LABEL_PARTS} else set()
        asked = [found for query in queries for found in _untyped(query)]
        self._hidden: dict[Untyped, set[str]] = {
            found: set() for found in asked if changed.isdisjoint((found[0], "type"))
        }
        """For a value that nothing of the types that are meant has had, the types that had it."""
        self._names: set[str] = set()
        self._elsewhere: dict[Mention, set[tuple[int, str]]] = {}
        """For what is missing, the warnings that say where it is instead, each with a rank."""
        self._values: dict[str, set[str]] = {}

    def see(self, shard: Shard) -> None:
        for variable, name in self._shown:
            if _occurs(shard, name, _test_for(variable.text)):
                self._unquoted_warnings[_unquoted(variable, name)] = None
        for untyped in list(self._hidden):
            types = _types_having(shard, *untyped)
            if types.isdisjoint(untyped[2]):
                self._hidden[untyped] |= types
            else:
                del self._hidden[untyped]
        self._missing = [mention for mention in self._missing if not _occurs(shard, *mention)]
        if not self._missing:
            return
        self._names.update(shard.attributes)
        for name in {name for name, _ in self._missing}:
            if name.startswith(META):
                self._names.update(META + known for known in (*shard.meta, *DERIVED))
            elif len(self._values.setdefault(name, set())) < MAX_KNOWN:
                values = shard.symbols.strings(column_of(shard, name).distinct)
                self._values[name].update(values)
                self._names.update([name] if values else [])
        for mention in self._missing:
            self._elsewhere.setdefault(mention, set()).update(_found_elsewhere(shard, *mention))

    def fresh(self) -> "TypoCheck":
        """A check that has seen nothing, and looks only for what this one still misses."""
        fresh = TypoCheck.__new__(TypoCheck)
        fresh._missing, fresh._names, fresh._values = self._missing, set(), {}
        fresh._shown, fresh._unquoted_warnings = self._shown, {}
        fresh._mentioned, fresh._only_set = self._mentioned, self._only_set
        fresh._elsewhere, fresh._hidden = {}, {untyped: set() for untyped in self._hidden}
        return fresh

    def merge(self, other: "TypoCheck") -> None:
        """Take in what a `fresh` of this one has seen."""
        self._missing = [mention for mention in self._missing if mention in other._missing]
        self._names |= other._names
        self._unquoted_warnings |= other._unquoted_warnings
        self._hidden = {
            untyped: types | other._hidden[untyped]
            for untyped, types in self._hidden.items()
            if untyped in other._hidden
        }
        for mention, messages in other._elsewhere.items():
            self._elsewhere.setdefault(mention, set()).update(messages)
        for name, values in other._values.items():
            if len(self._values.setdefault(name, set())) < MAX_KNOWN:
                self._values[name] |= values

    def warnings(self) -> list[Warning]:
        """A warning for each mention that no shard had, with the nearest thing that one had."""
        messages = list(self._unquoted_warnings)
        for name, test in self._missing if self._names else []:
            twin = _twin(name)
            if twin in self._names and (twin, test) in self._mentioned:
                continue  # it is looked for in both FEATS and MISC
            elsewhere = self._elsewhere.get((name, test if name in self._names else core.PRESENT))
            if elsewhere:
                messages.append(min(elsewhere)[1])
            elif name in self._names:
                messages.append(self._missing_value(name, test))
            elif (name, test) not in self._only_set and not name.startswith(core.META):
                messages.append(self._missing_name(name))  # `meta.NAME` is told as a comment
        for (name, value, _), types in self._hidden.items():
            if types:
                messages.append(_only_with(name, value, types))
        return [SpellingWarning(message) for message in dict.fromkeys(messages)]

    def _missing_name(self, name: str) -> str:
        if name.lower() in ARROWS:
            asked = (v for other, test in self._missing if other == name for v in test.values)
            near: str | None = ARROWS[name.lower()].format(next(asked, "LABEL"))
        else:
            near = nearest(name, self._names)
        return _nowhere(f"the {'comment' if name.startswith(META) else 'attribute'} {name}", near)

    def _missing_value(self, name: str, test: ValueTest) -> str:
        value, values = test.values[0] if test.values else test.stems[0][0], self._values[name]
        if test.in_list:
            values = {member for text in values for member in text.split(SEPARATOR)}
        return _nowhere(f"{name}{' has ' if test.in_list else '='}{value}", nearest(value, values))


def _nowhere(what: str, near: str | None) -> str:
    message = f"{what} occurs nowhere in the corpus"
    return f"{message}; did you mean {near}?" if near else message


def _only_with(name: str, value: str, types: Iterable[str]) -> str:
    return f"{name}={value} occurs only with type={'|'.join(sorted(types))}; add it in the brackets"


def _found_elsewhere(shard: Shard, name: str, test: ValueTest) -> Iterator[tuple[int, str]]:
    """A warning for each other place in which a shard has what it lacks here, with its rank."""
    if name == "label" and test.values:
        label = test.values[0]
        for rank, tag in enumerate(TAGS):
            if _occurs(shard, tag, _test_for(label)):
                yield rank, _nowhere(f"label={label}", f"[{tag}={label}]")
        if "misc.NE" in shard.attributes and _occurs(shard, "misc.NE", _test_for(f"B-{label}")):
            yield -1, _only_with(name, label, ["entity"])
    elif name == "form" and test.values and isinstance(shard.layout, ConlluLayout):
        form, tokens = test.values[0], shard.layout.multiword
        # A search of the lines mostly spares cutting them into cells.
        if tokens.lines.str.contains(form, literal=True).any() and form in tokens.values("form"):
            yield 0, _only_with(name, form, ["token"])
    elif test == core.PRESENT:
        if f"misc.{name}" in shard.attributes:
            yield 0, _nowhere(f"the attribute {name}", f"misc.{name}")
        elif name.islower() and name in shard.meta:
            yield 1, _nowhere(f"the attribute {name}", core.META + name)


def _twin(name: str) -> str:
    """The item of the same name in the other one of FEATS and MISC."""
    return name.removeprefix("misc.") if name.startswith("misc.") else f"misc.{name}"


def _set_alone(
    written: list[tuple[str, core.Expression | None]], mentioned: Iterable[Mention]
) -> Iterator[Mention]:
    """The plain attributes that are set, and not taken from MISC or from a comment of that name."""
    known = {name for name, _ in mentioned}
    for name, value in written:
        is_plain = value is not None and "." not in name and name not in FIELDS
        if is_plain and known.isdisjoint((_twin(name), core.META + name, META + name)):
            yield name, core.PRESENT


def _moved_if_there(actions: Iterable[Action]) -> Iterator[str]:
    """The items that may well be absent, as in `try X.misc.Idiom = X.Idiom`, or the reverse."""
    for action in actions:
        match action:
            case Set(_, name, Get(_, read), only_with=[_, *_]):
                yield from [read] if name == f"misc.{read}" or read == f"misc.{name}" else []


def _unquoted(variable: Syntax, name: str) -> str:
    """The warning for `Plur = X.Number`, where the variable is a value. If it is a tag, an error.

    `Word = X.form` and `POS = X.xpos` may be meant as they stand, though these values occur.
    """
    cause = f"{variable.text} is a variable that nothing else uses, and also a value of {name}"
    hint = f'if it is a constant, quote it: "{variable.text}"; to show the value, use another name'
    if name.partition(".")[0] in FREE_TEXT or variable.text.lower() in name.lower():
        return f"{cause}; {hint}"
    raise variable.error(cause, hint)


def _of_comment(mention: Mention) -> Mention:
    """The mention of `X.meta.text` as that of the comment `text`, and any other as it is."""
    name, test = mention
    is_comment = name.startswith(core.META) and test == core.PRESENT
    return (META + name.removeprefix(core.META), test) if is_comment else mention


def _occurs(shard: Shard, name: str, test: ValueTest) -> bool:
    if name.startswith(META):
        return spellings(name.removeprefix(META), shard.meta)[0] in (*DERIVED, *shard.meta)
    if test == core.PRESENT and not derives(shard, name) and name != SENTENCE:
        return spellings(name, shard.attributes)[0] in shard.attributes
    if selection(shard, name, test).count:
        return True
    # JSON Lines keeps the type of an edge between sentences under another name.
    return name == "type" and selection(shard, CROSSING_TYPE, test).count > 0


@lru_cache(maxsize=1024)
def _test_for(value: str) -> ValueTest:
    """Kept, since making and comparing a new test would be much of a query on one sentence."""
    return ValueTest((value,))


def _types_having(shard: Shard, name: str, value: str, meant: tuple[str, ...]) -> set[str]:
    """The types of the objects that have a value. If the first one's is meant, that will do."""
    objects, types = selection(shard, name, _test_for(value)).objects, shard.column("type")
    if not len(objects):
        return set()
    first = types[objects[:1]].item()
    for kind in meant:
        if shard.symbols.find(kind) == first:
            return {kind}
    # An edge between sentences is stored under a type of its own.
    crossing = shard.column(CROSSING_TYPE)[objects]
    found = np.where(crossing > 0, crossing, types[objects])
    return set(shard.symbols.strings(np.unique(found[found > 0])))


def _untyped(query: Query) -> Iterator[Untyped]:
    """The values that a query asks of edges of the tree, and of words and phrases."""
    atoms = () if query.syntax.source.shipped else query.body
    meant: dict[core.Variable, tuple[str, ...]] = {}
    for atom in atoms:
        if isinstance(atom, core.Edge) and atom.types == TREE_TYPES:
            meant[atom.edge] = TREE_TYPES
        elif isinstance(atom, core.Has) and atom.test is WORD_OR_PHRASE:
            meant[atom.object] = WORD_OR_PHRASE.values
    for atom in atoms:
        if isinstance(atom, core.Has) and atom.object in meant and not atom.test.negated:
            values = () if atom.name == "type" or atom.test.in_list else atom.test.values
            yield from ((atom.name, value, meant[atom.object]) for value in values)


def _could_write(mention: Mention, name: str, value: core.Expression | None) -> bool:
    """Whether writing a value to an attribute could bring about what is mentioned."""
    mentioned, test = mention
    if name in FIELDS and value is not None and not isinstance(value, Get):
        return mentioned.startswith("misc.") if name == "misc" else mentioned[:1].isupper()
    if name != mentioned and {name, mentioned} <= {"label", *LABEL_PARTS}:
        return "label" in (name, mentioned)
    if value is None or mentioned not in (name, name.replace(core.META, META, 1)):
        return False
    if test == core.PRESENT or test.in_list or not isinstance(value, Constant):
        return True
    return value.text in test.values or any(value.text.startswith(stem) for stem, _ in test.stems)


def _misspelt_columns(written: list[tuple[str, core.Expression | None]]) -> Iterator[Mention]:
    """The names that are set and look like a column's. One that is also unset is a rule's note."""
    unset = {name for name, value in written if value is None}
    for name in sorted({name for name, _ in written} - unset - set(TAGS)):
        if name.islower() and get_close_matches(name, TAGS, cutoff=NEAR_A_COLUMN):
            yield name, core.PRESENT


def _each_value(name: str, test: ValueTest) -> Iterator[Mention]:
    yield name, core.PRESENT
    if test not in (WORD_OR_PHRASE, NOT_ROOT):
        yield from ((name, ValueTest((value,), in_list=test.in_list)) for value in test.values)
        yield from ((name, ValueTest(stems=(stem,))) for stem in test.stems)


def _reads(values: Iterable[core.Expression]) -> Iterator[Mention]:
    parts = (part for value in values for part in core.subexpressions(value))
    return ((part.name, core.PRESENT) for part in parts if isinstance(part, Get))


@lru_cache(maxsize=1024)
def _mentions_in(query: Query) -> list[Mention]:
    """The mentions in a query and in all that it calls, but for those in the library."""
    called = [clause for predicate in dependencies(query.body) for clause in predicate.clauses]
    bodies = [clause.body for clause in (query, *called) if not clause.syntax.source.shipped]
    found = (mention for body in bodies for atom in core.atoms(body) for mention in _mentions(atom))
    return list(dict.fromkeys(found))


def _mentions(atom: core.Atom) -> Iterator[Mention]:
    """The attributes and values that one atom asks for."""
    if isinstance(atom, core.Edge | core.Reach) and atom.types != TREE_TYPES:
        yield from _each_value("type", ValueTest(atom.types))
    match atom:
        case core.Has(_, name, test):
            yield from _each_value(name, test)
        case core.Reach(tests=tests):
            yield from (mention for name, test in tests for mention in _each_value(name, test))
        case core.Attr(_, Constant(name)):
            yield name, core.PRESENT
        case core.Meta(_, Constant(name)):
            yield META + name, core.PRESENT
        case core.Compare("=" | "!=", Get(_, name), Constant(value)) | core.Compare(
            "=" | "!=", Constant(value), Get(_, name)
        ):
            yield from _each_value(name, ValueTest((value,)))
        case core.Compare(_, Apply("has", (Get(_, name), Constant(value)))):
            yield from _each_value(name, ValueTest((value,), in_list=True))
        case core.Compare(_, left, right):
            yield from _reads([left, right])
        case core.Aggregate(value=read):
            yield from _reads([read])
