"""Core Datalog as flat clauses over integers: what clingo and pyDatalog have in common."""
