"""What the names in a header, with the options, say of each column.

Which columns hold coordinates, and whose.

Whether a header is one of points. That is settled first, so that cells are read only once.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from ...errors import InputError
from ...formatting import format_names
from ...options import format_option
from .categorical import as_text
from .column_names import TRUTH, Role, is_surely_reference, is_surely_voter, key, role_of, words
from .exports import recognise
from .options import Context

BY_ROW = "#"
"""In place of a case column, it numbers the rows."""

_UNNAMED = re.compile(r"Unnamed: [1-9]\d*|__index_level_\d+__")  # as pandas calls them
_NEVER_KEPT_OUT = (Role.CASE, Role.VOTER, Role.REFERENCE, Role.GROUP, Role.TAKEN)


class Header:
    """Names are looked up without regard to letter case. A column without one has its number."""

    def __init__(self, names: Iterable[object], source: str, context: Context) -> None:
        self.source, self._context = source, context
        texts = [as_text(name) for name in names]
        self.nameless = {c for c, name in enumerate(texts) if not name or _UNNAMED.fullmatch(name)}
        self.names = [str(c + 1) if c in self.nameless else name for c, name in enumerate(texts)]
        self._columns: dict[str, list[int]] = {}
        for column in sorted(range(len(texts)), key=self.nameless.__contains__):
            if column not in self.nameless or self.names[column] not in self._columns:
                self._columns.setdefault(key(self.names[column]), []).append(column)

        self.export = recognise(self._columns)
        self.roles = list(map(self.export.role if self.export else role_of, self.names))
        for column in self.nameless:
            first = column == 0 or texts[column].startswith("__")
            self.roles[column] = Role.ROW_NUMBER if first else Role.NOTE
        self.ignored = [c for name in context.columns["ignore"] for c in self._all_given(name)]
        self.by_row = context.columns["case_column"] == [BY_ROW] and self.find(BY_ROW) is None
        self.case = [] if self.by_row else self._given("case_column") or self._case_of_export()
        context.found.update([BY_ROW] * self.by_row)
        self.label = self._given("label_column")
        lacks_votes = context.columns["label_column"] and not self.label
        self.voter = [] if lacks_votes else self._given("voter_column")
        self.group = self._given("group_column")
        self.take([*self.ignored, *self.case, *self.label, *self.voter, *self.group])
        self.kept = {n: c for n in context.columns["keep"] for c in self._all_given(n)}
        for column in self.kept.values():
            if self.roles[column] not in _NEVER_KEPT_OUT:
                self.roles[column] = Role.NOTE
        self.group = self.group or self.of_role(Role.GROUP)[:1]

        self.reference: list[int] = []
        self.reference_name = ""
        self.points: dict[str, list[int]] = {}
        """The columns of each owner of points but the reference."""
        self.axes: list[int] = []
        """All columns of coordinates; there are none in a table of labels."""

    def find(self, name: str) -> int | None:
        """Return the column with this name."""
        columns = self._columns.get(key(name), [])
        if len(columns) > 1:
            raise InputError(
                f"{self.source} has {len(columns)} columns named {format_names([name])}"
            )
        return columns[0] if columns else None

    def of_role(self, *roles: Role) -> list[int]:
        """Return the columns that have one of these roles, from left to right."""
        return [column for column, role in enumerate(self.roles) if role in roles]

    def take(self, columns: Iterable[int]) -> None:
        """Mark columns as settled."""
        for column in columns:
            self.roles[column] = Role.TAKEN

    def names_of(self, columns: Iterable[int]) -> list[str]:
        """Return the names of these columns."""
        return [self.names[column] for column in columns]

    def listed_voters(self) -> list[int]:
        """Return the columns that the option ``voters`` names."""
        return [c for name in self._context.voters or () for c in self._columns.get(key(name), ())]

    def lacks(self, name: str, advice: str = "") -> InputError:
        """Return the refusal of a table without this column."""
        names = (name for column, name in enumerate(self.names) if column not in self.nameless)
        return InputError(
            f"{self.source} has no column {format_names([name])}; "
            f"its columns are {format_names(names, 40)}{advice}"
        )

    def _all_given(self, name: str) -> list[int]:
        """Among several files, an option holds for those that have its column."""
        columns = self._columns.get(key(name), [])
        if columns:
            self._context.found.add(name)
        elif not self._context.several_files:
            raise self.lacks(name)
        return columns

    def _given(self, keyword: str) -> list[int]:
        names = self._context.columns[keyword]
        columns = [
            c for name in names if self._all_given(name) and (c := self.find(name)) is not None
        ]
        if 0 < len(columns) < len(names):
            raise self.lacks(next(name for name in names if self.find(name) is None))
        return columns

    def _case_of_export(self) -> list[int]:
        names = [name for name, columns in self._columns.items() if columns[0] not in self.ignored]
        return [self._columns[n][0] for n in self.export.case_columns(names)] if self.export else []

    def chosen_reference(self, names: list[str], usual: list[str]) -> str | None:
        """Return which of the names is the reference; ``usual`` are those that sound like one."""
        wanted = key(self._context.truth or TRUTH)
        for name in names:
            if key(name) == wanted:
                return name
        listed = set(map(key, self._context.voters or ()))
        usual = [name for name in usual if key(name) not in listed]
        usual = list(filter(is_surely_reference, usual)) or usual
        if self._context.truth or not usual:
            return None
        if len(usual) > 1:
            raise InputError(
                f"{self.source}: each of {format_names(usual)} may be the reference; "
                f"name it, as in {format_option('truth', usual[0])}"
            )
        return usual[0]

    def find_reference(self) -> None:
        """Take the one column that holds the reference, if there is one."""
        free = [name for name, r in zip(self.names, self.roles, strict=True) if r is not Role.TAKEN]
        name = self.chosen_reference(free, self.names_of(self.of_role(Role.REFERENCE)))
        if name is not None and (column := self.find(name)) is not None:
            self.reference, self.reference_name = [column], name
            self.take(self.reference)


AXES = "xyz"

Owners = dict[tuple[str, str], dict[int, int]]
"""For each owner and unit, the column of each axis. Bare ``x`` and ``y`` have the owner ""."""

_UNIT = re.compile(r" ?[(\[][^()\[\]]{0,12}[)\]]$|[_ ]([mcuµ]?m|px|pixels?)$", re.IGNORECASE)
_AXIS_LAST = re.compile(r"(?P<owner>|.*(?=[-_ .:]))[-_ .:]?(?P<axis>[xyzXYZ])")
_AXIS_CAPITAL = re.compile(r"(?P<owner>.*[a-z])(?P<axis>[XYZ])")
_AXIS_FIRST = re.compile(r"(?P<axis>[xyzXYZ])[-_ .](?P<owner>.+)")
_DEPTH_WORDS = {"z", "cz", "zc", "zpos", "posz", "zcoord", "slice", "depth"}
_AXIS_PAIRS = (("x", "y"), ("row", "col"), ("row", "column"), ("lat", "lon"), ("lat", "lng"))
_FRAME_WORDS = {"image", "img", "frame", "original"}


def usual_owners(names: Mapping[int, str]) -> Owners:
    """Return the owners of columns such as ``NAME_x``, ``nameX`` and ``x_NAME``.

    >>> usual_owners({0: "Bob X", 1: "bob.y", 2: "x (mm)", 3: "y_pred"})
    {('Bob', ''): {0: 0, 1: 1}, ('', ' (mm)'): {0: 2}, ('pred', ''): {1: 3}}
    """
    owners: Owners = {}
    spelt: dict[str, str] = {}
    for column, name in names.items():
        bare = _UNIT.sub("", name)
        match = (
            _AXIS_LAST.fullmatch(bare)
            or _AXIS_CAPITAL.fullmatch(bare)
            or _AXIS_FIRST.fullmatch(bare)
        )
        if match:
            owner = spelt.setdefault(key(match["owner"]), match["owner"].strip())
            axes = owners.setdefault((owner, name[len(bare) :].casefold()), {})
            axes[AXES.index(match["axis"].lower())] = column
    return owners


def given_owners(names: Mapping[int, str], axes: Sequence[str]) -> Owners:
    """Return the owners of the columns that are named as these axes, or end in them.

    >>> given_owners({0: "t", 1: "truth_t", 2: "cat"}, ["t"])
    {('', ''): {0: 0}, ('truth', ''): {0: 1}}
    """
    owners: Owners = {}
    spelt: dict[str, str] = {}
    for axis, ending in enumerate(axes):
        for column, name in names.items():
            owner = name[: -len(ending)]
            if key(name) == key(ending):
                owners.setdefault(("", ""), {})[axis] = column
            elif name.casefold().endswith(ending.casefold()) and owner[-1:] in tuple("-_ ."):
                owner = spelt.setdefault(key(owner[:-1]), owner[:-1].strip())
                owners.setdefault((owner, ""), {})[axis] = column
    return owners


def further_axes(names: Sequence[str], dimensions: int) -> list[str]:
    """Return the names that may be one more coordinate of the points."""
    hints = {1: {"y"} | _DEPTH_WORDS, 2: _DEPTH_WORDS}.get(dimensions, set())
    fourth = ("w", "t") if dimensions == 3 else ()
    return [name for name in names if hints.intersection(words(name)) or key(name) in fourth]


def paired(names: Sequence[str]) -> list[str]:
    """Return two names that differ as the axes of one point do, if there are any.

    >>> paired(["a_row", "b_row", "a_col"]), paired(["cx", "cy"]), paired(["a", "b"])
    (['a_row', 'a_col'], ['cx', 'cy'], [])
    """
    spelt = {name.casefold(): name for name in names}
    for lower, name in spelt.items():
        for one, other in _AXIS_PAIRS:
            start, found, end = lower.rpartition(one)
            if found and (twin := spelt.get(start + other + end)):
                return [name, twin]
    return []


def box_sizes(names: Sequence[str]) -> list[str]:
    """Return the names that make the points corners of boxes.

    >>> box_sizes(["a_w", "a_h"]), box_sizes(["image_width", "image_height"])
    (['a_w', 'a_h'], [])
    """
    own = [(name, words(name)) for name in names if not _FRAME_WORDS.intersection(words(name))]
    wide = [name for name, parts in own if {"w", "width"} & set(parts) or parts == ["x", "2"]]
    high = [name for name, parts in own if {"h", "height"} & set(parts) or parts == ["y", "2"]]
    return wide + high if wide and high else []


_BARE = ("", "")


def read_header(names: Iterable[object], source: str, context: Context) -> Header:
    """Return the header, with its coordinates and its reference found."""
    header = Header(names, source, context)
    settled = {*header.of_role(Role.TAKEN), *header.kept.values(), *header.nameless}
    free = {column: name for column, name in enumerate(header.names) if column not in settled}
    if not header.label:
        _assign(_given(free, header, context) or _usual(free, header, context), header, context)
    on_a_line = {len(axes) for axes in header.points.values()} == {1}
    if not header.reference and (on_a_line or not header.axes):
        header.find_reference()
        header.axes += header.reference if on_a_line else []
    return header


def several_sets(header: Header, sets: Iterable[list[int]]) -> InputError:
    """Return the refusal of a table in which each of these may hold the votes."""
    choices = " or ".join(
        format_option("point_columns", header.names_of(columns)) for columns in sets
    )
    return InputError(f"{header.source} has several sets of coordinates; pass {choices}")


def _assign(owners: Owners, header: Header, context: Context) -> None:
    names = [owner for owner, _ in owners]
    usual = [owner for owner in names if role_of(owner) is Role.REFERENCE]
    reference = header.chosen_reference(names, usual)
    for (owner, _), axes in owners.items():
        columns = [axes[axis] for axis in sorted(axes)]
        if owner in header.points:
            raise several_sets(header, [header.points[owner], columns])
        if owner == reference:
            header.reference, header.reference_name = columns, owner
        elif owner not in usual or owner in (context.voters or ()):
            header.points[owner] = columns
        header.axes += [c for c in columns if header.find(header.names[c]) is not None]
    header.take(header.axes)


def _given(free: dict[int, str], header: Header, context: Context) -> Owners:
    axes = context.columns["point_columns"]
    owners = given_owners(free, axes)
    if axes and not owners and not context.several_files:
        raise header.lacks(axes[0])
    if bare := owners.get(_BARE):  # then only the reference has columns of its own
        rest = {column: name for column, name in free.items() if column not in bare.values()}
        references = _of_reference(owners, context) or _of_reference(usual_owners(rest), context)
        owners = {_BARE: bare} | {
            owner: {axis: column for axis, column in columns.items() if axis < len(axes)}
            for owner, columns in references.items()
        }
    for (owner, _), columns in owners.items():
        for axis in set(range(len(axes))) - columns.keys():
            raise header.lacks(f"{owner}_{axes[axis]}" if owner else axes[axis])
    context.found.update(axes if owners else ())
    return owners


def _usual(free: dict[int, str], header: Header, context: Context) -> Owners:
    listed = set(header.listed_voters())
    owners = usual_owners({column: name for column, name in free.items() if column not in listed})
    planar = {owner: axes for owner, axes in owners.items() if axes.keys() >= {0, 1}}
    voters = header.names_of(header.of_role(Role.VOTER))
    has_bare = any(not name and 0 in axes for (name, _), axes in owners.items())
    is_long = bool(header.voter or any(map(is_surely_voter, voters)) or (voters and has_bare))
    if _holds_labels(planar, is_long, header, context):
        return {}
    if is_long and has_bare:
        owners = {o: axes for o, axes in owners.items() if not o[0]} | _of_reference(
            owners, context
        )
        planar = {owner: axes for owner, axes in planar.items() if owner in owners}
    if not planar:
        lines = {owner: {0: axes[0]} for owner, axes in owners.items() if 0 in axes}
        return (
            lines if (is_long and has_bare) or any(is_surely_reference(o) for o, _ in lines) else {}
        )
    for (owner, _), axes in (_of_reference(owners, context) if is_long else owners).items():
        if len(axes.keys() & {0, 1}) == 1:
            raise header.lacks(f"{owner}_{AXES[0 in axes]}".lstrip("_"))
    return planar


def _holds_labels(planar: Owners, is_long: bool, header: Header, context: Context) -> bool:
    """Beside a reference label, ``x``, or ``pred_x`` from a merge, names a voter."""
    axes = {column for columns in planar.values() for column in columns.values()}
    if not is_long:
        truth = key(context.truth or TRUTH)
        return any(
            key(name) == truth or (role is Role.REFERENCE and is_surely_reference(name))
            for column, (name, role) in enumerate(zip(header.names, header.roles, strict=True))
            if column not in axes and role is not Role.TAKEN
        )
    labels = [column for column in header.of_role(Role.LABEL) if column not in axes]
    if labels and (bare := planar.get(_BARE)):
        raise InputError(
            f"{header.source} has both a label and coordinates; pass "
            f"{format_option('point_columns', [header.names[bare[axis]] for axis in sorted(bare)])} or "
            f"{format_option('label_column', header.names[labels[0]])}"
        )
    return bool(labels)


def _of_reference(owners: Owners, context: Context) -> Owners:
    truth = key(context.truth or TRUTH)
    return {
        o: a for o, a in owners.items() if key(o[0]) == truth or role_of(o[0]) is Role.REFERENCE
    }
