"""Proof scripts, tactics and proof search. The kernel checks every inference that they make."""
