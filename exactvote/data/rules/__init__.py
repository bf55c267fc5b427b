"""Decision rules, which decide each case from its votes, and the scoring of their decisions.

A ``Rule`` holds an ``Aggregator``, which turns votes into a ``Tally`` of leading answers.
A ``Scorer`` compares a tally with the reference.
"""
