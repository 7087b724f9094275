"""The engines, which answer a query of core Datalog on one shard.

`columnar` is the default. `asp` (clingo) and `pydatalog` run the clauses that `flat` translates a
query to. All three take tests and functions from `values`, and return `answers.Answers`.
"""
