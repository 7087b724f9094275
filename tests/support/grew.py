"""Translates the cases of tests/cases/grew_*.txt."""

import re

import logicgraph as lg


def translated(text):
    """The translation. A first line such as `% config sud` gives an option."""
    options = dict(re.findall(r"\A% (config|enhanced) (\w+)", text))
    if "enhanced" in options:
        options["enhanced"] = options["enhanced"] == "yes"
    if re.search(r"\brule\b", text) and not re.search(r"\bstrat\b", text):
        options["strategy"] = "Onf(r)"
    return lg.translate(text.replace("<TAB>", "\t") + "\n", **options).text
