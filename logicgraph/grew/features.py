"""Tests on features, and where the features of Grew's nodes are among our attributes."""

import re
from dataclasses import dataclass, field

from logicgraph.formats.conllu.fields import PLAIN_ATTRIBUTES, attribute_name
from logicgraph.grew.regexes import Regex, read_regex
from logicgraph.grew.writing import JOINT, key, word
from logicgraph.language.syntax import Syntax

FEATS = """
    Abbr Accomp AdjType AdpType AdvType Advlz Agglutination Also Analyt Animacy Animacy[gram]
    Animacy[obj] Aspect BasStyle Case Caus Cfm Clas Class Clitic Clusivity Clusivity[obj]
    Clusivity[psor] Clusivity[subj] Compound Comt Conces ConjType Connegative Contrast Contv Corf
    Decl Definite Definitizer Degree Deixis DeixisRef Deixis[psor] Delib Deo Derivation Determ
    Detrans Dev Dialect Dist Dyn Echo Ego Emph Emphatic Evident Excl ExtPos Fact False Foc Focus
    FocusType Foreign Form Gender Gender[abs] Gender[dat] Gender[erg] Gender[io] Gender[obj]
    Gender[psor] Gender[subj] Gnq HebBinyan HebExistential Hon Htp Hum Hyph Imprs Incorp InfForm
    InflClass InflClass[nominal] Int Intens Intense Intension LangId Language Link Modality Mood
    Morph Movement Mutation NCount NameType NegationType Neutral Nmzr Nomzr NonFoc NounBase
    NounClass NounType NumForm NumType NumValue Number Number[abs] Number[cs] Number[dat]
    Number[erg] Number[grnd] Number[io] Number[lo] Number[obj] Number[po] Number[psed]
    Number[psor] Number[refl] Number[ro] Number[subj] Obl Orth PartForm PartType PartTypeQpm Pcl
    Person Person[abs] Person[cs] Person[dat] Person[erg] Person[grnd] Person[io] Person[lo]
    Person[obj] Person[po] Person[psor] Person[refl] Person[ro] Person[subj] Polarity Polite
    Polite[abs] Polite[dat] Polite[erg] Position Poss Possessed Pred Prefix PrepCase PrepForm Priv
    PronClass PronType Proper Prp PunctSide PunctType Purp RcpType Recip Red Redup Reflex
    Reflex[obj] Reflex[subj] Rel RelType Reln Report Shared Speech Strength Style SubGender Subcat
    Subord Subordinative Tense Top Trans Tv Typo Uninflect Valency Variant Ventive VerbClass
    VerbForm VerbStem VerbType Voice
"""
"""The features that Grew's manual lists for FEATS. Under `ud` and `sud`, others go to MISC."""
LISTED = frozenset(FEATS.split())
FORMS = ("textform", "wordform")
"""Grew makes these from the forms of tokens and words."""
EMPTY, ANCHOR = "__EMPTY__", "__0__"
"""The `wordform` of an empty node, and the `form` of the root."""
OPPOSITES = {"=": "<>", "<>": "=", "present": "absent", "absent": "present"}
IN_MISC = "__MISC__"
SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")
"""These are not looked for in FEATS, where no treebank has them."""


@dataclass(frozen=True)
class Test:
    """A test on a feature. Its operator is `=`, `<>`, `present` or `absent`."""

    name: str
    operator: str
    values: tuple[str | Regex, ...] = ()

    @classmethod
    def read(cls, syntax: Syntax, name: str = "") -> "Test":
        name = name or syntax.parts[0].text
        if syntax.kind in ("present", "absent"):
            return cls(name, syntax.kind)
        _, operator, values = syntax.parts
        found = (read_regex(v) if v.kind in ("STR", "PCRE") else v.text for v in values.parts)
        return cls(name, operator.text, tuple(found))

    @property
    def constants(self) -> tuple[str, ...] | None:
        """The values that pass, if they can be listed."""
        texts = tuple(value for value in self.values if isinstance(value, str))
        return texts if self.operator == "=" and texts == self.values else None

    def opposites(self) -> list["Test"]:
        """The tests of which a feature passes one if it fails this."""
        other = Test(self.name, OPPOSITES[self.operator], self.values)
        return [other, Test(self.name, "absent")] if self.values else [other]

    def passes(self, value: str | None) -> bool:
        if value is None or not self.values:
            return (value is None) == (self.operator == "absent")
        is_among = any(v == value if isinstance(v, str) else v.matches(value) for v in self.values)
        return is_among == (self.operator == "=")

    def item(self, attribute: str) -> str:
        """The test in brackets, on one of our attributes."""
        if not self.values:
            return f"!{key(attribute)}" if self.operator == "absent" else f"{key(attribute)}=*"
        values = (word(value) if isinstance(value, str) else str(value) for value in self.values)
        return key(attribute) + self.operator.replace("<>", "!=") + f"{JOINT}|".join(values)


@dataclass
class Features:
    """Gives each feature of a node its attribute, and remembers those that were asked for."""

    has_misc: bool
    """Whether Grew writes the features that are not listed to MISC, rather than to FEATS."""
    used: dict[str, str] = field(default_factory=dict)

    def attribute(self, name: str, syntax: Syntax) -> str:
        """The attribute of a feature that is named in some syntax.

        >>> names = "upos", "Number__psor", "Gloss", "__MISC__Case"
        >>> [Features(True).attribute(name, None) for name in names]
        ['upos', 'Number[psor]', 'misc.Gloss', 'misc.Case']
        """
        if name == "__RAW_MISC__":
            raise syntax.error(f"{name} has no equivalent", "MISC is always read as items")
        item = item_name(name)
        if name in PLAIN_ATTRIBUTES:
            return name
        if name in FORMS or name.startswith(IN_MISC) or (self.has_misc and item not in LISTED):
            return self.used.setdefault(name, attribute_name("MISC", item))
        return self.used.setdefault(name, attribute_name("FEATS", item))

    def elsewhere(self, name: str) -> str | None:
        """The attribute in the other column, if Grew reads a feature from there too.

        A listed feature in MISC has another name for Grew, such as `__MISC__Case`.

        >>> [Features(True).elsewhere(name) for name in ("Gloss", "Case")]
        ['Gloss', None]
        """
        item = item_name(name)
        if name in (*PLAIN_ATTRIBUTES, *FORMS) or name.startswith(IN_MISC):
            return None
        if not self.has_misc:
            return attribute_name("MISC", item)
        return None if item in LISTED or item in SPACING else attribute_name("FEATS", item)


def item_name(feature: str) -> str:
    """A feature as CoNLL-U spells it."""
    return re.sub(r"(?<=.)__([0-9a-z]+)$", r"[\1]", feature.removeprefix(IN_MISC))
