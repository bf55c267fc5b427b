"""Saved votes: reading them, deciding each case, and analysing the ensemble."""
