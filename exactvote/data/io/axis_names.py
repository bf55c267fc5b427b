"""Recognize the columns of coordinates by their names."""

import re
from collections.abc import Mapping, Sequence

from .column_names import normalize_name, split_words

type PointColumns = dict[tuple[str, str], dict[int, int]]
"""Maps (point name, unit) to {axis index: column index}."""

AXES = "xyz"
UNNAMED_POINT = ("", "")  # the key of columns that are named just x, y and z

_UNIT = re.compile(r" ?[(\[][^()\[\]]{0,12}[)\]]$|[_ ]([mcuµ]?m|px|pixels?)$", re.IGNORECASE)
_AXIS_PATTERNS = (
    re.compile(r"(?P<point>|.*(?=[-_ .:]))[-_ .:]?(?P<axis>[xyzXYZ])"),
    re.compile(r"(?P<point>.*[a-z])(?P<axis>[XYZ])"),
    re.compile(r"(?P<axis>[xyzXYZ])[-_ .](?P<point>.+)"),
)
_AXIS_PAIRS = (("x", "y"), ("row", "col"), ("row", "column"), ("lat", "lon"), ("lat", "lng"))
_DEPTH_WORDS = {"z", "cz", "zc", "zpos", "posz", "zcoord", "slice", "depth"}
_IMAGE_WORDS = {"image", "img", "frame", "original"}


def find_xyz_points(names: Mapping[int, str]) -> PointColumns:
    """Group ``names`` such as ``NAME_x``, ``nameX`` and ``x_NAME`` into points.

    >>> find_xyz_points({0: "Bob X", 1: "bob.y", 2: "x (mm)", 3: "y_pred"})
    {('Bob', ''): {0: 0, 1: 1}, ('', ' (mm)'): {0: 2}, ('pred', ''): {1: 3}}
    """
    points: PointColumns = {}
    spellings: dict[str, str] = {}
    for column, name in names.items():
        stem = _UNIT.sub("", name)
        for pattern in _AXIS_PATTERNS:
            if match := pattern.fullmatch(stem):
                point = spellings.setdefault(normalize_name(match["point"]), match["point"].strip())
                unit = name[len(stem) :].casefold()
                points.setdefault((point, unit), {})[AXES.index(match["axis"].lower())] = column
                break
    return points


def find_points_by_suffix(names: Mapping[int, str], suffixes: Sequence[str]) -> PointColumns:
    """Group the ``names`` that equal or end in one of ``suffixes``, one per axis, into points.

    >>> find_points_by_suffix({0: "t", 1: "truth_t", 2: "cat"}, ["t"])
    {('', ''): {0: 0}, ('truth', ''): {0: 1}}
    """
    points: PointColumns = {}
    spellings: dict[str, str] = {}
    for axis, suffix in enumerate(suffixes):
        for column, name in names.items():
            prefix = name[: -len(suffix)]
            if normalize_name(name) == normalize_name(suffix):
                points.setdefault(UNNAMED_POINT, {})[axis] = column
            elif name.casefold().endswith(suffix.casefold()) and prefix.endswith(tuple("-_ .")):
                point = spellings.setdefault(normalize_name(prefix[:-1]), prefix[:-1].strip())
                points.setdefault((point, ""), {})[axis] = column
    return points


def find_extra_axes(names: Sequence[str], dimensions: int) -> list[str]:
    """Return the ``names`` that may be one more coordinate of points with ``dimensions`` axes."""
    if dimensions == 3:
        return [name for name in names if normalize_name(name) in ("w", "t")]
    axis_words = {1: {"y"} | _DEPTH_WORDS, 2: _DEPTH_WORDS}.get(dimensions, set())
    return [name for name in names if axis_words.intersection(split_words(name))]


def find_axis_pair(names: Sequence[str]) -> list[str]:
    """Return two of ``names`` that differ as the axes of one point do, or an empty list.

    >>> [find_axis_pair(names) for names in (["a_row", "b_row", "a_col"], ["cx", "cy"], ["a", "b"])]
    [['a_row', 'a_col'], ['cx', 'cy'], []]
    """
    spellings = {name.casefold(): name for name in names}
    for key, name in spellings.items():
        for first_axis, second_axis in _AXIS_PAIRS:
            prefix, axis, suffix = key.rpartition(first_axis)
            if axis and (second_name := spellings.get(prefix + second_axis + suffix)):
                return [name, second_name]
    return []


def find_box_sizes(names: Sequence[str]) -> list[str]:
    """Return the ``names`` that indicate that the points are corners of bounding boxes.

    >>> find_box_sizes(["a_w", "a_h"]), find_box_sizes(["image_width", "image_height"])
    (['a_w', 'a_h'], [])
    """
    words = {name: split_words(name) for name in names}
    names = [name for name in names if _IMAGE_WORDS.isdisjoint(words[name])]
    widths = [n for n in names if {"w", "width"} & set(words[n]) or words[n] == ["x", "2"]]
    heights = [n for n in names if {"h", "height"} & set(words[n]) or words[n] == ["y", "2"]]
    return widths + heights if widths and heights else []
