"""Extremal problems: exact bounds over all dependence, and the tables that attain them."""
