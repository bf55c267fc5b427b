"""Exact, certified mathematics of voting ensembles.

The imports are lazy, so a program loads only the libraries that it uses.
"""

lazy from . import lp, strategies
lazy from .certificates.verify import verify
lazy from .data.analysis.analyze import Analysis, analyze
lazy from .data.analysis.comparison import FailingPair, Gain, Part, Rival
lazy from .data.analysis.decisions import Decision, Decisions, decisions
lazy from .data.analysis.measurement import MarginLevel, Measurement, measure, removal_costs
lazy from .data.analysis.metrics import CommonestClass
lazy from .data.analysis.samples import SampleCurve, sample_curve
lazy from .data.analysis.selection import Selection, Subset, select
lazy from .data.audit.audit import audit
lazy from .data.audit.result import Audit, AuditBound, ContradictionError, Lead, Truth
lazy from .data.fitting.abstention import Abstention
lazy from .data.fitting.fit import Candidate, DiameterPoint, Fit, fit
lazy from .data.rules.points import CurvePoint, Distances, Spread
lazy from .data.rules.rule import Rule
lazy from .data.votes import Votes, read_votes
lazy from .errors import CertificateError, ExactVoteError, InfeasibleError, InputError, LimitError
lazy from .extremal.dependence.bounds import Bounds, bounds
lazy from .extremal.dependence.correlation import (
    BreakEven,
    break_even,
    break_even_correlation,
    measured_correlation,
    measured_moments,
)
lazy from .extremal.dependence.infeasibility import ImpossibleFiguresError
lazy from .extremal.dependence.result import Bound
lazy from .extremal.equal_voters import beats_single_voter, equal_voter_bounds
lazy from .extremal.extend import Extension, extend
lazy from .extremal.tables.cutting_planes import Derivation
lazy from .extremal.tables.gale_ryser import conjugate, gale_ryser, is_majorized
lazy from .extremal.tables.optimization import ExtremalTable, PaperBound, extremal_table
lazy from .model.accuracy import accuracy, accuracy_enclosure
lazy from .model.confidence import Count, accuracy_ranges
lazy from .model.joint import Joint
lazy from .model.profile import Profile, ProfileRange
lazy from .model.table import Table
lazy from .report.bounds_plot import plot_correlation
lazy from .report.case_plot import plot_case
lazy from .report.page import render_page
lazy from .report.plots import (
    plot_bounds,
    plot_contributions,
    plot_crowd,
    plot_failures,
    plot_gain,
    plot_margins,
    plot_profile,
    plot_samples,
    plot_tolerance,
)
lazy from .report.proofs.explain import explain
lazy from .spatial.fusion import Fusion, fuse
lazy from .spatial.simulation import simulate_profile
lazy from .theorems.printing.document import Document
lazy from .theorems.prove import WorkedProof, prove
lazy from .theorems.prover.script import FailedStep
lazy from .theorems.refute import Counterexample, Coverage, Search, refute, search
lazy from .theorems.statement import Statement

__all__ = [
    "Abstention",
    "Analysis",
    "Audit",
    "AuditBound",
    "Bound",
    "Bounds",
    "BreakEven",
    "Candidate",
    "CertificateError",
    "CommonestClass",
    "ContradictionError",
    "Count",
    "Counterexample",
    "Coverage",
    "CurvePoint",
    "Decision",
    "Decisions",
    "Derivation",
    "DiameterPoint",
    "Distances",
    "Document",
    "ExactVoteError",
    "Extension",
    "ExtremalTable",
    "FailedStep",
    "FailingPair",
    "Fit",
    "Fusion",
    "Gain",
    "ImpossibleFiguresError",
    "InfeasibleError",
    "InputError",
    "Joint",
    "Lead",
    "LimitError",
    "MarginLevel",
    "Measurement",
    "PaperBound",
    "Part",
    "Profile",
    "ProfileRange",
    "Rival",
    "Rule",
    "SampleCurve",
    "Search",
    "Selection",
    "Spread",
    "Statement",
    "Subset",
    "Table",
    "Truth",
    "Votes",
    "WorkedProof",
    "accuracy",
    "accuracy_enclosure",
    "accuracy_ranges",
    "analyze",
    "audit",
    "beats_single_voter",
    "bounds",
    "break_even",
    "break_even_correlation",
    "conjugate",
    "decisions",
    "equal_voter_bounds",
    "explain",
    "extend",
    "extremal_table",
    "fit",
    "fuse",
    "gale_ryser",
    "is_majorized",
    "lp",
    "measure",
    "measured_correlation",
    "measured_moments",
    "plot_bounds",
    "plot_case",
    "plot_contributions",
    "plot_correlation",
    "plot_crowd",
    "plot_failures",
    "plot_gain",
    "plot_margins",
    "plot_profile",
    "plot_samples",
    "plot_tolerance",
    "prove",
    "read_votes",
    "refute",
    "removal_costs",
    "render_page",
    "sample_curve",
    "search",
    "select",
    "simulate_profile",
    "strategies",
    "verify",
]
