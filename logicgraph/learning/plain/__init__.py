"""Plain rules: the constraint of a rule is a few conditions, and no weights.

The rules form a list, in which each works on what those before it have left (Brill 1995):

    drafts      a mined or written pattern with its actions; `moves` has those that change heads
    gains       what each occurrence of a draft would mend or spoil
    repertoire  the `questions` that can be asked about them in a `scene`, and the task's `features`
    growing     the tests that keep the good occurrences, each chosen by `foil` (Quinlan 1990)
    covering    take the best rule, and look again
    listing     run it, and put it at the end of the list, or merge it with a like rule
    evidence    count what the finished rule does, and show it in `excerpts`
    naming      say in a few words what it does
    writing     the rule as text
    repairs     rules that take away the edges which the task forbids
    rule_file   all the rules, with what they need of the task, less its `scratch` layers
"""
