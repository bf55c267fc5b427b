"""The searches and geometric predicates that numba compiles.

Import nothing lazily here: numba cannot compile a function that reads a lazily imported global.
"""
