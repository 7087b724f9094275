"""Mining: from the mismatches of a merge to candidate rules."""
