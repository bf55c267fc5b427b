"""Modify certificates, to test that the checker rejects them."""

import hashlib
import json
from copy import deepcopy


def iterate_nodes(node, path=()):
    """Yield the path and the value of each descendant of ``node``, which is at ``path``."""
    if isinstance(node, dict | list):
        children = node.items() if isinstance(node, dict) else enumerate(node)
        for key, child in children:
            yield (*path, key), child
            yield from iterate_nodes(child, (*path, key))


def replace_node(certificate, path, value):
    """Return a copy of ``certificate`` with ``value`` at ``path``; ``...`` deletes the entry."""
    copy = deepcopy(certificate)
    parent = copy
    for key in path[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return copy


def update_checksum(certificate):
    """Return ``certificate`` with the checksum that the manual defines."""
    fields = {key: value for key, value in certificate.items() if key != "checksum"}
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"), default=str)
    return fields | {"checksum": hashlib.sha256(text.encode()).hexdigest()}


def forge_certificate(certificate, path, value):
    """Return a copy of ``certificate`` with ``value`` at ``path``, and a valid checksum.

    The checksum, if there is one, is recomputed, so only the proof can fail.
    """
    copy = replace_node(certificate, path, value)
    if path != ("checksum",) and "checksum" in copy:
        return update_checksum(copy)
    return copy
