"""Read and write linear programs as MPS files, and run the exact reference solvers on them."""

import math
import re
import subprocess
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import swiglpk

from exactvote.rational import to_fmpq, to_fraction

from .harness import BaselineError

TIMEOUT_SECONDS = 20

type Interval = tuple[Any, Any]


@dataclass
class LinearProgram:
    """Minimise ``costs``. Rows are sparse, and rows and columns have (low, high) bounds."""

    costs: list[Any]
    rows: list[dict[int, Any]] = field(default_factory=list)
    row_bounds: list[Interval] = field(default_factory=list)
    bounds: list[Interval] = field(default_factory=list)

    def to_solve_arguments(self) -> dict[str, Any]:
        """Return the arguments of ``lp.solve``."""
        arguments = {"A_ub": [], "b_ub": [], "A_eq": [], "b_eq": []}
        for row, (low, high) in zip(self.rows, self.row_bounds, strict=True):
            constraints = [("eq", 1, low)] if low == high else [("ub", 1, high), ("ub", -1, low)]
            for kind, sign, rhs in constraints:
                if rhs is not None:
                    arguments[f"A_{kind}"].append({j: sign * entry for j, entry in row.items()})
                    arguments[f"b_{kind}"].append(sign * rhs)
        return {"c": self.costs, "bounds": self.bounds, **arguments}


def read_mps(path: Path) -> LinearProgram:
    """Read the MPS file at ``path``. Only the features that the Netlib files use are supported."""
    sections: dict[str, list[list[str]]] = {}
    for line in path.read_text().splitlines():
        if line[:1].isalpha():
            lines = sections[line.split()[0]] = []
        elif line.strip() and not line.startswith("*"):
            lines.append(line.split())

    def parse_entries(tokens: list[str]) -> dict[str, Fraction]:
        tokens = tokens[len(tokens) % 2 :]  # the name of the set is optional
        return dict(zip(tokens[::2], map(Fraction, tokens[1::2]), strict=True))

    def parse_section(title: str) -> dict[str, Fraction]:
        values = {}
        for tokens in sections.get(title, []):
            values |= parse_entries(tokens)
        return values

    row_types = {name: kind for kind, name in sections["ROWS"]}
    rows: dict[str, dict[int, Fraction]] = {name: {} for name in row_types}
    columns: dict[str, int] = {}
    for tokens in sections["COLUMNS"]:
        for name, entry in parse_entries(tokens).items():
            rows[name][columns.setdefault(tokens[0], len(columns))] = entry
    rhs_by_row = parse_section("RHS")
    ranges = parse_section("RANGES")
    objective = next(rows[name] for name, kind in row_types.items() if kind == "N")
    program = LinearProgram([objective.get(j, 0) for j in range(len(columns))])
    for name, kind in row_types.items():
        if kind != "N":
            program.rows.append(rows[name])
            program.row_bounds.append(
                _compute_row_bounds(kind, rhs_by_row.get(name, 0), ranges.get(name))
            )
    program.bounds = [(0, None)] * len(columns)
    for kind, *tokens in sections.get("BOUNDS", []):
        value = None if kind in ("FR", "MI") else Fraction(tokens.pop())
        name = tokens[-1]
        low, high = program.bounds[columns[name]]
        program.bounds[columns[name]] = (
            low if kind == "UP" else value,
            high if kind in ("LO", "MI") else value,
        )
    return program


def _compute_row_bounds(kind: str, rhs: Any, width: Any) -> Interval:
    if kind == "E":
        return min(rhs, rhs + (width or 0)), max(rhs, rhs + (width or 0))
    if kind == "L":
        return None if width is None else rhs - abs(width), rhs
    return rhs, None if width is None else rhs + abs(width)


def write_mps(program: LinearProgram, path: Path) -> Path:
    """Write ``program`` to ``path``. Its rows must be equalities or have only a lower bound."""
    column_lines = [[f" x{j} cost {cost}"] for j, cost in enumerate(program.costs)]
    for i, row in enumerate(program.rows):
        for j, entry in row.items():
            column_lines[j].append(f" x{j} r{i} {entry}")
    lines = ["NAME lp", "ROWS", " N cost"]
    lines += [
        f" {'G' if high is None else 'E'} r{i}" for i, (_, high) in enumerate(program.row_bounds)
    ]
    lines += ["COLUMNS", *(line for column in column_lines for line in column), "RHS"]
    lines += [f" rhs r{i} {low}" for i, (low, _) in enumerate(program.row_bounds)]
    lines += ["BOUNDS"]
    for j, (low, high) in enumerate(program.bounds):
        lines.append(f" {'LO' if high is None else 'FX'} bound x{j} {low}")
    path.write_text("\n".join([*lines, "ENDATA", ""]))
    return path


def _run_command(*command: str | Path) -> None:
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise BaselineError from None


def solve_with_qsopt(path: Path, directory: Path) -> Fraction | None:
    """Return QSopt_ex's optimum of the file at ``path``, or None; it writes to ``directory``."""
    output_path = directory / "solution.sol"
    _run_command("esolver", "-O", output_path, path)
    match = re.search(r"Value = (\S+)", output_path.read_text())
    return to_fraction(to_fmpq(match[1])) if match else None


def solve_with_glpk(path: Path, directory: Path, format_flag: str = "--freemps") -> float | None:
    """Return GLPK's exactly checked optimum of the file at ``path``, which it prints as a float.

    ``format_flag`` selects the MPS dialect, and the output goes to ``directory``.
    """
    output_path = directory / "solution.txt"
    _run_command("glpsol", format_flag, path, "--xcheck", "-w", output_path)
    match = re.search(r"^s bas \d+ \d+ f f (\S+)", output_path.read_text(), re.MULTILINE)
    return float(match[1]) if match else None


def solve_with_glpk_library(
    program: LinearProgram, use_dual: bool, warm_start: bool
) -> list[float]:
    """Return the minimum and maximum of ``program`` by GLPK's library, checked by ``glp_exact``.

    The model is built once. ``use_dual`` selects the dual simplex method. With ``warm_start``, the
    second solve starts from the final basis of the first.
    """
    model = swiglpk.glp_create_prob()
    swiglpk.glp_add_rows(model, len(program.rows))
    swiglpk.glp_add_cols(model, len(program.costs))
    for set_bounds, bounds in (
        (swiglpk.glp_set_row_bnds, program.row_bounds),
        (swiglpk.glp_set_col_bnds, program.bounds),
    ):
        for index, (low, high) in enumerate(bounds, 1):
            set_bounds(model, index, swiglpk.GLP_LO if high is None else swiglpk.GLP_FX, low, low)
    for index, cost in enumerate(program.costs, 1):
        swiglpk.glp_set_obj_coef(model, index, cost)
    size = len(program.costs) + 1
    columns = swiglpk.intArray(size)
    entries = swiglpk.doubleArray(size)
    for i, row in enumerate(program.rows, 1):
        for index, (j, entry) in enumerate(row.items(), 1):
            columns[index] = j + 1
            entries[index] = entry
        swiglpk.glp_set_mat_row(model, i, len(row), columns, entries)
    settings = swiglpk.glp_smcp()
    swiglpk.glp_init_smcp(settings)
    settings.msg_lev = swiglpk.GLP_MSG_OFF
    settings.tm_lim = TIMEOUT_SECONDS * 1000
    settings.meth = swiglpk.GLP_DUALP if use_dual else swiglpk.GLP_PRIMAL
    values = []
    for direction in swiglpk.GLP_MIN, swiglpk.GLP_MAX:
        swiglpk.glp_set_obj_dir(model, direction)
        if not warm_start:
            swiglpk.glp_std_basis(model)
        swiglpk.glp_simplex(model, settings)
        error_code = swiglpk.glp_exact(model, settings)
        if not error_code and swiglpk.glp_get_status(model) == swiglpk.GLP_OPT:
            values.append(swiglpk.glp_get_obj_val(model))
    swiglpk.glp_delete_prob(model)
    if len(values) < 2:
        raise BaselineError
    return values


def is_same_value(actual: Fraction | None, expected: Fraction | float | None) -> bool:
    """Compare ``actual`` with ``expected`` exactly, unless ``expected`` is only a float."""
    if isinstance(expected, float) and actual is not None:
        return math.isclose(actual, expected, rel_tol=1e-8, abs_tol=1e-9)
    return actual == expected
