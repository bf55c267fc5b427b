"""The proof scripts. Not trusted. Importing this package registers them in ``SCRIPTS``.

The docstring of a script is printed in its worked proof, as the idea of the proof.
"""

from . import duality, gale_ryser, independent, juries, lp, quorums, tables, weighted  # noqa: F401
