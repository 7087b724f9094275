"""Mining: from the mismatches of a merge to the rules of a step (Jijkoun 5.4 and 5.5).

The steps, which `proposers` runs in this order:

    mismatches    sample what differs in the merge, within the task's `permissions`
    candidates    make the rules that would mend each one: `changes`, `additions`, `removals`
    selection     pick the most useful candidates
    tightening    add tests to their patterns
    notation      write them as rule text

Until the last step a rule is data: see `sketches`.
"""
