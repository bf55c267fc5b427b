"""Statements evaluated on exact instances, in search of a counterexample."""
