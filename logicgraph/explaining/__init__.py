"""Why a query gives what it gives: plans, proofs and near misses."""
