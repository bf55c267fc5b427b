"""Bounds on the accuracy of a vote on cases that have no reference label."""
