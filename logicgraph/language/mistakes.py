"""Plain words for syntax errors."""

import re
from collections.abc import Iterable

from logicgraph.errors import nearest

HERE = "\0"

IS_GREW = "this is Grew's notation, which `logicgraph translate` turns into ours"
BARE_ALL = (
    "`all` means the whole corpus, as in count all { … } > 0, not all { … }, or sum, min or max;"
    ' for "every A is B", write not { A, not { B } }'
)
# What shows, anywhere in a text, that it is not in this language at all.
OTHER_NOTATIONS = (
    (r"(?m)^[0-9]+(\t[^\t\n]+){7}", "this is a corpus; the rule file comes first"),
    (r"(?m)(^|[{}])[ \t]*(pattern|commands|(strat|package) +\w+)\s*\{", IS_GREW),
)
SAMPLE = 20_000
"""So many characters are enough to tell."""

# What stands around the place where parsing stopped, and what to tell the writer.
COMMON_MISTAKES = (
    (r"\0[“”„‘’'«]", 'strings are written in straight double quotes: "…"'),
    (r"\0[–—→⇒−]", "write arrows with plain characters: ->, -[obj]->, =>"),
    (r'\0"[^"\n]*(\n|$)', "the string is not closed"),
    (r"\0(#|//)|/\0/", "a comment starts with %"),
    (r">\0>", "B is below A in A ->> B, and after A in A << B"),
    (r"<-\0|<\0-", "arrows point from head to dependent: write H -[obj]-> D"),
    (r"\]\s*\0-(?!>)|\]\s*\0>", "an arrow is written -[obj]->"),
    (r"\0(&|;|and\b)", "conditions are joined by commas"),
    (r"\bnot\s*\([^()]*\0", "conditions are grouped by braces: not { … }"),
    (r"\b(count|not)\s+\0?all\s*\0?\(?[A-Z_]", "its body stands in braces: count all { … }"),
    (r"(^|[,:{=-])\s*\0?all\s*\0?\{", BARE_ALL),
    (r"=\0=", "equality is a single ="),
    (r'\[[^\]\n]*\0\."', 'in brackets, quote the whole name: ["meta.newdoc id"=*]'),
    (r"\[[^\]\n]*\0(\s*[->]\s*[>\[]|$)", "a [ is not closed"),
    (r"\[[^\]\n]*\0", 'in brackets, quote a value that is not a plain word: form="?"'),
    (r"\n\s*\0(rule|forbid|repeat|import)\b|=>[^.]*\0(\}|$)", "a statement ends with a full stop"),
    (r"\b[a-z]\w*\s*\0\[", "variables start with a capital"),
    (r"\brule\s*\0:|\bforbid\s*\0:|\brule\s+[A-Z]\w*\s*\0[-\[]", "give it a name: rule NAME: …"),
)

TERMINALS = {
    "$END": "the end",
    "_ABOUT": "`about`",
    "PRIVATE": "`private`",
    "_SCOPE": "`scope`",
    "_ALL": "`all`",
    "_ALL_OF": "`all`",
    "_AND_NAME": "`,`",
    "_ONCE": "`once`",
    "_TRY_BLOCK": "`try`",
    "_IF": "`if`",
    "_THEN": "`then`",
    "_ELSE": "`else`",
    "_ONE_BY_ONE": "`one by one`",
    "ARROW": "an arrow",
    "CALLED": "a name",
    "LABEL": "a name",
    "NAME": "a name",
    "NUMBER": "a number",
    "OPEN": "`?`",
    "OPERATOR": "a comparison",
    "REGEX": "a /regular expression/",
    "SELECTOR": "an .attribute",
    "STRING": "a string",
    "SUBTYPES": "`:*`",
    "VARIABLE": "a variable",
    "WORD": "a word",
}
RARELY_MEANT = {"`+`", "`-`", "`*`", "`/`", "`?`", "`has`", "`all`"}


def explain(before: str, after: str, width: int, expected: Iterable[str]) -> tuple[str, str]:
    """The cause and a hint for a parse that stopped between `before` and `after`."""
    options = sorted({TERMINALS.get(name, name) for name in expected} - RARELY_MEANT)
    found = f"unexpected `{after[: min(width, 30)]}`" if after else "the text ends too early"
    if len(options) > 1:
        options = [", ".join(options[:-1]), options[-1]]
    cause = f"{found}; expected {' or '.join(options)}"
    around = before[-200:] + HERE + after[:200]
    beginning = (before[:SAMPLE] + after[:SAMPLE])[:SAMPLE]
    hints = [hint for pattern, hint in OTHER_NOTATIONS if re.search(pattern, beginning)]
    hints += [hint for pattern, hint in COMMON_MISTAKES if re.search(pattern, around)]
    first_word = re.search(r"(?:^|\n)\s*([a-z]+) +$", before)
    keyword = first_word and nearest(first_word[1], ["rule", "forbid", "repeat", "import"])
    if first_word and keyword and keyword != first_word[1]:
        hints.append(f"did you mean {keyword}?")
    return cause, hints[0] if hints else ""
