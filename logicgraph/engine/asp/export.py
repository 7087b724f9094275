"""A rule file as a program over the facts that `formats.asp` writes."""

import re
from collections.abc import Iterator

from logicgraph.engine.asp.solver import conditions
from logicgraph.engine.asp.text import AspWriter, atom, rule
from logicgraph.engine.flat import tables
from logicgraph.engine.flat.tables import FactTable, FixedTable
from logicgraph.engine.flat.whole_corpus import WholeCorpusProgram
from logicgraph.errors import RuleError
from logicgraph.formats import layers
from logicgraph.formats.asp import string
from logicgraph.graph.parts import LABEL, LABEL_PARTS
from logicgraph.graph.sentences import DERIVED
from logicgraph.graph.symbols import compose
from logicgraph.language.core import FIELDS, META, TEXT_AFTER, Query, ValueTest
from logicgraph.language.program import Program
from logicgraph.language.rules import rules_in
from logicgraph.language.types import types_asked

OUR_FUNCTIONS = re.compile(r"(?<![\w\"])@(?:value|holds|weight)\(")
FIXED_TABLES = {
    FixedTable.GRAPHS: ("G", "sentence(G)"),
    FixedTable.OBJECTS: ("G,X", "in(X,G)"),
    FixedTable.NODES: ("G,X", "node(X), in(X,G)"),
    FixedTable.SPANS: (
        "G,X,Start,End",
        "span(X,Start,End), in(X,G), not last_descendant(X,_)",
        'span(X,Start,_), End = Start, in(X,G), last_descendant(X,_), attr(X,"type","phrase")',
        # A token, an entity or an event is where its first member is.
        "first_member(X,F), span(F,Start,End), in(X,G), not last_descendant(F,_)",
        "first_member(X,F), span(F,Start,_), End = Start, in(X,G), last_descendant(F,_)",
    ),
    FixedTable.FIRSTS: (
        "G,X,First",
        "node(X), First = X, in(X,G), not first_member(X,_)",
        "first_member(X,First), in(X,G)",
    ),
    FixedTable.LASTS: (
        "G,X,Last",
        "node(X), Last = X, in(X,G), not last_descendant(X,_)",
        "last_descendant(X,Last), in(X,G)",
    ),
}
"""For each table its arguments, and the bodies that derive it from the facts."""


def export(program: Program, pattern: Query | None = None) -> str:
    """The text of an ASP program for a rule file.

    It shows the pattern's matches or, without one, the predicates and what the rules and forbids
    match.
    """
    if program.in_documents:
        cause = "an ASP program is run on each sentence, and these rules are for documents"
        raise RuleError(cause, program.scopes[0].place)
    flat = WholeCorpusProgram()
    writer = AspWriter(lambda text: "none" if text is None else _string(text))
    if pattern:
        shown = [flat.query(pattern, "match")]
    else:
        flat.require(reversed(program.predicates.values()))
        shown = [flat.predicates[predicate] for predicate in program.predicates.values()]
        rules = dict.fromkeys(rules_in(program.steps))
        shown += [flat.query(step.pattern, f"rule_{step.name}") for step in rules]
        shown += [flat.query(forbid.query, f"forbid_{forbid.name}") for forbid in program.forbids]
    constraints = list(conditions(program.search, flat, writer))
    sections = {
        "What is read of the facts. G is the sentence.": [
            "#defined first_member/2.",
            "#defined last_descendant/2.",
            *dict.fromkeys(line for table in flat.tables for line in _sources(table)),
            *(
                line
                for table, relation in flat.tables.items()
                for line in _table(table, relation.name)
            ),
        ],
        "The program. Each predicate that looks at a sentence has it as its first argument.": [
            *writer.program(flat),
            *constraints,
        ],
        "What is shown.": ["#show.", *(f"#show {r.name}/{r.arity}." for r in shown)],
    }
    for callee in writer.callees:
        raise callee.syntax.error(f"the function {callee} is Python, and has no equivalent in ASP")
    return "\n".join("\n".join([f"% {title}", *lines, ""]) for title, lines in sections.items())


def needs_of_solve(text: str, program: Program, pattern: Query | None) -> Iterator[str]:
    """What an exported program uses that only `solve` provides, and the facts in a file do not."""
    if OUR_FUNCTIONS.search(text):
        yield "its @functions"
    if pattern:
        types = types_asked([pattern])
    else:
        clauses = (clause for called in program.predicates.values() for clause in called.clauses)
        patterns = (step.pattern for step in rules_in(program.steps))
        types = types_asked([*clauses, *patterns, *(forbid.query for forbid in program.forbids)])
    if layers.are_named(types):
        yield "the facts of tokens and mentions"
    yield from (META + name for name in DERIVED if f"comment(X,{string(name)}," in text)


def _string(text: str) -> str:
    return string(compose(text))


def _sources(table: FactTable) -> Iterator[str]:
    """The rules for the part of `attr'` or `comment'` that a table reads: the facts, composed."""
    if table is FixedTable.SHARD_NUMBERS:
        raise RuleError("text, char_start and char_end have no equivalent in ASP")
    if isinstance(table, tables.CommentTable):
        yield from _composed("comment", table.name)
    elif isinstance(table, tables.AttributeTable | tables.PassingTable):
        name = table.name
        if name in FIELDS:
            raise RuleError(f"{name} as a whole has no equivalent in ASP", hint="name each item")
        if name == TEXT_AFTER:
            raise RuleError(f"{name} has no equivalent in ASP", hint="test misc.SpaceAfter")
        yield from _composed("attr", name)
        head = atom("attr'", "X", _string(name or ""), "V")
        if name in LABEL_PARTS:
            yield from _composed("attr", "label")
            part = f'("capture",L,{string(LABEL.pattern)},"{LABEL_PARTS.index(name) + 1}")'
            yield rule(head, """attr'(X,"label",L)""", f"V = @value({part})", 'V != ""')
        elif name and name.startswith(META):
            comment = name.removeprefix(META)
            yield from _composed("comment", comment)
            yield rule(head, atom("comment'", "G", _string(comment), "V"), "in(X,G)")


def _composed(fact: str, name: str | None) -> Iterator[str]:
    """The rules that compose the names and values of one attribute or comment, or of all."""
    key = "Name" if name is None else _string(name)
    yield "#defined composed/2."
    named = [[atom(fact, "X", key, "T"), *["not composed(Name,_)"] * (name is None)]]
    if name is None or not name.isascii():
        named.append([atom(fact, "X", "N", "T"), atom("composed", "N", key)])
    for body in named:
        yield rule(atom(f"{fact}'", "X", key, "T"), *body, "not composed(T,_)")
        yield rule(atom(f"{fact}'", "X", key, "V"), *body, "composed(T,V)")


def _table(table: FactTable, name: str) -> Iterator[str]:
    """The rules that derive a table from the facts."""
    match table:
        case FixedTable():
            terms, *bodies = FIXED_TABLES[table]
            yield from (rule(atom(name, terms), body) for body in bodies)
        case tables.EdgeTable(types):
            typed = [f'attr(E,"type",({";".join(map(string, types))}))'] if types else []
            yield rule(atom(name, "G,E,A,B"), "edge(E,A,B), in(E,G)", *typed)
        case tables.AttributeTable(wanted):
            key = "Name" if wanted is None else _string(wanted)
            yield rule(atom(name, "G,X", key, "V"), atom("attr'", "X", key, "V"), "in(X,G)")
        case tables.CommentTable(wanted):
            key = "Name" if wanted is None else _string(wanted)
            yield rule(atom(name, "G", key, "V"), atom("comment'", "G", key, "V"))
        case tables.PassingTable(attribute, test):
            head, has = atom(name, "G,X"), f"attr'(X,{_string(attribute)},V)"
            options = list(_options(test))
            if not test.negated:
                yield from (rule(head, has, option, "in(X,G)") for option in options)
                return
            yield from (rule(f"{name}'not(V)", has, option) for option in options)
            unlisted = [f"not {name}'not(V)"] if options else []
            yield rule(head, has, *unlisted, "in(X,G)")


def _options(test: ValueTest) -> Iterator[str]:
    """A condition on the value `V` for each thing that a test lists."""
    for value in [*test.values, *(stem for stem, _ in test.stems)]:
        text = _string(value)
        yield f'@value(("has",V,{text})) = "true"' if test.in_list else f"V = {text}"
    for stem, separator in test.stems:  # strings are ordered, so those with one prefix are a range
        yield f"V >= {_string(stem + separator)}, V < {_string(stem + chr(ord(separator) + 1))}"
    for regex in test.regexes:
        yield f'@value(("matches",V,{string(regex)})) = "true"'
