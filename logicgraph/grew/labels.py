"""The features of Grew's edges that a label spells, under each of its configurations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from logicgraph.grew.features import Test
from logicgraph.grew.regexes import Regex, escaped
from logicgraph.grew.writing import JOINT, Value, computed, word

PARTS = {"1": "label.base", "2": "label.subtype", "deep": "label.deep", "rel": "label"}
"""The features for which the rule language has names."""
KINDS = {"deep": "D:", "surf": "S:"}
"""The prefix of a label for each `kind` of Deep-sequoia."""
MOST_SPELLED_OUT = 4
"""So many whole labels read better than tests on their parts."""


@dataclass(frozen=True, eq=False)
class Config:
    """How labels are spelled: the sign before each of their parts, in order."""

    signs: Mapping[str, str]
    is_universal: bool = False
    """Whether `E:` marks the edges of DEPS, and MISC is written."""

    @property
    def base(self) -> str:
        return "1" if "1" in self.signs else "rel"

    @property
    def has_named_parts(self) -> bool:
        """Whether the rule language knows all the parts. If not, regular expressions find them."""
        return all(name in PARTS for name in self.signs)

    def split(self, label: str) -> dict[str, str]:
        """The features of a label.

        >>> CONFIGS["sud"].split("E:comp:obl@agent")
        {'1': 'comp', '2': 'obl', 'deep': 'agent', 'enhanced': 'yes'}
        """
        if self.is_universal and label.startswith("E:"):
            return self.split(label[2:]) | {"enhanced": "yes"}
        found = re.fullmatch(self._groups(), label)
        texts = zip(self.signs, found.groups(), strict=True) if found else [(self.base, label)]
        kinds = {prefix: kind for kind, prefix in KINDS.items()}
        return {
            name: kinds[text] if name == "kind" else text.removeprefix(self.signs[name])
            for name, text in texts
            if text
        }

    def joined(self, parts: Mapping[str, Value | None]) -> Value:
        """The label that has these parts."""
        return Value.of(*(self._spelled(name, parts.get(name)) for name in self.signs))

    def read(self, edge: str, name: str) -> Value:
        """A part of an edge's label."""
        if self.has_named_parts:
            return computed(f"{edge}.{PARTS[name]}")
        part = computed(f"capture({edge}.label, /^{self._lead(name)}({self._value(name)})/)")
        if name == "kind":
            return computed(f'replace(replace({part}, /D:/, "deep"), /S:/, "surf")')
        return part

    def changed(self, label: str, parts: Mapping[str, Value | None]) -> Value:
        """A label with some of its parts replaced, by a regular expression."""
        for name, value in parts.items():
            spelled = self._spelled(name, value).pieces
            literal = (p.replace("$", "$$") if isinstance(p, str) else p for p in spelled)
            before, part = self._before(name), self._part(name)
            new = Value.of("$1" if before else "", *literal)
            label = f"replace({label}, /^{f'({before})' if before else ''}{part}/, {new})"
        return computed(label)

    def items(self, tests: Sequence[Test]) -> list[str]:
        """Tests on the parts of a label, as items in brackets."""
        if not self.has_named_parts:
            return [whole.item("label") for test in tests for whole in self._on_whole(test)]
        labels, others = self._spelled_out(tests)
        items = [test.item(PARTS[test.name]) for test in others]
        return [f"label={f'{JOINT}|'.join(labels)}", *items] if labels else items

    def _spelled_out(self, tests: Sequence[Test]) -> tuple[list[str], list[Test]]:
        """Labels such as `obl:*` that say what the tests on the first parts do, and the rest."""
        choices, others, ending = list[list[str]](), list(tests), ""
        for name, sign in self.signs.items():
            fixed = [
                t for t in others if t.name == name and (t.constants or t.operator == "absent")
            ]
            if not fixed or (not choices and not fixed[0].constants):
                ending = f"{sign}*"
                break
            choices.append([sign + value for value in fixed[0].constants or ()] or [""])
            others.remove(fixed[0])
        labels = [word("".join(parts)) + ending for parts in product(*choices)]
        # `comp:*` would miss `comp@x`.
        is_wrong = len(choices) < max(1, len(self.signs) - 1)
        is_long = len(choices) > 1 and len(labels) > MOST_SPELLED_OUT
        return ([], list(tests)) if is_wrong or is_long else (labels, others)

    def _on_whole(self, test: Test) -> list[Test]:
        """A test on a part, as tests on the whole label."""
        values = (KINDS.get(str(v), "?") if test.name == "kind" else str(v) for v in test.values)
        options = "|".join(map(escaped, values))
        options = f"({options})" if len(test.values) > 1 else options
        later = self._signs_from(test.name, 1)
        end = ".*" if test.name == "kind" else f"([{later}].*)?" if later else ""
        is_signed = bool(self.signs[test.name])
        present, among = (
            Test("label", "=", (Regex(self._lead(test.name) + rest),))
            for rest in (".*" if is_signed else f"{self._value(test.name)}.*", options + end)
        )
        return {
            "=": [among],
            "<>": [present, replace(among, operator="<>")],
            "present": [present],
            "absent": [replace(present, operator="<>")],
        }[test.operator]

    def _spelled(self, name: str, value: Value | None) -> Value:
        if value is None:
            return Value.of()
        if name == "kind":
            return Value.of(KINDS.get(value.constant or "", ""))
        return Value.of(self.signs[name], value)

    def _signs_from(self, name: str, offset: int = 0) -> str:
        """The signs of the parts from one on, as they stand in the brackets of an expression."""
        signs = list(self.signs.values())[list(self.signs).index(name) + offset :]
        return "".join(signs).replace("/", "\\/")

    def _value(self, name: str) -> str:
        """An expression for the values of a part: it ends where a later one begins."""
        later = self._signs_from(name, 1)
        return "[DS]:" if name == "kind" else f"[^{later}]+" if later else ".+"

    def _part(self, name: str) -> str:
        part = escaped(self.signs[name]) + self._value(name)
        return part if name == self.base else f"(?:{part})?"

    def _groups(self) -> str:
        """An expression for whole labels, with a group for each part and its sign."""
        return "".join(f"({self._part(name)})" for name in self.signs)

    def _before(self, name: str) -> str:
        """An expression for all that stands before a part."""
        if "kind" in self.signs:  # the D of `D:suj` is no base
            return {"kind": "", "1": "(?:[DS]:)?", "2": "(?:[DS]:[^:]+|[^:]{2,}|[^DS:])"}[name]
        return "" if name == self.base else f"[^{self._signs_from(name)}]*"

    def _lead(self, name: str) -> str:
        """An expression for all that stands before the value of a part."""
        return self._before(name) + escaped(self.signs[name])


CONFIGS = {
    "ud": Config({"1": "", "2": ":"}, is_universal=True),
    "sud": Config({"1": "", "2": ":", "deep": "@"}, is_universal=True),
    "sequoia": Config({"kind": "", "1": "", "2": ":"}),
    "basic": Config({"rel": ""}),
}
FULL_SUD = Config({"1": "", "2": ":", "subsem": "$", "deep": "@", "type": "/"}, is_universal=True)
"""`sud` with the two parts that few grammars use, as in `comp:obj/m`."""
