"""Presentation: the HTML page, its plots, worked proofs, and the papers' tables recomputed."""
