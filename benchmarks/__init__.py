"""Benchmarks against baseline implementations: run ``python -m benchmarks``."""
