"""A whole grammar as a rule file, or a request as a pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from logicgraph.errors import RuleError, did_you_mean
from logicgraph.grew import surroundings
from logicgraph.grew.edges import ENHANCED, Stage
from logicgraph.grew.features import EMPTY, Features
from logicgraph.grew.grammar import Declaration, Grammar
from logicgraph.grew.labels import CONFIGS, FULL_SUD, Config
from logicgraph.grew.lexicons import Lexicon, Lexicons
from logicgraph.grew.requests import pattern_of
from logicgraph.grew.rules import Rule, paragraphs
from logicgraph.grew.scopes import Context, Scope, Variables, pointed
from logicgraph.grew.strategies import Flow, Step, Strategies
from logicgraph.grew.syntax import parse
from logicgraph.grew.writing import INDENT, Value, commented, filled, flat, identifier, unused
from logicgraph.language.syntax import Source, Syntax

MAIN = "main"


@dataclass(frozen=True)
class Options:
    strategy: str | None = None
    config: str = "ud"
    enhanced: bool | None = None
    """Whether the corpus may have DEPS and empty nodes. If None, the config and the rules tell."""


def translate(source: Source, options: Options) -> tuple[str, list[str]]:
    """The text of the translation, and the other files that were read for it."""
    if options.config not in CONFIGS:
        hint = f"there are {', '.join(CONFIGS)}"
        raise RuleError(f"unknown config {options.config}", hint=hint)
    tree = parse(source, "text").parts[0]
    if tree.kind == "grammar":
        grammar = Grammar(tree)
        return _File(grammar, options).text(), grammar.files
    if options.strategy is not None:
        raise tree.parts[0].error("this is a request, which has no strategies")
    config, stage = _settings([tree], options)
    context = Context(config, stage, Features(config.is_universal), is_query=True)
    scope = Scope(context, Variables(tree))
    found = paragraphs(tree, pattern_of(tree, scope).conditions(), scope)
    return flat(", ".join(text for p in found for text in p.conditions)) + "\n", []


def _settings(rules: Iterable[Syntax], options: Options) -> tuple[Config, Stage]:
    """How labels are spelled, and what the corpus may hold, as far as some rules show it."""
    tokens = [part for rule in rules for part in rule.walk()]
    labels = [token.text for token in tokens if token.kind in ("LABEL", "STR")]
    words = {pointed(token)[1] or token.text for token in tokens}
    config = CONFIGS[options.config]
    if options.config == "sud":
        edges = {token.parts[0].text for token in tokens if token.kind in ("edge", "add_edge")}
        on_edges = {pointed(t)[1] for t in tokens if pointed(t)[0] in edges}.union(labels)
        has_signs = any(re.search("[/$]", t.text) for t in tokens if t.kind == "LABEL")
        config = FULL_SUD if has_signs or on_edges & {"type", "subsem"} else config
    is_enhanced = options.enhanced
    if is_enhanced is None:  # the treebanks of SUD have no enhanced graphs
        is_named = bool(words & {ENHANCED, EMPTY}) or any(label[:2] == "E:" for label in labels)
        is_enhanced = options.config == "ud" or is_named
    is_enhanced &= config.is_universal
    return config, Stage(has_enhanced=is_enhanced, has_empty=is_enhanced)


class _File:
    """The rule file for one strategy of a grammar. It has only what that strategy runs."""

    def __init__(self, grammar: Grammar, options: Options) -> None:
        self._grammar, self._options = grammar, options
        strategies = Strategies(grammar)
        self._steps = strategies.main(_strategy(grammar, options.strategy))
        self._definitions = strategies.definitions
        declared = list(dict.fromkeys(r for used in self._definitions for r in used.rules()))
        config, stage = _settings((rule.syntax for rule in declared), options)
        self._features, self._lexicons = Features(config.is_universal), Lexicons(grammar)
        values = _assigned_values(declared)

        def translated(rule: Declaration, stage: Stage) -> Rule:
            context = Context(config, stage, self._features, self._lexicons.of(rule), values)
            return Rule.of(rule.syntax, context)

        flow = Flow(self._definitions, cache(translated))
        flow.after(self._steps, stage)
        self._rules = {rule: translated(rule, flow.stages.get(rule, stage)) for rule in declared}
        self._refuse_unordered()

    def _refuse_unordered(self) -> None:
        """A new node without a place goes to the end, which only a test on order could tell."""
        tokens = (part for rule in self._rules for part in rule.syntax.parts[2].walk())
        ordered = next((t for t in tokens if t.kind in ("ORDER", "measure")), None)
        for rule in self._rules.values() if ordered else ():
            for command in rule.commands.nodes.unordered.values():
                cause = "a node outside the order of words has no equivalent where order is tested"
                raise command.error(cause, "give it a place, as in add_node N :> X")

    def text(self) -> str:
        name = Path(self._grammar.top.syntax.source.path).name
        settings = f"strategy {self._options.strategy or MAIN}, config {self._options.config}"
        heading = [f"Translated from the Grew grammar {name} ({settings})."]
        if any(len(used.rules()) > 1 for used in self._definitions):
            heading.append("Grew tries the last rule of a package first, so here it stands first.")
        on_root = {name for rule in self._rules.values() for name in rule.commands.stage().on_root}
        set_names, rule_names = _names(self._definitions), _names(self._rules)
        first, last = (
            surroundings.before(self._features),
            surroundings.after(self._features, on_root),
        )
        # A rule that is also run alone must be defined before its package.
        shared = [
            d for d in self._definitions if d.kind == "rule" and d.parent in self._definitions
        ]
        in_order = dict.fromkeys([*shared, *self._definitions])
        parts = [
            commented(heading, ""),
            *(self._definition(used, set_names, rule_names) for used in in_order),
            *first,
            [line for step in self._steps for line in step.lines(set_names, "")],
            *last,
            *map(_facts, self._lexicons.all()),
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"

    def _definition(
        self,
        declaration: Declaration,
        set_names: dict[Declaration, str],
        rule_names: dict[Declaration, str],
    ) -> list[str]:
        comments, lines = self._grammar.comments, list[str]()
        for rule in declaration.rules():
            if rule is not declaration and rule in self._definitions:
                own = Step(rule).lines(set_names, INDENT)
            else:
                own = self._rules[rule].lines(rule_names[rule], comments, INDENT)
            lines += ["", *own] if lines else own
        for step in self._definitions[declaration]:
            lines += step.lines(set_names, INDENT)
        heading = [] if declaration.kind == "rule" else commented(comments[declaration.syntax], "")
        return [*heading, f"rules {set_names[declaration]} {{", *lines, "}"]


def _strategy(grammar: Grammar, text: str | None) -> Syntax:
    """The strategy that was asked for, which is a name or an expression such as `Onf(rule)`."""
    members = list(grammar.top.walk())
    known = [".".join(member.path) for member in members]
    strats = [".".join(member.path) for member in members if member.kind == "strat"]
    text = MAIN if text is None else text
    if re.fullmatch(r"[\w.'-]+", text) and text not in (*known, "Empty"):
        cause = f"{grammar.top.syntax.source.path} has no strategy named {text}"
        examples = ", ".join(strats) or f"'Onf({known[0] if known else 'NAME'})'"
        raise RuleError(cause, hint=did_you_mean(text, strats) or f"give --strategy: {examples}")
    return parse(Source("<strategy>", text), "strategy")


def _assigned_values(rules: Iterable[Declaration]) -> dict[str, set[str]]:
    """What the commands write after each feature and its `=`."""
    values = defaultdict(set)
    for part in (part for rule in rules for part in rule.syntax.parts[3].walk()):
        if part.kind in ("update", "test"):
            name, _, first, *others = part.parts
            value = part.written if others else (first.parts or [first])[0].text
            values[pointed(name)[1] or name.text].add(value)
    return values


def _names(declarations: Iterable[Declaration]) -> dict[Declaration, str]:
    """A name for each. One that several packages use is preceded by that of its package."""
    declarations = list(declarations)
    uses, names = Counter(d.name for d in declarations), dict[Declaration, str]()
    for declaration in declarations:
        path = declaration.path[-1 if uses[declaration.name] == 1 else -2 :]
        names[declaration] = unused(identifier("-".join(path)), names.values())
    return names


def _facts(lexicon: Lexicon) -> list[str]:
    rows = (", ".join(str(Value.of(cell)) for cell in row) for row in lexicon.rows)
    facts = [f"{lexicon.predicate}({row})." for row in rows]
    heading = f"The lexicon {lexicon.predicate}({', '.join(lexicon.fields)})."
    return [*commented([heading], ""), *filled(facts, "", "")]
