"""Formulas and checked proofs, as Markdown and LaTeX."""
