"""Plain rules: the constraint of a rule is a few conditions, and no weights.

The rules form a list, in which each works on what those before it have left (Brill 1995):

    drafts        a mined or written pattern with its actions; those that move words are in `trees`
    gains         what each occurrence of a draft would mend or spoil
    growing       the tests, from the `repertoire`, that keep the good occurrences (Quinlan 1990)
    covering      take the best rule, and look again
    listing       run it, and put it at the end of the list, or merge it with a like rule
    evidence      count what the finished rule does, also on held-out sentences
    naming        say in a few words what it does
    writing       the rule as text; `rule_file` adds what the rules need of the task
"""
